import re
import shlex
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest

from splh_bench import evaluate
from splh_bench.cli.verbs import score
from tests.helpers import read_csv, save_mat
from tests.oracles import metrics as oracle

RNG = np.random.default_rng(0)
CODES, LABELS = RNG.random((300, 12)) > 0.5, RNG.integers(6, size=300)
TASK = CODES[:30], CODES[30:], LABELS[:30], LABELS[30:]


def numbers(out):
    rows = (line.split() for line in out.splitlines()[3:7])
    return {(row[0], row[1]): [*map(float, row[2:])] for row in rows}


def full_map(cli, *words):
    return numbers(cli("score", *words).out)["all", "stable"][1]


def advice(cli, words, choice=0):
    """The options on a line of a refusal, as a shell would pass them on."""
    error = cli("score", words, status=2).err
    return shlex.split(re.findall(r"^  (--.*?)   \(", error, re.MULTILINE)[choice])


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
    np.savez("a.npz", **dict(zip(("qB", "rB", "qL", "rL"), TASK, strict=True)))
    assert advice(cli, "a.npz") == ["--codes", "NAME", "--labels", "NAME"]
    assert "more queries (270) than" in " ".join(
        cli("score a.npz --codes qB+rB --labels qL+rL").out.split()
    )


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
    assert advice(cli, "real.npz --queries 30") == ["--threshold", "0.5"]
    assert advice(cli, "real.npz --queries 30 --threshold 0") == ["--threshold", "0.5"]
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


BITS = np.random.default_rng(1).random((300, 64)) < np.linspace(0.2, 0.8, 6)[LABELS, None]
SPLIT = np.where(np.arange(300) < 30, "query", "database")


def brute_force(codes, labels=LABELS):
    return pytest.approx(
        oracle.scores(codes[:30], codes[30:], labels[:30], labels[30:], no_hit="zero")[0], abs=1e-4
    )


def in_arrays(codes, labels=LABELS):
    parts = codes[:30], codes[30:], labels[:30], labels[30:]
    names = "query_codes", "database_codes", "query_labels", "database_labels"
    np.savez("a.npz", **dict(zip(names, parts, strict=True)))
    return "a.npz"


def in_a_table(name="a.csv", **columns):
    table = pd.DataFrame({**columns, "label": LABELS, "split": SPLIT})
    table.to_csv(name, index=False) if name.endswith("csv") else table.to_parquet(name)
    return name


def in_matlab(codes):
    save_mat("a.mat", {"codes": codes.T, "labels": LABELS}, "5")
    return "a.mat --queries 30"


BYTES = np.packbits(BITS, axis=1)
WORDS = BYTES.view(">u8").astype(np.uint64)[:, 0]
PACKED = {
    "faiss": lambda: in_arrays(np.packbits(BITS, axis=1, bitorder="little")),
    "sentence-transformers' signed bytes": lambda: in_arrays(
        (BYTES.astype(int) - 128).astype("i1")
    ),
    "MATLAB's doubles, in columns": lambda: in_matlab(BYTES * 1.0),
    "words of 32 bits": lambda: in_arrays(BYTES.view(np.uint32)),
    "a vector of integers": lambda: in_arrays(WORDS),
    "signed integers": lambda: in_arrays(WORDS.view(np.int64)),
    "a column of integers": lambda: in_a_table(code=WORDS),
    "a column of signed integers": lambda: in_a_table(code=WORDS.view(np.int64)),
    "columns of 32 bits": lambda: in_a_table(low=WORDS % 2**32, high=WORDS >> 32),
    "a list of bytes in a cell": lambda: in_a_table(code=BYTES.tolist()),
    "integers in Parquet": lambda: in_a_table("a.parquet", code=WORDS),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", PACKED)
def test_packed_codes_are_refused_with_the_option_that_scores_all_their_bits(cli, name):
    words = PACKED[name]()
    assert advice(cli, words) == advice(cli, f"{words} --threshold 0") == ["--packed", "64"]
    assert full_map(cli, words, "--packed 64") == brute_force(BITS)


@pytest.mark.parametrize("order", ["big", "little"])
@pytest.mark.parametrize("n_bits", [12, 47])
def test_the_padding_of_packed_codes_is_dropped(cli, n_bits, order):
    packed = np.packbits(BITS[:, :n_bits], axis=1, bitorder=order)
    shown = cli("score", in_arrays(packed), f"--packed {n_bits}").out
    assert f"{n_bits} bits" in shown
    assert numbers(shown)["all", "stable"][1] == brute_force(BITS[:, :n_bits])
    assert "vary in more than" in cli("score a.npz", f"--packed {n_bits - 1}", status=2).err


@pytest.mark.parametrize(
    ("codes", "options", "message"),
    [
        (WORDS * 1.0, "--packed 64", "lost their last bits"),
        (BYTES, "--packed 32", "not packed into these 8 columns"),
        (BITS, "--packed 512", "have 64 bits, not 512"),
        (BYTES, "--packed 64 --threshold 0", "take no threshold"),
        (BYTES, "--packed yes", "length in bits"),
    ],
)
def test_packing_that_cannot_be_right_is_refused(cli, codes, options, message):
    assert message in cli("score", in_arrays(codes), options, status=2).err


def test_quantised_outputs_are_cut_once_they_are_said_not_to_be_packed(cli):
    outputs = np.where(BITS, 1, -1) * np.random.default_rng(2).integers(1, 99, BITS.shape)
    path = in_arrays(outputs.astype(np.int8))
    assert full_map(cli, path, advice(cli, path, choice=1)) == brute_force(BITS)


@pytest.mark.parametrize(
    "make",
    [
        lambda: in_a_table(hash=[f"{word:016x}" for word in WORDS]),
        lambda: in_a_table(hash=[f"{word:016X}" for word in WORDS], file=np.arange(300)),
        lambda: in_a_table(hash=[f"{word:x}" for word in WORDS]),
        lambda: in_a_table(hash=[*map(bin, WORDS.tolist())]),
        lambda: in_a_table(hash=[*map(hex, WORDS.tolist())]),
        lambda: in_a_table("a.parquet", code=[*map(bytes, BYTES)]),
        lambda: in_a_table("a.parquet", code=[*BITS]),
        lambda: in_a_table(code=(2 * BITS - 1).tolist()),
        lambda: in_arrays(np.array([f"{word:016x}" for word in WORDS])),
        lambda: in_arrays(np.array([f"{word:064b}" for word in WORDS], dtype="S")),
    ],
)
def test_codes_in_one_cell_or_as_words(cli, make):
    shown = cli("score", make()).out
    assert "64 bits" in shown
    assert numbers(shown)["all", "stable"][1] == brute_force(BITS)


def test_an_odd_hexadecimal_word_is_named(cli):
    words = [f"{word:016x}" for word in WORDS]
    for odd in ("#NAME?", words[9][1:]):
        path = in_a_table(hash=[*words[:9], odd, *words[10:]])
        assert f"line 11, column 'hash' holds '{odd}'" in cli("score", path, status=2).err


def test_signs_may_have_a_few_zeros(cli):
    draws = np.random.default_rng(3).random(BITS.shape)
    few, many = ((2 * BITS - 1) * (draws > share) for share in (0.01, 0.3))
    assert full_map(cli, in_arrays(few)) == brute_force(few > 0)
    assert f"{np.sum(few == 0)} zeros" in " ".join(cli("score a.npz").out.split())
    assert full_map(cli, in_arrays(many), advice(cli, "a.npz")) == brute_force(many > 0)


@pytest.mark.parametrize("flag", [SPLIT == "query", np.arange(300) % 2, np.arange(300) * 7 % 300])
def test_a_further_column_never_becomes_a_bit(cli, flag):
    path = in_a_table(**{f"b{i}": bits * 1 for i, bits in enumerate(BITS.T)}, mark=flag)
    assert full_map(cli, path, advice(cli, path)) == brute_force(BITS)


@pytest.mark.parametrize("mark", [-1, np.nan])
def test_unlabelled_items_are_relevant_to_nothing_and_counted(cli, mark):
    lacks = np.arange(300) % 5 == 0
    each_its_own = np.where(lacks, 100 + np.arange(300), LABELS)
    path = in_arrays(BITS, np.where(lacks, mark, LABELS))
    assert full_map(cli, path) == brute_force(BITS, each_its_own)
    shown = " ".join(cli("score", path).out.split())
    assert "for 60 of the 300 items" in shown
    assert "share no class" not in shown


def test_minus_one_can_be_a_class(cli):
    signs, three = 2 * (LABELS % 2) - 1, LABELS % 3 - 1
    assert full_map(cli, in_arrays(BITS, signs)) == brute_force(BITS, signs)
    assert full_map(cli, in_arrays(BITS, three), "--unlabelled empty") == brute_force(BITS, three)


def test_label_files_may_be_image_lists(cli):
    labels = np.c_[np.eye(6, dtype=int)[LABELS], LABELS < 2]
    Path("set").mkdir()
    for name, rows in {"test": range(30), "database": range(30, 300)}.items():
        np.save(f"set/{name}_codes.npy", BITS[rows])
        lines = (f"img/{i}.jpg {' '.join(map(str, labels[i]))}\n" for i in rows)
        Path(f"set/{name}.txt").write_text("".join(lines))
    names = "--codes database_codes+test_codes --labels database+test"
    assert full_map(cli, "set", names) == brute_force(BITS, labels)


POINTS = np.random.default_rng(4).normal(size=(300, 5)) * np.linspace(1, 3, 300)[:, None]


def by_neighbours(points=POINTS):
    near = np.linalg.norm(points[:30, None] - points[30:], axis=2).argsort()[:, :10]
    return pytest.approx(evaluate(POINTS[:30] > 0, POINTS[30:] > 0, neighbours=near).map, abs=1e-4)


def test_features_and_codes_are_paired_by_their_marks(cli):
    mixed = np.argsort(np.r_[np.arange(30) * 9, np.arange(270)], kind="stable")
    table = pd.DataFrame(POINTS).assign(split=SPLIT).iloc[mixed]
    table.to_csv("x.csv", index=False)
    np.savez("x.npz", query_features=POINTS[:30], database_features=POINTS[30:])
    for codes in (in_arrays(POINTS > 0), in_a_table(code=(POINTS > 0).tolist())):
        for features in ("x.csv", "x.npz"):
            assert full_map(cli, codes, "--neighbours 10 --features", features) == by_neighbours()
    np.savez("x.npz", query_features=POINTS[:31], database_features=POINTS[31:])
    assert "31 queries" in cli("score a.npz --neighbours 10 --features x.npz", status=2).err


def test_features_without_marks_need_their_order_if_the_codes_have_none(cli):
    words = f"{in_arrays(POINTS > 0)} --neighbours 10 --features x.npy"
    for choice, shift in enumerate((0, -30)):
        np.save("x.npy", np.roll(POINTS, shift, axis=0))
        assert full_map(cli, words, advice(cli, words, choice)) == by_neighbours()


def test_advice_about_the_features_names_their_own_options(cli):
    words = f"{in_arrays(POINTS > 0)} --neighbours 10 --features x.npz"
    np.savez("x.npz", asked=POINTS[:30], stored=POINTS[30:])
    assert advice(cli, words) == ["--features-from", "NAME"]
    assert full_map(cli, words, "--features-from stored+asked") == by_neighbours()


def test_ann_benchmarks_distance_is_followed(cli):
    words = f"{in_arrays(POINTS > 0)} --neighbours 10 --features x.hdf5"
    unit = POINTS / np.linalg.norm(POINTS, axis=1, keepdims=True)
    for distance, points in {"euclidean": POINTS, "angular": unit, "jaccard": None}.items():
        with h5py.File("x.hdf5", "w") as file:
            file.update(train=POINTS[30:], test=POINTS[:30], neighbors=np.zeros((30, 10), int))
            file.attrs["distance"] = distance
        if points is None:
            assert "'jaccard'" in cli("score", words, status=2).err
        else:
            assert full_map(cli, words) == by_neighbours(points)


def test_the_command_returns_its_outputs_and_prints_nothing(capsys):
    reply = score.main([in_arrays(CODES), "--top-k", "20", "--results-dir", "out"])
    assert capsys.readouterr() == ("", "")
    written = {
        path.relative_to("out").with_suffix("").as_posix() for path in Path("out").glob("*/*")
    }
    assert {*reply.outputs} == written
    table = reply.outputs["tables/score_a_conventions"]
    assert table.columns[-1] == ("", "TREC mAP")
    assert table.rows[2][-1].value == evaluate(*TASK, top_k=20).map_trec


@pytest.mark.parametrize("form", ["a list in a cell", "bytes in a wider type", "a word a line"])
def test_the_advice_for_packed_codes_holds_in_any_container(cli, form):
    bits = np.random.default_rng(1).random((300, 64 if form == "a word a line" else 16)) > 0.5
    bits[:, 0], bits[:, 8] = True, False  # so that no list repeats a number
    packed, path = np.packbits(bits, axis=1), "codes.npz"
    if form == "a list in a cell":
        pd.DataFrame({"code": packed.tolist(), "label": LABELS}).to_csv(path := "codes.csv")
    elif form == "a word a line":
        Path(path := "set").mkdir()
        np.savetxt("set/codes.txt", packed.view(np.uint64), fmt="%d")
        np.savetxt("set/labels.txt", LABELS, fmt="%d")
    else:
        np.savez(path, codes=packed.astype(np.uint32), labels=LABELS)
    words = f"{path} --queries 30"
    expected = oracle.scores(bits[:30], bits[30:], LABELS[:30], LABELS[30:], None, "zero")[0]
    assert full_map(cli, words, advice(cli, words)) == pytest.approx(expected, abs=1e-4)


def test_codes_that_are_nearly_all_alike_get_a_warning(cli):
    np.savez("a.npz", codes=CODES & (np.arange(300) % 50 == 7)[:, None], labels=LABELS)
    assert "Nearly all items have one code" in cli("score a.npz --queries 30").out


def test_queries_that_are_the_database_are_refused_until_the_user_decides(cli):
    np.savez(
        "a.npz", query_codes=BITS, database_codes=BITS, query_labels=LABELS, database_labels=LABELS
    )
    within = evaluate(BITS, BITS, LABELS, LABELS, within=True).map
    with pytest.warns(UserWarning, match="finds itself"):
        with_itself = evaluate(BITS, BITS, LABELS, LABELS).map
    found = [full_map(cli, "a.npz", advice(cli, "a.npz", choice)) for choice in (0, 1)]
    assert found == pytest.approx([within, with_itself], abs=1e-4)


def test_labels_that_nearly_all_items_share_get_a_warning(cli):
    np.savez("a.npz", codes=BITS, labels=np.c_[np.eye(6)[LABELS], np.ones(len(LABELS))])
    assert "100% of the database is relevant" in " ".join(
        cli("score a.npz --queries 30").out.split()
    )
