"""No method gains from its chunks, and no experiment drops a tuning in silence."""

from pathlib import Path

import numpy as np
import pytest

import splh_bench
from splh_bench.hashing.learner import StreamLearner
from splh_bench.round_numbers import round_tenth
from splh_bench.runs.run_warnings import ONE_CHUNK
from splh_bench.runs.worker import Worker
from tests.helpers import clusters, read_csv, write

QUICK = "bits=16 jobs=1 curve=false"


@pytest.fixture
def chunks(monkeypatch):
    """By class of method: the size and the labels of each chunk that it has learned."""
    sizes, learn = {}, StreamLearner._learn

    def noting(model, X, y):
        sizes.setdefault(type(model).__name__, []).append((len(X), np.copy(y)))
        learn(model, X, y)

    monkeypatch.setattr(StreamLearner, "_learn", noting)
    monkeypatch.setattr(Worker, "_warm_up", lambda *_: None)  # its model is thrown away
    return sizes


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("dataset=digits method=sdoh_hc method.n_t=2000 method.n_anchors=50", "SDOHHC"),
        ("dataset=digits method=splh method.n_t=170", "SPLH"),
        ("dataset=digits method=splh method.n_t=170 anchors=50", "SPLH"),
        ("dataset=digit_halves method=doch", "DOCH"),
    ],
)
def test_no_update_holds_two_tasks(cli, chunks, monkeypatch, words, name):
    monkeypatch.setattr("splh_bench.report.formats.writing.write_figure", lambda *_: [Path("x")])
    cli(words, QUICK, "split=tasks split.n_tasks=5")
    classes = [len(np.unique(y, axis=0)) for _, y in chunks[name]]
    assert len(classes) >= 5
    assert max(classes) == 2


@pytest.mark.parametrize("method", ["sdoh", "sdoh_hc"])
def test_on_a_users_short_stream_the_chunks_follow_its_length(cli, own_file, chunks, method):
    ended = cli(f"dataset={own_file} method={method}", QUICK)
    (sizes,) = ([size for size, _ in some] for some in chunks.values())
    assert max(sizes) == 150
    assert "in effect offline" not in " ".join(ended.out.split())


@pytest.mark.parametrize(
    ("words", "is_marked"),
    [
        ("method=splh method.n_t=300", True),
        ("method=splh method.n_t=100", False),
        ("method=classifier", False),
    ],
)
def test_a_method_that_takes_most_of_the_stream_at_once_is_marked(cli, own_file, words, is_marked):
    ended = cli(f"dataset={own_file}", words, QUICK)
    assert (ONE_CHUNK in " ".join(ended.out.split())) == is_marked


def test_automatic_checkpoints_are_round_and_about_ten(cli):
    for length in [*range(20, 400), *np.random.default_rng(0).integers(400, 10**7, 300).tolist()]:
        every = round_tenth(length)
        assert str(every).rstrip("0") in ("1", "2", "5")
        assert 6 < length / every < 16
    X, y = clusters(3020, 8, 3)
    np.savez("own.npz", features=X, labels=y)
    seen = [int(run["n_seen"]) for run in cli("dataset=own.npz method=lsh bits=8").runs]
    assert seen == [*range(200, 2720, 200), 2720]


@pytest.fixture
def tuned(cli):
    write({"mine/method/hcoh.yaml": "eta: 0.025"})
    words = "--config-dir=mine dataset=digits dataset.stream=500 method=hcoh bits=32 jobs=1"
    cli("tune", words, "budget=3 results_dir=trials")
    return words


@pytest.mark.slow
@pytest.mark.parametrize("experiment", ["worth", "tuned", "robustness streams=label_noise"])
def test_an_experiment_keeps_the_users_tuning_where_it_can(cli, tuned, experiment):
    (plain,) = cli(tuned, "curve=false results_dir=plain") and read_csv("plain/runs.csv")
    assert plain["method.eta"] != "0.025"
    runs = [
        run for run in cli(tuned, f"experiment={experiment} seed=0").runs if run["method"] == "hcoh"
    ]
    assert plain["map"] in {run["map"] for run in runs if run["split"] == "test"}
    assert {run["method.eta"] for run in runs if run["split"] == "unseen"} <= {"0.025"}


@pytest.mark.slow
def test_a_sweep_over_tuning_has_its_column_and_says_which_rows_were_tuned(tuned):
    table, *_ = splh_bench.run("-m", *tuned.split(), "tuning=own,none").values()
    frame = table.to_frame()
    assert frame["tuning"].tolist() == ["own", "none"]
    assert frame["map"].nunique() == 2
    assert any(note.startswith("With tuning=own, the parameters") for note in table.notes)
