"""Outputs for items with two views: each is drawn for both directions, and the two are joined."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from splh_bench.records.record import Outcome
from splh_bench.report.figure import Figure
from splh_bench.report.model.table import Cell, Table
from splh_bench.report.notes import Note, Scope, as_note
from splh_bench.report.results import Results
from splh_bench.report.text import distinct
from splh_bench.views import VIEWS, directions

ARROWS = dict(zip(directions(len(VIEWS)), ("I→T", "T→I"), strict=True))
"""The usual short name of each direction."""

ABOUT_ARROWS = Note("In I→T an image finds texts, and in T→I a text finds images.", Scope.REPORT)


def has_two_views(results: Results) -> bool:
    return any(spec.dataset.n_image_features for spec in results.specs)


def in_each_direction(draw: Callable[[Results], Sequence[Any]], results: Results) -> list[Any]:
    """Return what `draw` does, with a block of rows or of panels for each direction, if any."""
    if not has_two_views(results):
        return list(draw(results))
    first, second = (draw(in_direction(results, direction)) for direction in ARROWS)
    outputs = []
    for pair in zip(first, second, strict=True):
        outputs += _joined(*pair)
    return outputs


def in_direction(results: Results, direction: str) -> Results:
    """Return the results with each score's value in one direction, in place of the mean of both."""

    def turned(outcome: Outcome) -> Outcome:
        if not (record := outcome.record):
            return outcome
        checkpoints = [
            at | {name.removesuffix(f"_{direction}"): at[name] for name in at if direction in name}
            for at in record.checkpoints
        ]
        return replace(outcome, record=replace(record, checkpoints=checkpoints))

    return replace(results, outcomes=list(map(turned, results.outcomes)))


def _joined(first: Any, second: Any) -> list[Table | Figure]:
    if first == second:  # it shows no score, as a table of times does not
        return [first]
    pairs = list(zip(ARROWS.values(), (first, second), strict=True))
    shared = [note for note in first.notes if note in second.notes]
    own = [
        Note(f"{arrow}: {note}", as_note(note).scope, as_note(note).subject)
        for arrow, one in pairs
        for note in one.notes
        if note not in shared
    ]
    notes, gist = distinct([ABOUT_ARROWS, *shared, *own]), first.gist
    if first.gist != second.gist:
        gist = " ".join(f"{arrow}: {one.gist}" for arrow, one in pairs if one.gist)
    if isinstance(first, Figure) and first.panels:
        panels = [
            replace(panel, title=", ".join(filter(None, [arrow, panel.title])))
            for arrow, figure in pairs
            for panel in figure.panels
        ]
        return [replace(first, panels=panels, notes=notes, gist=gist)]
    if isinstance(first, Table) and first.columns == second.columns:
        return [
            replace(
                first,
                columns=[("", "Task"), *first.columns],
                rows=[[Cell(arrow), *row] for arrow, table in pairs for row in table.rows],
                notes=notes,
                gist=gist,
                block_starts=[len(first.rows)],
            )
        ]
    return [
        replace(one, title=f"{one.title}, {arrow}", stem=f"{one.stem}_{direction}")
        for direction, (arrow, one) in zip(ARROWS, pairs, strict=True)
    ]
