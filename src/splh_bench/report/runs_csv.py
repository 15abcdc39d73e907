"""`runs.csv`: a row for each run and checkpoint."""

from pathlib import Path
from typing import Any

from splh_bench.files import write_text
from splh_bench.report.escaping import csv_text
from splh_bench.runs.records import PRECISION_KS, Record
from splh_bench.runs.spec import RunSpec

_SETTINGS = ("dataset", "dataset_kind", "dataset_digest", "method", "bits", "anchors", "top_k",
             "split", "fold", "ties", "no_hit", "queries_per_class", "stream", "checkpoint_every",
             "own_split")  # fmt: skip
_SCORES = ("n_seen", "map", "precision_h2", "empty_h2", "map_tie_aware", "map_first_class",
           "distinct_codes", "train_seconds", "encode_seconds",
           *(f"precision_at_{k}" for k in PRECISION_KS))  # fmt: skip


def settings_of(spec: RunSpec) -> dict[str, Any]:
    """All that tells runs apart, but for the seed, by column."""
    dataset, method = spec.dataset, spec.method
    values = dataset.name, dataset.kind, dataset.digest, method.name, spec.bits, method.anchors
    known = dict(zip(_SETTINGS, values, strict=False)) | vars(spec.protocol)
    return {name: known[name] for name in _SETTINGS} | {
        f"method.{name}": value for name, value in method.parameters.items()
    }


def write_runs_csv(records: list[Record], path: Path) -> None:
    """Of several records of one run, such as by older code, the last in the list counts."""
    rows = []
    for record in {record.spec.identity(): record for record in records}.values():
        run = settings_of(record.spec) | {
            "seed": record.spec.seed,
            "timed": record.spec.timed,
            "record": record.key,
        }
        for checkpoint in record.checkpoints:
            at_k = zip(PRECISION_KS, checkpoint.get("precision_at_k", []), strict=False)
            rows.append(run | checkpoint | {f"precision_at_{k}": value for k, value in at_k})
    parameters = sorted({name for row in rows for name in row if name.startswith("method.")})
    header = [*_SETTINGS[:5], "seed", *_SCORES, *_SETTINGS[5:], "timed", "record", *parameters]
    rows.sort(
        key=lambda row: [row[name] for name in ("dataset", "method", "bits", "seed", "record")]
    )
    write_text(path, csv_text(header, ([row.get(name) for name in header] for row in rows)))
