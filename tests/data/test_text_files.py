"""CSV and TSV, as data frames, spreadsheets and people save them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from splh_bench.errors import InputError
from tests.helpers import load

X = np.random.default_rng(0).normal(size=(12, 4)).round(3)
Y = np.arange(12) % 3
NAMES = np.array(["NA", "café, au lait", "None"])[Y]
FRAME = pd.DataFrame(X, columns=list("abcd")).assign(label=Y)
CLEAN = FRAME.to_csv(index=False)
LINES = CLEAN.splitlines()

TEXTS = {
    "clean": CLEAN,
    "no header": FRAME.to_csv(index=False, header=False),
    "with an index": FRAME.to_csv(),
    "numbered columns": pd.DataFrame(np.c_[X, Y]).to_csv(),
    "labels first": FRAME[["label", *"abcd"]].to_csv(index=False),
    "names as labels": FRAME.assign(label=NAMES).to_csv(index=False),
    "names first, unnamed": FRAME.assign(label=NAMES)[["label", *"abcd"]].to_csv(
        index=False, header=False
    ),
    "an id column": FRAME.assign(image_id=range(12), file="x.png").to_csv(index=False),
    "labels first, by an odd name": pd.DataFrame(
        np.c_[Y, X], columns=["digit", "p0", "p1", "p2", "p3"]
    ).to_csv(),
    "names of items and of classes": FRAME.rename(columns={"label": "class_id"})
    .assign(image_name=[f"{i}.png" for i in range(12)], class_name=NAMES)
    .to_csv(index=False),
    "labels under a name like an item's": FRAME[[*"abcd"]]
    .assign(species_name=NAMES, path=[*"abcdefghijkl"])
    .to_csv(),
    "one-hot": FRAME[[*"abcd"]].assign(**{f"label_{c}": c == Y for c in range(3)}).to_csv(),
    "tabs": FRAME.to_csv(index=False, sep="\t"),
    "decimal commas": FRAME.to_csv(index=False, sep=";", decimal=","),
    "excel's hint": "sep=;\n" + FRAME.to_csv(index=False, sep=";"),
    "all quoted": FRAME.to_csv(index=False, quoting=1),
    "spaces after commas": CLEAN.replace(",", ", "),
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "a title": "My features\n\n" + CLEAN,
    "a title in a sheet": "My features,,,,\n,,,,\n" + CLEAN,
    "blank rows": "\n".join([*LINES[:4], "", ",,,,", *LINES[4:], "", ""]),
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "numpy's header": "# " + CLEAN,
    "numpy's default": "\n".join(" ".join(f"{v:.18e}" for v in row) for row in np.c_[X, Y]),
    "a line break in a cell": FRAME.assign(label=np.array(["a\na", "b", "c"])[Y]).to_csv(
        index=False
    ),
    "a title with a quotation mark": 'My 3" features\n' + CLEAN,
    "true minus signs": CLEAN.replace("-", "−"),
}


def read(text, encoding="utf-8", **options):
    Path("f.csv").write_bytes(text.encode(encoding))
    return load("f.csv", **options)


def assert_is_the_sample(data):
    assert_array_equal(data.array("features"), X.astype(np.float32))
    assert_array_equal(data.array("labels"), Y)


@pytest.mark.parametrize("name", TEXTS)
def test_every_way_of_saving_gives_the_same_samples(name):
    assert_is_the_sample(read(TEXTS[name]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    assert_is_the_sample(read(TEXTS["names as labels"], encoding))


@pytest.mark.parametrize("encoding", ["gbk", "shift_jis"])
def test_labels_in_any_code_page_stay_distinct(encoding):
    text = FRAME.assign(label=np.array(["猫", "犬", "馬"])[Y]).to_csv(index=False)
    assert_is_the_sample(read(text, encoding))


def test_columns_can_be_chosen():
    text = FRAME.rename(columns={"label": "kind"}).assign(extra=0.5).to_csv(index=False)
    assert_is_the_sample(read(text, features="?", labels="kind"))
    with pytest.raises(InputError, match="Did you mean 'kind'"):
        read(text, labels="knd")


def test_the_column_taken_for_the_labels_is_named(cli):
    FRAME.rename(columns={"label": "kind"}).to_csv("f.csv", index=False)
    assert "3 classes from column 'kind';" in cli("dataset=f.csv method=lsh bits=8").err
    with pytest.raises(InputError, match=r"came from column 'rank'; dataset\.labels=NAME"):
        read(FRAME.rename(columns={"label": "kind"}).assign(rank=range(12)).to_csv(index=False))


def test_a_split_column_names_the_queries():
    data = read(FRAME.assign(split=["query"] * 3 + ["Train"] * 9).to_csv(index=False))
    assert_is_the_sample(data)
    assert_array_equal(data.array("sides") == 2, np.arange(12) < 3)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1,nan,3,4,0", "line 6, column 'b' holds 'nan'"),
        ("1,2,inf,4,0", "line 6, column 'c' holds 'inf'"),
        ("1,,3,4,0", "line 6, column 'b' is empty"),
        ("1,2,3,oops,0", "line 6, column 'd' holds 'oops'"),
        ("1,2,3,4,", "line 6 has no label"),
        ("1,2,3,4,0.5", "line 6 has 0.5, which is no class"),
        ("1,2,3,4,0,9", "line 6 has more cells"),
        ("1,2", "line 6, column 'c' is empty"),
    ],
)
def test_a_bad_line_is_named(line, message):
    with pytest.raises(InputError, match=f"^f.csv: {message}"):
        read("\n".join([*LINES[:5], line, *LINES[5:]]))


def test_among_decimal_commas_the_odd_cell_is_named():
    lines = TEXTS["decimal commas"].splitlines()
    with pytest.raises(InputError, match=r"line 6, column 'b' holds '2\.841,24'"):
        read("\n".join([*lines[:5], "1;2.841,24;3;4;0", *lines[5:]]))


def test_a_line_may_be_of_any_length():
    wide = np.tile(X[:6], 100)
    np.savetxt("f.csv", np.c_[wide, Y[:6]], delimiter=",", fmt="%.400f")
    assert_array_equal(load("f.csv").array("features"), wide.astype(np.float32))


@pytest.mark.parametrize("text", ["", "\n\n", LINES[0], "1\n2\n3\n", "\0\1\2\xff" * 50])
def test_a_file_without_samples_is_named(text):
    with pytest.raises(InputError, match=r"^f\.csv: "):
        read(text, "latin-1")
