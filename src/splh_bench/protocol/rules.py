"""The sizes and conventions under which a dataset is streamed and scored."""

from dataclasses import dataclass

from splh_bench.data.description import DatasetConfig, DatasetInfo
from splh_bench.errors import InputError, unknown_name

_QUERIES_PER_CLASS, _MAX_QUERIES, _STREAM, _N_CHECKPOINTS = 100, 10_000, 20_000, 10


@dataclass(frozen=True)
class Protocol:
    """Runs are comparable only if they share all of this."""

    queries_per_class: int
    stream: int
    """The length that is asked for. A split may leave fewer items than that."""
    checkpoint_every: int
    top_k: int | None
    own_split: bool
    split: str
    fold: int
    ties: str
    no_hit: str

    def describe(self, stream_lengths: set[int]) -> str:
        """`stream_lengths` are those that the split gave."""
        queries = (
            "the file's own queries"
            if self.own_split
            else f"{self.queries_per_class} queries a class"
        )
        depth = f"the top {self.top_k:,}" if self.top_k else "the whole database"
        split = "" if self.split == "test" else f"split={self.split}; "
        lengths = stream_lengths or {self.stream}
        stream = " to ".join(f"{n:,}" for n in sorted({min(lengths), max(lengths)}))
        return (
            f"{split}{queries}; a stream of {stream}, checkpoints every"
            f" {self.checkpoint_every:,}; mAP over {depth} (ties={self.ties}, no_hit={self.no_hit})"
        )


def choose_protocol(
    config: DatasetConfig, info: DatasetInfo, split: str, fold: int, ties: str, no_hit: str
) -> Protocol:
    """The config's protocol. What it leaves open is MNIST's, scaled down for small data."""
    _check_choices(config, info, ties, no_hit)
    # A small file under the name of the paper's cannot meet the paper's sizes.
    may_shrink = info.kind == "look-alike"
    queries = config.queries_per_class
    if queries is None or (may_shrink and 2 * queries > info.class_size):
        most = min(_QUERIES_PER_CLASS, info.class_size // 10, _MAX_QUERIES // info.n_classes)
        queries = max(most, 1)
    if not config.own_split and (reason := too_few(info, queries, n_sets=1)):
        raise InputError(f"{info.label}: {reason}")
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
    return Protocol(
        queries, stream, every, config.top_k, config.own_split, split, fold, ties, no_hit
    )


def too_few(info: DatasetInfo, queries: int, n_sets: int) -> str | None:
    """Why the classes cannot spare `n_sets` sets of queries, if they cannot."""
    if info.class_size > n_sets * queries:
        return None
    return (
        f"its smallest class has {info.class_size} items, too few for {queries} queries a class,"
        f" which need {n_sets * queries + 1}. Lower dataset.queries_per_class"
    )


def _check_choices(config: DatasetConfig, info: DatasetInfo, ties: str, no_hit: str) -> None:
    for name, value, known in (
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
