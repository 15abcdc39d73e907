from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from splh_bench import evaluate
from tests.helpers import read_csv, save_mat
from tests.oracles import metrics as oracle

RNG = np.random.default_rng(0)
CODES, LABELS = RNG.random((300, 12)) > 0.5, RNG.integers(6, size=300)
TASK = CODES[:30], CODES[30:], LABELS[:30], LABELS[30:]


def numbers(out):
    rows = (line.split() for line in out.splitlines()[3:7])
    return {(row[0], row[1]): [*map(float, row[2:])] for row in rows}


def test_every_convention_is_shown(cli):
    names = "query_codes", "database_codes", "query_labels", "database_labels"
    np.savez("codes.npz", **dict(zip(names, TASK, strict=True)))
    shown = numbers(cli("score codes.npz --top-k 3").out)
    for name, top_k in (("all", None), ("3", 3)):
        expected = [oracle.scores(*TASK, top_k, rule)[0] for rule in ("drop", "zero")]
        assert shown[name, "stable"][:2] == pytest.approx(expected, abs=1e-4)
        assert shown[name, "average"][:2] != shown[name, "stable"][:2]
    assert shown["3", "stable"][0] > shown["3", "stable"][1]


def test_every_format_gives_the_same_scores(cli):
    np.savez("a.npz", codes=CODES, labels=LABELS)
    signs = np.where(CODES, 1.0, -1.0).T
    parts = {"B": signs[:, 30:], "Q": signs[:, :30], "LB": LABELS[30:] + 1, "LQ": LABELS[:30] + 1}
    save_mat("b.mat", parts, "7.3")
    split = np.where(np.arange(300) < 30, "query", "database")
    pd.DataFrame(CODES * 1).add_prefix("bit").assign(label=LABELS, split=split).to_csv("c.csv")
    expected = numbers(cli("score a.npz --queries 30 --top-k 3").out)
    assert numbers(cli("score b.mat --codes B+Q --labels LB+LQ --top-k 3").out) == expected
    assert numbers(cli("score c.csv --top-k 3").out) == expected


@pytest.mark.parametrize(
    ("codes", "options", "message"),
    [(CODES, "", "which rows are queries"), (CODES * 0.7, "--queries 9", "±1")],
)
def test_what_cannot_be_scored_is_named(cli, codes, options, message):
    np.savez(Path("a.npz"), codes=codes, labels=LABELS)
    error = cli("score a.npz", options, status=2).err
    assert error.startswith("Error: a.npz: ")
    assert message in error


def test_advice_names_the_commands_own_options(cli):
    np.savez("a.npz", first=CODES, second=LABELS)
    assert "with --codes NAME --labels NAME" in cli("score a.npz", status=2).err


@pytest.mark.parametrize("multi_hot", [False, True])
def test_queries_of_a_class_that_the_database_lacks_are_counted(cli, multi_hot):
    def output(labels):
        stored = np.c_[np.eye(7)[labels], labels < 2] if multi_hot else labels
        np.savez("a.npz", codes=CODES, labels=stored)
        return cli("score a.npz --queries 30").out

    assert "Warning" not in output(LABELS)
    queries_count_from_one = LABELS + (np.arange(300) < 30)
    n_lost = np.sum(LABELS[:30] == 5)
    assert f"Warning: {n_lost} of the queries share no class" in output(queries_count_from_one)


def save_parts(folder, names, task=TASK):
    Path(folder).mkdir(exist_ok=True)
    for name, array in zip(names.split(), task, strict=True):
        np.save(f"{folder}/{name}.npy", array)
    return sorted(map(str, Path(folder).iterdir()))


@pytest.mark.parametrize(
    "names",
    [
        "tst_binary trn_binary tst_label trn_label",
        "coco_test_code coco_database_code coco_test_labels coco_database_labels",
        "64bit_test_hash 64bit_database_hash 64bit_test_label 64bit_database_label",
    ],
)
def test_four_files_or_their_folder(cli, names):
    files, expected = save_parts("saved", names), oracle.scores(*TASK)[0]
    for words in (["saved"], files):
        assert numbers(cli(["score", *words]).out)["all", "stable"][0] == pytest.approx(
            expected, abs=1e-4
        )


def test_words_of_bits_real_values_and_a_training_part(cli):
    np.savez("a.npz", codes=CODES, labels=LABELS)
    expected = numbers(cli("score a.npz --queries 30").out)
    lines = (
        f"{label} {''.join(map(str, row * 1))}\n" for row, label in zip(CODES, LABELS, strict=True)
    )
    Path("words.txt").write_text("".join(lines))
    assert numbers(cli("score words.txt --queries 30").out) == expected
    np.savez("real.npz", features=CODES * 0.7, codes=0.3 + CODES * 0.4, labels=LABELS)
    assert "add --threshold 0.5" in cli("score real.npz --queries 30", status=2).err
    assert numbers(cli("score real.npz --queries 30 --threshold 0.5").out) == expected
    table = pd.DataFrame(CODES * 1).assign(label=LABELS, split=["query"] * 30 + ["database"] * 270)
    pd.concat([table, table[50:99].assign(split="train")]).to_csv("three.csv")
    shown = cli("score three.csv").out
    assert numbers(shown) == expected
    assert "49 rows of train are left out" in " ".join(shown.split())
    assert "leave out --queries" in cli("score three.csv --queries 9", status=2).err


def test_square_labels_lie_as_the_others_do(cli):
    labels = np.c_[np.eye(6)[LABELS], LABELS < 2]
    task = CODES[:7], CODES[7:], labels[:7], labels[7:]
    save_mat(
        "a.mat",
        dict(zip(("q_img", "r_txt", "q_l", "r_l"), (a.T * 1.0 for a in task), strict=True)),
        "5",
    )
    assert numbers(cli("score a.mat").out)["all", "stable"][0] == pytest.approx(
        oracle.scores(*task)[0], abs=1e-4
    )


def test_several_files_are_compared_and_written(cli):
    perfect = np.eye(6)[LABELS]
    for name, codes, n in (("noise", CODES, 300), ("ideal", perfect, 300), ("fewer", CODES, 200)):
        np.savez(f"{name}.npz", codes=codes[:n], labels=LABELS[:n])
    cli("score noise.npz ideal.npz --queries 30 --results-dir out")
    noise, ideal = read_csv("out/tables/score_noise_ideal.csv")
    expected = oracle.scores(*TASK)
    assert [float(noise[k]) for k in ("map", "precision_at_10")] == pytest.approx(
        [expected[0], expected[2][10]], abs=1e-6
    )
    assert ideal["map"] == "1.0"
    assert r"\textbf{1.0000}" in Path("out/tables/score_noise_ideal.tex").read_text()
    assert len(list(Path("out/figures").glob("*.pdf"))) == 3
    assert "not ranked" in cli("score noise.npz fewer.npz --queries 30").out


def test_within_and_by_neighbours(cli):
    X = RNG.normal(size=(300, 4))
    np.save("codes.npy", X > 0)
    np.save("features.npy", X)
    near = np.linalg.norm(X[:, None] - X, axis=2).argsort()[:, 1:11]
    expected = evaluate(X > 0, X > 0, neighbours=near, within=True).map
    shown = cli(
        "score codes.npy --labels none --within --neighbours 10 --features features.npy"
    ).out
    assert numbers(shown)["all", "stable"][0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("is_one_code", [True, False])
def test_a_database_with_one_code_gets_a_warning(cli, is_one_code):
    codes = np.tile(np.arange(40) % 3 == 0, (60, 1))
    codes[-1, -1] ^= not is_one_code  # in the last item's second word
    np.savez("codes.npz", codes=codes, labels=np.arange(60) % 3)
    ended = cli("score codes.npz --queries 6")
    assert ("All items have one code" in ended.out + ended.err) == is_one_code
