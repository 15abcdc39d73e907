"""Each method's own space of parameters, searched with the same budget of trials.

From a method's usual parameters, the search tries the neighbours of its best point that still has
any left, until the budget is spent.
"""

import logging
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from splh_bench.config.schema import Grid
from splh_bench.config.search_spaces import search_space
from splh_bench.config.tuned_parameters import Tuning, sizes_of, stream_of
from splh_bench.errors import InputError
from splh_bench.planning.grid import check_effect, plan, request_for
from splh_bench.planning.method_parameters import files_of_tuning, set_by_user
from splh_bench.planning.results import results_of
from splh_bench.planning.workspace import Workspace
from splh_bench.protocol.rules import Use
from splh_bench.records.collapsed_runs import learned_nothing
from splh_bench.records.record import Request
from splh_bench.report.helpers.trials import Trials, merit
from splh_bench.specs import RunSpec

log = logging.getLogger(__name__)

Point = tuple[Any, ...]
"""A value for each parameter that is searched."""


@dataclass
class Search:
    """The search for one method. `spec` is a run of it with its usual parameters."""

    spec: RunSpec
    space: dict[str, list[Any]]
    trials: Trials = field(default_factory=dict)

    @property
    def start(self) -> Point:
        return tuple(self.spec.method.parameters[key] for key in self.space)

    @property
    def best(self) -> Point:
        return self._ranked()[0]

    def score_at(self, point: Point) -> float | None:
        """Return a trial's mean score, or None if it failed."""
        runs = self.trials[point]
        sign = 1 if runs.higher_is_better(runs.scores("map")[0]) else -1
        return sign * merit(runs) + 0.0 if np.isfinite(merit(runs)) else None  # never −0.0

    def next_points(self, budget: int) -> list[Point]:
        if not self.trials:
            return [self.start]
        if any(map(learned_nothing, self.trials[self.start].records)):
            return []
        for point in self._ranked():
            if untried := [p for p in self._neighbours(point) if p not in self.trials]:
                return untried[: budget - len(self.trials)]
        return []

    def _ranked(self) -> list[Point]:
        return sorted(self.trials, key=lambda point: -merit(self.trials[point]))

    def _neighbours(self, point: Point) -> list[Point]:
        return [
            (*point[:i], values[position], *point[i + 1 :])
            for i, values in enumerate(self.space.values())
            for position in (values.index(point[i]) + 1, values.index(point[i]) - 1)
            if 0 <= position < len(values)
        ]


def search_all(workspace: Workspace, dataset: str, grid: Grid, methods: list[str]) -> list[Search]:
    """Run the searches side by side, and return those in which any trial gave a score."""
    grid, searches = grid | {"tuning": ["none"]}, []
    for name in methods:
        check_effect(grid, specs := plan(workspace, dataset, grid | {"method": [name]}))
        space = search_space(specs[0].method)
        space = {key: values for key, values in space.items() if f"method.{key}" not in grid}
        if specs[0].traits.takes_other_views and "method" not in grid:
            continue
        if reason := specs[0].traits.obstacle:
            log.info(f"Left out: {reason}.")
        elif space:
            searches.append(Search(specs[0], space))
    if not searches:
        raise InputError("tune needs values to choose from, such as method.eta=1,2,4")
    budget = workspace.settings.budget
    while batch := [(search, point) for search in searches for point in search.next_points(budget)]:
        requests = [_requests(workspace, dataset, grid, *trial) for trial in batch]
        workspace.complete([request for some in requests for request in some])
        for (search, point), some in zip(batch, requests, strict=True):
            search.trials[point] = results_of(workspace, "tune", "Tuning", some)
    for search in searches:
        if any(map(learned_nothing, search.trials[search.start].records)):
            log.info(f"Left out: {search.spec.method.label} learns nothing from this stream.")
    if scored := [search for search in searches if search.score_at(search.best) is not None]:
        return scored
    raise InputError("No trial gave a score")


def _requests(
    workspace: Workspace, dataset: str, grid: Grid, search: Search, point: Point
) -> list[Request]:
    chosen = {f"method.{key}": [value] for key, value in zip(search.space, point, strict=True)}
    specs = plan(workspace, dataset, grid | chosen | {"method": [search.spec.method.name]})
    return [request_for(spec, workspace.scores, bool(workspace.settings.curve)) for spec in specs]


def tuning_of(workspace: Workspace, dataset: str, grid: Grid, search: Search) -> Tuning:
    """Return what is saved of a search: its best parameters, and all that they belong to."""
    spec, runs = search.spec, search.trials[search.best]
    fixed = [key.removeprefix("method.") for key in grid if key.startswith("method.")]
    best = runs.spec.method.parameters
    plain = {key: values[:1] for key, values in grid.items() if not key.startswith("method.")}
    plain |= {"method": [spec.method.name], "tuning": ["none"]}
    (untuned,) = plan(workspace, dataset, plain)
    job = workspace.composer.job(untuned.choices)
    return Tuning(
        parameters={key: best[key] for key in (*fixed, *search.space) if key in best},
        trials=len(search.trials),
        bits=list(runs.by_bits()),
        validation={runs.scores("map")[0]: round(float(search.score_at(search.best) or 0), 6)},
        code=workspace.versions.digest_of(untuned.method),
        version=workspace.versions.version_of(untuned.method),
        untuned=untuned.method.parameters,
        set_by_user=[key for key in set_by_user(job) if key in best],
        set_aside={
            "seeds": list(range(spec.validation.reported_seeds if spec.validation else 0)),
            "protocol": spec.protocol.values(Use.DRAWS_QUERIES),
        },
        files=files_of_tuning(workspace, spec, best, list(runs.by_bits())),
        anchors=spec.method.anchors,
        neighbours=spec.protocol.neighbours,
        stream=stream_of(spec),
        sizes=sizes_of(spec),
        searched={
            key: [value for value in values if any(point[i] == value for point in search.trials)]
            for i, (key, values) in enumerate(search.space.items())
        },
    )
