"""`splh-bench inspect`: how a file will be read. Nothing is trained, and nothing is kept."""

import argparse
import re
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import numpy as np
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from splh_bench.cli.reply import Reply
from splh_bench.data.advice import aligned, as_cell
from splh_bench.data.conversion import convert
from splh_bench.data.description import DATABASE, QUERY, TRAINING, DatasetInfo, describe
from splh_bench.data.options import READING, SIZES, DatasetConfig
from splh_bench.data.readers.open_any_format import open_samples
from splh_bench.data.samples import Samples, listed
from splh_bench.errors import InputError, unknown_name
from splh_bench.files import printable
from splh_bench.protocol.rules import choose_protocol

_CLASSES_SHOWN = 20
_USUAL_RULES = {"split": "test", "fold": 0, "ties": "stable", "no_hit": "drop",
                "database_codes": "rehashed", "updates": None, "ranking": "hamming"}  # fmt: skip


def main(arguments: list[str]) -> Reply:
    parser = argparse.ArgumentParser(
        "splh-bench inspect",
        description="Show how a run will read a file: its features, classes, split and warnings.",
    )
    parser.add_argument("file", type=Path, metavar="FILE", help="a file or a folder")
    parser.add_argument(
        "keys",
        nargs="*",
        metavar="dataset.KEY=VALUE",
        help=f"as a run takes them, such as {', '.join(READING)}",
    )
    options = parser.parse_args(arguments)
    config = _config(options.file, options.keys)
    with open_samples(options.file, config) as samples, TemporaryDirectory() as folder:
        preview = samples.preview()
        facts = convert(samples, Path(folder), config)
    info = describe(config, facts)
    classes = _class_sizes(samples)
    remarks = [*facts["notes"], *(f"Warning: {text}" for text in info.cautions.splitlines())]
    blocks = [
        "\n".join(_summary(samples, info, config)),
        preview,
        _listing(classes),
        "\n".join(remarks),
    ]
    outputs = {"dataset": info, "classes": classes, "notes": facts["notes"]}
    return Reply(list(filter(None, blocks)), outputs)


def _config(path: Path, words: list[str]) -> DatasetConfig:
    name = printable(path.resolve().name)
    keys = OmegaConf.structured(DatasetConfig(name=name, label=name))
    known = [f"dataset.{key}" for key in (*READING, *SIZES, "own_split", "name", "label")]
    for word in words:
        key, equals, value = word.partition("=")
        if not equals:
            raise InputError(f"inspect takes one file, and then dataset.KEY=VALUE; not '{word}'")
        if key not in known and key.removeprefix("dataset.") in [
            f.name for f in fields(DatasetConfig)
        ]:
            raise InputError(f"{key} has no effect on inspect, which takes {', '.join(known)}")
        if key not in known:
            raise unknown_name("key", key, known)
        unquoted = re.sub(r"^(['\"])(.*)\1$", r"\2", value)
        try:
            keys[key.removeprefix("dataset.")] = None if value == "null" else unquoted
        except OmegaConfBaseException as error:
            raise InputError(f"{word}: {str(error).splitlines()[0]}") from error
    config = cast(DatasetConfig, OmegaConf.to_object(keys))
    config.path = str(path)
    return config


def _summary(samples: Samples, info: DatasetInfo, config: DatasetConfig) -> list[str]:
    lines = [f"{info.label}: {info.n_items:,} items with {info.describe_features()} each."]
    if samples.columns:
        ends = samples.columns[0], samples.columns[-1]
        few = len(samples.columns) <= 6
        span = listed(samples.columns) if few else f"'{ends[0]}' to '{ends[1]}'"
        lines.append(f"Features: columns {span}.")
    if samples.labels_from:
        form = "multi-hot labels" if info.multi_hot else "classes"
        lines.append(f"Labels: {info.n_classes:,} {form}, from {samples.labels_from}.")
    else:
        lines.append("Labels: none.")
    if samples.sides is not None:
        parts = {"queries": QUERY, "database items": DATABASE, "items for training": TRAINING}
        sizes = {name: np.count_nonzero(samples.sides == side) for name, side in parts.items()}
        own = ", ".join(f"{size:,} {name}" for name, size in sizes.items() if size)
        use = "" if config.own_split else " A run pools them, unless dataset.own_split=true."
        lines.append(f"Its own split: {own}.{use}")
    try:
        protocol = choose_protocol(config, info, **_USUAL_RULES)
    except InputError as error:
        return [*lines, f"A run would be refused: {error}."]
    return [*lines, f"Protocol: {protocol.describe(set(), info)}."]


def _class_sizes(samples: Samples) -> dict[Any, int]:
    """By the class's name in the file; for a matrix of labels, by its column's name or number."""
    if not samples.labels_from:
        return {}
    if samples.labels.ndim == 2:
        names = samples.label_names or range(samples.labels.shape[1])
        return dict(zip(names, samples.labels.sum(axis=0).tolist(), strict=True))
    distinct, sizes = np.unique(samples.labels[~samples.lacks_label], return_counts=True)
    return dict(zip(distinct.tolist(), sizes.tolist(), strict=True))


def _listing(classes: dict[Any, int]) -> str:
    """Of many classes, the largest and the smallest."""
    rows = [(as_cell(name), f"{size:,}") for name, size in classes.items()]
    if len(rows) > _CLASSES_SHOWN:
        by_size = [row for _, row in sorted(zip(classes.values(), rows, strict=True), reverse=True)]
        half = _CLASSES_SHOWN // 2
        rows = [*by_size[:half], (f"… {len(rows) - 2 * half:,} more", ""), *by_size[-half:]]
    return aligned(list(zip(("class", "items"), *rows, strict=True))) if rows else ""
