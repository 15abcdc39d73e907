"""What is known about a dataset once it has been read."""

from dataclasses import dataclass
from typing import Any

from splh_bench.data.options import DatasetConfig
from splh_bench.views import view_columns

DATABASE, QUERY, TRAINING = 1, 2, 4
"""The parts of a file's own split, as bits: a row can be in the database and in training."""

_USUAL_STREAM = 20_000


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
    n_unlabelled: int = 0
    """The items whose class is stored as −1, or whose multi-hot labels are a row of zeros."""
    n_image_features: int = 0
    """0 unless an item has two views. The image's features then stand before the text's."""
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
    def views(self) -> list[slice]:
        """The columns of each view."""
        return view_columns(self.n_features, self.n_image_features)

    def describe_features(self) -> str:
        """Return a phrase such as "784 features"."""
        if not (n_image := self.n_image_features):
            return f"{self.n_features:,} features"
        return f"{n_image:,} image features and {self.n_features - n_image:,} text features"

    @property
    def usual_stream(self) -> int:
        """The length of the stream unless one is given. Cross-modal papers stream every pair."""
        return self.n_items if self.n_image_features else _USUAL_STREAM

    @property
    def class_size(self) -> int:
        """The items that a class can be counted on to have."""
        return self.n_items // self.n_classes if self.multi_hot else self.smallest_class


CONTENT = ("digest", "n_items", "n_features", "n_classes", "smallest_class", "multi_hot",
           "n_own_queries", "n_own_training", "n_unlabelled", "n_image_features",
           "cautions")  # fmt: skip
"""The fields of `DatasetInfo` that do not come from the config."""


_ROW_TOLERANCE = {"places205": 0.01}
"""By role, the share by which an unconfirmed row count of the authors' file may be off."""


def has_expected_shape(config: DatasetConfig, n_items: int, n_features: int) -> bool:
    """Whether features of this shape can be the ones that the config describes."""
    if not config.shape or config.shape[1:] != [n_features]:
        return False
    tolerance = _ROW_TOLERANCE.get(str(config.role), 0) if config.kind == "paper" else 0
    return abs(n_items - config.shape[0]) <= tolerance * config.shape[0]


def about_row_count(config: DatasetConfig, n_items: int, n_features: int) -> str:
    """A sentence if the row count differs from the config's and is tolerated, or else nothing."""
    expected = config.shape[0] if config.shape else n_items
    if n_items == expected or not has_expected_shape(config, n_items, n_features):
        return ""
    return (
        f"The {config.label} file has {n_items:,} rows, where about {expected:,} were expected;"
        " the exact count is unconfirmed, and all rows are used."
    )


def describe(config: DatasetConfig, facts: dict[str, Any]) -> DatasetInfo:
    """Data that is not what its config says is labelled so."""
    label, kind, qualifier = str(config.label), config.kind, config.qualifier
    if kind == "stand-in" and not config.stands_in:
        kind = "public"
    about = config.about.get(facts["digest"], config.about.get("any", ""))
    n, d = facts["n_items"], facts["n_features"]
    if kind in ("paper", "rebuilt") and not has_expected_shape(config, n, d):
        label, kind, qualifier, about = (
            f"Stand-in for {label} ({n:,} × {d:,})",
            "look-alike",
            "",
            "",
        )
    about = f"{about} {about_row_count(config, n, d)}".strip()
    if kind in ("stand-in", "synthetic") and kind not in label.lower():
        label = f"{label} ({kind})"
    return DatasetInfo(
        str(config.name),
        label,
        kind,
        **{name: facts[name] for name in CONTENT},
        place_of=config.place_of or "",
        numbers_of="" if kind == "look-alike" else config.numbers_of or "",
        title=f"{label} ({qualifier})" if qualifier else label,
        about=about,
    )
