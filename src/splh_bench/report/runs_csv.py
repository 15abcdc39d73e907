"""`runs.csv`: a row for each run and checkpoint."""

from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path
from typing import Any

from splh_bench.files import write_text
from splh_bench.protocol.rules import keys_for
from splh_bench.records.collapsed_runs import is_collapsed
from splh_bench.records.record import PRECISION_KS, Record, strengths_of
from splh_bench.report.text import csv_text
from splh_bench.specs import RunSpec

_SCORES = ("n_seen", "map", "precision_h2", "empty_h2", "map_tie_aware", "map_first_class",
           "distinct_codes", "train_seconds", "encode_seconds",
           *(f"precision_at_{k}" for k in PRECISION_KS))  # fmt: skip
_HEADER = ["dataset", "dataset_kind", "dataset_digest", "method", "bits", "seed", *_SCORES,
           "anchors", *keys_for(), "label_noise", "unlabelled", "timed", "record",
           "train_cpu_seconds", "table_updates", "reencoded_bits", "method_label", "cautions",
           "command", "code_version", "git_commit", "current", "collapsed", "forgetting",
           "queries_left_out", "stretch_seconds", "stretch_cpu_seconds", "encode_cpu_seconds",
           "state_mb"]  # fmt: skip

RESERVED_COLUMNS = set(_HEADER) - {"map", "precision_h2", "empty_h2", "map_tie_aware",
                                   "distinct_codes", "forgetting", "stretch_seconds",
                                   "state_mb"}  # fmt: skip
"""The names that a new score cannot have."""


def settings_of(spec: RunSpec) -> dict[str, Any]:
    """Return all that tells runs apart, but for the seed, by column."""
    dataset, method = spec.dataset, spec.method
    of_the_run = {
        "dataset": dataset.name,
        "dataset_kind": dataset.kind,
        "dataset_digest": dataset.digest,
        "method": method.name,
        "bits": spec.bits,
        "anchors": method.anchors,
    }
    parameters = {
        f"{group}.{name}": value
        for group, plugin in (("method", method), ("split", spec.split))
        for name, value in plugin.parameters.items()
    }
    return of_the_run | spec.protocol.values() | strengths_of(spec) | parameters


def write_runs_csv(path: Path, runs: list[tuple[Record, bool | None]]) -> None:
    """Write the records, each with whether it is current."""
    rows = [row for run in runs for row in _rows_of(*run)]
    rows.sort(key=itemgetter("dataset", "method", "bits", "seed", "record"))
    header = [*_HEADER, *sorted({name for row in rows for name in row} - set(_HEADER))]
    write_text(path, csv_text(rows, header))


def _rows_of(record: Record, is_current: bool | None) -> Iterator[dict[str, Any]]:
    spec = record.spec
    columns = settings_of(spec) | {
        "seed": spec.seed,
        "bits": spec.bits if spec.method.has_length else 0,
        "timed": spec.timed,
        "record": record.key,
        "method_label": spec.method.label,
        "code_version": record.code["method"],
        "git_commit": record.provenance["git_commit"],
        "current": "unknown" if is_current is None else is_current,
        "collapsed": is_collapsed(record),
        "cautions": " ".join([*spec.dataset.cautions.splitlines(), *record.cautions]),
        "command": record.command,
    }
    for checkpoint in record.checkpoints:
        numbers = {
            name: value for name, value in checkpoint.items() if not isinstance(value, list | dict)
        }
        at_k = zip(PRECISION_KS, checkpoint.get("precision_at_k", []), strict=False)
        yield columns | numbers | {f"precision_at_{k}": value for k, value in at_k}
