"""The report's leaderboard: a small table for each dataset, code length and stream."""

from dataclasses import dataclass

from splh_bench.report.captions import ABOUT_FORGETTING, stream_heading, stream_words
from splh_bench.report.helpers.cells import (
    dataset_table,
    mean_cell,
    method_cell,
    ungrouped,
    year_cell,
)
from splh_bench.report.helpers.directions import ABOUT_ARROWS, ARROWS, has_two_views
from splh_bench.report.model.results import Results, final
from splh_bench.report.model.table import Table
from splh_bench.report.outputs.score_tables import USUAL_SCORES


@dataclass(frozen=True)
class View:
    """A table, and the choices that show it."""

    dataset: str
    length: str
    stream: str
    table: Table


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
    rows = [
        [
            method_cell(group),
            *(mean_cell(group, final(name), spread=True) for name in scores),
            year_cell(group),
        ]
        for group in runs.by_method().values()
    ]
    sign = -1 if runs.higher_is_better(next(iter(scores))) else 1
    rows.sort(
        key=lambda row: (row[1].is_reference, row[1].value is None, sign * (row[1].value or 0))
    )
    columns = ungrouped("Method", *scores.values(), "Year")
    table = dataset_table(runs, "", columns, rows, explanation=explanation)
    table.title = f"{title}: mean ± standard deviation"
    table.block_starts = [i for i, row in enumerate(rows) if i and row[1].is_reference][:1]
    table.rank_columns([i for i, s in enumerate(scores, 1) if not runs.higher_is_better(s)])
    for row in rows if "forgetting" in scores else ():
        row[-2].rank = 0
    return table
