from pathlib import Path

import numpy as np
import pytest

from splh_bench.cli.verbs import inspect
from tests.data.test_unambiguous import FRAME, SERIALS, WORDS, Y, csv, tags
from tests.helpers import load


def test_it_shows_what_a_run_would_read_and_keeps_nothing(capsys):
    labels = np.where(np.arange(120) < 8, "", WORDS[Y])
    split = np.resize(["test", "train", "train"], 120)
    path = csv(FRAME.assign(label=labels, image_id=SERIALS, split=split))
    before = sorted(Path().rglob("*"))
    reply = inspect.main([path, "dataset.own_split=true", "dataset.top_k=50"])
    assert (capsys.readouterr(), sorted(Path().rglob("*"))) == (("", ""), before)
    assert reply.outputs["classes"] == dict.fromkeys(WORDS, 28)
    assert reply.outputs["dataset"].digest == load(path).info.digest
    for words in (
        "120 items with 7 features",
        "columns 'x0' to 'x6'",
        "4 classes, from column 'label'",
        "40 queries, 80 database items",
        "the top 50",
        "Columns left out: 'image_id'",
        "Warning: There is no label for 8 of the 120",
    ):
        assert words in "\n".join(reply.text)


def test_its_advice_can_be_followed_as_it_stands(cli):
    path = csv(FRAME.assign(tags=tags(","), seen=Y % 2, weight=SERIALS / 7))
    assert "\n  dataset.ignore=seen,weight " in cli("inspect", path, status=2).err
    assert "ash    40" in cli("inspect", path, "dataset.ignore=seen,weight").out


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("dataset.lables=y", "Did you mean 'dataset.labels'"),
        ("dataset.queries=many", "dataset.queries=many: "),
        ("dataset.url=x", "no effect"),
        ("other.csv", "one file"),
    ],
)
def test_a_word_that_it_cannot_use_is_refused(cli, word, message):
    assert message in cli("inspect", csv(FRAME.assign(label=Y)), word, status=2).err
