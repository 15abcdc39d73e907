"""The keys of `dataset.*`, and the folders in which data is looked for."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from splh_bench.fingerprint import digest

KINDS = ("paper", "rebuilt", "stand-in", "synthetic", "demo", "public", "own")
SIZES = ("queries", "queries_per_class", "stream", "checkpoint_every", "freeze_every", "top_k",
         "neighbours")  # fmt: skip
"""The dataset's keys that belong to the protocol, and say nothing about the data."""
NO_LABELS = "none"
READING = ("features", "labels", "samples_in", "ignore", "tags", "unlabelled", "outliers",
           "thousands", "image_features", "text_features", "view")  # fmt: skip
"""The dataset's keys that say how a file is read."""
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".libsvm", ".svm", ".svmlight")
TABLE_SUFFIXES = (*TEXT_SUFFIXES, ".parquet")
VECS_SUFFIXES = (".fvecs", ".bvecs", ".ivecs")
SUFFIXES = (".npz", ".npy", ".h5", ".hdf5", ".mat", ".safetensors", *VECS_SUFFIXES, *TABLE_SUFFIXES)


@dataclass
class Extraction:
    """How features are computed from images. Most keys are options of `splh-bench extract`."""

    source: str = ""
    model: str = "resnet18.a1_in1k"
    pca: int | None = None
    device: str | None = None
    precision: str = "float32"
    batch_size: int = 64
    white: float | None = None
    preprocessing: dict[str, Any] = field(default_factory=dict)
    """Keys of timm's `create_transform`, which replace the model's own."""
    scale: float = 1.0
    """The features are multiplied by this."""


@dataclass
class DatasetConfig:
    """The keys of a file in `conf/dataset/`."""

    name: str | None = None
    label: str | None = None
    kind: str = "own"
    stands_in: bool = True
    """If not, a stand-in counts as public data in its own right. The paper's experiments set it."""
    qualifier: str = ""
    """Follows the label in titles, in brackets."""
    about: dict[str, str] = field(default_factory=dict)
    """How the data was made, for the notes of every output: by digest of the content, or `any`."""

    role: str | None = None
    """The default of the next three. Without it, the dataset takes MNIST's place."""
    parameters_of: str | None = None
    """The dataset whose `tuned` parameters methods take."""
    numbers_of: str | None = None
    """The dataset whose published numbers stand beside ours. Only real data has a default."""
    place_of: str | None = None
    """The dataset whose tables and figures this one appears in."""

    path: str | None = None
    """A file or folder anywhere. It replaces `files`."""
    files: dict[str, str | None] = field(default_factory=dict)
    """The names of its files in `data_dir`, each with a checksum such as sha256:…, or with none."""
    copy: str | None = None
    """One other file in `data_dir` that holds the same data."""
    shipped: str | None = None
    """The built-in dataset whose files in a clone's `results/data` it may read."""
    subfolder: str = ""
    """A folder inside `data_dir` in which its files are looked for too."""
    url: str | None = None
    """The address of its file, or of the folder of its files if it ends in /."""
    build: Extraction | None = None
    """How its one file is computed from images. `url` then names a mirror of their archive."""
    cost: str = ""
    """What downloading or building it takes, for messages."""
    generator: str | None = None
    """In place of files: the dotted path of a function from this config to `Samples`."""
    shape: list[int] | None = None
    n_classes: int | None = None
    if_missing: str = ""
    """What else a user can do who lacks the files."""

    features: str | None = None
    image_features: str | None = None
    text_features: str | None = None
    """These two take the place of `features` for items with two views."""
    view: str | None = None
    """`image` or `text`: the one view to take of items that have two."""
    labels: str | None = None
    samples_in: str | None = None
    ignore: str | None = None
    tags: str | None = None
    thousands: str | None = None
    """`comma`, `point` or `none`: what separates thousands in a text file."""
    unlabelled: str | None = None
    """The label that means "no label" in the place of −1; `empty` if only an empty one does."""
    outliers: str | None = None
    """`keep` or `drop` the few rows that lie far from all others. By default they are refused."""
    images: str | None = None
    """The folder that `extract` read, if it has moved since."""
    own_split: bool = False

    queries: int | None = None
    neighbours: int | None = None
    queries_per_class: int | None = None
    stream: int | None = None
    checkpoint_every: int | None = None
    freeze_every: int | None = None
    top_k: int | None = None

    holds: ClassVar[str] = "features"
    """What is sought in a file that has both features and codes."""


@dataclass(frozen=True)
class Folders:
    """Where data is looked for, which may be read-only, and where caches are written."""

    data: Path
    cache: Path

    @property
    def downloads(self) -> Path:
        return self.cache / "downloads"

    def find(self, name: str, origin: str, subfolder: str = "") -> Path | None:
        """Return the user's copy of a file, or else the one that was obtained from `origin`."""
        folders = self.data, self.data / subfolder, self.obtained_from(origin)
        return next((folder / name for folder in folders if (folder / name).is_file()), None)

    def obtained_from(self, origin: str) -> Path:
        """Return the folder for a file with this checksum, address or way of being built."""
        return self.downloads / digest(origin)


def is_a_path(name: str) -> bool:
    """Whether `dataset=NAME` means a file or folder."""
    return Path(name).suffix.lower() in SUFFIXES or Path(name).exists()
