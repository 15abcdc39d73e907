"""Everything that decides a run's result."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from splh_bench import plugins
from splh_bench.data.description import DatasetInfo
from splh_bench.data.stored import Dataset
from splh_bench.fingerprint import digest
from splh_bench.hashing.anchors import Anchored
from splh_bench.hashing.base import OnlineHasher
from splh_bench.protocol.rules import Protocol
from splh_bench.protocol.split import Rows, draw_rows


@dataclass(frozen=True)
class PluginSpec:
    """A class and its typed parameters, under the name of their YAML file."""

    name: str
    label: str
    target: str
    parameters: dict[str, Any] = field(default_factory=dict, hash=False)

    def create(self, **more: Any) -> Any:
        return plugins.load(self.target)(**more, **self.parameters)


@dataclass(frozen=True)
class MethodSpec(PluginSpec):
    """`anchors` above 0 wraps the method in anchor features."""

    anchors: int = 0

    def build(self, bits: int, seed: int) -> OnlineHasher:
        method = self.create(n_bits=bits, random_state=seed)
        if self.anchors:
            return Anchored(bits, random_state=seed, method=method, n_anchors=self.anchors)
        return method


@dataclass(frozen=True)
class RunSpec:
    """One method on one stream."""

    dataset: DatasetInfo
    protocol: Protocol
    split: PluginSpec
    method: MethodSpec
    bits: int
    seed: int
    timed: bool = False
    """Whether the run must have the machine to itself."""

    def build(self) -> OnlineHasher:
        return self.method.build(self.bits, self.seed)

    def rows(self, data: Dataset) -> Rows:
        labels, is_query = data.array("labels"), data.array("is_query")
        return draw_rows(self.split.create(), labels, is_query, self.protocol, self.seed)

    def identity(self) -> str:
        """A digest of the settings and the data's content; labels for display do not count.

        Stored records are found by it, so it must stay the same for the same settings.
        """
        method = self.method
        return digest(
            [
                [self.dataset.name, self.dataset.digest, vars(self.protocol)],
                [method.name, method.target, method.parameters, method.anchors],
                [self.bits, self.seed, self.timed],
                *filter(None, [self.split.parameters]),
            ]
        )

    def why_not(self) -> str | None:
        """Why the run is impossible, if it is."""
        labels = np.ones((1, 2), dtype=bool) if self.dataset.multi_hot else np.zeros(1)
        if reason := self.build()._why_not(self.dataset.n_features, labels):
            return f"{self.method.label} {reason}"
        return self.split.create().why_not(self.dataset, self.protocol)

    def __str__(self) -> str:
        return f"{self.method.label}, {self.bits} bits, seed {self.seed}, on {self.dataset.label}"
