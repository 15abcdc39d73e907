"""What is asked of a run, and what comes of it: its record, or a problem."""

import shlex
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

from splh_bench.command_text import words_of
from splh_bench.fingerprint import digest, is_ours
from splh_bench.specs import PluginSpec, RunSpec

PRECISION_KS = (1, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100)
"""What the places in a record's `precision_at_k` stand for. It is part of the format."""

Code = dict[str, str]
"""A digest or a version for each part: "method", "split", "corruption/NAME", "score/NAME"."""

TIMES = ("train_seconds", "train_cpu_seconds", "encode_seconds", "encode_cpu_seconds",
         "stretch_seconds", "stretch_cpu_seconds")  # fmt: skip
"""The times that a checkpoint holds, whatever its scores."""

_OF_THE_RUN = ("n_seen", *TIMES, "state_mb", "queries_left_out", "table_updates", "reencoded_bits",
               "learned_nothing", "share_relabelled", "share_without_label")  # fmt: skip


@dataclass(frozen=True)
class Record:
    """A finished run."""

    spec: RunSpec
    code: Code
    curve: bool
    """Whether it holds every checkpoint, or only the last."""
    checkpoints: list[dict[str, Any]]
    provenance: dict[str, Any]
    created: str
    versions: Code = field(default_factory=dict)
    files: dict[str, str | None] = field(default_factory=dict)
    """The digest of each file that a parameter names, or None if that is an output."""
    is_reused: bool = False
    """Whether it was read from the folder of `reuse=`. This is not stored."""

    @property
    def key(self) -> str:
        """The key under which it is stored. A timed run has one for each machine."""
        machine = self.provenance["machine"] if self.spec.timed else None
        inputs = filter(None, self.files.values())
        return digest([self.spec.identity(), self.code["method"], machine, *inputs])

    @property
    def was_busy(self) -> bool:
        """Whether other work slowed a timed run, so that only its CPU time means anything."""
        return self.provenance.get("busy", False)

    @property
    def cautions(self) -> list[str]:
        return self.provenance.get("cautions", [])

    @property
    def command(self) -> str:
        """The command line that makes this run again."""
        return rerun_command(self.spec, self.provenance.get("source"), self.has_tasks)

    @property
    def has_tasks(self) -> bool:
        return "task_matrix" in self.scores

    @property
    def scores(self) -> list[str]:
        return [part.removeprefix("score/") for part in self.code if part.startswith("score/")]

    def without(self, scores: Collection[str]) -> "Record":
        """Return the record without these scores, for all queries and for any group of them."""
        if not scores:
            return self

        def is_kept(column: str) -> bool:
            owners = [name for name in self.scores if f"{column}_".startswith(f"{name}_")]
            return column in _OF_THE_RUN or max(owners, key=len, default="") not in scores

        checkpoints = [{key: at[key] for key in at if is_kept(key)} for at in self.checkpoints]
        dropped = {f"score/{name}" for name in scores}
        code = {part: value for part, value in self.code.items() if part not in dropped}
        return replace(self, code=code, checkpoints=checkpoints)


@dataclass(frozen=True)
class Request:
    """A run, its scores, whether all checkpoints are wanted, and the experiment's name for it."""

    spec: RunSpec
    scores: tuple[PluginSpec, ...]
    curve: bool = False
    variant: str = ""

    @property
    def has_users_code(self) -> bool:
        return not all(is_ours(plugin.target) for plugin in self.parts.values())

    @property
    def parts(self) -> dict[str, PluginSpec]:
        """The plug-ins that decide its results, by the names that `Code` has for them."""
        return {
            "method": self.spec.method,
            "split": self.spec.split,
            **{f"corruption/{one.name}": one for one in self.spec.corruptions_in_effect},
            **{f"score/{score.name}": score for score in self.scores},
        }


@dataclass(frozen=True)
class Problem:
    """Why a run has no record."""

    status: str
    """failed, impossible or not run."""
    reason: str
    traceback: str = ""


@dataclass(frozen=True)
class Outcome:
    """A request, with its record or its problem."""

    request: Request
    record: Record | None
    problem: Problem | None = None
    outdated: bool = False
    """Whether the record was made by code that may give other results than today's."""


def rerun_command(spec: RunSpec, source: list[str] | None, has_tasks: bool = False) -> str:
    """Return the command. `source` has the words that choose the folders, data and scores."""
    source = source or words_of({"dataset": spec.dataset.name})
    return shlex.join(["splh-bench", *source, *words_of(choices_of(spec, has_tasks))])


def choices_of(spec: RunSpec, has_tasks: bool = False) -> dict[str, Any]:
    """Return every key of the run but its data, so that no config's default can change it."""
    method = spec.method
    return {
        "method": method.name,
        "bits": spec.bits,
        "seed": spec.seed,
        "anchors": method.anchors or None,
        **{f"method.{name}": value for name, value in method.parameters.items()},
        **spec.protocol.as_choices(has_tasks),
        **{f"split.{name}": value for name, value in spec.split.parameters.items()},
        **strengths_of(spec),
    }


def strengths_of(spec: RunSpec) -> dict[str, float]:
    """Return the strength of the built-in corruptions, and of any other that the run has."""
    chosen = {one.name: one.parameters["strength"] for one in spec.corruptions}
    return {"label_noise": 0.0, "unlabelled": 0.0} | chosen
