"""A record as a line of JSON, with a format version and a checksum."""

import json
from dataclasses import asdict
from typing import Any

from splh_bench.data.description import DatasetInfo
from splh_bench.fingerprint import digest
from splh_bench.hashing.saving.migrations import SPLH_TARGET, former_splh_choices
from splh_bench.protocol.rules import Protocol
from splh_bench.records.record import Record
from splh_bench.specs import MethodSpec, PluginSpec, RunSpec

FORMAT_VERSION = 4

_OF_CAPTIONS = ("title", "about", "numbers_of")
_OF_THE_METHOD = ("name", "label", "target", "parameters", "anchors", "trials", "has_length")
_SCORES_OF_FORMAT_1 = ("map", "precision_h2", "empty_h2", "precision_at_k", "map_tie_aware",
                       "distinct_codes")  # fmt: skip
_SPLITS_OF_FORMAT_1 = {
    "test": "splh_bench.Split",
    "unseen": "splh_bench.protocol.unseen.Unseen",
    "by_class": "splh_bench.protocol.by_class.ByClass",
    "validation": "splh_bench.protocol.validation.Validation",
}


class NewerFormatError(ValueError):
    """A later release wrote this."""


def to_line(record: Record) -> str:
    """Return the record without what only captions need. Those follow the config of the day."""
    spec = record.spec
    split, *corruptions = (
        {"name": one.name, "label": "", "target": one.target, "parameters": one.parameters}
        for one in (spec.split, *spec.corruptions_in_effect)
    )
    dataset = {k: v for k, v in asdict(spec.dataset).items() if k not in _OF_CAPTIONS}
    method = {name: getattr(spec.method, name) for name in _OF_THE_METHOD}
    stored: dict[str, Any] = {"dataset": dataset, "protocol": asdict(spec.protocol), "split": split}
    stored |= {"method": method, "bits": spec.bits, "seed": spec.seed, "timed": spec.timed}
    fields = {"format_version": FORMAT_VERSION, **vars(record)}
    del fields["is_reused"]
    fields["spec"] = stored | {"corruptions": corruptions}
    fields["checksum"] = digest(fields)
    return json.dumps(fields, separators=(",", ":"), allow_nan=False) + "\n"


def from_line(line: bytes) -> Record:
    """Return the record, or raise a ValueError if it is damaged or of a newer format."""
    try:
        fields = json.loads(line)
        if fields["format_version"] > FORMAT_VERSION:
            raise NewerFormatError
        if fields.pop("checksum") != digest(fields):
            raise ValueError("its checksum does not match")
        if fields.pop("format_version") == 1:
            _from_format_1(fields)
        spec = fields["spec"]
        _from_former_splh(spec["method"])
        parts = {"dataset": DatasetInfo, "protocol": Protocol, "split": PluginSpec}
        spec |= {name: cls(**spec[name]) for name, cls in {**parts, "method": MethodSpec}.items()}
        spec["corruptions"] = tuple(PluginSpec(**one) for one in spec.get("corruptions", []))
        return Record(**fields | {"spec": RunSpec(**spec)})
    except (KeyError, TypeError) as error:
        raise ValueError(f"it lacks a part: {error}") from error


def _from_former_splh(method: dict[str, Any]) -> None:
    """Name a former SPLH class as the preset that it has become, so that none passes for SPLH."""
    if choices := former_splh_choices(method["target"], method["parameters"]):
        method["parameters"] |= choices
        method["target"] = SPLH_TARGET
        if method["name"] == "splh":
            method["name"] = "splh_balanced"
            method["label"] = "SPLH (balanced)"


def _from_format_1(fields: dict[str, Any]) -> None:
    """Convert a record of format 1, whose one digest becomes that of the method."""
    spec = fields["spec"]
    spec["dataset"]["place_of"] = spec["dataset"].pop("role")
    name = spec["protocol"]["split"]
    spec["split"] = {"name": name, "label": "", "target": _SPLITS_OF_FORMAT_1[name]}
    others = ["split", *(f"score/{name}" for name in _SCORES_OF_FORMAT_1)]
    fields["code"] = {"method": fields["code"], **dict.fromkeys(others, "format 1")}
