"""The table of a single run, and of a sweep its table, its CSV and its best values."""

import shlex
from dataclasses import replace
from typing import Any

import numpy as np

from splh_bench.report.captions import NO_MEANING, collapse_word, table_notes
from splh_bench.report.helpers.cells import mean_cell, method_cell, ungrouped
from splh_bench.report.helpers.directions import ARROWS, has_two_views, in_each_direction
from splh_bench.report.helpers.swept_keys import (
    describe,
    describe_fixed,
    is_parameter,
    sorted_if_numbers,
    swept_keys,
    value_of,
)
from splh_bench.report.helpers.trials import Trials, doubts_about, merit
from splh_bench.report.model.estimates import final
from splh_bench.report.model.table import Cell, Table, number
from splh_bench.report.notes import Note, Scope
from splh_bench.report.outputs.score_tables import USUAL_SCORES
from splh_bench.report.results import Results
from splh_bench.report.runs_csv import settings_of
from splh_bench.report.text import distinct, rounded


def checkpoint_table(results: Results) -> Table:
    """Return the scores of a single run, with a row for each checkpoint."""
    (table,) = in_each_direction(lambda runs: [_checkpoint_table(runs)], results)
    return table


def _checkpoint_table(results: Results) -> Table:
    usual = [*USUAL_SCORES, "empty_h2", *_scores_of_tasks(results)]
    scores = dict.fromkeys([*usual, *results.chosen_scores], ".4f")
    styles = {"n_seen": ",d", **scores, "empty_h2": ".1%", "train_seconds": ".3f"}
    names = ["Samples seen", *map(results.label, scores), "Training seconds"]
    if any("queries_left_out" in at for at in results.records[0].checkpoints):
        styles["queries_left_out"] = ",d"
        names.append("Queries left out")
    if results.spec.protocol.updates:
        styles |= {"table_updates": ",d", "reencoded_bits": ",d"}
        names += ["Table updates", "Re-encoded bits"]

    def cell(checkpoint: dict[str, Any], name: str) -> Cell:
        if results.collapsed and name in scores and name in checkpoint:
            reason = f"{collapse_word(results).capitalize()}: {results.describe_collapse()}."
            return Cell(collapse_word(results), footnote=reason, is_number=True)
        if results.is_reference and name in scores and name not in checkpoint:
            return replace(number(None), footnote=NO_MEANING)
        return number(checkpoint.get(name), styles[name])

    rows = [[cell(at, name) for name in styles] for at in results.records[0].checkpoints]
    notes = [*results.caveats(), *(f"Warning: {text}" for text in results.cautions)]
    if collapse_word(results) == "untrained":
        advice = "If the method is not meant to learn, set learns = False in its class."
        notes.append(Note(advice, Scope.COMMAND))
    return Table(str(results.spec), ungrouped(*names), rows, notes)


def _scores_of_tasks(results: Results) -> list[str]:
    return ["forgetting"] if any(record.has_tasks for record in results.records) else []


def sweep_table(results: Results, keys: list[str], stem: str) -> Table:
    """Return the scores at each combination of the swept keys."""
    scores = results.scores(*USUAL_SCORES, *_scores_of_tasks(results))
    rows = [
        [
            *(_key_cell(runs, key) for key in keys),
            *(mean_cell(runs, final(name), spread=True) for name in scores),
        ]
        for runs in results.group_by(*keys)
    ]
    fixed = describe_fixed(results, keys, with_split=True)
    over = "Mean ± standard deviation over seeds" if results.seeds[1:] else "One seed"
    title = f"{over}: {fixed}"
    columns = ungrouped(*keys, *map(results.label, scores))
    return Table(title, columns, rows, table_notes(results, rows), stem)


def _key_cell(runs: Results, key: str) -> Cell:
    if key == "method":
        return method_cell(runs)
    value = value_of(runs, key)
    if isinstance(value, float) and len(str(value)) > 10:
        return Cell(f"{value:.6g}")  # a sweeper's random number, which the CSV has in full
    return Cell(str(value))


def sweep_data(results: Results, keys: list[str]) -> list[dict[str, Any]]:
    """Return a row for each combination: the swept keys, the scores, and every other setting."""
    groups = results.group_by(*keys)
    blank = dict.fromkeys(name for runs in groups for name in settings_of(runs.spec))
    rows = []
    for runs in groups:
        settings, summary = blank | settings_of(runs.spec), _summary(runs)
        swept = {key: settings.get(key, value_of(runs, key)) for key in keys}
        note = summary.pop("note")
        rows.append(swept | summary | settings | {"note": note})
    return rows


def _summary(runs: Results) -> dict[str, Any]:
    summary: dict[str, Any] = {}
    costs = ["table_updates", "reencoded_bits"] if runs.spec.protocol.updates else []
    scores = [*runs.chosen_scores, *_scores_of_tasks(runs)]
    if has_two_views(runs):
        plain = [name for name in (*USUAL_SCORES, *scores) if not name.endswith(tuple(ARROWS))]
        scores += [f"{name}_{direction}" for name in plain for direction in ARROWS]
    for name in distinct([*USUAL_SCORES, *scores, "train_seconds", *costs]):
        estimate = runs.estimate(final(name))
        summary[f"{name}_mean"] = rounded(estimate.mean) if estimate else None
        summary[f"{name}_std"] = rounded(estimate.std) if estimate else None
    notes = []
    if runs.problem:
        notes.append(f"{runs.problem.status}: {runs.problem.reason}")
    if runs.collapsed:
        notes.append(f"{collapse_word(runs)}: {runs.describe_collapse()}.")
    method = runs.spec.method
    notes += [*runs.spec.traits.marks.values(), *runs.cautions, method.note, method.tuning_note]
    return summary | {"n_seeds": len(runs.records), "note": " ".join(distinct(notes))}


def best_parameters(results: Results, is_grid: bool = True) -> list[str]:
    """Return the swept values with the best mean over seeds and lengths, as lines to print.

    Each dataset and method gets its own, as does each value of a swept key that is no parameter.
    """
    keys = [key for key in swept_keys(results) if key != "bits"]
    others = [key for key in keys if not is_parameter(key) and key not in ("dataset", "method")]
    search_keys = ["dataset", "method", *others]
    lines = []
    for runs in results.group_by(*search_keys):
        parameters = [key for key in keys if is_parameter(key) and key in settings_of(runs.spec)]
        lines += _best_of(runs, parameters, describe(runs, search_keys), is_grid)
    return lines


def _best_of(runs: Results, parameters: list[str], subject: str, is_grid: bool) -> list[str]:
    trials: Trials = {
        tuple(value_of(group, key) for key in parameters): group
        for group in runs.group_by(*parameters)
    }
    best = max(trials, key=lambda values: merit(trials[values]))
    if not np.isfinite(merit(trials[best])):
        return (
            [f"No best for {subject}: every trial failed or collapsed."] if runs.collapsed else []
        )
    lines = []
    if is_grid:
        space = {
            key: list(sorted_if_numbers(dict.fromkeys(values[i] for values in trials)))
            for i, key in enumerate(parameters)
        }
        lines += [f"Note: {doubt}" for doubt in doubts_about(best, trials, space)]
    score = runs.scores("map")[0]
    mean = np.mean([final(score)(record) for record in trials[best].records])
    choice = shlex.join(f"{key}={value}" for key, value in zip(parameters, best, strict=True))
    return [*lines, f"Best for {subject} (validation {runs.label(score)} {mean:.4f}): {choice}"]
