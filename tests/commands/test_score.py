from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.helpers import save_mat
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
