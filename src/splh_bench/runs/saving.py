"""A run's split, codes and model as files, and a dataset's features, for other programs."""

import json
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.io
import xxhash

from splh_bench.data.readers.code_files import SAVED_FORMAT_VERSION
from splh_bench.data.stored import Dataset
from splh_bench.errors import InputError
from splh_bench.files import replacing, safe_name
from splh_bench.fingerprint import digest
from splh_bench.hashing.saving.model_files import save_model
from splh_bench.hashing.saving.trained_model import TrainedModel
from splh_bench.labels import UNLABELLED
from splh_bench.metrics.codes import unpack
from splh_bench.metrics.rankers import by_hamming
from splh_bench.metrics.search_set import SearchSet
from splh_bench.protocol.centring import CENTRINGS
from splh_bench.protocol.rules import Use
from splh_bench.protocol.split import Rows
from splh_bench.protocol.stream import Stream
from splh_bench.records.record import Record
from splh_bench.runs.streaming import Run
from splh_bench.specs import RunSpec
from splh_bench.views import directions, qualified, view_names

SAVED = ("split", "codes", "model")


def folder_of(record: Record, results_dir: Path) -> Path:
    spec = record.spec
    name = safe_name(f"{spec.method.name}-{spec.bits}bit-seed{spec.seed}")
    parts = [value for part, value in record.code.items() if not part.startswith("score/")]
    tag = digest([record.key, *parts])[:8]
    return results_dir / "saved" / safe_name(spec.dataset.name) / f"{name}-{tag}"


def file_names(spec: RunSpec, parts: list[str]) -> list[str]:
    """Return the .npz files that `save` writes. Each direction of retrieval has its own codes."""
    of_codes = [qualified("codes", name) for name in directions(len(spec.dataset.views))]
    return [f"{name}.npz" for part in parts for name in (of_codes if part == "codes" else [part])]


def save(run: Run, parts: list[str], folder: Path) -> None:
    if "split" in parts:
        save_split(run.spec, run.data, folder / "split")
    if "codes" in parts:
        for name, search_set in zip(
            file_names(run.spec, ["codes"]), run.scorer.search_sets.values(), strict=True
        ):
            _save_arrays(folder / name, _codes_of(run, search_set))
    if "model" in parts:
        if (method := run.source.hash_function()) is None:
            raise InputError("it has no hash function, and so no model to save")
        features, names = run.source.features(), run.data.class_names
        means = [] if features.mean is None else [features.mean[one] for one in features.views]
        model = TrainedModel(method, means, features.n_averaged, names, list(features.scales))
        save_model(model, folder / "model.npz")


def _codes_of(run: Run, search_set: SearchSet) -> dict[str, Any]:
    protocol = run.spec.protocol
    if run.spec.traits.is_reference:
        raise InputError("it has no binary codes to save")
    scoring = protocol.values(Use.SCORES_CODES)
    about = {"label": str(run.spec), "within": search_set.own_places is not None, **scoring}
    query_labels, database_labels = search_set.query_labels, search_set.database_labels
    if search_set.no_label is not None:  # unlabelled items have been given classes of their own
        query_labels = np.where(query_labels >= search_set.no_label, UNLABELLED, query_labels)
        database_labels = np.where(
            database_labels >= search_set.no_label, UNLABELLED, database_labels
        )
    return {
        "query_codes": unpack(by_hamming(search_set).queries, search_set.n_bits),
        **({} if protocol.ranking == "hamming" else {"query_values": search_set.queries}),
        "query_labels": query_labels,
        "database_codes": unpack(search_set.database, search_set.n_bits),
        "database_labels": database_labels,
        **({} if search_set.neighbours is None else {"neighbours": search_set.neighbours}),
        "split_id": split_id(run.rows, run.stream, run.data),
        "splh_bench": json.dumps({"format_version": SAVED_FORMAT_VERSION, **about}),
    }


def split_id(rows: Rows, stream: Stream, data: Dataset) -> str:
    """Return a digest of the data, the split, and whatever corruptions changed in the stream."""
    parts = [
        data.info.digest,
        *(some.tolist() for some in (rows.queries, rows.database, rows.stream)),
    ]
    if not np.array_equal(stream.labels, data.array("labels")[rows.stream]):
        parts.append(stream.labels.tolist())
    if stream.features is not None:
        parts.append(xxhash.xxh3_64_hexdigest(stream.features.data))
    return digest(parts)


def save_split(spec: RunSpec, data: Dataset, stem: Path) -> None:
    """Write the split as .npz, whose rows count from 0, and as .mat, whose rows count from 1."""
    rows, labels = spec.rows(data), data.array("labels")
    stream = spec.stream(data, rows)
    parts = {"query": rows.queries, "database": rows.database, "stream": rows.stream}
    centring = CENTRINGS["all" if spec.centre_on == "all" else "stream"](data, stream)
    arrays = {
        "format_version": SAVED_FORMAT_VERSION,
        "split_id": split_id(rows, stream, data),
        "dataset": spec.dataset.title,
        "mean": centring.features.mean,
        **{f"{name}_labels": labels[part] for name, part in parts.items()},
        "stream_labels": stream.labels,
    }
    if stream.features is not None:
        arrays["stream_features"] = stream.features
    if task_ends := spec.split.create().task_ends(rows):
        arrays["task_ends"] = np.array(task_ends)
    for first in (0, 1):
        numbered = {f"{name}_rows": part + first for name, part in parts.items()}
        path = stem.with_name(f"{stem.name}.{('npz', 'mat')[first]}")
        _save_arrays(path, arrays | numbered | {"first_row": first})


def save_data(data: Dataset, path: Path) -> None:
    """Write the rows that a split's numbers refer to, neither centred nor scaled."""
    with replacing(path) as temporary, h5py.File(temporary, "w") as file:
        file.attrs.update(format_version=SAVED_FORMAT_VERSION, dataset=data.info.title)
        file["labels"], views = data.array("labels").astype("i4"), data.info.views
        for name, columns in zip(view_names(len(views)), views, strict=True):
            file[name or "features"] = data.array("features")[:, columns]


def _save_arrays(path: Path, arrays: dict[str, Any]) -> None:
    with replacing(path) as temporary, temporary.open("wb") as file:
        if path.suffix == ".mat":
            scipy.io.savemat(file, arrays, do_compression=True, oned_as="column")
        else:
            np.savez_compressed(file, **arrays)
