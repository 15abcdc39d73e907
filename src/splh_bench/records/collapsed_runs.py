"""Whether a run ended with so few distinct codes that its scores mean nothing."""

from splh_bench.protocol.unseen import Unseen
from splh_bench.records.record import PRECISION_KS, Record
from splh_bench.specs import RunSpec

_SPLITS_WITH_EVERY_CLASS = ("test", "validation", "by_class", "growing", "within", "tasks",
                            "long_tail", "in_order")  # fmt: skip
_CLASSES_OF_UNLABELLED_DATA = 10
_CHANCE_OF_TWO_CLASSES = 0.5


def is_collapsed(record: Record) -> bool:
    """Return whether the database ended with fewer codes than the square root of those it needs.

    A database needs a code for each of its classes, as far as the code length allows. So one code
    is a collapse for 2 to 4 classes, up to three codes are for 10 classes, and up to nine for 100.
    A method that sets `may_collapse` is exempt. A run that learned nothing counts as collapsed too.
    """
    spec, last = record.spec, record.checkpoints[-1]
    if learned_nothing(record):
        return True
    n_codes = fewest_codes(record)
    if n_codes is None or n_codes**2 >= _codes_needed(record):
        return False
    # A record does not say how many classes the database of a user's own split holds. There, a
    # few codes that score above the chance level of two classes may be all that is needed.
    if n_codes > 1 and _is_users_split(spec) and last.get("map", 0) > _CHANCE_OF_TWO_CLASSES:
        return False
    return not _is_exempt(spec)


def learned_nothing(record: Record) -> bool:
    """Return whether a method that should learn ended with the codes of its random start."""
    return "learned_nothing" in record.checkpoints[-1]


def fewest_codes(record: Record) -> float | None:
    """Return the number of distinct codes in the database, in its view that has the fewest."""
    last = record.checkpoints[-1]
    return min((last[name] for name in last if name.startswith("distinct_codes")), default=None)


def _codes_needed(record: Record) -> int:
    """Return the number of classes in the database, or fewer for short codes and few items."""
    spec = record.spec
    n_classes = spec.dataset.n_classes if spec.dataset.has_labels else _CLASSES_OF_UNLABELLED_DATA
    if spec.protocol.split == "unseen":
        n_classes //= Unseen.n_folds
    needed = min(n_classes, 2**spec.bits)
    # Precision@K stops at the database's size, which tells a tiny database from its record.
    n_depths = len(record.checkpoints[-1].get("precision_at_k", PRECISION_KS))
    if 0 < n_depths < len(PRECISION_KS):
        n_items = PRECISION_KS[n_depths - 1]
        needed = min(needed, n_items // 2)
    return needed


def _is_users_split(spec: RunSpec) -> bool:
    known = (*_SPLITS_WITH_EVERY_CLASS, "unseen")
    return spec.protocol.own_split or spec.protocol.split not in known


def _is_exempt(spec: RunSpec) -> bool:
    try:
        method = spec.method.create()  # it may depend on a parameter
    except (ImportError, AttributeError, TypeError, ValueError):
        return False  # a record outlives the class that made it
    return bool(method.may_collapse)
