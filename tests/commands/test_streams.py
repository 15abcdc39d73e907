"""Streams that are not shuffled and clean, against their definitions."""

from pathlib import Path

import numpy as np
import pytest

import splh_bench
from splh_bench.data.description import DATABASE, QUERY
from splh_bench.protocol.in_order import InOrder
from splh_bench.protocol.label_noise import LabelNoise
from splh_bench.protocol.long_tail import LongTail
from splh_bench.protocol.missing_labels import MissingLabels
from splh_bench.protocol.tasks import Tasks
from tests.helpers import ROOT, clusters, read_csv, rows_of, write

DIGITS = "dataset=digits bits=16 jobs=1"
LABELS = np.arange(3000) % 10


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing takes longer than these runs."""
    monkeypatch.setattr("splh_bench.report.formats.writing.write_figure", lambda *_: [Path("x")])


def saved(name):
    (path,) = Path("outputs/saved").glob(f"*/*/{name}.npz")
    return path if name == "model" else np.load(path)


def mean_average_precision(queries, database, query_labels, database_labels):
    each = []
    for code, label in zip(queries, query_labels, strict=True):
        hits = database_labels[np.argsort((database != code).sum(axis=1), kind="stable")] == label
        each.append(np.mean(np.cumsum(hits)[hits] / (np.flatnonzero(hits) + 1)))
    return np.mean(each)


@pytest.mark.parametrize("seed", range(3))
def test_tasks_are_of_equal_size_and_come_one_after_another(seed):
    split = Tasks(n_tasks=5)
    rows = rows_of(LABELS, seed, split)
    parts = np.split(LABELS[rows.stream], split.task_ends(rows)[:-1])
    assert [len(set(part)) for part in parts] == [2] * 5
    assert sorted(rows.stream) == sorted(rows_of(LABELS, seed).stream)
    first = split.task_ends(rows)[0]
    assert set(split.database_at(rows, first)) == set(rows.stream[:first])
    assert set(LABELS[rows.queries[split.queries_at(rows, LABELS, first)]]) == set(parts[0])


def test_an_item_with_several_labels_belongs_to_the_task_of_its_last():
    labels = np.random.default_rng(0).random((3000, 6)) < 0.15
    rows = rows_of(labels, 0, split := Tasks(n_tasks=3))
    known = [labels[rows.stream[:end]].any(axis=0) for end in split.task_ends(rows)]
    assert [some.sum() for some in known] == [2, 4, 6]
    last = labels[rows.stream[split.task_ends(rows)[1] :]]
    assert last[:, ~known[1]].any(axis=1).all()


def test_a_long_tail_keeps_the_stated_share_of_each_class():
    usual, rows = rows_of(LABELS), rows_of(LABELS, split=(split := LongTail(ratio=20)))
    shares = np.bincount(LABELS[rows.stream]) / np.bincount(LABELS[usual.stream])
    np.testing.assert_allclose(np.sort(shares)[::-1], 20 ** (-np.arange(10) / 9), atol=0.005)
    groups = split.query_groups(rows, LABELS)
    of_groups = [shares[LABELS[rows.queries[groups[name]]]] for name in ("head", "middle", "tail")]
    assert of_groups[0].min() > of_groups[1].max() > of_groups[1].min() > of_groups[2].max()


def test_the_files_order_is_kept():
    labels = np.sort(LABELS)
    rows = rows_of(labels, split=InOrder())
    assert rows.stream.tolist() == sorted(rows_of(labels).stream)
    assert {*labels[rows.stream]} == {*labels}


def test_noise_gives_other_classes_uniformly():
    labels = np.arange(90_000) % 4
    noisy = LabelNoise(strength=0.3).labels(labels.copy(), np.random.default_rng(0))
    np.testing.assert_allclose(np.bincount((noisy - labels) % 4) / 90_000, [0.7] + [0.1] * 3, 0.05)


def test_noise_swaps_as_many_zeros_as_ones():
    rng = np.random.default_rng(0)
    labels = rng.random((500, 8)) < 0.2
    noisy = LabelNoise(strength=0.25).labels(labels.copy(), rng)
    assert (labels & ~noisy).sum() == (~labels & noisy).sum() == round(0.25 * labels.sum())


def test_a_share_of_the_labels_goes_missing():
    hidden = MissingLabels(strength=0.9).labels(LABELS.copy(), np.random.default_rng(0))
    assert (hidden == -1).sum() == 2700
    assert np.array_equal(hidden[hidden >= 0], LABELS[hidden >= 0])


def test_forgetting_follows_its_definition(cli, no_figures):
    from sklearn.datasets import load_digits
    from sklearn.preprocessing import normalize

    from splh_bench.baselines.hcoh import HCOH

    ended = cli(DIGITS, "method=hcoh split=tasks split.n_tasks=3 save=split")
    split, (X, _) = saved("split"), load_digits(return_X_y=True)
    X = normalize(X - X.mean(axis=0)).astype(np.float32)
    model, R, ends = HCOH(16, random_state=0), np.zeros((3, 3)), [0, *split["task_ends"]]
    for t in range(3):
        part = slice(ends[t], ends[t + 1])
        codes = model.partial_fit(X[split["stream_rows"][part]], split["stream_labels"][part])
        codes = codes.transform(X)
        for j in range(t + 1):
            asking = np.isin(split["query_labels"], split["stream_labels"][ends[j] : ends[j + 1]])
            then = np.isin(split["database_rows"], split["stream_rows"][: ends[j + 1]])
            R[t, j] = mean_average_precision(
                codes[split["query_rows"][asking]],
                codes[split["database_rows"][then]],
                split["query_labels"][asking],
                split["database_labels"][then],
            )
    expected = np.mean(np.diag(R)[:2] - R[2, :2])
    assert expected > 0.02
    assert float(ended.runs[-1]["forgetting"]) == pytest.approx(expected, abs=1e-3)
    assert [row["queries_left_out"] for row in ended.runs] == ["120", "60", "0"]
    assert "Queries left out" in ended.out


def test_a_fixed_hash_function_forgets_nothing_and_its_matrix_is_drawn(cli):
    ended = cli(DIGITS, "method=lsh split=tasks score=map,forgetting")
    assert {float(row["forgetting"]) for row in ended.runs} == {0}
    points = read_csv("outputs/figures/run_digits_task_matrix_16_split_tasks.csv")
    assert len(points) == 15
    assert len({(point["x"], point["mean"]) for point in points}) == 5


def test_queries_whose_class_has_not_arrived_are_left_out_of_every_score(cli, no_figures):
    first = cli(DIGITS, "method=classifier split=tasks split.n_tasks=10").runs[0]
    assert (first["map"], first["precision_h2"], first["empty_h2"]) == ("1.0", "1.0", "0.0")
    assert first["map_task_2"] == ""


def test_only_the_stream_gets_wrong_labels_and_all_methods_get_the_same(cli):
    cli(DIGITS, "method=hcoh save=split,codes label_noise=0.4")
    noisy, codes = dict(saved("split")), dict(saved("codes"))
    cli("export dataset=digits seed=0 label_noise=0,0.4")
    clean = np.load("outputs/exports/digits/seed0.npz")
    exported = np.load("outputs/exports/digits/label_noise_0_4_seed0.npz")
    assert np.array_equal(exported["stream_labels"], noisy["stream_labels"])
    assert np.mean(noisy["stream_labels"] != clean["stream_labels"]) == pytest.approx(0.4, abs=0.04)
    assert np.array_equal(codes["database_labels"], clean["database_labels"])
    assert exported["split_id"] != clean["split_id"]


def test_supervised_methods_learn_from_the_labelled_part_and_others_from_all(cli):
    for method, n_learned in (("hcoh", 150), ("sketchhash", 1500)):
        cli(DIGITS, f"method={method} unlabelled=0.9 save=model results_dir={method}")
        (path,) = Path(method).glob("saved/*/*/model.npz")
        assert splh_bench.load_model(path).n_samples_seen_ == n_learned


def test_a_corruption_of_strength_zero_is_the_usual_run(cli):
    cli(DIGITS, "method=hcoh")
    assert "Runs to do: 0." in cli(DIGITS, "method=hcoh label_noise=0 unlabelled=0").err


def test_a_groups_score_can_be_named(cli):
    ended = cli(DIGITS, "method=hcoh split=long_tail split.ratio=10 score=map_tail,ndcg@10_head")
    last = ended.runs[-1]
    assert "mAP, tail" in ended.out and f"{float(last['ndcg@10_head']):.4f}" in ended.out
    means = [float(last[f"map_{third}"]) for third in ("head", "middle", "tail")]
    assert np.average(means, weights=[4, 3, 3]) == pytest.approx(float(last["map"]), abs=1e-5)


def test_the_size_of_the_state_is_a_score(cli, no_figures):
    rows = cli(DIGITS, "method=hcoh score=state_mb,stretch_seconds").runs
    weights_and_codewords = (64 + 16) * 16 * 4
    assert float(rows[-1]["state_mb"]) * 1e6 == pytest.approx(weights_and_codewords, rel=0.1)


def test_the_state_counts_before_the_first_chunk_is_full(cli, no_figures):
    rows = cli(DIGITS, "method=open_ridge score=state_mb").runs
    for row in rows:  # every sample so far is an anchor
        assert float(row["state_mb"]) * 1e6 > int(row["n_seen"]) * 64 * 4


def test_a_users_corruption_is_a_key(cli):
    folder = [f"--config-dir={ROOT / 'examples' / 'feature_noise'}"]
    clean = cli(folder, DIGITS, "method=hcoh curve=false").runs[0]
    ended = cli(folder, DIGITS, "method=hcoh curve=false feature_noise=5")
    (noisy,) = (row for row in ended.runs if row["feature_noise"])
    assert float(noisy["map"]) < float(clean["map"]) - 0.1
    assert "feature_noise=5.0" in noisy["command"]
    assert "Gaussian noise of 5 times" in ended.out and "Warning" not in ended.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("score=forgetting", "needs a split with tasks"),
        ("score=map_tail", "needs a split with that group"),
        ("split=long_tail score=map_tial", "Did you mean 'map_tail'"),
        ("split=tasks split.n_tasks=11", "from 2 to the number of classes"),
        ("split=tasks dataset.checkpoint_every=100", "has no effect"),
        ("label_noise=1.5", "a share from 0 to 1"),
        ("label_noise=high", "must be a number"),
        ("+corruption=label_noise", "a key of its own"),
        ("streams=tasks", "has no effect"),
        ("experiment=streams focus=hcoh streams=task", "Did you mean 'tasks'"),
        ("tune split=unseen", "held out"),
    ],
)
def test_refusals(cli, words, message):
    assert message in cli(words, DIGITS, "method=hcoh", status=2).err


@pytest.mark.slow
def test_each_stream_keeps_its_own_tuning(cli, no_figures):
    write({"mine/method/hcoh.yaml": "search: {eta: [0.2, 0.01], n_t: [1]}"})
    words = "--config-dir=mine", DIGITS, "method=hcoh"
    trials = cli("tune", *words, "split=tasks label_noise=0.4 budget=2").runs
    assert {(t["validation"], t["split"], t["label_noise"]) for t in trials} == {
        ("5", "tasks", "0.4")
    }
    assert "were tuned on" not in cli(*words).out
    assert "were tuned on" in cli(*words, "split=tasks label_noise=0.4").out
    cli("tune", *words, "budget=2")
    assert "shuffled, clean stream" in cli(*words, "unlabelled=0.5").out
    assert "shuffled, clean stream" not in cli(*words, "split=tasks label_noise=0.4").out


def test_tuning_under_another_split_never_sees_the_test_queries(cli):
    cli("export dataset=digits seed=0,1,2,3,4")
    cli("export dataset=digits seed=0 split=tasks validation=5")
    tuning = np.load("outputs/exports/digits/tasks_validation_seed0.npz")
    seen = np.concatenate([tuning[f"{part}_rows"] for part in ("query", "database", "stream")])
    for seed in range(5):
        assert not np.isin(
            np.load(f"outputs/exports/digits/seed{seed}.npz")["query_rows"], seen
        ).any()


@pytest.mark.slow
@pytest.mark.parametrize("stream", ["split=tasks", "split=long_tail", "split=in_order"])
def test_every_method_takes_every_stream_with_every_kind_of_code(cli, stream):
    methods = "method=glob(*,exclude=[imported,osh_released,splh_*])"
    kinds = "database_codes=rehashed,frozen,own"
    runs = cli("-m", DIGITS, methods, kinds, stream, "label_noise=0.1 unlabelled=0.2").runs
    assert len({run["method"] for run in runs}) == 23
    assert {run["database_codes"] for run in runs} == {"rehashed", "frozen", "own"}


def test_the_matrix_of_a_noisy_stream_does_not_replace_that_of_a_clean_one(cli):
    for noise in ("", "label_noise=0.2"):
        cli("dataset=digits method=lsh bits=8 split=tasks", noise)
    assert len(list(Path("outputs/figures").glob("*task_matrix*.pdf"))) == 2


def test_a_table_of_streams_states_the_length_of_a_shorter_one(cli):
    ended = cli("experiment=robustness dataset=digits method=lsh bits=8 seed=0 streams=long_tail")
    lengths = {int(run["n_seen"]) for run in ended.runs}
    assert len(lengths) == 2
    assert f"“Long tail (ratio 100)” has {min(lengths)} samples." in " ".join(ended.out.split())


def test_head_and_tail_go_by_the_counts_in_the_stream():
    labels = np.repeat(np.arange(6), [2500, 60, 60, 900, 60, 300])
    for seed in range(5):
        rows = rows_of(labels, seed, LongTail(ratio=3))
        counts = np.bincount(labels[rows.stream])[labels[rows.queries]]
        head, middle, tail = (counts[one] for one in LongTail().query_groups(rows, labels).values())
        assert head.min() >= middle.max() >= middle.min() >= tail.max()


@pytest.mark.parametrize("own_split", [False, True])
def test_an_item_without_a_tag_is_only_in_the_database(own_split):
    tags = np.random.default_rng(0).random((3000, 4)) < 0.3
    sides = np.where(np.arange(3000) < 200, QUERY, DATABASE)
    rows = rows_of(tags, sides=sides, own_split=own_split)
    assert tags[np.r_[rows.queries, rows.stream]].any(axis=1).all()
    assert not tags[rows.database].any(axis=1).all()


@pytest.mark.parametrize("is_multi_hot", [False, True])
def test_a_wrong_label_never_shows_a_class_early(is_multi_hot):
    true = np.concatenate([np.resize(task, 2000) for task in ([4, 1, 5], [0, 3, 2])])
    true = np.eye(6, dtype=bool)[true] if is_multi_hot else true
    noise = LabelNoise(strength=0.3)
    noise.is_ordered = True
    given = noise.labels(true.copy(), np.random.default_rng(0))
    classes = np.nonzero(given[:2000])[1] if is_multi_hot else given[:2000]
    assert {*classes} == {1, 4, 5}
    lost = 1 - given[true].mean() if is_multi_hot else np.mean(given != true)
    assert lost == pytest.approx(0.3, abs=0.02)


@pytest.mark.slow
def test_each_stream_is_set_against_its_control(cli):
    words = "experiment=streams dataset=digits method=lsh focus=hcoh seed=0 jobs=1"
    cli(words, "streams=tasks,frozen,tasks+frozen")
    (path,) = Path("outputs/tables").glob("streams*.csv")
    lsh, hcoh = (
        {key: float(value) for key, value in row.items() if key.endswith(("_map", "_change"))}
        for row in read_csv(path)
    )
    assert lsh["shuffled_map"] != lsh["growing_database_map"] == lsh["5_tasks_map"]
    assert [value for key, value in lsh.items() if key.endswith("change")] == [0, 0, 0]
    for stream, control in (("5_tasks", "growing_database"), ("frozen_codes", "shuffled")):
        change = hcoh[f"{stream}_map"] - hcoh[f"{control}_map"]
        assert hcoh[f"{stream}_change"] == pytest.approx(change, abs=2e-6)


def test_the_caption_says_what_noise_did_to_multi_hot_labels(cli):
    X, y = clusters(600, 8, 6)
    np.savez("tagged.npz", X=X, y=np.c_[np.eye(6)[y], y < 1])
    text = " ".join(cli("dataset=tagged.npz label_noise=0.3 curve=false save=split").out.split())
    (path,) = Path("outputs/saved").glob("*/*/split.npz")
    given = np.load(path)["stream_labels"]
    changed = (given != np.c_[np.eye(6)[y], y < 1][np.load(path)["stream_rows"]]).any(axis=1).mean()
    assert f"{changed:.0%} of the samples change with" in text
    assert f"and {1 - given.any(axis=1).mean():.0%} have no label left" in text
    assert "loses 30% of its tags" in text


def test_a_shortened_stream_keeps_its_curve_and_a_sweep_its_batches(cli):
    assert len(cli("dataset=digits dataset.stream=200 method=lsh").runs) == 10
    words = "-m dataset=digits method=lsh database_codes=frozen dataset.freeze_every=100,250"
    assert "null" not in cli(words).out
