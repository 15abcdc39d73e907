"""The outcomes of an experiment, grouped and averaged. `Results` adds their captions."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from splh_bench.errors import InputError
from splh_bench.files import file_stem
from splh_bench.records.collapsed_runs import is_collapsed
from splh_bench.records.record import Outcome, Problem, Record
from splh_bench.report.model.estimates import Estimate, Metric, MissingScoreError
from splh_bench.report.runs_csv import settings_of
from splh_bench.report.style import Style, symbol
from splh_bench.report.text import distinct, with_maths
from splh_bench.specs import PluginSpec, RunSpec

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class RunGroup:
    """An experiment's outcomes, or some of them."""

    name: str
    title: str
    outcomes: list[Outcome]
    chosen_scores: list[str] = field(default_factory=list)
    styles: dict[str, Style] = field(default_factory=dict)
    """The style of each method's lines. A method that has none gets one from its name."""
    missing: list[str] = field(default_factory=list)
    """The labels of the datasets that are not available."""
    changes: list[str] = field(default_factory=list)
    """The user's departures from the experiment's settings, as key=value."""
    suffix: str = ""
    """The part of a file name that names the datasets, if the user chose them."""
    curves: list[str] = field(default_factory=list)
    """The chosen scores that are curves."""
    has_chosen_scores: bool = False
    """Whether `chosen_scores` are the user's, and not the experiment's."""
    focus: str | None = None
    """The name of the method that the others are tested against."""
    is_standalone: bool = False
    """Whether the outputs are for the user's own paper, and so do not refer to SPLH's."""
    references: dict[str, str] = field(default_factory=dict)
    """The BibTeX entry of each key that a method cites."""
    pictures: Callable[[RunSpec], Any] = lambda _: None
    """For a run on images, returns two functions from a position to pixels: of the queries, and
    of the database."""
    command: str = ""
    """The command that makes these results again."""
    all_scores: tuple[PluginSpec, ...] = ()
    """The scores that were asked for, also those that only some splits allow."""

    @cached_property
    def frame(self) -> pd.DataFrame:
        """A row for each run: its settings by the names of `runs.csv`, seed, variant and tuning."""
        rows = [
            {key: _as_cell(value) for key, value in settings_of(request.spec).items()}
            | {"seed": request.spec.seed, "variant": request.variant}
            | {"tuning": request.spec.choices.get("tuning")}
            for request in (outcome.request for outcome in self.outcomes)
        ]
        frame = pd.DataFrame(rows, dtype=object)
        return frame.where(frame.notna(), "null")

    @property
    def spec(self) -> RunSpec:
        """The first run's spec, from which to read what all of these runs share."""
        return self.outcomes[0].request.spec

    @property
    def specs(self) -> list[RunSpec]:
        return [outcome.request.spec for outcome in self.outcomes]

    @property
    def records(self) -> list[Record]:
        return [outcome.record for outcome in self.outcomes if outcome.record]

    @property
    def problem(self) -> Problem | None:
        """A failure if there is one; otherwise any other reason for a missing record."""
        problems = [outcome.problem for outcome in self.outcomes if outcome.problem]
        return min(problems, key=lambda problem: problem.status != "failed", default=None)

    @cached_property
    def collapsed(self) -> list[Record]:
        """The records of the runs that ended with next to no distinct codes."""
        return [record for record in self.records if is_collapsed(record)]

    @property
    def was_busy(self) -> bool:
        return any(record.was_busy for record in self.records)

    @property
    def is_outdated(self) -> bool:
        return any(outcome.outdated for outcome in self.outcomes)

    @property
    def seeds(self) -> list[int]:
        """The seeds that have records or, if none has, the seeds that were asked for."""
        recorded = {record.spec.seed for record in self.records}
        return sorted(recorded or self.by(lambda spec: spec.seed))

    @property
    def method_label(self) -> str:
        """The label, with those marks such as "(offline)" that hold for all of these runs."""
        spec = min(self.specs, key=lambda spec: len(spec.traits.marks))
        label, maths = spec.method.label, spec.method.math_label
        if maths and spec.traits.marks:
            maths += f" ({', '.join(spec.traits.marks)})"
        return with_maths(label, maths)

    def symbol(self, parameter: str) -> str:
        """Return a parameter of the first method as it is printed, such as σ for sigma."""
        given = str(self.spec.method.symbols.get(parameter, ""))
        return with_maths(symbol(parameter), given) if "$" in given else given or symbol(parameter)

    @property
    def is_reference(self) -> bool:
        return self.spec.traits.is_reference

    def without_references(self) -> Self:
        return self.where(lambda outcome: not outcome.request.spec.traits.is_reference)

    @property
    def year(self) -> str:
        """That of the first method's publication, or "" if it cites none."""
        import bibtexparser  # slow to import, and only the leaderboard needs it

        entries = bibtexparser.parse_string(self.references.get(self.spec.method.cite, "")).entries
        years = [part.value for one in entries for part in one.fields if part.key.lower() == "year"]
        return str(years[0]) if years else ""

    def scores(self, *usual: str) -> list[str]:
        """Return the scores that the user chose with `score=`, or else the usual ones."""
        return self.chosen_scores or list(usual)

    def score(self, name: str) -> PluginSpec:
        """Return a score's spec. The name may end in a group or a direction, as map_tail does."""
        if not (found := self._score_behind(name)):
            raise InputError(f"{self.title} needs {name}: list it under the experiment's scores")
        return found

    def _score_behind(self, name: str) -> PluginSpec | None:
        scores = (*self.all_scores, *self.outcomes[0].request.scores)
        fitting = [score for score in scores if f"{name}_".startswith(f"{score.name}_")]
        return max(fitting, key=lambda score: len(score.name), default=None)

    def label(self, score: str) -> str:
        """Return a score's heading, such as "mAP@1,000"."""
        spec = self.score(score)
        top_ks = {run.protocol.top_k for run in self.specs}
        has_one_top_k = len(top_ks) == 1 and None not in top_ks
        label = spec.label
        if has_one_top_k and "@" not in label and spec.create().follows_top_k:
            label = f"{label}@{top_ks.pop():,}"
        part = score.removeprefix(spec.name).replace("_", " ").strip()
        return f"{label}, {part}" if part else label

    def higher_is_better(self, score: str) -> bool:
        return self.score(score).create().higher_is_better

    def where(self, keep: Callable[[Outcome], object]) -> Self:
        return replace(self, outcomes=list(filter(keep, self.outcomes)))

    def by(self, key: Callable[[RunSpec], Key]) -> dict[Key, Self]:
        """Group the runs by a key of their specs, in order of first appearance."""
        keys = pd.Series(list(map(key, self.specs)), dtype=object)
        numbers = pd.factorize(keys, use_na_sentinel=False)[0]
        return {key(group.spec): group for group in self._groups(numbers)}

    def group_by(self, *columns: str) -> list[Self]:
        """Group the runs by these columns of `frame`, in order of first appearance."""
        if not (columns and self.outcomes):
            return [self] if self.outcomes else []
        return self._groups(self.frame.groupby(list(columns), sort=False).ngroup().to_numpy())

    def by_dataset(self) -> list[Self]:
        """Group the runs by their dataset. A group names no other dataset as `missing`."""
        groups = self.group_by("dataset", "dataset_digest")
        for group in groups:
            vars(group)["missing"] = []
        return groups

    def by_method(self) -> dict[str, Self]:
        return {runs.spec.method.name: runs for runs in self.group_by("method")}

    def by_bits(self) -> dict[int, Self]:
        return dict(sorted((runs.spec.bits, runs) for runs in self.group_by("bits")))

    def by_method_and_bits(self) -> dict[tuple[str, int], Self]:
        return {(r.spec.method.name, r.spec.bits): r for r in self.group_by("method", "bits")}

    def by_variant(self) -> dict[str, Self]:
        return {runs.outcomes[0].request.variant: runs for runs in self.group_by("variant")}

    def _groups(self, numbers: np.ndarray) -> list[Self]:
        """Return a group for each number that the runs have. Each gets its rows of `frame`."""
        groups = []
        for number in np.unique(numbers):
            rows = np.flatnonzero(numbers == number)
            groups.append(group := replace(self, outcomes=[self.outcomes[row] for row in rows]))
            vars(group)["frame"] = self.frame.take(rows)
        return groups

    @cached_property
    def _has_one_setting(self) -> bool:
        return len({_without_seed_and_fold(spec).identity() for spec in self.specs}) <= 1

    def estimate(self, metric: Metric) -> Estimate | None:
        """Return the metric of each seed and fold.

        Return None if a run failed or collapsed, since a mean of the others would be too high.
        """
        if not self._has_one_setting:
            raise ValueError(f"{self.title}: runs with different settings must not be averaged")
        has_failed = self.problem is not None and self.problem.status == "failed"
        if not self.records or has_failed or self.collapsed:
            return None
        try:
            values = {(r.spec.seed, r.spec.protocol.fold): metric(r) for r in self.records}
        except MissingScoreError as error:
            if not self._score_behind(error.name):
                raise
            return None  # such as forgetting, under a split without tasks
        return None if np.isnan([*values.values()]).any() else Estimate(values)

    def points(self, curve: Callable[[Record], list[Any]]) -> dict[float, Estimate | None]:
        """Return the estimates along a curve, which gives a record's points as pairs of x and y.

        Curves of one length are averaged point by point, and others at the x that they all have.
        """
        rows = [
            (record.spec.seed, record.spec.protocol.fold, step, x, y)
            for record in self.records
            for step, (x, y) in enumerate(curve(record))
        ]
        tidy = pd.DataFrame(rows, columns=["seed", "fold", "step", "x", "y"])
        are_alike = tidy.groupby(["seed", "fold"]).size().nunique() == 1
        place = tidy.assign(place=tidy.step if are_alike else tidy.x)
        ys = place.pivot_table("y", "place", ["seed", "fold"], aggfunc="first").dropna()
        xs, is_usable = place.groupby("place").x.mean(), self.estimate(lambda _: 0)
        points: dict[float, Estimate | None] = {}
        for at, values in ys.to_dict("index").items():
            x = round(float(xs[at]), None if tidy.x.dtype.kind == "i" else 6)
            points.setdefault(x, Estimate(values) if is_usable else None)
        return points

    @property
    def cautions(self) -> list[str]:
        """The warnings that were recorded with these runs."""
        return distinct(text for record in self.records for text in record.cautions)

    def stem(self, *parts: str) -> str:
        """Return a file name. It holds the user's changes, so the usual outputs are kept."""
        return file_stem(self.name, *parts, *self.changes)


def _as_cell(value: Any) -> Any:
    return value if value is None or isinstance(value, int | float) else str(value)


def _without_seed_and_fold(spec: RunSpec) -> RunSpec:
    return replace(spec, seed=0, protocol=replace(spec.protocol, fold=0))
