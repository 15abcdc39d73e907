"""Which of a file's variables are its features, and which its labels.

They are those of a known layout, or the only ones that could be. Any other file is refused,
with a list of what it holds and the keys that name each part.
"""

import itertools
import math
import re

import numpy as np

from splh_bench.data.advice import WITHOUT_LABELS, RefusalError, Remedy, aligned, as_cell
from splh_bench.data.options import NO_LABELS, DatasetConfig
from splh_bench.data.readers.column_names import is_flag_name, is_label_name
from splh_bench.data.readers.variable import Variable
from splh_bench.data.samples import dense, listed
from splh_bench.errors import InputError, unknown_name

Variables = dict[str, Variable]
Pairs = list[tuple[str, str]]
"""The names of features and labels: of the database, then any of the queries and of training."""

_OF_FEATURES = [
    "features labels",
    "embeddings labels",
    "X y",
    "fea gnd",
    "pca_feats labels",
    "images labels",
    "trainCNN trainLabels testCNN testLabels",
    "trainMNIST trainLabel testMNIST testLabel",
    "traindata traingnd testdata testgnd",
    "I_tr L_tr I_te L_te",
    "I_db L_db I_te L_te I_tr L_tr",
    "X_train y_train X_test y_test",
    "train_images train_labels t10k_images t10k_labels",
    "train_images train_labels test_images test_labels",
    "database_features database_labels query_features query_labels train_features train_labels",
]
_OF_CODES = [
    "codes labels",
    "database_codes database_labels query_codes query_labels train_codes train_labels",
    "trn_binary trn_label tst_binary tst_label",
    "database_code database_labels test_code test_labels",
    "database_hash database_label test_hash test_label",
    *(f"r_{stored} r_l q_{asked} q_l" for stored in ("img", "txt") for asked in ("img", "txt")),
]
_WITHOUT_LABELS = [("train", "test"), ("base", "query", "learn"), ("base", "query")]
_GROUND_TRUTH = re.compile(r"(.*[./_])?(neighbors|distances|groundtruth)")
_MOST_SHOWN, _LARGEST_LOOKED_AT = 16, 5 * 10**7


def choose_variables(variables: Variables, config: DatasetConfig) -> Pairs:
    features, labels = (
        names.split("+") if names else [] for names in (config.features, config.labels)
    )
    for name in features if labels == [NO_LABELS] else features + labels:
        if name not in variables:
            raise unknown_name("variable", name, variables)
    if len(labels) == 1 and labels != [NO_LABELS]:  # the views of the same items share their labels
        labels *= len(features) or 1
    kinds = (_OF_CODES, _OF_FEATURES) if config.holds == "codes" else (_OF_FEATURES, _OF_CODES)
    for layouts in (*kinds, ["? ? ? ? ? ?", "? ?"]):
        found = [p for layout in layouts if (p := _pairs_in(layout, variables, features, labels))]
        whole = {tuple(p): p for p in found if not any({*p} < {*other} for other in found)}
        if len(whole) > 1:
            raise refusal("it fits several layouts", variables, config)
        for pairs in whole.values():
            if not labels:
                _check_y_has_no_rival(pairs, variables, config)
            return pairs
    parts = _parts_without_labels(variables, is_asked=bool(labels))
    if parts and not features and labels in ([], [NO_LABELS]):
        return [(name, NO_LABELS) for name in parts]
    return _by_shape(variables, features, labels, config)


def preview_of(variables: Variables) -> str:
    """Each variable's shape, and the start of its first row."""
    shown = dict(itertools.islice(variables.items(), _MOST_SHOWN))
    starts = (_looked_at(variable) for variable in shown.values())
    columns = [
        ["variable", *map(as_cell, shown)],
        ["shape", *(str(variable.shape) for variable in shown.values())],
        [
            "first values",
            *("" if values is None else as_cell(values.flat[:9]) for values in starts),
        ],
    ]
    more = f"\nand {len(variables) - len(shown)} more" if len(variables) > len(shown) else ""
    return aligned(columns) + more


def _pairs_in(layout: str, variables: Variables, features: list[str], labels: list[str]) -> Pairs:
    """The layout's names, with those that were given in their place. Training may be lacking."""
    known = [variable_named(name, variables) for name in layout.split()]
    for size in dict.fromkeys([len(known), min(len(known), 4)]):
        of_features = features or known[:size:2]
        of_labels = (
            labels * len(of_features) if labels == [NO_LABELS] else labels or known[1:size:2]
        )
        if len(of_features) == len(of_labels) and all(of_features + of_labels):
            pairs = list(zip(of_features, of_labels, strict=True))
            return pairs if all(first != second for first, second in pairs) else []
    return []


def variable_named(wanted: str, variables: Variables) -> str:
    """In any case; in a struct or group; or, if the name has two words, after any prefix."""
    start = r"(.*[./_])?" if "_" in wanted and len(wanted) > 8 else r"(.*[./])?"
    for pattern, flags in ((wanted, 0), (wanted, re.I), (start + wanted, re.I)):
        found = [
            n
            for n in variables
            if wanted != "?" and re.fullmatch(pattern, n.replace("-", "_"), flags)
        ]
        if len(found) == 1:
            return found[0]
    return ""


def _parts_without_labels(variables: Variables, is_asked: bool) -> list[str]:
    """As ann-benchmarks and the TEXMEX corpus name them."""
    for layout in _WITHOUT_LABELS:
        found = [[n for n in variables if re.fullmatch(f"(.*[./_])?{end}", n)] for end in layout]
        parts = [names[0] for names in found if len(names) == 1]
        rest = [name for name in variables if not (name in parts or _GROUND_TRUTH.fullmatch(name))]
        if len(parts) == len(layout) and (is_asked or not rest):
            return parts
    return []


def _check_y_has_no_rival(pairs: Pairs, variables: Variables, config: DatasetConfig) -> None:
    """In cross-modal files, Y is the texts."""
    features, y = pairs[0]
    if _first_word(y).lower() != "y":
        return
    taken = {name for pair in pairs for name in pair}
    rivals = [
        name
        for name in variables
        if name not in taken and not _says_flag(name) and _fit(features, name, variables)
        if _says_labels(name) or _is_matrix(variables[y])
        if not _give_the_same_classes(variables[name], variables[y])
    ]
    if rivals:
        raise refusal(f"the labels could be any of {listed([y, *rivals])}", variables, config)


def _by_shape(
    variables: Variables, features: list[str], labels: list[str], config: DatasetConfig
) -> Pairs:
    """The only matrix and labels that fit each other, if there is no other matrix."""
    matrices = features or [
        n for n, v in variables.items() if _is_matrix(v) and not _says_labels(n)
    ]
    if labels == [NO_LABELS]:
        fits = [(name, NO_LABELS) for name in matrices]
    else:
        pairs = itertools.product(matrices, labels or variables)
        fits = [(first, second) for first, second in pairs if _fit(first, second, variables)]
        fits = [pair for pair in fits if _says_labels(pair[1])] or fits
    if len(fits) == 1 == len(matrices) and len(labels) <= 1 and not _says_flag(fits[0][1]):
        return fits
    cause = f"nothing says which of its variables are the {config.holds}, and which the labels"
    raise refusal(cause, variables, config, fits[0] if len(fits) == 1 else None)


def _is_matrix(variable: Variable) -> bool:
    return sum(size > 1 for size in variable.shape) > 1


def _first_word(name: str) -> str:
    return re.split(r"[./]", name)[-1].partition("_")[0]


def _says_labels(name: str) -> bool:
    last = re.split(r"[./]", name)[-1]
    is_short_for_it = _first_word(name) in ("L", "l") or bool(re.search("label|gnd", last, re.I))
    return is_label_name(last) or is_short_for_it


def _says_flag(name: str) -> bool:
    return is_flag_name(name) or name.lower() == "split"


def _fit(features: str, labels: str, variables: Variables) -> bool:
    shape, of_labels = variables[features].shape, variables[labels].shape
    if features == labels or not (shape and of_labels):
        return False
    counts = {shape[0], shape[-1]} & {*of_labels} - {1}
    is_named = _says_labels(labels)  # or a matrix of the same shape is more likely another view
    is_long = bool(counts) if is_named else max(of_labels) in counts and of_labels != shape
    return is_long and _could_be_labels(variables[labels])


def _looked_at(variable: Variable) -> np.ndarray | None:
    """Its values, unless they are very many or cannot be read."""
    if not 0 < math.prod(variable.shape) <= _LARGEST_LOOKED_AT or not variable.shape:
        return None
    try:
        return dense(variable.load())
    except InputError:
        return None


def _could_be_labels(variable: Variable) -> bool:
    if (values := _looked_at(variable)) is None or values.dtype.kind not in "biufSUO":
        return False
    if (values := values.squeeze()).ndim != 1:
        return values.ndim == 2 and bool(np.isin(values, (-1, 0, 1)).all())
    has_fractions = values.dtype.kind == "f" and (values > np.floor(values)).any()
    return not has_fractions and 2 <= len(np.unique(values)) <= max(len(values) / 2, 2)


def _give_the_same_classes(first: Variable, second: Variable) -> bool:
    groups = []
    for values in map(_looked_at, (first, second)):
        if values is None:
            return False
        rows = values if len(values) == max(values.shape) else values.T
        rows = rows.astype(str) if rows.dtype == object else rows
        _, firsts, index = np.unique(rows, axis=0, return_index=True, return_inverse=True)
        groups.append(firsts[index.ravel()])
    return np.array_equal(groups[0], groups[1])


def refusal(
    cause: str, variables: Variables, config: DatasetConfig, only_fit: tuple[str, str] | None = None
) -> RefusalError:
    """Return the error that lists the variables, and the keys that name each part."""
    keys = {"features": "NAME", "labels": "NAME"}
    in_parts = "as NAME, A+B names the database's variable and then the queries'"
    if config.labels == NO_LABELS:
        return RefusalError(
            cause, Remedy({"features": "NAME"}, in_parts), preview=preview_of(variables)
        )
    remedies = [Remedy(keys, in_parts)]
    if only_fit:
        remedies.insert(0, Remedy(dict(zip(keys, only_fit, strict=True)), "the only two that fit"))
    if config.holds == "features":
        of_views = dict.fromkeys(("image_features", "text_features", "labels"), "NAME")
        remedies.append(Remedy(of_views, "for items with two views"))
    if any(variable.table for variable in variables.values()):
        cause += (
            ". Each file of a folder counts as one variable. Join tables that hold their own labels"
            " into one table, with a column named split"
        )
    return RefusalError(cause, *remedies, WITHOUT_LABELS, preview=preview_of(variables))
