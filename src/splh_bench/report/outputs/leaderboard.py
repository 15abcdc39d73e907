"""Every method in order of its score: on seen and unseen classes, and with a growing database."""

import numpy as np

from splh_bench.report.figure import Figure
from splh_bench.report.helpers.cells import (
    dataset_table,
    mean_cell,
    method_cell,
    ungrouped,
    year_cell,
)
from splh_bench.report.helpers.gists import (
    best_on_each_dataset,
    best_score_on_each_dataset,
    is_published_online,
)
from splh_bench.report.helpers.lines import labelled_figure, method_lines
from splh_bench.report.model.estimates import Estimate, final
from splh_bench.report.model.panel import Panel
from splh_bench.report.model.table import Cell, Table, count
from splh_bench.report.results import Results, training_time

_KINDS_OF_CODE = ("rehashed", "frozen", "own")
_ABOUT_KINDS_OF_CODE = (
    "Rehashed codes are today's hash function's, frozen ones those that items got on arrival,"
    " and own ones what the method supplies. A dash means that a method has no such codes."
)


def leaderboard(results: Results) -> list[Table | Figure]:
    """Return each dataset's ranking, unseen against seen classes, and the growing databases.

    Its variants are seen, untuned, unseen and time, and one for each kind of database code.
    What has not been run on a dataset is left out.
    """
    outputs: list[Table | Figure] = [_ranking(runs) for runs in results.by_dataset()]
    outputs[0].gist = _gist(_of_variants(results, "seen"))
    figure = _unseen_against_seen(results)
    if figure.panels:
        outputs.append(figure)
    for runs in _of_variants(results, *_KINDS_OF_CODE).by_dataset():
        if runs.records:
            outputs.append(_growing(runs))
    return outputs


def _gist(seen: Results) -> str:
    """Return the best method on each dataset, and the best published online one if that differs."""
    score = seen.scores("map")[0]
    best = best_score_on_each_dataset(seen, score)
    published = seen.where(lambda outcome: is_published_online(outcome.request.spec))
    if not published.outcomes or best == best_score_on_each_dataset(published, score):
        return best
    is_higher_better = seen.higher_is_better(score)
    rest = best_on_each_dataset(published, "the best", final(score), is_higher_better)
    return f"{best} Of the published online methods, {rest}"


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
    seen, timed = _of_variants(runs, "seen"), _of_variants(runs, "time")
    more = {
        "untuned": ("Before tuning", final(score), ".3f"),
        "unseen": ("Unseen classes, untuned", final(score), ".3f"),
        "time": (
            "Training, CPU s" if timed.was_busy else "Training, s",
            training_time(timed),
            ".2f",
        ),
    }
    groups = {name: _of_variants(runs, name).by_method_and_bits() for name in more}
    keys = [(name, bits) for name in more for bits in _lengths_if_run(_of_variants(runs, name))]
    in_order, rows = _in_order_of_score(seen, score), []
    for group, rank, scores in in_order:
        method = group.spec.method
        rows.append(
            [
                count(rank),
                method_cell(group),
                year_cell(group),
                Cell("yes" if group.spec.traits.supervised else "no"),
                count(method.trials),
                *scores,
                *(mean_cell(groups[n].get((method.name, bits)), *more[n][1:]) for n, bits in keys),
            ]
        )
    columns = [
        *ungrouped("Rank", "Method", "Year", "Labels", "Trials"),
        *((runs.label(score), f"{bits} bits") for bits in seen.by_bits()),
        *((more[name][0], f"{bits} bits") for name, bits in keys),
    ]
    explanation = ["Labels says whether a method learns from them, and Trials how it was tuned."]
    if (unseen := _of_variants(runs, "unseen")).records:
        explanation.append(f"Unseen classes: {unseen.describe_seeds()}, and over the folds.")
    if cpus := " and ".join(sorted({record.provenance["cpu"] for record in timed.records})):
        explanation.append(f"Times are of one run alone, on one thread ({cpus}).")
    subject = f"every method by its mean {runs.label(score)}"
    shown = _of_variants(runs, "seen", *more)
    table = dataset_table(shown, subject, columns, rows, explanation=explanation, protocol_of=seen)
    table.block_starts = [i for i, (group, *_) in enumerate(in_order) if i and group.is_reference][
        :1
    ]
    if not runs.higher_is_better(score):
        return table.rank_columns(range(len(columns)))
    return table.rank_columns([i for i, (name, _) in enumerate(columns) if name == more["time"][0]])


def _in_order_of_score(runs: Results, score: str) -> list[tuple[Results, int | None, list[Cell]]]:
    """Return each method's runs, rank and cells. A reference has no rank, nor has a failure."""
    scored = [
        (group, [mean_cell(some, final(score), spread=True) for some in group.by_bits().values()])
        for group in runs.by_method().values()
    ]
    scored.sort(key=lambda pair: (pair[0].is_reference, _sort_key(runs, pair[1])))
    return [
        (group, None if group.is_reference or np.isinf(_sort_key(runs, cells)) else rank, cells)
        for rank, (group, cells) in enumerate(scored, start=1)
    ]


def _unseen_against_seen(results: Results) -> Figure:
    score = results.scores("map")[0]

    def point(runs: Results) -> dict[float, Estimate | None]:
        variants = runs.by_variant()
        seen = variants["untuned"].estimate(final(score)) if "untuned" in variants else None
        unseen = variants["unseen"].estimate(final(score))
        if not (seen and unseen):
            return {}
        return {round(seen.mean, 6): Estimate({(0, 0): unseen.mean})}  # one value, so no bar

    datasets = {spec.dataset for spec in _of_variants(results, "unseen").specs}
    shown, panels = _of_variants(results, "untuned", "unseen"), []
    shown = shown.where(lambda outcome: outcome.request.spec.dataset in datasets)
    for runs in shown.by_dataset():
        label = runs.label(score)
        for bits, group in runs.by_bits().items():
            if _of_variants(group, "unseen").records:
                title, lines = f"{runs.spec.dataset.title}, {bits} bits", method_lines(group, point)
                panels.append(
                    Panel(
                        title,
                        f"{label}, seen classes",
                        f"{label}, unseen classes",
                        lines,
                        is_scatter=True,
                    )
                )
    return labelled_figure(
        shown.where(lambda outcome: outcome.record),
        f"{results.label(score)} on unseen against seen classes",
        results.suffix,
        panels,
        explanation=["A point is a method's mean over seeds and folds, before tuning."],
    )


def _growing(runs: Results) -> Table:
    """Return methods × kinds of database code. Codes from labels have rows of their own."""
    score, rows = runs.scores("map")[0], []
    keys = [(kind, bits) for bits in runs.by_bits() for kind in _KINDS_OF_CODE]
    possible = runs.without_references().where(
        lambda o: not (o.problem and o.problem.status == "impossible")
    )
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
