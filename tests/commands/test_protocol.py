"""Whole runs against the protocol carried out by hand, under each setting that a run has."""

import itertools

import numpy as np
import pytest
from sklearn.datasets import load_digits

from splh_bench import evaluate
from splh_bench.baselines.hcoh import HCOH
from splh_bench.baselines.hmoh import HMOH
from splh_bench.protocol.by_class import ByClass
from splh_bench.protocol.unseen import Unseen
from splh_bench.protocol.validation import Validation
from tests.helpers import read_csv, rows_of

X, Y = load_digits(return_X_y=True)
RUN = "dataset=digits method=hcoh bits=8"


def unit(rows):
    return (rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30)).astype("f4")


def by_hand(rows, features, stream=None, model=None, queries=slice(None), **conventions):
    model = model or HCOH(8, random_state=0)
    stream = features[rows.stream] if stream is None else stream
    codes = model.fit(stream, Y[rows.stream]).transform(features)
    chosen = rows.queries[queries]
    return evaluate(codes[chosen], codes[rows.database], Y[chosen], Y[rows.database], **conventions)


def close_to(value):
    return pytest.approx(value, abs=2e-6)


def test_each_convention_reaches_the_scores(cli):
    runs = cli("-m", RUN, "ties=stable,average no_hit=drop,zero dataset.top_k=null,3 jobs=1").runs
    rows, features = rows_of(Y), unit(X - X.mean(axis=0))
    for run in runs:
        conventions = {"no_hit": run["no_hit"], "top_k": int(run["top_k"] or 0) or None}
        expected = by_hand(rows, features, ties=run["ties"], **conventions)
        assert float(run["map"]) == close_to(expected.map)
        assert float(run["precision_at_20"]) == close_to(expected.precision_at_k[20])
        assert float(run["empty_h2"]) == close_to(expected.empty_h2)
        averaged = by_hand(rows, features, ties="average", **conventions)
        assert float(run["map_tie_aware"]) == close_to(averaged.map)
    assert len({run["map"] for run in runs}) == 6  # over the whole database, every query has a hit


def test_a_method_that_asks_for_raw_features_gets_them(cli):
    (run,) = cli("dataset=digits method=hmoh bits=8 curve=false anchors=0").runs
    model = HMOH(8, random_state=0, eta=0.1, n_anchors=0)
    assert float(run["map"]) == close_to(by_hand(rows_of(Y), X.astype("f4"), model=model).map)


@pytest.mark.parametrize(("name", "split"), [("validation", Validation), ("unseen", Unseen)])
def test_held_out_data_plays_no_part_in_the_centring(cli, name, split):
    (run,) = cli(RUN, f"split={name} curve=false").runs
    rows = rows_of(Y, split=split())
    assert float(run["map"]) == close_to(by_hand(rows, unit(X - X[rows.stream].mean(axis=0))).map)


def test_classes_in_turn_are_centred_on_the_past_alone(cli):
    (run,) = cli(RUN, "split=by_class curve=false").runs
    rows = rows_of(Y, split=ByClass())
    stream = X[rows.stream]
    so_far = unit(np.array([row - stream[: i + 1].mean(axis=0) for i, row in enumerate(stream)]))
    features, first = unit(X - stream.mean(axis=0)), Y[rows.queries] == Y[rows.stream[0]]
    assert float(run["map"]) == close_to(by_hand(rows, features, so_far).map)
    of_first = by_hand(rows, features, so_far, queries=first)
    assert float(run["map_first_class"]) == close_to(of_first.map)


def test_training_time_adds_up_and_leaves_out_the_encoding(cli, monkeypatch):
    ticks = itertools.count()
    clock = type("Clock", (), {"perf_counter": lambda: next(ticks), "process_time": float})
    monkeypatch.setattr("splh_bench.runs.shared_work.time", clock)
    reading = type("Clock", (), {"perf_counter": itertools.count().__next__})
    monkeypatch.setattr("splh_bench.runs.encoding.time", reading)
    runs = cli(RUN).runs
    # Each timed step takes one tick: all the learning so far, and this checkpoint's solving.
    assert [float(run["train_seconds"]) for run in runs] == [2, 3, 4, 5, 6, 7]
    assert {float(run["stretch_seconds"]) for run in runs} == {2}
    # The checkpoints share a pass over the queries and one over the database, of a tick each.
    # Each is charged its reading and its map, which are thirds, and a sixth of its product.
    assert [float(run["encode_seconds"]) for run in runs] == [close_to(2 * (2 + 1 / 6) / 3)] * 6


@pytest.mark.slow
def test_curves_and_their_areas_are_the_records(cli):
    for figure in (5, 6, 10, 11):
        runs = cli(f"experiment=fig{figure}", RUN, "seed=0").runs
    curve = [float(run["map"]) for run in runs]
    at_k = {k: float(runs[-1][f"precision_at_{k}"]) for k in (1, 5, *range(10, 101, 10))}

    def drawn(figure):
        rows = read_csv(f"outputs/figures/fig{figure}_digits.csv")
        return {int(row["x"]): float(row["mean"]) for row in rows}

    assert drawn(5) == dict(zip(range(250, 1501, 250), curve, strict=True))
    assert drawn(6) == {8: close_to(np.mean(curve))}
    assert drawn(10) == at_k
    assert drawn(11) == {8: close_to(np.mean([*at_k.values()]))}
    assert len(set(curve)) == 6
