"""What is known about a dataset: from its config, and from its content."""

import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

KINDS = ("paper", "rebuilt", "stand-in", "synthetic", "demo", "own")
SOURCES = ("file", "mnist", "digits", "synthetic")
SIZES = ("queries", "queries_per_class", "stream", "checkpoint_every", "top_k", "neighbours")
"""The dataset's keys that belong to the protocol, and say nothing about the data."""
NO_LABELS = "none"
DATABASE, QUERY, TRAINING = 1, 2, 4
"""The parts of a file's own split, as bits: a row can be in the database and in training."""
TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
SUFFIXES = (".npz", ".npy", ".h5", ".hdf5", ".mat", *TEXT_SUFFIXES)


@dataclass
class DatasetConfig:
    """The keys of a file in `conf/dataset/`."""

    name: str | None = None
    label: str | None = None
    kind: str = "own"
    qualifier: str = ""
    """Follows the label in titles, in brackets."""
    about: dict[str, str] = field(default_factory=dict)
    """How the data was made, for the notes of every output: by digest of the content, or `any`."""

    role: str = "mnist"
    """The default of the next three."""
    parameters_of: str | None = None
    """The dataset whose `tuned` parameters methods take."""
    numbers_of: str | None = None
    """The dataset whose published numbers stand beside ours. Only real data has a default."""
    place_of: str | None = None
    """The dataset whose tables and figures this one appears in."""

    source: str = "file"
    path: str | None = None
    """A file anywhere; or `file`, a name inside `data_dir`."""
    file: str | None = None
    url: str | None = None
    shape: list[int] | None = None
    n_classes: int | None = None
    if_missing: str = ""

    features: str | None = None
    labels: str | None = None
    samples_in: str | None = None
    ignore: str | None = None
    tags: str | None = None
    images: str | None = None
    """The folder that `extract` read, if it has moved since."""
    own_split: bool = False

    queries: int | None = None
    neighbours: int | None = None
    queries_per_class: int | None = None
    stream: int | None = None
    checkpoint_every: int | None = None
    top_k: int | None = None

    holds: ClassVar[str] = "features"
    """What is sought in a file that has both features and codes."""

    def advice(self, folders: "Folders") -> str:
        """`if_missing`, in which FILE stands for the place where the file belongs."""
        place = shlex.quote(str(folders.data / str(self.file)))
        return re.sub(r"\bFILE\b", lambda _: place, self.if_missing).strip()


@dataclass(frozen=True)
class DatasetInfo:
    """All that planning and reports need of a dataset."""

    name: str
    label: str
    kind: str
    digest: str
    n_items: int
    n_features: int
    n_classes: int
    smallest_class: int
    multi_hot: bool
    n_own_queries: int
    n_own_training: int = 0
    """0 unless the file has a training part besides its database."""
    cautions: str = ""
    """What is suspect about the content, a sentence on each line."""
    origin: str = ""
    """A digest of the place of a user's file, which tells files of one name apart."""
    place_of: str = ""
    numbers_of: str = ""
    title: str = ""
    about: str = ""

    @property
    def has_labels(self) -> bool:
        return self.n_classes > 1

    @property
    def class_size(self) -> int:
        """The items that a class can be counted on to have."""
        return self.n_items // self.n_classes if self.multi_hot else self.smallest_class


CONTENT = ("digest", "n_items", "n_features", "n_classes", "smallest_class", "multi_hot",
           "n_own_queries", "n_own_training", "cautions")  # fmt: skip
"""The fields of `DatasetInfo` that do not come from the config."""


def describe(config: DatasetConfig, facts: dict[str, Any]) -> DatasetInfo:
    """Data that is not what its config says is labelled so."""
    label, kind, qualifier = str(config.label), config.kind, config.qualifier
    about = config.about.get(facts["digest"], config.about.get("any", ""))
    n, d = facts["n_items"], facts["n_features"]
    if kind in ("paper", "rebuilt") and config.shape != [n, d]:
        label, kind, qualifier, about = (
            f"Stand-in for {label} ({n:,} × {d:,})",
            "look-alike",
            "",
            "",
        )
    if kind in ("stand-in", "synthetic") and kind not in label.lower():
        label = f"{label} ({kind})"
    by_kind = {"paper": config.role, "rebuilt": config.role, "own": ""}
    return DatasetInfo(
        str(config.name),
        label,
        kind,
        **{name: facts[name] for name in CONTENT},
        place_of=config.place_of or config.role,
        numbers_of=(config.numbers_of or by_kind[kind]) if kind in by_kind else "",
        title=f"{label} ({qualifier})" if qualifier else label,
        about=about,
    )


@dataclass(frozen=True)
class Folders:
    """Where data is looked for, which may be read-only, and where caches are written."""

    data: Path
    cache: Path

    @property
    def downloads(self) -> Path:
        return self.cache / "downloads"

    def find(self, name: str) -> Path | None:
        """The user's copy of a file, or else a downloaded one."""
        paths = (folder / name for folder in (self.data, self.downloads))
        return next((path for path in paths if path.is_file()), None)
