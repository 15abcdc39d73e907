"""Outcomes of runs that were never made, with the scores that a test needs."""

from dataclasses import replace

from splh_bench.config.plugin_specs import score_specs
from splh_bench.data.description import DatasetInfo
from splh_bench.protocol.rules import Protocol
from splh_bench.records.record import Outcome, Record, Request
from splh_bench.specs import MethodSpec, PluginSpec, RunSpec
from tests.helpers import composer

SCORES = score_specs(composer().scores, [], ["search_ms", "bytes_per_item"])
SPLIT = PluginSpec("test", "", "splh_bench.Split")


def outcome(
    method, bits, seed, score, variant="", odd=None, *, place="mnist", kind="paper", **of_method
):
    """A run on ten classes. All of its scores are `score`, but for those in `odd`.

    "first" and "middle" are the mAP of earlier checkpoints. `of_method` goes to the `MethodSpec`.
    """
    dataset = DatasetInfo(place, place, kind, "0", 9000, 9, 10, 900, False, 0, place_of=place)
    protocol = Protocol(1, 4, 2, None, False, "test", 0, "stable", "drop")
    built = replace(MethodSpec(method, method, "splh_bench.SPLH"), **of_method)
    spec = RunSpec(dataset, protocol, SPLIT, built, bits, seed)
    odd = dict(odd or {})
    n_codes = odd.pop("distinct_codes", 200)
    values = dict.fromkeys(["first", "middle", "map", "precision_h2", "at_k", "speed"], score)
    values = {name: value + seed / 1000 for name, value in (values | odd).items()}
    speed = values.pop("speed")
    last = values | {
        "n_seen": 9,
        "precision_at_k": [values["at_k"]] * 12,
        "train_seconds": 1 - speed,
        "encode_seconds": 1.0,
        "distinct_codes": n_codes,
    }
    earlier = [values["first"], *[values["middle"]] * 7]
    checkpoints = [{"n_seen": n, "map": value} for n, value in enumerate(earlier, start=1)]
    record = Record(spec, {}, True, [*checkpoints, last], {"cpu": "any"}, "")
    return Outcome(Request(spec, SCORES, True, variant), record)
