"""What is known about a dataset: from its config, and from its content."""

from dataclasses import dataclass
from pathlib import Path


@dataclass
class DatasetConfig:
    """The keys of a file in `conf/dataset/`."""

    name: str | None = None
    label: str | None = None
    kind: str = "own"
    """paper, rebuilt, stand-in, synthetic, demo or own."""
    role: str = "mnist"
    """The paper's dataset whose parameters, table and figures this one takes."""

    source: str = "file"
    """file, mnist, digits or synthetic."""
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
    own_split: bool = False

    queries_per_class: int | None = None
    stream: int | None = None
    checkpoint_every: int | None = None
    top_k: int | None = None


@dataclass(frozen=True)
class DatasetInfo:
    """All that planning and reports need of a dataset. Every record carries it."""

    name: str
    label: str
    kind: str
    role: str
    digest: str
    n_items: int
    n_features: int
    n_classes: int
    smallest_class: int
    multi_hot: bool
    n_own_queries: int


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
