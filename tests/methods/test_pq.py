"""Product quantisation is as strong as a faiss user would make it."""

import numpy as np
import pytest

from splh_bench.baselines.pq import spread

PQ = "dataset=rows.npy dataset.labels=none dataset.neighbours=10 method=pq curve=false jobs=1"


def save_rows(scales):
    np.save("rows.npy", np.random.default_rng(0).normal(size=(900, len(scales))) * scales)


@pytest.mark.parametrize("n_parts", range(1, 18))
def test_every_part_gets_its_share_of_the_features(n_parts):
    parts = spread(np.arange(1, 18, dtype=np.float32)[None], n_parts).reshape(n_parts, -1)
    assert parts[parts > 0].tolist() == [*range(1, 18)]
    assert np.ptp((parts > 0).sum(axis=1)) <= 1


def test_more_bytes_give_a_better_score_where_they_do_not_divide_the_features(cli):
    save_rows(np.ones(17))
    scores = [
        float(run["map"]) for run in cli("-m", PQ, "bits=72,96,128 method.rotation=none").runs
    ]
    assert scores[0] < scores[1] < scores[2]


def test_a_rotation_helps_where_one_part_holds_most_of_the_variance(cli):
    save_rows(np.r_[np.ones(8), np.full(24, 0.01)])
    runs = cli("-m", PQ, "bits=32 method.rotation=none,random,opq").runs
    scores = {run["method.rotation"]: float(run["map"]) for run in runs}
    assert min(scores["random"], scores["opq"]) > scores["none"] + 0.02


def test_a_large_seed_works_and_old_codes_are_not_read_with_new_centres(cli):
    words = "dataset=digits dataset.stream=600 method=pq bits=16"
    assert 0.5 < float(cli(words, f"curve=false seed={2**32 - 1}").runs[0]["map"]) < 1
    assert "old codes" in cli(words, "score=compatibility", status=2).err
