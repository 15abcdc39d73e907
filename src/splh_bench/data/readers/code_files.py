"""From the files given to `splh-bench score` to codes, with what is relevant to each query."""

import json
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from splh_bench.data.advice import RefusalError, Remedy
from splh_bench.data.checks import about_sizes, about_unlabelled
from splh_bench.data.description import DATABASE, QUERY, TRAINING
from splh_bench.data.neighbours import NO_ITEM, nearest_neighbours
from splh_bench.data.options import NO_LABELS, DatasetConfig
from splh_bench.data.readers.array_files import open_variables
from splh_bench.data.readers.code_forms import bits_of_length, check_real_valued, read_bits
from splh_bench.data.readers.open_any_format import (
    holds_one_array,
    naming,
    open_samples,
    open_together,
)
from splh_bench.data.samples import Samples, dense
from splh_bench.errors import InputError
from splh_bench.files import printable
from splh_bench.fingerprint import digest
from splh_bench.labels import number_classes

SAVED_FORMAT_VERSION = 3
"""That of the splits and codes that a run saves."""

ORDERS = ("queries-first", "database-first")


class CodesConfig(DatasetConfig):
    """Its `features` name the codes."""

    holds: ClassVar[str] = "codes"


@dataclass(frozen=True)
class FeatureFile:
    """The items' features, by which each query's `n_neighbours` nearest items are relevant."""

    path: Path
    n_neighbours: int
    config: DatasetConfig
    order: str | None = None
    """One of `ORDERS`, for features that do not mark their queries."""


@dataclass(frozen=True)
class CodeOptions:
    """How files of codes are to be read."""

    config: CodesConfig = field(default_factory=CodesConfig)
    n_queries: int | None = None
    within: bool = False
    threshold: float | None = None
    packed: int | str | None = None
    features: FeatureFile | None = None
    ranking: str | None = None
    with_itself: bool = False
    bit_order: str | None = None


class FeatureFileError(RefusalError):
    """Its options are about the `FeatureFile`, and not about the codes."""


@dataclass
class CodeSet:
    name: str
    codes: tuple[np.ndarray, np.ndarray]
    """Those of the queries and of the database, as booleans. Under `ranking`, queries are real."""
    labels: tuple[Any, Any]
    neighbours: np.ndarray | None
    is_within: bool
    notes: list[str]
    cautions: list[str]
    saved: dict[str, Any]
    """The conventions of the run that saved the file, if one did."""
    ranking: str

    @property
    def ground_truth(self) -> str:
        """Equal for two sets whose queries have the same relevant items, in any order."""
        if self.neighbours is not None:
            return digest(np.sort(self.neighbours).tolist())
        sizes = [y.sum(axis=0) if y.ndim == 2 else np.bincount(y + 1) for y in self.labels]
        return digest([sorted(filter(None, some.tolist())) for some in sizes])


@dataclass(frozen=True)
class _Sides:
    """Masks over a file's rows."""

    queries: np.ndarray
    database: np.ndarray
    is_one_sequence: bool
    """Whether the file has its rows in one order, and not in a variable for each part."""


def read_code_sets(files: list[Path], options: CodeOptions) -> list[CodeSet]:
    """A set for each file or folder; but files that hold one array each are the parts of one."""
    is_split = options.within or options.n_queries is not None
    is_named = any("label" in file.stem.lower() for file in files) or not is_split
    if len(files) > 1 and is_named and all(map(holds_one_array, files)):
        together = open_together(files, options.config, files[0].parent)
        return [_read(together, files[0].resolve().parent.name, {}, options)]
    names = [file.resolve().name for file in files]
    names = names if len({*names}) == len(names) else list(map(str, files))
    return [
        _read(open_samples(file, options.config), name, _saved_with(file), options)
        for file, name in zip(files, names, strict=True)
    ]


def _saved_with(path: Path) -> dict[str, Any]:
    if path.suffix != ".npz" or not path.is_file():
        return {}
    with naming(path), open_variables(path) as variables:
        if "splh_bench" not in variables:
            return {}
        try:
            saved = json.loads(variables["splh_bench"].load().item())
            is_newer = saved["format_version"] > SAVED_FORMAT_VERSION
        except (ValueError, TypeError, KeyError) as error:
            raise InputError("its variable splh_bench is damaged") from error
        if is_newer:
            raise InputError("it was saved by a newer release of splh-bench")
        arrays = variables.keys() & {"neighbours", "query_values"}
        return saved | {name: variables[name].load() for name in arrays}


def _read(
    opened: AbstractContextManager[Samples], name: str, saved: dict[str, Any], options: CodeOptions
) -> CodeSet:
    """The database keeps the file's order, on which stable ties depend."""
    with opened as samples:
        notes = [] if saved else list(samples.notes)
        options = replace(options, with_itself=options.with_itself or bool(saved))
        parts = [dense(part).reshape(part.shape[0], -1) for part in samples.parts]
        sides = _sides(samples, parts, options, notes)
        ranking = options.ranking or saved.get("ranking", "hamming")
        if "query_values" in saved and ranking != "hamming":
            both = saved["query_values"], _both_sides(parts, sides, "hamming", options, notes)[1]
        else:
            both = _both_sides(parts, sides, ranking, options, notes)
        is_within = options.within or saved.get("within", False)
        if not (samples.labels_from or options.features):
            raise RefusalError(
                "it is read without labels, so nothing says which items are relevant",
                Remedy({"neighbours": "N"}, "for each query's N nearest items by those features"),
            )
    neighbours = saved.get("neighbours")
    cautions: list[str] = []
    if options.features:
        neighbours = _nearest(options.features, sides, is_within, notes)
    if neighbours is None:
        numbers = number_classes(samples.labels, samples.unlabelled)
        labels: tuple[Any, Any] = numbers[sides.queries], numbers[sides.database]
        cautions += about_unlabelled(samples.lacks_label[sides.queries | sides.database])
    else:
        labels = None, None
        count = (neighbours != NO_ITEM).sum(axis=1).min()
        count = options.features.n_neighbours if options.features else count
        notes.append(f"The {count:,} nearest by Euclidean distance are relevant, and any as near.")
    if not saved:
        cautions += about_sizes(sides.queries, sides.database)
        if neighbours is None:
            notes.append(f"The labels are from {samples.labels_from}.")
    if is_within:
        notes.append("Each item is a query, and is left out of its own ranking.")
    if ranking != "hamming":
        notes.append("Codes are ranked by their product with the query's real values.")
    if saved.get("rerank"):
        cautions.append("Its run reranked by the features, which this file lacks.")
    label = saved.get("label") or printable(name)
    return CodeSet(label, both, labels, neighbours, is_within, notes, cautions, saved, ranking)


def _both_sides(
    parts: list[np.ndarray], sides: _Sides, ranking: str, options: CodeOptions, notes: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the queries, as bits or as real values, and the database as bits."""
    packed, threshold, order = options.packed, options.threshold, options.bit_order
    queries, database = _rows_at(parts, sides.queries), _rows_at(parts, sides.database)
    if isinstance(packed, int):
        if threshold is not None:
            raise InputError("packed codes take no threshold")
        if ranking == "hamming":
            queries, database = bits_of_length([queries, database], packed, order, False, notes)
            return queries, database
        check_real_valued(queries, packed)
        return queries, bits_of_length([database], packed, order, True, notes)[0]
    if order:
        raise InputError("an order of bits has no effect unless the codes are --packed")
    if (n_bits := max(queries.shape[1], database.shape[1])) > min(p.shape[1] for p in parts):
        raise RefusalError(
            f"its queries have {queries.shape[1]} columns, and its database {database.shape[1]}",
            Remedy({"packed": str(n_bits)}, "if the narrower side is packed"),
        )
    if ranking == "hamming":
        codes = read_bits(parts, threshold, packed, notes)
        return codes[sides.queries], codes[sides.database]
    return queries.astype(float) - (threshold or 0), read_bits([database], threshold, packed, notes)


def _rows_at(parts: list[np.ndarray], chosen: np.ndarray) -> np.ndarray:
    """Return the chosen rows of all parts. Parts without any may differ in width and type."""
    masks = np.split(chosen, np.cumsum([len(part) for part in parts])[:-1])
    return np.concatenate([p[mask] for p, mask in zip(parts, masks, strict=True) if mask.any()])


def _are_one_set(sides: _Sides, parts: list[np.ndarray], labels: np.ndarray) -> bool:
    is_one_width = len({part.shape[1] for part in parts}) == 1
    if not (is_one_width and np.array_equal(labels[sides.queries], labels[sides.database])):
        return False
    rows = np.concatenate(parts)
    pair = rows[sides.queries], rows[sides.database]
    are_signs = rows.min() < 0 and np.array_equal(pair[0] > 0, pair[1] > 0)
    return bool(are_signs) or np.array_equal(*pair)


def _own_sides(samples: Samples) -> _Sides | None:
    if samples.sides is None or not (samples.sides == QUERY).any():
        return None
    return _Sides(samples.sides == QUERY, samples.sides == DATABASE, len(samples.parts) == 1)


def _sides(
    samples: Samples, parts: list[np.ndarray], options: CodeOptions, notes: list[str]
) -> _Sides:
    n, own = len(samples.labels), _own_sides(samples)
    if own and _are_one_set(own, parts, samples.labels):
        if options.within:
            return _Sides(own.database, own.database, True)
        if not options.with_itself:
            raise RefusalError(
                "its queries are its database, row for row, so each would find itself first",
                Remedy({"within": ""}, "to leave each out of its own ranking"),
                Remedy({"with_itself": ""}, "if they are different items that have equal codes"),
            )
    if options.within:
        if own and not own.queries.all():
            raise InputError("it has queries and a database of its own: leave out --within")
        return _Sides(np.ones(n, bool), np.ones(n, bool), True)
    first = np.arange(n) < (options.n_queries or 0)
    if own and options.n_queries is not None and not np.array_equal(first, own.queries):
        raise InputError("it has queries of its own: leave out --queries")
    if own and (n_training := np.count_nonzero(samples.sides == TRAINING)):
        notes.append(f"Its {n_training:,} rows of train are left out: they are no database.")
    sides = own or _Sides(first, ~first, True)
    if not (sides.queries.any() and sides.database.any()):
        raise RefusalError(
            "it does not say which rows are queries and which the database, as query_codes,"
            " query_labels, database_codes and database_labels would, or a column named split",
            Remedy({"queries": "N"}, f"if the first N of its {n:,} rows are the queries"),
            Remedy({"within": ""}, "to search all rows among themselves"),
        )
    return sides


def _nearest(file: FeatureFile, of_codes: _Sides, is_within: bool, notes: list[str]) -> np.ndarray:
    try:
        with open_samples(file.path, replace(file.config, labels=NO_LABELS)) as samples:
            features = np.concatenate(list(samples.blocks())).astype(float)
            if not np.isfinite(features).all():
                raise InputError("its features hold NaN or infinity")
            sides = _paired(of_codes, _own_sides(samples), len(features), file.order, is_within)
    except RefusalError as error:
        raise FeatureFileError(error.cause, *error.remedies, preview=error.preview) from error
    notes += [f"{printable(file.path.name)}: {note}" for note in samples.notes]
    queries = None if is_within else features[sides.queries]
    return nearest_neighbours(queries, features[sides.database], file.n_neighbours)


def _paired(
    of_codes: _Sides, marked: _Sides | None, n_rows: int, order: str | None, is_within: bool
) -> _Sides:
    """Which rows of the features belong to the codes' queries, and which to their database."""
    n_queries, n_items = int(of_codes.queries.sum()), int(of_codes.database.sum())
    if order and (marked or is_within):
        raise InputError("its order is settled already: leave out --features-order")
    if marked and not (is_within and marked.is_one_sequence):
        sizes = np.count_nonzero(marked.queries), np.count_nonzero(marked.database)
        if is_within or sizes != (n_queries, n_items):
            raise InputError(
                f"its split has {sizes[0]:,} queries and {sizes[1]:,} database items, and that of"
                f" the codes has {n_queries:,} and {n_items:,}"
            )
        return marked
    is_by_position = is_within or (of_codes.is_one_sequence and not order)
    n_wanted = n_queries + n_items
    if is_by_position:
        n_wanted = n_items if is_within else len(of_codes.queries)
    if n_rows != n_wanted:
        raise InputError(f"it has {n_rows:,} rows, and needs one for each of {n_wanted:,} codes")
    if is_within:
        return _Sides(np.ones(n_rows, bool), np.ones(n_rows, bool), True)
    if is_by_position:
        return of_codes
    if not order:
        raise RefusalError(
            "it does not say which rows are the queries, and the codes keep those apart",
            Remedy({"order": ORDERS[0]}, f"if they are its first {n_queries:,} rows"),
            Remedy({"order": ORDERS[1]}, f"if they are its last {n_queries:,} rows"),
        )
    rows = np.arange(n_rows)
    is_query = rows < n_queries if order == ORDERS[0] else rows >= n_items
    return _Sides(is_query, ~is_query, True)
