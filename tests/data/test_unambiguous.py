"""What is unambiguous is read; the rest is refused, with an option that then works as given."""

import gzip
import re
import shlex
import struct
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine

from splh_bench.data.advice import RefusalError
from splh_bench.errors import InputError
from tests.data.test_array_files import first_advice, save
from tests.helpers import load, save_mat, write

RNG = np.random.default_rng(3)
Y = np.arange(120) % 4
X = (RNG.normal(size=(4, 7))[Y] + RNG.normal(size=(120, 7))).round(2).astype(np.float32)
HOT = np.eye(4, dtype=int)[Y]
TAGGED = HOT | np.roll(HOT, 1, axis=1) * (np.arange(120)[:, None] % 3 == 0)
WORDS = np.array(["ash", "elm", "fir", "oak"])
FRAME = pd.DataFrame(X).add_prefix("x")
COUNTS = RNG.integers(5, size=(120, 7))
PIXELS = RNG.integers(256, size=(120, 7))
SERIALS = RNG.choice(10**6, 120, replace=False)
NAMED = pd.DataFrame(X, columns=[*"abcdefg"])


def csv(table, **options):
    pd.DataFrame(table).to_csv("f.csv", **{"index": False, **options})
    return "f.csv"


def assert_holds(data, features=X, labels=Y):
    assert_array_equal(data.array("features"), features)
    assert_array_equal(data.array("labels"), labels)


def tags(separator, names=WORDS):
    return [separator.join(map(str, np.asarray(names)[row > 0])) for row in TAGGED]


AMBIGUOUS = {
    "named label columns": (
        lambda: csv(FRAME.join(pd.DataFrame(TAGGED, columns=WORDS))),
        X,
        TAGGED,
    ),
    "label columns first": (
        lambda: csv(pd.DataFrame(TAGGED, columns=WORDS).join(FRAME)),
        X,
        TAGGED,
    ),
    "numbered label columns": (
        lambda: csv(FRAME.join(pd.DataFrame(TAGGED).add_prefix("Class"))),
        X,
        TAGGED,
    ),
    "one-hot at the end": (lambda: csv(np.c_[X, HOT], header=False), X, Y),
    "±1 labels in a matrix": (lambda: save({"all": np.c_[X, 2 * TAGGED - 1]}, "npz"), X, TAGGED),
    "counts, with the class last": (lambda: csv(np.c_[COUNTS, Y], header=False), COUNTS, Y),
    "two classes after bits": (lambda: save({"all": np.c_[X > 0, Y % 2]}, "npz"), X > 0, Y % 2),
    "two kinds of class": (lambda: csv(FRAME.assign(label=Y, category=Y // 2)), X, Y),
    "the class under an odd name": (lambda: csv(FRAME.assign(label=Y, kind=5 * Y)), X, Y),
    "two layouts": (lambda: save({"features": X, "labels": Y, "X": -X, "y": Y}, "npz"), X, Y),
    "a column of notes": (lambda: csv(FRAME.assign(label=Y, remark="seen")), X, Y),
    "pixels, the class first": (lambda: csv(np.c_[Y, PIXELS // 8], header=False), PIXELS // 8, Y),
    "pixels, the class last": (lambda: save({"a": np.c_[PIXELS // 8, Y]}, "npz"), PIXELS // 8, Y),
    "a letter before counts": (
        lambda: csv(pd.DataFrame(COUNTS).set_axis(WORDS[Y]), index=True, header=False),
        COUNTS,
        Y,
    ),
    "a time stamp": (lambda: csv(NAMED.assign(label=Y, when=1.6e9 + SERIALS / 7)), X, Y),
    "X, Y and L": (lambda: save({"X": X, "Y": X > 1, "L": HOT}, "5"), X, Y),
    "X, real Y and L": (lambda: save({"X": X, "Y": -X, "gnd": Y}, "npz"), X, Y),
    "X, Y and L in two parts": (
        lambda: save(
            {
                f"{name}_{part}": array[rows]
                for name, array in {"X": X, "Y": X > 1, "L": HOT}.items()
                for part, rows in {"train": slice(100), "test": slice(100, 120)}.items()
            },
            "npz",
        ),
        X,
        Y,
    ),
    "a class and a source": (
        lambda: csv(NAMED.assign(digit=Y, source=np.resize([*"uvwxyz"], 120))),
        X,
        Y,
    ),
    "fine and coarse labels": (
        lambda: csv(FRAME.assign(fine_label=Y, coarse_label=Y // 2)),
        X,
        Y // 2,
    ),
    "serial numbers before a diagnosis": (
        lambda: csv(NAMED.set_index([SERIALS, WORDS[Y]]), index=True, header=False),
        X,
        Y,
    ),
    "shuffled row numbers": (lambda: csv(NAMED.assign(label=Y, nr=SERIALS.argsort())), X, Y),
    "serial numbers that repeat": (
        lambda: csv(NAMED.assign(label=Y, patient=np.repeat(SERIALS[:40], 3))),
        X,
        Y,
    ),
    "serial numbers among counts": (
        lambda: csv(pd.DataFrame(COUNTS, columns=[*"abcdefg"]).assign(label=Y, key=SERIALS)),
        COUNTS,
        Y,
    ),
    "a flag by its name": (lambda: csv(NAMED.assign(label=Y, is_query=SERIALS % 2)), X, Y),
    "a flag by its values": (lambda: csv(NAMED.assign(label=Y, seen=SERIALS % 2)), X, Y),
    "a measure outside the series": (lambda: csv(FRAME.assign(label=Y, weight=X[:, 0] / 3)), X, Y),
    "a name that the shell would split": (
        lambda: csv(FRAME.assign(**{"label": Y, "size (w, h): *": SERIALS % 3})),
        X,
        Y,
    ),
    "a vector beside a number": (
        lambda: csv({"emb": X.astype(float).round(2).tolist(), "label": Y, "size": X[:, 0]}),
        X,
        Y,
    ),
    "words that recur": (
        lambda: csv(
            FRAME.assign(label=[" ".join(WORDS[row > 0]) for row in HOT | np.roll(HOT, 1, axis=1)])
        ),
        X,
        HOT | np.roll(HOT, 1, axis=1),
    ),
}


FILLED_IN = {
    "named label columns": {"labels": "ash:oak"},
    "label columns first": {"labels": "ash:oak"},
    "numbered label columns": {"labels": "Class0:Class3"},
    "one-hot at the end": {"labels": "7:10"},
    "±1 labels in a matrix": {"labels": "7:10"},
    "counts, with the class last": {"labels": "7"},
    "two classes after bits": {"labels": "7"},
    "two kinds of class": {"labels": "label"},
    "two layouts": {"features": "features", "labels": "labels"},
    "pixels, the class first": {"labels": "0"},
    "pixels, the class last": {"labels": "7"},
    "a letter before counts": {"labels": "0"},
    "X, Y and L": {"features": "X", "labels": "L"},
    "X, real Y and L": {"features": "X", "labels": "gnd"},
    "X, Y and L in two parts": {"features": "X_train+X_test", "labels": "L_train+L_test"},
    "a class and a source": {"labels": "digit"},
    "fine and coarse labels": {"labels": "coarse_label"},
}
"""Where several choices would fit, the refusal gives only the keys, and a user fills them in."""


@pytest.mark.parametrize("name", AMBIGUOUS)
def test_an_ambiguous_file_is_refused_and_the_first_option_reads_it(name):
    make, features, labels = AMBIGUOUS[name]
    path, options = make(), {}
    # Choosing the labels leaves their rival to be ruled out.
    for filled_in in [FILLED_IN.get(name), *([None] if name == "a class and a source" else [])]:
        with pytest.raises(RefusalError) as refusal:
            load(path, **options)
        assert "It was understood as:" in str(refusal.value)
        first = re.findall(r"^  (dataset\..*?)   \(", str(refusal.value), re.MULTILINE)[0]
        offered = dict(word.removeprefix("dataset.").split("=") for word in shlex.split(first))
        if filled_in:
            assert offered.keys() == filled_in.keys()
            assert {*offered.values()} <= {"NAME", "COLUMN"}
        options |= filled_in or offered
    assert_holds(load(path, **options), features, labels)


def test_an_odd_column_is_kept_when_asked_for_and_advice_keeps_earlier_options():
    path = csv(FRAME.assign(label=Y, weight=X[:, 0] / 3, remark="seen", image_id=SERIALS))
    with pytest.raises(RefusalError) as refusal:
        load(path, ignore="remark")
    leave_out, keep = (remedy.options for remedy in refusal.value.remedies)
    assert_holds(load(path, **leave_out))
    assert_holds(load(path, ignore="remark", **keep), np.c_[X, X[:, 0] / 3])


def test_the_breast_cancer_data_as_its_repository_has_it():
    features, classes = load_breast_cancer(return_X_y=True)
    serials = np.random.default_rng(0).choice(10**9, len(classes), replace=False)
    table = pd.DataFrame(features).set_index([serials, np.array(["M", "B"])[classes]])
    table.to_csv("wdbc.data", header=False)
    assert first_advice("wdbc.data") == {"ignore": "0"}
    assert_holds(load("wdbc.data", ignore="0"), features.astype(np.float32), classes)


@pytest.mark.parametrize("loader", [load_breast_cancer, load_digits, load_iris, load_wine])
def test_ordinary_data_frames_are_read_whole(loader):
    bunch = loader(as_frame=True)
    assert_holds(load(csv(bunch.frame)), bunch.data.to_numpy(np.float32), bunch.target)


def with_object():
    save_mat("f.mat", {"X": X, "y": Y}, "5")

    def element(kind, content):
        return struct.pack("<2I", kind, len(content)) + content.ljust(
            -(-len(content) // 8) * 8, b"\0"
        )

    flags = [element(6, struct.pack("<2I", kind, 0)) for kind in (17, 13)]
    inner = flags[1] + element(5, struct.pack("<2i", 1, 1)) + element(1, b"") + element(6, bytes(4))
    names = b"".join(element(1, text) for text in (b"made", b"MCOS", b"string"))
    with Path("f.mat").open("ab") as file:
        file.write(element(14, flags[0] + names + element(14, inner)))
    return "f.mat"


def cells(values, form):
    column = np.empty((len(values), 1), dtype=object)
    column[:, 0] = values
    return save({"X": X, "y": column}, form)


def folder(**arrays):
    Path("set").mkdir()
    for name, array in arrays.items():
        np.save(f"set/{name}.npy", array)
    write({"set/README.txt": "Made on Monday"})
    return "set"


def idx_folder():
    Path("set").mkdir()
    for name, array in {"train-images": COUNTS[:90, None], "t10k-images": COUNTS[90:, None],
                        "train-labels": Y[:90], "t10k-labels": Y[90:]}.items():  # fmt: skip
        header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
        content = gzip.compress(header + array.astype("u1").tobytes())
        Path(f"set/fashion-{name}-idx{array.ndim}-ubyte.gz").write_bytes(content)
    return "set"


def parts(of_database, of_queries):
    return save(
        {"X_train": X[:80], "y_train": of_database, "X_test": X[80:], "y_test": of_queries}, "npz"
    )


IMAGES = RNG.random((120, 3, 2, 4)).astype(np.float32)
LISTS = [np.flatnonzero(row) + 1.0 for row in TAGGED]
READABLE = {
    "the class first": (lambda: csv(np.c_[Y, X], header=False), X, Y, ""),
    "signs and two classes": (
        lambda: save({"a": np.c_[2 * (X > 0) - 1, Y % 2]}, "npz"),
        2 * (X > 0) - 1,
        Y % 2,
        "",
    ),
    "a coordinate named y": (
        lambda: csv(pd.DataFrame(X, columns=[*"xyzuvwt"]).assign(kind=WORDS[Y])),
        X,
        Y,
        "",
    ),
    "a split under another name": (
        lambda: csv(FRAME.assign(digit=Y, part=np.resize(["train"] * 4 + ["val", "test"], 120))),
        X,
        Y,
        "Column 'part' is taken for the file's own split",
    ),
    "serial numbers by name": (
        lambda: csv(FRAME.assign(label=Y, ImageId=SERIALS)),
        X,
        Y,
        "'ImageId'",
    ),
    "a counter that starts again": (
        lambda: csv(NAMED.assign(label=Y, nr=np.r_[:80, :40])),
        X,
        Y,
        "'nr'",
    ),
    "pixels by name": (
        lambda: csv(pd.DataFrame(PIXELS).add_prefix("pixel").assign(digit=Y)),
        PIXELS,
        Y,
        "",
    ),
    "whole measures with names": (
        lambda: csv(pd.DataFrame(np.c_[X, PIXELS[:, 0] // 4], columns=[*"abcdefgh"]).assign(y=Y)),
        np.c_[X, PIXELS[:, 0] // 4],
        Y,
        "",
    ),
    "X, Y and the same classes as L": (lambda: save({"X": X, "Y": HOT, "L": Y}, "5"), X, Y, "'L'"),
    **{
        f"multi-hot in one cell, {name}": (
            lambda spell=spell: csv(FRAME.assign(labels=[*map(spell, TAGGED)])),
            X,
            TAGGED,
            "",
        )
        for name, spell in [
            ("as a list", np.ndarray.tolist),
            ("as NumPy prints it", str),
            ("with commas", lambda row: ",".join(map(str, row))),
            ("as truth values", lambda row: (row > 0).tolist()),
        ]
    },
    "two tags as a vector": (
        lambda: csv(FRAME.assign(labels=np.eye(2, dtype=int)[Y % 2].tolist())),
        X,
        Y % 2,
        "",
    ),
    "lists that repeat a tag": (
        lambda: csv(FRAME.assign(labels=[[*map(int, some), int(some[0])] for some in LISTS])),
        X,
        TAGGED,
        "4 tags",
    ),
    "cells of multi-hot rows": (lambda: cells([*(TAGGED * 1.0)], "5"), X, TAGGED, ""),
    "a row counter": (
        lambda: csv(FRAME.assign(label=Y), index=True, index_label="nr"),
        X,
        Y,
        "'nr'",
    ),
    "an unnamed counter": (lambda: csv(np.c_[1:121, X, Y], header=False), X, Y, "'0'"),
    "the class twice": (lambda: csv(FRAME.assign(y=Y, label=WORDS[Y])), X, Y, "'y'"),
    **{
        f"tags with '{mark}'": (
            lambda mark=mark: csv(FRAME.assign(tags=tags(mark))),
            X,
            TAGGED,
            "4 tags",
        )
        for mark in (",", "; ", "|", " ")
    },
    "numbered tags": (
        lambda: csv(FRAME.assign(labels=tags(",", [1, 3, 5, 7])), sep="\t"),
        X,
        TAGGED,
        "4 tags",
    ),
    **{
        f"two numbered tags, with '{mark}'": (
            lambda mark=mark: csv(FRAME.assign(labels=[f"{y}{mark}{(y + 1) % 4}" for y in Y])),
            X,
            HOT | np.roll(HOT, 1, axis=1),
            "4 tags",
        )
        for mark in " ;|"
    },
    **{
        f"lists of NumPy's {names.dtype}": (
            lambda names=names: csv(FRAME.assign(labels=[[*names[r > 0]] for r in TAGGED])),
            X,
            TAGGED,
            "4 tags",
        )
        for names in (WORDS, np.arange(1, 5))
    },
    "Python's lists": (
        lambda: csv(FRAME.assign(labels=[WORDS[r > 0].tolist() for r in TAGGED])),
        X,
        TAGGED,
        "4 tags",
    ),
    "tags in an array": (
        lambda: save({"X": X, "y": np.array(tags(","))}, "h5"),
        X,
        TAGGED,
        "4 tags",
    ),
    "a class named None": (
        lambda: csv(FRAME.assign(label=np.array(["Mild", "Moderate", "None", "Severe"])[Y])),
        X,
        Y,
        "'None' is read as a class",
    ),
    "names of two words": (
        lambda: csv(FRAME.assign(label=np.array(["bear", "polar bear", "sea lion", "lion"])[Y])),
        X,
        Y,
        "",
    ),
    **{
        f"cells of numbers, v{form}": (lambda form=form: cells([*(Y * 50.0)], form), X, Y, "")
        for form in ("5", "7.3")
    },
    **{
        f"cells of lists, v{form}": (lambda form=form: cells(LISTS, form), X, TAGGED, "4 tags")
        for form in ("5", "7.3")
    },
    **{
        f"images last, {form}": (
            lambda form=form: save({"X": np.moveaxis(IMAGES, 0, -1), "y": Y}, form),
            IMAGES.reshape(120, -1),
            Y,
            "",
        )
        for form in ("npz", "h5", "5", "7.3")
    },
    "a MATLAB object": (with_object, X, Y, "MATLAB object"),
    "a further variable": (lambda: save({"X": X, "y": Y, "T": X}, "npz"), X, Y, "'T'"),
    "a folder of arrays": (lambda: folder(features=X, labels=Y), X, Y, "README"),
    "a folder like MNIST's": (idx_folder, COUNTS, Y, ""),
    "one-hot and from 0": (lambda: parts(Y[:80], HOT[80:]), X, Y, ""),
    "one-hot and from 1": (lambda: parts(HOT[:80], Y[80:] + 1), X, Y, ""),
    "numbers and their text": (lambda: parts(Y[:80], Y[80:].astype(float).astype(str)), X, Y, ""),
}


@pytest.mark.parametrize("name", READABLE)
def test_an_unambiguous_file_is_read_and_says_what_it_left_out(name):
    make, features, labels, note = READABLE[name]
    assert_holds(data := load(make()), features, labels)
    assert note in " ".join(data.notes)
    assert note or not data.notes


def tables(features, labels, **options):
    Path("set").mkdir()
    features.to_csv("set/features.csv", index=False)
    labels.to_csv("set/labels.csv", **{"index": False, **options})
    return "set"


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        (pd.DataFrame({"id": SERIALS, "label": Y}), {}),
        (pd.Series(Y), {"index": True}),
        (pd.DataFrame({"label": np.array(["ash", "elm tree", "fir", "oak tree"])[Y]}), {}),
        (pd.DataFrame({0: np.resize(["a.jpg", "b.jpg", "c.jpg"], 120), 1: Y}), {"header": False}),
    ],
)
def test_tables_in_a_folder_lose_their_ids(labels, options):
    assert_holds(load(tables(FRAME.assign(id=SERIALS), labels, **options)))


def test_tables_in_a_folder_are_never_paired_against_their_ids():
    labels = pd.DataFrame({"id": SERIALS, "label": Y}).sort_values("id")
    with pytest.raises(InputError, match="different orders, by column 'id'"):
        load(tables(FRAME.assign(id=SERIALS), labels))


def test_a_flag_in_a_folders_table_is_no_feature_unasked():
    path = tables(FRAME.assign(is_query=Y % 2), pd.DataFrame({"label": Y}))
    with pytest.raises(RefusalError, match="is_query") as refusal:
        load(path)
    leave_out, keep = (remedy.options for remedy in refusal.value.remedies)
    assert_holds(load(path, **leave_out))
    assert_holds(load(path, **keep), np.c_[X, Y % 2])


@pytest.mark.parametrize(
    "names",
    [
        ["Apple, healthy", "Apple, rust", "Corn, healthy", "Corn, rust"],
        ["apple", "apple juice", "juice", "pear"],
        ["mild", "moderate", "nan", "severe"],
    ],
)
def test_names_that_could_be_tags_or_no_label_are_refused_and_can_be_classes(names):
    path = csv(FRAME.assign(label=np.array(names)[Y]))
    with pytest.raises(RefusalError) as refusal:
        load(path)
    assert_holds(load(path, **refusal.value.remedies[1].options))


def test_labels_that_are_words_of_bits_are_announced_and_can_be_classes():
    path = csv(FRAME.assign(label=np.array(["001", "010", "011", "100"])[Y]))
    assert "3 multi-hot bits" in " ".join(load(path).notes)
    assert_holds(load(path, tags="none"))


def with_units():
    header, *lines = FRAME.assign(label=Y).to_csv(index=False).splitlines()
    write({"f.csv": "\n".join([header, "mm," * 7, *lines])})
    return "f.csv"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (with_units, "line 2 holds no numbers. If it gives units"),
        (lambda: csv(FRAME.assign(label="")), "column 'label' is empty throughout"),
        (lambda: save({"codes": np.sign(X + 1e-3)}, "npz"), "nothing says which column"),
        (lambda: csv(FRAME.assign(set=np.resize(["train", "test"], 120))), "none could hold"),
        (
            lambda: csv(FRAME.assign(usage=np.resize(["Training", "PublicTest"], 120))),
            "it could be 'usage'",
        ),
        (lambda: csv(FRAME.assign(target=X[:, 0], kind=WORDS[Y])), "'target' holds 1.8"),
        (
            lambda: csv(pd.DataFrame(HOT, [f"{n}.jpg" for n in SERIALS]), index=True, header=False),
            "splh-bench extract",
        ),
        (lambda: csv(FRAME.assign(is_query=Y % 2)), "it could be 'is_query'"),
        (lambda: csv({"path": SERIALS.astype(str), "label": Y}), "splh-bench extract"),
        (
            lambda: csv(FRAME.assign(label=[int("".join(map(str, row))) for row in COUNTS % 2])),
            "drops leading zeros",
        ),
        (lambda: cells([*WORDS[Y[:9]], "", *WORDS[Y[10:]]], "5"), "row 9 of .y. .* only empty"),
        (lambda: cells([*WORDS[Y[:9]], "", *WORDS[Y[10:]]], "7.3"), "row 9 of .y. .* only empty"),
        (lambda: parts(HOT[:80], Y[80:] % 2 + 1), "nothing says which"),
        (lambda: parts(Y[:80], WORDS[Y[80:]]), "one part are text"),
    ],
)
def test_a_refusal_names_the_true_cause(make, message):
    with pytest.raises(InputError, match=message):
        load(make())


@pytest.mark.parametrize("copies", [True, False])
def test_a_training_part_is_streamed_and_the_database_searched(cli, copies):
    rows = {
        "db": slice(20, 100),
        "te": slice(20),
        "tr": slice(60, 100) if copies else slice(100, 120),
    }
    save(
        {f"{k}_{part}": a[r] for part, r in rows.items() for k, a in (("I", X), ("L", TAGGED))}, "5"
    )
    ended = cli("dataset=f.mat dataset.own_split=true method=lsh save=split")
    assert "own queries and training part" in ended.err
    (saved,), stored = Path("outputs").rglob("split.npz"), load("f.mat").array("features")
    for name, part in {"database": "db", "query": "te", "stream": "tr"}.items():
        assert {*map(bytes, stored[np.load(saved)[f"{name}_rows"]])} == {*map(bytes, X[rows[part]])}
    assert len(stored) == (100 if copies else 120)


def test_a_relative_path_is_found_beside_its_yaml_file(cli):
    write({"mine/dataset/near.yaml": "path: ../f.npz"})
    Path(save({"X": X, "y": Y}, "npz")).rename("mine/f.npz")
    assert "120 items" in cli("-cd mine dataset=near method=lsh").err


@pytest.mark.parametrize(
    ("features", "caution"),
    [
        (X, ""),
        (COUNTS, ""),
        (np.c_[X, np.zeros(120), np.eye(120)[:, :3]], ""),
        (np.c_[X, 1000 + 3 * np.arange(120)], "Feature 7 (counting from 0) counts the rows"),
        (np.c_[X, np.sqrt(Y)], "Feature 7 (counting from 0) gives the label away"),
        (np.c_[HOT, X], "4 features, from number 0 on (counting from 0), give the label away"),
        (X.astype(float) + 1e9, "collapse in float32"),
        (COUNTS + 2**40, "collapse in float32"),
        (X.astype(float) * 1e-60, "collapse in float32"),
        (np.c_[X, SERIALS], "Feature 7 (counting from 0) outweighs all others"),
        (np.r_[X[:100], X[:20]], "20 items repeat another"),
    ],
)
def test_what_was_read_is_checked(features, caution):
    cautions = load(save({"X": features, "y": Y}, "npz")).info.cautions
    assert caution in cautions
    assert caution or not cautions


@pytest.mark.slow
@pytest.mark.parametrize(
    ("labels", "keys", "caution"),
    [
        (Y, "method=hcoh anchors=500", "asks for 500 anchors"),
        (Y, "method=hmoh", "asks for 300 anchors"),
        (TAGGED * (np.arange(120) % 2)[:, None], "method=lsh dataset.queries=30", "is no label"),
        (X[:, 0] > 0, "method=lsh dataset.features=leaky", "gives the label away"),
        (Y, "method=lsh", None),
        (Y, "method=hcoh", None),
    ],
)
def test_a_caution_stands_beside_the_score_and_under_the_table(cli, labels, keys, caution):
    save({"X": X, "y": labels, "leaky": np.c_[X, X[:, 0] > 0]}, "npz")
    alone = cli("dataset=f.npz bits=8", keys)
    cli("experiment=table6 dataset=f.npz bits=8 seed=0 train=false", keys)
    (table,) = (p for p in Path("outputs/tables").glob("*.md") if "comparison" not in p.name)
    for text in (" ".join(alone.out.split()), table.read_text(), alone.runs[-1]["cautions"]):
        assert caution in text if caution else "Warning" not in text
    assert caution or not alone.runs[-1]["cautions"]


@pytest.mark.slow
@pytest.mark.parametrize("method", ["splh", "mihash", "bsodh method.n_t=100"])
def test_a_stream_too_short_to_learn_from_gives_no_score(cli, method):
    save({"X": X, "y": Y}, "npz")
    keys = f"dataset=f.npz bits=8 dataset.stream=90 method={method}"
    assert "learned nothing" in " ".join(cli(keys).out.split())
    assert "untrained" in cli("experiment=table6 seed=0 train=false", keys).out


@pytest.mark.parametrize(
    ("labels", "keys", "n_queries"),
    [(TAGGED, "", 12), (TAGGED, "dataset.queries=17", 17), (Y, "dataset.queries=17", 17)],
)
def test_the_printed_protocol_is_the_true_one(cli, labels, keys, n_queries):
    ended = cli("method=lsh save=split", keys, f"dataset={save({'X': X, 'y': labels}, 'npz')}")
    assert f"; {n_queries} queries at random; a stream of {120 - n_queries}," in ended.err
    assert len(np.load(next(Path("outputs").rglob("split.npz")))["query_rows"]) == n_queries
