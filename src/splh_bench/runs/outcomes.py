"""What became of each run that was asked for."""

from dataclasses import dataclass

from splh_bench.runs.records import Record
from splh_bench.runs.spec import RunSpec


@dataclass(frozen=True)
class Request:
    """A run, whether all its checkpoints are wanted, and the experiment's name for its group."""

    spec: RunSpec
    curve: bool = False
    variant: str = ""


@dataclass(frozen=True)
class Problem:
    """Why a run has no record."""

    status: str
    """failed, busy, impossible or not run."""
    reason: str


@dataclass(frozen=True)
class Outcome:
    """A request, with its record or its problem."""

    request: Request
    record: Record | None
    problem: Problem | None = None
    outdated: bool = False
    """Whether the record was made by other source code than today's."""
