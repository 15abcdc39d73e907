"""The sizes and conventions under which a dataset is streamed and scored."""

from dataclasses import MISSING, dataclass, field, fields, replace
from enum import Flag, auto
from functools import cache
from typing import Any

from splh_bench.data.description import DatasetInfo
from splh_bench.data.options import SIZES, DatasetConfig
from splh_bench.errors import InputError, unknown_name
from splh_bench.round_numbers import round_tenth

_QUERIES_PER_CLASS, _MAX_QUERIES = 100, 10_000
_QUERIES_WITHOUT_CLASSES = 1000


class Use(Flag):
    """What a field of `Protocol` is needed for, beyond a run's identity, command and CSV row."""

    NONE = 0
    DATASET_KEY = auto()
    """It is typed as `dataset.NAME`, and not as `NAME`."""
    ANNOUNCED = auto()
    """The line before the runs gives it as a key, unless it has its default."""
    TUNED_PER_VALUE = auto()
    """Each of its values has its own tuning, and falls back on that of the usual stream."""
    LIMITS_TUNING = auto()
    """A tuning serves only runs that have the value with which it was made."""
    DRAWS_QUERIES = auto()
    """It decides which items are queries, and so which a tuning must have set aside."""
    SCORES_CODES = auto()
    """Saved codes keep it, so that `splh-bench score` gives their run's numbers."""


def _key(label: str, use: Use = Use.NONE, default: Any = MISSING) -> Any:
    """Declare a field of `Protocol`. `label` names it on a figure's axis."""
    return field(default=default, metadata={"label": label, "use": use})


_OF_QUERIES = Use.DATASET_KEY | Use.DRAWS_QUERIES
_OF_SIZE = Use.DATASET_KEY | Use.LIMITS_TUNING
_OF_STREAM = Use.ANNOUNCED | Use.TUNED_PER_VALUE


@dataclass(frozen=True)
class Protocol:
    """The sizes and rules of a run. Runs are comparable only if they share all of them."""

    queries_per_class: int = _key("Queries of each class", _OF_QUERIES)
    stream: int = _key("Samples in the stream", _OF_SIZE)
    """The length that is asked for. A split may leave fewer items than that."""
    checkpoint_every: int = _key("Samples between checkpoints", Use.DATASET_KEY)
    top_k: int | None = _key("Items that are scored", _OF_SIZE | Use.SCORES_CODES)
    own_split: bool = _key("The file's own split", _OF_QUERIES)
    split: str = _key("Split")
    fold: int = _key("Fold")
    ties: str = _key("Ties", Use.SCORES_CODES)
    no_hit: str = _key("Queries without a hit", Use.SCORES_CODES)
    queries: int | None = _key("Queries", _OF_QUERIES, None)
    """In all, drawn whatever their class; it replaces `queries_per_class`."""
    neighbours: int | None = _key("Relevant neighbours", Use.DATASET_KEY | Use.ANNOUNCED, None)
    """If given, this many Euclidean nearest neighbours are relevant, in place of the labels."""
    database_codes: str = _key("Database codes", _OF_STREAM, "rehashed")
    updates: int | str | None = _key("Updates of the database", _OF_STREAM, None)
    freeze_every: int | None = _key("Samples between freezes", _OF_SIZE | Use.ANNOUNCED, None)
    """After how many samples frozen codes are fixed. None stands for `checkpoint_every`."""
    raw_features: bool = _key("Raw features", _OF_STREAM, False)
    """Whether no method's features are centred and scaled."""
    validation: int | None = _key("Seeds set aside", default=None)
    """If given, the run is on validation data, which lacks the test queries of this many seeds."""
    ranking: str = _key("Ranking", _OF_STREAM | Use.SCORES_CODES, "hamming")
    rerank: int | None = _key("Items reranked", _OF_STREAM | Use.SCORES_CODES, None)
    """How many of the first items are sorted again by their features."""

    def values(self, use: Use = Use.NONE) -> dict[str, Any]:
        """Return the values in effect: of all fields, or of those that have this use."""
        values = {name: getattr(self, name) for name in keys_for(use)}
        if "freeze_every" in values and self.database_codes == "frozen":
            values["freeze_every"] = self.freeze_every or self.checkpoint_every
        return values

    def as_choices(self, has_tasks: bool) -> dict[str, Any]:
        """Return the keys of a command that give this protocol, but for those without effect."""
        is_unused = {
            "checkpoint_every": has_tasks,
            "queries_per_class": self.queries or (self.own_split and self.split == "test"),
            "freeze_every": self.database_codes != "frozen",
        }
        of_dataset = keys_for(Use.DATASET_KEY)
        return {
            f"dataset.{name}" if name in of_dataset else name: value
            for name, value in self.values().items()
            if not is_unused.get(name)
        }

    def settings(self) -> dict[str, Any]:
        """Return the fields that differ from their defaults.

        Leaving out the others lets a field be added without changing the identity of stored
        records.
        """
        return {f.name: v for f in fields(self) if (v := getattr(self, f.name)) != f.default}

    def describe_queries(self, info: DatasetInfo) -> str:
        """Return a phrase such as "100 queries a class"."""
        if self.own_split:
            return "the file's own queries" + (" and training part" if info.n_own_training else "")
        n_tags = info.n_classes if info.multi_hot else 0
        n_labelled = info.n_items - info.n_unlabelled
        n_random = n_random_queries(self.queries, self.queries_per_class, n_labelled, n_tags)
        if n_random:
            return f"{n_random:,} queries at random"
        return f"{self.queries_per_class} queries a class"

    def describe_stream(self, lengths: set[int]) -> str:
        """Return a phrase such as "1,500" or "360 to 372", for the lengths that the split gave."""
        lengths = lengths or {self.stream}
        return " to ".join(f"{n:,}" for n in sorted({min(lengths), max(lengths)}))

    def describe(self, stream_lengths: set[int], info: DatasetInfo, has_tasks: bool = False) -> str:
        """Return the sizes in words, and the rules as keys. The split gave `stream_lengths`."""
        settings, stream = self.settings(), self.describe_stream(stream_lengths)
        keys = [f"split={self.split}"] if self.split != "test" else []
        keys += [f"{name}={settings[name]}" for name in keys_for(Use.ANNOUNCED) if name in settings]
        depth = f"the top {self.top_k:,}" if self.top_k else "the whole database"
        when = "after each task" if has_tasks else f"every {self.checkpoint_every:,}"
        sizes = (
            f"{self.describe_queries(info)}; a stream of {stream}, checkpoints"
            f" {when}; mAP over {depth} (ties={self.ties}, no_hit={self.no_hit})"
        )
        return "; ".join([sizes, *keys])


@cache
def keys_for(use: Use = Use.NONE) -> tuple[str, ...]:
    """Return the names of the protocol's fields that have this use, or of all of them."""
    return tuple(one.name for one in fields(Protocol) if use in one.metadata["use"])


LABELS = {one.name: one.metadata["label"] for one in fields(Protocol)}


def choose_protocol(config: DatasetConfig, info: DatasetInfo, **rules: Any) -> Protocol:
    """Return the protocol. Sizes that the config leaves open are MNIST's, or fit small data."""
    _check_rules(**rules)
    _check_sizes(config, info)
    # A small file under the name of the paper's cannot meet the paper's sizes.
    may_shrink = info.kind == "look-alike"
    queries = config.queries_per_class
    if queries is None or (may_shrink and 2 * queries > info.class_size):
        most = min(_QUERIES_PER_CLASS, info.class_size // 10, _MAX_QUERIES // info.n_classes)
        queries = max(most, 1)
    in_all = config.queries
    if not (in_all or info.has_labels or config.own_split):
        in_all = max(min(_QUERIES_WITHOUT_CLASSES, info.n_items // 10), 1)
    protocol = Protocol(
        queries,
        0,
        0,
        config.top_k,
        config.own_split,
        queries=in_all,
        neighbours=config.neighbours,
        **rules,
    )
    if not config.own_split and (reason := too_few(info, protocol, n_sets=1)):
        raise InputError(f"{info.label}: {reason}")
    n_labelled, n_tags = info.n_items - info.n_unlabelled, info.n_classes if info.multi_hot else 0
    n_random = n_random_queries(in_all, queries, n_labelled, n_tags)
    n_database = n_labelled - (n_random or queries * info.n_classes)
    if config.own_split:
        n_database = info.n_own_training or info.n_items - info.n_own_queries
    stream, every = config.stream, config.checkpoint_every
    if stream is None or (may_shrink and stream > n_database):
        stream = min(info.usual_stream, n_database)
    if stream > n_database:
        part = "training part" if config.own_split and info.n_own_training else "database"
        raise InputError(
            f"{info.label}: dataset.stream={stream} exceeds its {part} of {n_database}"
        )
    if every is None or (may_shrink and stream != config.stream):
        every = round_tenth(stream)
    protocol = replace(protocol, stream=stream, checkpoint_every=every)
    if protocol.database_codes != "frozen":
        return protocol
    freeze_every = config.freeze_every
    if freeze_every is None or (may_shrink and stream != config.stream):
        freeze_every = round_tenth(stream)
    return replace(protocol, freeze_every=None if freeze_every == every else freeze_every)


def too_few(info: DatasetInfo, protocol: Protocol, n_sets: int) -> str | None:
    """Return why the data cannot spare `n_sets` sets of queries, or None if it can."""
    queries = protocol.queries_per_class
    if protocol.queries:
        is_short = info.n_items - info.n_unlabelled <= n_sets * protocol.queries
        return f"it has too few items for dataset.queries={protocol.queries}" if is_short else None
    if info.class_size > n_sets * queries:
        return None
    return (
        f"its smallest class has {info.class_size} items, too few for {queries} queries a class,"
        f" which need {n_sets * queries + 1}. Lower dataset.queries_per_class"
    )


def _check_rules(
    ties: str, no_hit: str, database_codes: str, updates: Any, ranking: str, **_: Any
) -> None:
    for name, value, known in (
        ("tie rule", ties, ("stable", "average")),
        ("no-hit rule", no_hit, ("drop", "zero")),
        ("database_codes", database_codes, ("rehashed", "frozen", "own")),
        ("ranking", ranking, ("hamming", "asymmetric")),
    ):
        if value not in known:
            raise unknown_name(name, value, known)
    if updates not in (None, "trigger", "never") and not (type(updates) is int and updates >= 1):
        raise InputError(f"updates must be trigger, never, or a number of samples, not {updates!r}")
    if updates and database_codes != "rehashed":
        raise InputError(f"updates has no effect with database_codes={database_codes}")


def _check_sizes(config: DatasetConfig, info: DatasetInfo) -> None:
    if not (info.has_labels or config.neighbours):
        raise InputError(
            f"{info.label} has no labels: add dataset.neighbours=N, the number of each query's"
            " nearest items that count as relevant"
        )
    if config.own_split and config.queries:
        raise InputError("dataset.queries has no effect with dataset.own_split=true")
    for name in SIZES:
        if (size := getattr(config, name)) is not None and size < 1:
            raise InputError(f"dataset.{name} must be 1 or more, not {size}")
    if config.own_split and not 0 < info.n_own_queries < info.n_items:
        raise InputError(
            f"{info.label} has no queries and database of its own for dataset.own_split. Row"
            " numbers are not read: save the two sides apart, as X_train and X_test with their y"
        )


def n_random_queries(in_all: int | None, per_class: int, n_items: int, n_tags: int) -> int | None:
    """Return None if they are drawn by class. `n_tags` is 0 unless the labels are multi-hot."""
    if in_all:
        return in_all
    return min(per_class * n_tags, n_items // 2) if n_tags else None
