"""Everything that decides a run's result."""

import pkgutil
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from splh_bench.data.description import DatasetInfo
from splh_bench.data.protocol import Protocol, why_not_split
from splh_bench.fingerprint import code_digest, digest
from splh_bench.hashing.anchors import Anchored
from splh_bench.hashing.base import OnlineHasher


@dataclass(frozen=True)
class MethodSpec:
    """A method's class and typed parameters. `anchors` above 0 wraps it in anchor features."""

    name: str
    label: str
    target: str
    parameters: dict[str, Any]
    anchors: int = 0

    def build(self, bits: int, seed: int) -> OnlineHasher:
        method = pkgutil.resolve_name(self.target)(
            n_bits=bits, random_state=seed, **self.parameters
        )
        if self.anchors:
            return Anchored(bits, random_state=seed, method=method, n_anchors=self.anchors)
        return method


@dataclass(frozen=True)
class RunSpec:
    """One method on one stream."""

    dataset: DatasetInfo
    protocol: Protocol
    method: MethodSpec
    bits: int
    seed: int
    timed: bool = False
    """Whether the run must have the machine to itself, for Table VII."""

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "RunSpec":
        parts = {"dataset": DatasetInfo, "protocol": Protocol, "method": MethodSpec}
        return cls(**{**fields, **{name: part(**fields[name]) for name, part in parts.items()}})

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def build(self) -> OnlineHasher:
        return self.method.build(self.bits, self.seed)

    def identity(self) -> str:
        """A digest of the settings and the data's content; labels for display do not count."""
        method = self.method
        return digest(
            [
                [self.dataset.name, self.dataset.digest, vars(self.protocol)],
                [method.name, method.target, method.parameters, method.anchors],
                [self.bits, self.seed, self.timed],
            ]
        )

    def code(self) -> str:
        """A digest of the source code that the result depends on."""
        method_module = pkgutil.resolve_name(self.method.target).__module__
        return code_digest(method_module, "splh_bench.runs.streaming")

    def why_not(self) -> str | None:
        """Why the run is impossible, if it is."""
        labels = np.ones((1, 2), dtype=bool) if self.dataset.multi_hot else np.zeros(1)
        if reason := self.build()._why_not(self.dataset.n_features, labels):
            return f"{self.method.label} {reason}"
        return why_not_split(self.dataset, self.protocol.split)

    def __str__(self) -> str:
        return f"{self.method.label}, {self.bits} bits, seed {self.seed}, on {self.dataset.label}"
