"""The rules by which a dataset is split, streamed and scored."""

from dataclasses import dataclass

from splh_bench.data.description import DatasetConfig, DatasetInfo
from splh_bench.errors import InputError, unknown_name

SPLITS = ("test", "validation", "unseen", "by_class")
N_FOLDS = 4

_QUERIES_PER_CLASS, _MAX_QUERIES, _STREAM, _N_CHECKPOINTS = 100, 10_000, 20_000, 10


@dataclass(frozen=True)
class Protocol:
    """Runs are comparable only if they share all of this."""

    queries_per_class: int
    stream: int
    checkpoint_every: int
    top_k: int | None
    own_split: bool
    split: str
    fold: int
    ties: str
    no_hit: str

    def describe(self) -> str:
        queries = (
            "the file's own queries"
            if self.own_split
            else f"{self.queries_per_class} queries a class"
        )
        depth = f"the top {self.top_k:,}" if self.top_k else "the whole database"
        split = "" if self.split == "test" else f"split={self.split}; "
        return (
            f"{split}{queries}; a stream of {self.stream:,}, checkpoints every"
            f" {self.checkpoint_every:,}; mAP over {depth} (ties={self.ties}, no_hit={self.no_hit})"
        )


def choose_protocol(
    config: DatasetConfig, info: DatasetInfo, split: str, fold: int, ties: str, no_hit: str
) -> Protocol:
    """The config's protocol. What it leaves open is MNIST's, scaled down for small data."""
    _check_choices(config, info, split, fold, ties, no_hit)
    # A small file under the name of the paper's cannot meet the paper's sizes.
    may_shrink = info.kind == "look-alike"
    class_size = info.n_items // info.n_classes if info.multi_hot else info.smallest_class
    queries = config.queries_per_class
    if queries is None or (may_shrink and 2 * queries > class_size):
        queries = max(min(_QUERIES_PER_CLASS, class_size // 10, _MAX_QUERIES // info.n_classes), 1)
    needed = queries * (2 if split == "validation" else 1) + 1
    if class_size < needed and not config.own_split:
        raise InputError(
            f"{info.label}: its smallest class has {class_size} items, too few for"
            f" {queries} queries a class, which need {needed}. Lower dataset.queries_per_class"
        )
    n_database = info.n_items - (
        info.n_own_queries if config.own_split else queries * info.n_classes
    )
    stream, every = config.stream, config.checkpoint_every
    if stream is None or (may_shrink and stream > n_database):
        stream = min(_STREAM, n_database)
    if stream > n_database:
        raise InputError(
            f"{info.label}: dataset.stream={stream} exceeds its database of {n_database}"
        )
    if every is None or (may_shrink and stream != config.stream):
        every = -(-stream // _N_CHECKPOINTS)
    fold = fold if split == "unseen" else 0
    return Protocol(
        queries, stream, every, config.top_k, config.own_split, split, fold, ties, no_hit
    )


def why_not_split(info: DatasetInfo, split: str) -> str | None:
    """Why the dataset cannot be split so, if it cannot."""
    if split in ("unseen", "by_class") and info.multi_hot:
        return f"split={split} needs one class an item, and these labels are multi-hot"
    if split == "unseen" and info.n_classes < 2 * N_FOLDS:
        return f"split=unseen needs at least {2 * N_FOLDS} classes, and there are {info.n_classes}"
    return None


def _check_choices(
    config: DatasetConfig, info: DatasetInfo, split: str, fold: int, ties: str, no_hit: str
) -> None:
    for name, value, known in (
        ("split", split, SPLITS),
        ("fold", str(fold), [str(number) for number in range(N_FOLDS)]),
        ("tie rule", ties, ("stable", "average")),
        ("no-hit rule", no_hit, ("drop", "zero")),
    ):
        if value not in known:
            raise unknown_name(name, value, known)
    for name in ("queries_per_class", "stream", "checkpoint_every", "top_k"):
        if (size := getattr(config, name)) is not None and size < 1:
            raise InputError(f"dataset.{name} must be 1 or more, not {size}")
    if config.own_split and not 0 < info.n_own_queries < info.n_items:
        raise InputError(
            f"{info.label} has no queries and database of its own for dataset.own_split"
        )
