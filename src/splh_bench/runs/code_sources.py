"""What gives a run its codes: a hash function, a file, or a reference."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from splh_bench.data.stored import Dataset
from splh_bench.hashing.learner import StreamLearner, Views
from splh_bench.metrics.rankers import HAMMING
from splh_bench.metrics.search_set import Ranker
from splh_bench.protocol.centring import Features, Uncentred
from splh_bench.protocol.split import Rows
from splh_bench.protocol.stream import Stream
from splh_bench.runs.encoding import Encoder
from splh_bench.specs import RunSpec, Traits

Codes = tuple[np.ndarray, np.ndarray]
"""One view of the queries and of the database, as their ranker takes them."""


@dataclass
class RunInputs:
    """What a source of codes is given."""

    spec: RunSpec
    data: Dataset
    rows: Rows
    stream: Stream
    centring: Uncentred
    encoder: Encoder
    clocks: Callable[[], np.ndarray]
    """Returns the seconds on the clock and of the CPU."""
    needs_history: bool = False
    """Whether a score compares checkpoints with each other."""
    needs_reports: bool = False


@dataclass
class OrderedCodes:
    """A checkpoint's codes, which may still have to be made."""

    of_views: list[Callable[[], Codes]]
    costs: dict[str, Any] = field(default_factory=dict)
    """By column of `runs.csv`."""
    encoding_seconds: np.ndarray | None = None
    """On the clock and of the CPU. They are known once the codes have been made."""
    ranker: Ranker = HAMMING
    reports: dict[str, Any] = field(default_factory=dict)

    def collect(self) -> tuple[list[Codes], dict[str, Any]]:
        """Return the codes of each view, and all that they have cost."""
        codes = [of_view() for of_view in self.of_views]
        if self.encoding_seconds is None:
            return codes, self.costs
        return codes, self.costs | on_both_clocks("encode", self.encoding_seconds)


def on_both_clocks(work: str, seconds: np.ndarray) -> dict[str, float]:
    return {f"{work}_seconds": seconds[0], f"{work}_cpu_seconds": seconds[1]}


class CodeSource:
    """Gives the codes at a checkpoint. Queries and database may be encoded in different ways.

    A method's YAML file may name a subclass in place of a hash function. It then writes `traits`.
    """

    version: ClassVar[int] = 1
    """A built-in subclass raises this when its results change, which outdates reused records."""
    has_length: ClassVar[bool] = True
    """Whether `bits` makes a difference to it."""
    may_collapse: ClassVar[bool] = False
    takes_raw_features = False
    interval: int | None = None
    """If set, a part of the stream ends at every multiple of this many samples."""

    def traits(self, spec: RunSpec) -> Traits:
        raise NotImplementedError

    def start(self, inputs: RunInputs) -> None:
        self.inputs = inputs

    def learn(self, part: slice, views: Views) -> None:
        """Take the next part of the stream: its positions, and its features."""

    def start_stretch(self) -> None:
        """Note that a checkpoint has passed, whether or not it was scored."""

    def has_codes(self) -> bool:
        """Return whether a checkpoint before the end of the stream can be scored now."""
        return False

    def order_codes(self, queries: np.ndarray, database: np.ndarray) -> OrderedCodes:
        raise NotImplementedError

    def features(self) -> Features:
        """Return the dataset's features as the codes are made from them now."""
        return self.inputs.centring.features

    def hash_function(self) -> StreamLearner | None:
        """Return the model that encodes the queries, if there is one."""
        return None

    def cautions(self) -> list[str]:
        """Return what a reader must know before trusting the codes."""
        return []
