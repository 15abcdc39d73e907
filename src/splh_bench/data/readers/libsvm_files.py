"""LIBSVM's sparse text: on each line the labels, then pairs of INDEX:VALUE."""

import codecs
import math
import re
from pathlib import Path

import numpy as np

from splh_bench.data.advice import WITHOUT_LABELS, RefusalError
from splh_bench.data.options import NO_LABELS, DatasetConfig
from splh_bench.data.readers.label_forms import LabelError, in_one_form
from splh_bench.data.readers.text_layout import first_lines, open_text
from splh_bench.data.samples import Samples, check_size
from splh_bench.errors import InputError

_PAIR = re.compile(r"(\d+|qid):[^\s:,;]+")
_SAMPLED_LINES = 20
_MOST_DENSE, _MOST_SPARSITY = 250_000_000, 100  # 1 GB of values; dense values for each stored


def is_libsvm(path: Path) -> bool:
    rows = [line.partition("#")[0].split() for line in first_lines(path)[:_SAMPLED_LINES]]
    rows = [row for row in rows if row[1:]]
    return 2 * sum(all(map(_PAIR.fullmatch, row[1:])) for row in rows) > len(rows)


def read_libsvm(path: Path, config: DatasetConfig) -> Samples:
    from sklearn.datasets import load_svmlight_file  # slow to import

    if config.features or config.ignore or config.labels not in (None, NO_LABELS):
        raise InputError("it is LIBSVM text, which has no columns to choose among")
    with open_text(path) as text:
        try:
            recoded = codecs.EncodedFile(text.buffer, "utf-8", text.encoding, "replace")
            features, lists = load_svmlight_file(recoded, multilabel=True)
        except (ValueError, OverflowError) as error:
            raise InputError(
                f"it looks like LIBSVM text, but a line is not a numeric label and pairs of"
                f" INDEX:VALUE in ascending order ({error})"
            ) from error
    check_size("the features", features.shape)
    if (n_values := math.prod(features.shape)) > max(_MOST_DENSE, _MOST_SPARSITY * features.nnz):
        raise InputError(
            f"its {features.nnz:,} values would fill {4 * n_values / 1e9:,.1f} GB as a dense matrix"
            f" of shape {features.shape}. The limit for a file so sparse is 1 GB:"
            " reduce its features first, as sklearn's TruncatedSVD does"
        )
    samples = Samples.without_labels([features], notes=["It is read as LIBSVM text."])
    if config.labels == NO_LABELS:
        return samples
    if all(len(some) <= 1 for some in lists):
        labels = np.array([some[0] if some else np.nan for some in lists])
    else:
        labels = np.array([f"[{','.join(f'{tag:.15g}' for tag in some)}]" for some in lists])
    try:
        in_one_form([labels], config, samples.notes).put_on(samples, "the start of each line")
    except LabelError as error:
        raise RefusalError(str(error), WITHOUT_LABELS) from error
    return samples
