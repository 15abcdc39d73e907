"""Everything that decides a run's result."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from splh_bench import plugins
from splh_bench.data.description import DatasetInfo
from splh_bench.data.stored import Dataset
from splh_bench.fingerprint import digest
from splh_bench.hashing.anchors import with_anchors
from splh_bench.hashing.global_generators import seeded_generators
from splh_bench.hashing.learner import StreamLearner
from splh_bench.hashing.plain_parameters import as_declared
from splh_bench.protocol.rules import Protocol
from splh_bench.protocol.split import Rows, arrival_times, draw_rows
from splh_bench.protocol.stream import Stream, draw_stream
from splh_bench.protocol.validation import Validation


@dataclass(frozen=True)
class PluginSpec:
    """A class and its typed parameters, under the name of their YAML file."""

    name: str
    label: str
    target: str
    parameters: dict[str, Any] = field(default_factory=dict, hash=False)
    heading: str = field(default="", kw_only=True)
    """A few words that name a split or a corruption in a column's heading. No record holds it."""

    def create(self, **more: Any) -> Any:
        cls = plugins.load(self.target)
        return cls(**more, **as_declared(cls, self.parameters))


@dataclass(frozen=True)
class MethodSpec(PluginSpec):
    """A method with its parameters. If `anchors` is above 0, it takes anchor features."""

    anchors: int = 0
    trials: int = 0
    """How many trials `tune` made to choose its parameters."""
    has_length: bool = True
    """If not, one run serves every code length."""

    # The rest describes the method, and is in no record.
    note: str = ""
    """A footnote for every output that shows the method."""
    short_note: str = ""
    """What a table's own file keeps of that footnote, if not all of it."""
    tuning_note: str = ""
    """Why the parameters that `tune` saved for it are not in use."""
    is_tuned_elsewhere: bool = False
    """Whether `tune` chose its parameters on the usual stream, and this run has another."""
    cite: str = ""
    is_control: bool = False
    """Whether it is no published method, but this project's own yardstick."""
    math_label: str = ""
    """The label for LaTeX and figures. Here and in `symbols`, $…$ is maths."""
    symbols: dict[str, str] = field(default_factory=dict, hash=False)
    searched: dict[str, list[Any]] = field(default_factory=dict, hash=False)
    """The values of each parameter that `tune` tried."""
    heat_map: list[str] = field(default_factory=list, hash=False)
    search: dict[str, Any] = field(default_factory=dict, hash=False)
    ablations: dict[str, Any] = field(default_factory=dict, hash=False)

    def build(self, bits: int, seed: int) -> StreamLearner:
        method = self.create(n_bits=bits, random_state=seed)
        return with_anchors(method, self.anchors) if self.anchors else method


@dataclass(frozen=True)
class Traits:
    """What planning finds out about a run's method, for tables to show."""

    obstacle: str | None = None
    """Why the run is impossible, if it is."""
    marks: dict[str, str] = field(default_factory=dict)
    """What sets the method apart in this run: words for its label, each with a sentence."""
    supervised: bool = False
    takes_raw_features: bool = False
    stores_labels: bool = False
    """Whether the database's codes are learned from its own labels."""
    is_reference: bool = False
    """Whether it is no hashing method, but shows what a binary code is worth."""
    reads_old_codes: bool = True
    """Whether today's queries can search the codes of an earlier checkpoint."""
    takes_other_views: bool = False
    """Whether it is cross-modal and the items have one view, or the other way round."""
    shares_work: bool = False
    """Whether its code lengths share training or encoding, and so are best run together."""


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
    corruptions: tuple[PluginSpec, ...] = ()
    """Those that were chosen, in the order in which they are applied. Some may have strength 0."""
    traits: Traits = field(default_factory=Traits, compare=False)
    choices: dict[str, Any] = field(default_factory=dict, compare=False)
    """The overrides from which it was composed. No record holds them."""

    @property
    def corruptions_in_effect(self) -> list[PluginSpec]:
        return [one for one in self.corruptions if one.parameters["strength"]]

    @property
    def validation(self) -> Validation | None:
        """The split that sets the test queries aside, if the run is one of tuning."""
        if self.protocol.validation:
            return Validation(reported_seeds=self.protocol.validation)
        return self.split.create() if self.split.name == "validation" else None

    @property
    def centre_on(self) -> str:
        """Whose mean is subtracted. The test queries never count in a run of tuning."""
        of_split = self.split.create().centre_on
        return "stream" if self.protocol.validation and of_split == "all" else of_split

    def build(self) -> StreamLearner:
        return self.method.build(self.bits, self.seed)

    def rows(self, data: Dataset) -> Rows:
        labels, sides = data.array("labels"), data.array("sides")
        first = self.validation if self.protocol.validation else None
        with seeded_generators(self.seed):
            return draw_rows(self.split.create(), labels, sides, self.protocol, self.seed, first)

    def database_at(self, rows: Rows, n_seen: int) -> np.ndarray:
        """Return the rows that are searched. Under frozen codes, they must have arrived."""
        database = np.asarray(self.split.create().database_at(rows, n_seen))
        if self.protocol.database_codes != "frozen":
            return database
        return database[np.isin(database, rows.database[arrival_times(rows) <= n_seen])]

    def stream(self, data: Dataset, rows: Rows) -> Stream:
        with seeded_generators(self.seed):
            corruptions = {one.name: one.create() for one in self.corruptions_in_effect}
            return draw_stream(
                data, rows.stream, corruptions, self.seed, self.split.create().is_ordered
            )

    def filled_in(self, text: str) -> str:
        """Return the text with this run's values for {bits}, {seed}, {fold} and {dataset}."""
        values = {"bits": self.bits, "seed": self.seed, "fold": self.protocol.fold}
        for name, value in (values | {"dataset": self.dataset.name}).items():
            text = text.replace(f"{{{name}}}", str(value))
        return text

    def identity(self) -> str:
        """A digest of the settings and the data's content; labels for display do not count.

        Stored records are found by it, so it must stay the same for the same settings.
        """
        method = self.method
        return digest(
            [
                [self.dataset.name, self.dataset.digest, self.protocol.settings()],
                [method.name, method.target, method.parameters, method.anchors],
                [self.bits if method.has_length else 0, self.seed, self.timed],
                *filter(None, [self.split.parameters]),
                *([one.name, one.parameters] for one in self.corruptions_in_effect),
            ]
        )

    def __str__(self) -> str:
        length = f" {self.bits} bits," if self.method.has_length else ""
        return f"{self.method.label},{length} seed {self.seed}, on {self.dataset.label}"
