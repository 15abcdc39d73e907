"""Every method in order of its score: on seen and unseen classes, and with a growing database."""

import numpy as np

from splh_bench.report.helpers.cells import (
    best_three,
    dataset_table,
    mean_cell,
    method_cell,
    ungrouped,
)
from splh_bench.report.helpers.lines import labelled_figure, method_lines
from splh_bench.report.model.figure import Figure, Panel
from splh_bench.report.model.results import Estimate, Results, final, training_time
from splh_bench.report.model.table import Cell, Table, number

_KINDS_OF_CODE = ("rehashed", "frozen", "own")
_ABOUT_KINDS_OF_CODE = (
    "Rehashed codes are today's hash function's, frozen ones those that items got on arrival,"
    " and own ones what the method supplies. A dash means that a method has no such codes."
)


def leaderboard(results: Results) -> list[Table | Figure]:
    """Return each dataset's ranking, unseen against seen classes, and the growing databases.

    The experiment's variants are seen, unseen and time, and one for each kind of database code.
    What has not been run on a dataset is left out.
    """
    outputs: list[Table | Figure] = [_ranking(runs) for runs in results.by_dataset()]
    figure = _unseen_against_seen(results)
    if figure.panels:
        outputs.append(figure)
    for runs in _of_variants(results, *_KINDS_OF_CODE).by_dataset():
        if runs.records:
            outputs.append(_growing(runs))
    return outputs


def _of_variants(runs: Results, *variants: str) -> Results:
    return runs.where(lambda outcome: outcome.request.variant in variants)


def _sort_key(runs: Results, cells: list[Cell]) -> float:
    """Return a key that puts the best mean first, and a method that lacks a score last."""
    values = [cell.value for cell in cells if cell.value is not None]
    if len(values) < len(cells):
        return np.inf
    mean = float(np.mean(values))
    return -mean if runs.higher_is_better(runs.scores("map")[0]) else mean


def _lengths_if_run(runs: Results) -> list[int]:
    """Return the runs' code lengths, or none if any of the runs is still to be done."""
    is_lacking = any(o.problem and o.problem.status == "not run" for o in runs.outcomes)
    return [] if is_lacking else list(runs.by_bits())


def _ranking(runs: Results) -> Table:
    score = runs.scores("map")[0]
    seen, unseen, timed = (_of_variants(runs, name) for name in ("seen", "unseen", "time"))
    unseen_lengths, timed_lengths = _lengths_if_run(unseen), _lengths_if_run(timed)
    seconds = training_time(timed)
    rows = []
    for group, rank, scores in _in_order_of_score(seen, score):
        name = group.spec.method.name
        of_unseen, of_timed = (some.by_method_and_bits() for some in (unseen, timed))
        rows.append(
            [
                number(rank, "d"),
                method_cell(group),
                Cell(group.year),
                Cell("supervised" if group.spec.traits.supervised else "unsupervised"),
                *scores,
                *(mean_cell(of_unseen[name, bits], final(score)) for bits in unseen_lengths),
                *(mean_cell(of_timed[name, bits], seconds, ".2f") for bits in timed_lengths),
            ]
        )
    columns = [
        *ungrouped("Rank", "Method", "Year", "Kind"),
        *((runs.label(score), f"{bits} bits") for bits in seen.by_bits()),
        *(("Unseen classes", f"{bits} bits") for bits in unseen_lengths),
    ]
    first_time = len(columns)
    heading = "Training, CPU s" if timed.was_busy else "Training, s"
    columns += [(heading, f"{bits} bits") for bits in timed_lengths]
    explanation = []
    if unseen_lengths:
        explanation.append(f"Unseen classes: {unseen.describe_seeds()}, and over the folds.")
    if timed_lengths:
        cpus = " and ".join(sorted({record.provenance["cpu"] for record in timed.records}))
        explanation.append(f"Times are of one run alone, on one thread ({cpus}).")
    shown = _of_variants(runs, "seen", "unseen", "time")
    subject = f"every method by its mean {runs.label(score)}"
    table = dataset_table(shown, subject, columns, rows, explanation=explanation, protocol_of=seen)
    table.gist = best_three(seen, score)
    table.rank_columns(range(first_time if runs.higher_is_better(score) else 0, len(columns)))
    for row in rows:
        row[0].rank = 0  # the ranks themselves get no emphasis
    return table


def _in_order_of_score(runs: Results, score: str) -> list[tuple[Results, int | None, list[Cell]]]:
    """Return each method's runs, rank and cells by length. A collapsed method is last, unranked."""
    methods = runs.by_method()
    cells = {
        name: [mean_cell(some, final(score), spread=True) for some in group.by_bits().values()]
        for name, group in methods.items()
    }
    names = sorted(
        methods, key=lambda name: (bool(methods[name].collapsed), _sort_key(runs, cells[name]))
    )
    return [
        (methods[name], None if methods[name].collapsed else rank, cells[name])
        for rank, name in enumerate(names, start=1)
    ]


def _unseen_against_seen(results: Results) -> Figure:
    score = results.scores("map")[0]

    def point(runs: Results) -> dict[float, Estimate | None]:
        variants = runs.by_variant()
        seen = variants["seen"].estimate(final(score)) if "seen" in variants else None
        unseen = variants["unseen"].estimate(final(score))
        if not (seen and unseen):
            return {}
        return {round(seen.mean, 6): Estimate({(0, 0): unseen.mean})}  # one value, so no bar

    shown, panels = _of_variants(results, "seen", "unseen"), []
    for runs in shown.by_dataset():
        label = runs.label(score)
        for bits, group in runs.by_bits().items():
            if _of_variants(group, "unseen").records:
                title, lines = f"{runs.spec.dataset.title}, {bits} bits", method_lines(group, point)
                panels.append(
                    Panel(title, f"{label}, seen classes", f"{label}, unseen classes", lines)
                )
    return labelled_figure(
        shown.where(lambda outcome: outcome.record),
        f"{results.label(score)} on unseen against seen classes",
        results.suffix,
        panels,
        explanation=["A point is a method's mean over seeds and folds."],
    )


def _growing(runs: Results) -> Table:
    """Return methods × kinds of database code. Codes from labels have rows of their own."""
    score, rows = runs.scores("map")[0], []
    keys = [(kind, bits) for bits in runs.by_bits() for kind in _KINDS_OF_CODE]
    possible = runs.where(lambda o: not (o.problem and o.problem.status == "impossible"))
    for group in possible.by(lambda spec: spec.method.label).values():
        groups = group.by(lambda spec: (spec.protocol.database_codes, spec.bits))
        means = [mean_cell(groups.get(key), final(score), spread=True) for key in keys]
        rows.append([method_cell(group), *means])
    rows.sort(key=lambda row: _sort_key(runs, [row[1]]))
    columns = [
        ("", "Method"),
        *((f"{runs.label(score)}, {bits} bits", kind) for kind, bits in keys),
    ]
    subject = "a growing database, by where its codes come from,"
    table = dataset_table(
        runs, subject, columns, rows, "growing", explanation=[_ABOUT_KINDS_OF_CODE]
    )
    return table.rank_columns([] if runs.higher_is_better(score) else range(len(columns)))
