"""CSV and TSV, as data frames, spreadsheets and people save them."""

import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from splh_bench.data.readers import text_files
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
    "numbered after the labels": pd.DataFrame(X).assign(kind=NAMES)[["kind", *range(4)]].to_csv(),
    "numbered from 1": pd.DataFrame(X, columns=range(1, 5)).assign(kind=NAMES).to_csv(index=False),
    "numbers as names": pd.DataFrame(X, columns=[400, 410, 450, 700])
    .assign(label=NAMES)
    .to_csv(index=False),
    "two frames joined": pd.concat([pd.DataFrame(X), pd.Series(Y)], axis=1).to_csv(index=False),
    **{
        f"a vector as {name}": pd.DataFrame({"emb": [*map(spell, X)], "kind": Y}).to_csv(sep=mark)
        for name, spell, mark in [
            ("a list", lambda row: row.tolist(), ","),
            ("NumPy prints it", lambda row: np.array2string(row, max_line_width=20), ","),
            ("a list of NumPy's numbers", lambda row: repr(list(row)), ";"),
            ("a tensor", lambda row: f"tensor({row.tolist()}, device='cuda:0')", ","),
            ("words", lambda row: " ".join(map(str, row)), ","),
            ("a cell with commas", lambda row: ",".join(map(str, row)), "\t"),
        ]
    },
    **{
        f"one-hot as {name}": FRAME.assign(label=[*map(spell, np.eye(3, dtype=int)[Y])]).to_csv()
        for name, spell in [
            ("a list", lambda row: row.tolist()),
            ("floats", lambda row: row * 1.0),
            ("words", lambda row: " ".join(map(str, row))),
            ("a cell with semicolons", lambda row: ";".join(map(str, row))),
            ("floats without brackets", lambda row: " ".join(map(str, row * 1.0))),
            ("one word", lambda row: "".join(map(str, row))),
        ]
    },
    "R's table": FRAME.set_axis(range(1, 13)).to_csv(sep=" ", index_label=False, quoting=2),
    "an image list": "".join(
        f"img/{i}.jpg {' '.join(map(str, X[i]))} {Y[i]}\n" for i in range(len(X))
    ),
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


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        *(("Å Ä Ö", encoding) for encoding in ("utf-8", "cp1252", "utf-16-le", "utf-16-be")),
        *(("猫 犬 馬", encoding) for encoding in ("utf-8", "gbk", "shift_jis")),
        ("貓 犬 馬", "big5"),
        ("あ ポ ソ", "shift_jis"),
        ("кот пёс ёж", "cp1251"),
    ],
)
def test_labels_in_any_encoding_stay_distinct(names, encoding):
    for n_rows in range(6, 13):  # whether text can pass for UTF-16 depends on its length
        text = FRAME.assign(label=np.array(names.split())[Y])[:n_rows].to_csv(index=False)
        assert_array_equal(read(text, encoding).array("labels"), Y[:n_rows])


def test_columns_can_be_chosen():
    text = FRAME.rename(columns={"label": "kind"}).assign(extra=0.5).to_csv(index=False)
    assert_is_the_sample(read(text, features="?", labels="kind"))
    with pytest.raises(InputError, match="Did you mean 'kind'"):
        read(text, labels="knd")


def test_the_column_taken_for_the_labels_is_named(cli):
    FRAME.rename(columns={"label": "kind"}).to_csv("f.csv", index=False)
    assert "3 classes from column 'kind';" in cli("dataset=f.csv method=lsh bits=8").err
    with pytest.raises(InputError, match=r"(?s)came from column 'rank'.*dataset\.labels=NAME"):
        read(FRAME[[*"abcd"]].assign(rank=range(12)).to_csv(index=False), labels="rank")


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
        ("1,2,3,0", "line 6 has only 4 of 5 cells"),
        ("1,2,3,4,0.5", "line 6, column 'label' holds 0.5, which is no class"),
        ("1,2,3,4,inf", "line 6, column 'label' holds inf, which is no class"),
        ("1,2,3,4,1e30", "line 6, column 'label' holds 1e.30, which is no class"),
        ("1,2,3,4,0,9", "line 6 has more cells"),
        ("1,2", "line 6 has only 2 of 5 cells"),
    ],
)
def test_a_bad_line_is_named(line, message):
    with pytest.raises(InputError, match=f"^f.csv: {message}"):
        read("\n".join([*LINES[:5], line, *LINES[5:]]))


def test_one_odd_cell_does_not_make_the_first_row_a_header():
    with pytest.raises(InputError, match="line 1, column '1' holds 'oops'"):
        read("1.5,oops,3.5,4.5,0\n" + TEXTS["no header"])


def test_among_decimal_commas_the_odd_cell_is_named():
    lines = TEXTS["decimal commas"].splitlines()
    with pytest.raises(InputError, match=r"line 6, column 'b' holds '2\.84,24'"):
        read("\n".join([*lines[:5], "1;2.84,24;3;4;0", *lines[5:]]))


def test_a_line_may_be_of_any_length():
    wide = np.tile(X[:6], 100)
    np.savetxt("f.csv", np.c_[wide, Y[:6]], delimiter=",", fmt="%.400f")
    assert_array_equal(load("f.csv").array("features"), wide.astype(np.float32))


@pytest.mark.parametrize("text", ["", "\n\n", LINES[0], "1\n2\n3\n", "\0\1\2\xff" * 50])
def test_a_file_without_samples_is_named(text):
    with pytest.raises(InputError, match=r"^f\.csv: "):
        read(text, "latin-1")


def long_table(n_rows=30_000):
    """Longer than the rows that are sampled, and than a chunk."""
    features = np.random.default_rng(1).normal(size=(n_rows, 3)).round(3)
    return pd.DataFrame(features, columns=[*"abc"]).assign(label=np.arange(n_rows) % 3)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_labels_that_turn_to_text_late_in_the_file(encoding):
    table = long_table().astype({"label": str})
    table.loc[29_000:, "label"] = np.resize(["é", "è"], 1000)
    data = read(table.to_csv(index=False), encoding)
    assert_array_equal(data.array("labels"), pd.factorize(table["label"])[0])
    assert_array_equal(data.array("features"), table[[*"abc"]].to_numpy(np.float32))


def test_labels_that_float32_would_merge_stay_distinct():
    table = long_table(60)
    for offset in (2**30, 2**60):
        assert read(table.assign(label=table["label"] + offset).to_csv()).info.n_classes == 3
    assert "collapses in float32" in read(table.assign(a=table["a"] + 1e9).to_csv()).info.cautions


def test_a_late_line_is_named_also_below_cells_of_several_lines():
    text = long_table().assign(label=np.resize(["a\nb", "c"], 30_000)).to_csv(index=False)
    with pytest.raises(InputError, match="line 45002 has more cells"):
        read(text + "1,2,3,c,7\n")


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("[1.5, 2.5]", "a vector of 2 numbers"),
        ("[1.5 ... 2.5]", "shortened"),
        ("[1.5 x 2.5]", "no vector"),
        ("", "is empty"),
    ],
)
def test_a_bad_vector_is_named(cell, message):
    table = pd.DataFrame({"emb": X.tolist(), "label": Y})
    table.loc[7, "emb"] = cell
    with pytest.raises(InputError, match=f"line 9, column 'emb' .*{message}"):
        read(table.to_csv(index=False))


def test_a_lack_of_memory_is_not_called_damage(monkeypatch):
    monkeypatch.setattr(text_files, "build_table", lambda _: np.empty(2**60, np.uint8))
    with pytest.raises(InputError, match=r"^f\.csv: there is not enough memory"):
        read(CLEAN)


@pytest.mark.slow
@pytest.mark.parametrize("form", ["%.6f", "%d"])
def test_reading_takes_under_three_times_the_arrays_memory(form):
    features = np.random.default_rng(2).normal(size=(20_000, 256)) * 20
    header = ",".join([*map("f{}".format, range(256)), "label"])
    table = np.c_[features, np.arange(20_000) % 10]
    np.savetxt("f.csv", table, form, ",", header=header, comments="")
    np.savetxt("small.csv", table[:50], form, ",", header=header, comments="")
    load("small.csv")  # the libraries that it imports are not to be counted
    tracemalloc.start()
    size = load("f.csv").array("features").nbytes
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * size  # the array itself is mapped, which is not traced


COUNTS = np.random.default_rng(5).integers(3000, size=(60, 4))


def with_thousands(values, marks, delimiter="\t"):
    table = str.maketrans(",.", marks)
    rows = [
        [*(f"{v:,}".translate(table) for v in row), f"c{i % 3}"] for i, row in enumerate(values)
    ]
    pd.DataFrame(rows).to_csv("f.csv", sep=delimiter, header=False, index=False)
    return "f.csv"


@pytest.mark.parametrize(
    ("marks", "name", "delimiter"),
    [(",.", "comma", "\t"), (",.", "comma", ","), (".,", "point", ";")],
)
def test_a_mark_that_could_group_thousands_is_refused_with_the_key_that_decides(
    marks, name, delimiter
):
    path = with_thousands(COUNTS.tolist(), marks, delimiter)
    with pytest.raises(InputError, match=f"dataset.thousands={name}"):
        load(path)
    assert_array_equal(load(path, thousands=name).array("features"), COUNTS)
    as_decimals = np.where(COUNTS < 1000, COUNTS, COUNTS / 1000).astype(np.float32)
    assert_array_equal(load(path, thousands="none").array("features"), as_decimals)


@pytest.mark.parametrize("marks", [",.", ".,"])
@pytest.mark.parametrize("values", [COUNTS * 1001, COUNTS + 0.5])
def test_thousands_that_cannot_be_decimals_are_read(marks, values):
    assert_array_equal(load(with_thousands(values.tolist(), marks)).array("features"), values)
