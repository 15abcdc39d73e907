"""How the trials of a search are ranked, and the notes that cast doubt on the best one."""

from typing import Any

import numpy as np

from splh_bench.report.model.estimates import final
from splh_bench.report.model.panel import are_numbers
from splh_bench.report.model.significance import LEVEL, Comparison
from splh_bench.report.results import Results

Trials = dict[tuple[Any, ...], Results]
"""The runs of each trial, by the values of the parameters that are searched."""

_NEGLIGIBLE = 0.005  # of the score; it decides alone where a trial has one run


def merit(runs: Results) -> float:
    """Return a trial's mean score, negated if lower is better.

    A trial with a missing, failed or collapsed run gets −∞, so that it never wins.
    """
    if runs.problem or runs.collapsed:
        return -np.inf
    return float(_signed_scores(runs).mean())


def doubts_about(best: tuple[Any, ...], trials: Trials, space: dict[str, list[Any]]) -> list[str]:
    """Return a sentence for each best value that had no rival, is at an edge, or has an equal.

    `space` holds each parameter's values, with numbers in ascending order.
    """
    doubts = []
    for i, (name, values) in enumerate(space.items()):
        if values[1:] and all(point[i] == best[i] for point in trials):
            doubts.append(f"No other value of {name} was tried; a larger budget= would try some.")
            continue
        position = values.index(best[i])
        neighbours = [values[j] for j in (position - 1, position + 1) if 0 <= j < len(values)]
        if are_numbers(values) and len(neighbours) == 1 and best[i] != 0:
            doubts.append(
                f"{name}={best[i]} is at the edge of the grid; a better value may lie beyond."
            )
        level = []
        for value in neighbours:
            other = trials.get((*best[:i], value, *best[i + 1 :]))
            if other and _is_level(trials[best], other):
                level.append(str(value))
        if level:
            doubts.append(f"{name}={best[i]} is level with {' and '.join(level)}.")
    return doubts


def _signed_scores(runs: Results) -> np.ndarray:
    """Return each run's score, negated if lower is better."""
    name = runs.scores("map")[0]
    scores = np.array([final(name)(record) for record in runs.records])
    return scores if runs.higher_is_better(name) else -scores


def _is_level(best: Results, other: Results) -> bool:
    """Return whether the best trial's lead is negligible, or not significant."""
    if not np.isfinite(merit(other)):
        return False
    leads = _signed_scores(best) - _signed_scores(other)
    is_undecided = len(leads) > 1 and Comparison("", leads).p_value >= LEVEL
    return is_undecided or leads.mean() <= _NEGLIGIBLE * abs(merit(best))
