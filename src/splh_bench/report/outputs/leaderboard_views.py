"""The report's leaderboard: a small table for each dataset, code length and stream."""

from dataclasses import dataclass, replace

from splh_bench.report.captions import ABOUT_FORGETTING, stream_heading, stream_words
from splh_bench.report.helpers.cells import (
    dataset_table,
    mean_cell,
    method_cell,
    ungrouped,
    year_cell,
)
from splh_bench.report.helpers.directions import ABOUT_ARROWS, ARROWS, has_two_views
from splh_bench.report.model.estimates import final
from splh_bench.report.model.table import Cell, Table
from splh_bench.report.notes import Scope, as_note
from splh_bench.report.outputs.score_tables import USUAL_SCORES
from splh_bench.report.results import Results


@dataclass(frozen=True)
class View:
    """A table, and the choices that show it."""

    dataset: str
    length: str
    stream: str
    table: Table

    @property
    def notes(self) -> list[str]:
        """Those that are about this table alone. Its title says whether it is tuned."""
        return [
            note for note in map(as_note, self.table.notes_with_key()) if note.scope == Scope.OUTPUT
        ]


def leaderboard_views(sections: list[Results]) -> list[View]:
    """Return a view for all that these experiments have run. The first to have one gives it."""
    views: dict[tuple[str, str, str], View] = {}
    for results in sections:
        shown = results.where(lambda outcome: outcome.record and not outcome.request.spec.timed)
        for of_variant in shown.by_variant().values():
            for runs in of_variant.by(lambda spec: (spec.dataset, spec.bits)).values():
                spec = runs.spec
                key = spec.dataset.title, f"{spec.bits} bits", stream_heading(stream_words(spec))
                if key not in views:
                    views[key] = View(*key, _table(runs, "; ".join(key)))
    return list(views.values())


def _table(runs: Results, title: str) -> Table:
    scores = {name: runs.label(name) for name in runs.scores(*USUAL_SCORES)}
    explanation = []
    if has_two_views(runs):
        scores = {f"{s}_{d}": f"{scores[s]} {arrow}" for s in scores for d, arrow in ARROWS.items()}
        explanation.append(ABOUT_ARROWS)
    elif runs.records[0].has_tasks:
        scores["forgetting"] = "Forgetting"
        explanation.append(ABOUT_FORGETTING)
    first = next(iter(scores))
    sign = -1 if runs.higher_is_better(first) else 1

    def best_first(group: Results) -> tuple[bool, bool, float]:
        estimate = group.estimate(final(first))
        return group.is_reference, not estimate, sign * estimate.mean if estimate else 0

    methods = sorted(runs.by_method().values(), key=best_first)
    rows = [
        [method_cell(group), *(_cell(group, name) for name in scores), year_cell(group)]
        for group in methods
    ]
    columns = ungrouped("Method", *scores.values(), "Year")
    table = dataset_table(runs, "", columns, rows, explanation=explanation)
    is_tuned = any(spec.method.trials for spec in runs.specs)
    table.title = f"{title}: mean ± standard deviation, {'after' if is_tuned else 'without'} tuning"
    table.block_starts = [i for i, group in enumerate(methods) if i and group.is_reference][:1]
    return table.rank_columns([i for i, s in enumerate(scores, 1) if not runs.higher_is_better(s)])


def _cell(runs: Results, score: str) -> Cell:
    """A method that learns nothing forgets nothing, so forgetting ranks no one."""
    return replace(mean_cell(runs, final(score), spread=True), is_ranked=score != "forgetting")
