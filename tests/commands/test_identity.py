"""A result belongs to the data, parameters and code that made it, never to a name."""

import importlib
import os
import random
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import splh_bench
from splh_bench import plugins
from splh_bench.records.code_version import CodeVersions
from splh_bench.records.record import Request
from splh_bench.records.store import RecordStore
from tests.commands.processes import finish, start
from tests.helpers import ROOT, clusters, read_csv, write

RUN = "--config-dir=mine dataset=digits dataset.stream=500 method=m bits=8 curve=false"
START = (
    "import numpy as np\nfrom dataclasses import dataclass\nfrom splh_bench import OnlineHasher\n"
)


def method(body, imports="", keys=""):
    source = f"{imports}\n{START}@dataclass(eq=False, kw_only=True)\nclass M(OnlineHasher):\n"
    source += f" learns = False\n def _update(self, X, y): pass\n{body}"
    write({"mine/own.py": source, "mine/method/m.yaml": f"_target_: own.M\n{keys}"})


def first_columns(n):
    """A method that looks at the first `n` features. Each edit keeps the file's size and time."""
    method(f" def _project(self, X): return X[:, :{n}] @ self.W_[:{n}]")
    os.utime("mine/own.py", (1e9, 1e9))


def score(*words):
    return splh_bench.run(*RUN.split(), *words)["tables/run"].to_frame()["map"].iloc[-1]


@pytest.mark.slow
@pytest.mark.parametrize("reloads", [False, True])
def test_the_code_on_disk_is_what_runs_whatever_python_has_loaded(monkeypatch, reloads):
    first_columns(64)
    right = score("results_dir=elsewhere")
    first_columns(12)
    monkeypatch.syspath_prepend(Path("mine").resolve())
    loaded = importlib.import_module("own")
    assert score() < right
    first_columns(64)
    if reloads:
        importlib.reload(loaded)
    assert score() == right
    assert sys.modules["own"] is loaded


def test_an_edit_to_our_own_loaded_code_is_refused(cli, monkeypatch):
    monkeypatch.setattr(plugins, "was_edited", lambda file: file.name == "splh.py")
    assert "splh.py was edited after Python had loaded it" in cli("dataset=digits", status=2).err


def test_a_class_without_a_file_of_its_own_is_refused(cli, monkeypatch):
    monkeypatch.setattr(sys.modules["__main__"], "M", splh_bench.SPLH, raising=False)
    write({"mine/method/m.yaml": "_target_: __main__.M"})
    assert "in a file of its own" in cli(RUN, status=2).err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("value", "path"),
    [
        ("w.npy", "w.npy"),
        ("[{at: w.npy}]", "w.npy"),
        ("weights", "weights/w.npy"),
        ("w.npy", "mine/w.npy"),
    ],
)
def test_a_file_that_a_parameter_names_belongs_to_the_run(cli, value, path):
    body = f" file: object = None\n def _start(self): self.W_ = np.load('{path}')"
    method(body, keys=f"file: {value}")
    Path(path).parent.mkdir(exist_ok=True)
    scores = []
    for seed in (0, 1, 0):
        np.save(path, np.random.default_rng(seed).normal(size=(64, 8)))
        ended = cli(RUN)
        scores.append(ended.runs[0]["map"])
    assert scores[0] == scores[2] != scores[1]
    assert "Runs to do: 0" in ended.err


@pytest.mark.slow
@pytest.mark.parametrize("is_known_to_pip", [True, False])
def test_upgrading_a_library_that_a_method_imports_gives_a_new_run(
    cli, monkeypatch, is_known_to_pip
):
    method("", imports="import somelib")
    monkeypatch.syspath_prepend(Path("site-packages").resolve())
    for version, n_runs in (("1.0", 1), ("1.0", 0), ("2.0", 1)):
        if is_known_to_pip:
            metadata = f"Name: some-lib\nVersion: {version}"
            folder = "site-packages/some_lib.dist-info"
            write({f"{folder}/METADATA": metadata, f"{folder}/top_level.txt": "somelib"})
        write({"site-packages/somelib.py": "" if is_known_to_pip else f"X = {version}"})
        assert f"Runs to do: {n_runs}" in cli(RUN).err


@pytest.mark.slow
def test_a_method_that_draws_from_global_generators_has_one_score_for_a_seed(cli):
    body = """
 def _chunk_size(self): return 100
 def _update(self, X, y): self.W_ += np.random.normal(size=self.W_.shape) * random.random()
 def _project(self, X): return X @ self.W_ + np.random.normal(size=(len(X), self.n_bits)) / 9"""
    method(body, imports="import random")
    scores = set()
    for number, keys in enumerate(["", "curve=true", "curve=true dataset.checkpoint_every=70"]):
        random.seed(number)
        np.random.seed(number)  # noqa: NPY002
        state = random.getstate()
        cli(RUN, keys, f"results_dir=run{number}")
        assert random.getstate() == state
        scores.add(read_csv(f"run{number}/runs.csv")[-1]["map"])
    assert len(scores) == 1


@pytest.mark.slow
@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_redraw_takes_the_variables_that_it_was_asked_for(cli, is_deleted):
    X, y = clusters(300, 16, 5)
    np.savez("f.npz", good=X, noise=clusters(300, 16, 5, seed=1)[0], labels=y)
    table = "experiment=main_table focus=lsh method=lsh bits=8 seed=0 dataset=f.npz"
    good = cli(table, "dataset.features=good").out
    assert cli(table, "dataset.features=noise").out != good
    if is_deleted:
        Path("f.npz").unlink()
    assert cli(table, "dataset.features=good train=false").out == good


def namesakes():
    for seed, folder in enumerate("ab"):
        Path(folder).mkdir()
        X, y = clusters(200, 8, 4, seed)
        np.savez(f"{folder}/features.npz", X=X, y=y)


def test_a_name_is_claimed_before_its_first_record(cli):
    namesakes()
    cli("export dataset=a/features.npz seed=0")
    assert cli("dataset=b/features.npz method=lsh").runs[0]["dataset"] == "b/features.npz"


@pytest.mark.slow
def test_two_commands_at_once_on_files_of_one_name_keep_both_tables():
    namesakes()
    words = "experiment=table6", "method=lsh", "bits=8", "seed=0"
    for process in [start(*words, f"dataset={folder}/features.npz") for folder in "ab"]:
        finish(process)
    assert len({path.read_text() for path in Path("outputs/tables").glob("*npz.csv")}) == 2


def test_a_study_file_changes_neither_a_rows_command_nor_a_launchers_runs(cli):
    write({"mine/study.yaml": "defaults: [config, _self_]\nties: average\nanchors: 9"})
    table = "experiment=table6 dataset=digits method=lsh bits=8 seed=0,1 anchors=null"
    first, _ = cli("-cd mine -cn study", table, "ties=stable hydra/launcher=basic").runs
    assert first["ties"] == "stable"
    assert "Runs to do: 0" in cli("-cn study curve=false", shlex.split(first["command"])[1:]).err


@pytest.mark.slow
def test_runs_says_which_records_are_current_and_deletes_those_that_it_is_told_to(cli):
    first_columns(12)
    cli(RUN)
    cli(RUN, "seed=1")
    first_columns(64)
    old, new = sorted(cli(RUN).runs, key=lambda run: run["current"])
    assert (old["seed"], old["current"], new["current"]) == ("1", "False", "True")
    assert old["code_version"] != new["code_version"]
    assert {run["current"] for run in cli("dataset=digits method=lsh").runs} == {"True", "unknown"}
    assert "is chosen" in cli("runs --outdated --delete").out  # it cannot tell without the folder
    assert "Listed: 2 current, 2 outdated" in cli("runs -cd mine").out
    assert "--delete needs" in cli("runs --delete", status=2).err
    assert "Did you mean 'method'" in cli("runs --delete metod=m", status=2).err
    assert "Deleted: 1 outdated" in cli("--config-dir mine runs --outdated --delete").out
    cli("runs -cd mine --delete seed=1")
    ended = cli("runs -cd mine --delete method=lsh bits=32")
    assert [(run["method"], run["map"]) for run in ended.runs] == [("m", new["map"])]


def test_deleting_from_a_pack_keeps_its_other_records(cli):
    Path("outputs/records/mnist").mkdir(parents=True)
    pack = Path(shutil.copy(ROOT / "results/records/mnist/lsh.jsonl", "outputs/records/mnist"))
    before = pack.read_text().splitlines()
    cli("runs --delete seed=1")
    assert pack.read_text().splitlines() == [line for line in before if '"seed":1,' not in line]


@pytest.mark.parametrize("name", ["lsh", "mihash"])
def test_a_methods_digest_covers_the_core_but_no_caption_and_no_rival(name, monkeypatch, cli):
    read, opener = [], Path.open
    cli(f"dataset=digits dataset.stream=100 method={name} bits=8")
    (record,) = RecordStore(Path("outputs")).of_dataset("digits")
    monkeypatch.setattr(
        Path, "open", lambda path, *a, **k: read.append(path) or opener(path, *a, **k)
    )
    assert CodeVersions().digests(Request(record.spec, ()))["method"] == record.code["method"]
    files = {f"{path.parent.name}/{path.stem}" for path in read}
    assert {f"baselines/{name}", "splh_bench/specs", "runs/streaming", "kernels/simd"} <= files
    assert not files & {"report/captions", "baselines/hcoh", "cli/dispatcher"}


@pytest.mark.slow
def test_what_a_module_draws_as_it_is_imported_is_always_the_same():
    method(" def _project(self, X): return X @ R", "import numpy\nR = numpy.random.randn(64, 8)")
    assert score("results_dir=one") == score("results_dir=other")


def test_a_run_whose_file_is_not_found_from_here_is_not_deleted_as_outdated(cli, monkeypatch):
    method(" weights: str = 'w.npy'\n def _project(self, X): return X @ np.load(self.weights)")
    np.save("w.npy", np.random.default_rng(0).normal(size=(64, 8)))
    cli(RUN)
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    runs = "runs results_dir=../outputs --config-dir=../mine"
    assert "None of the 1 records" in cli(runs, "--outdated --delete").out
    assert "1 unknown" in cli(runs).out


def test_only_a_record_that_a_current_one_replaced_is_deleted_as_outdated(cli):
    first_columns(64)
    cli(RUN, "-m seed=0,1")
    first_columns(12)
    cli(RUN, "seed=0")
    cli("runs --config-dir=mine --outdated --delete")
    assert sorted(r.spec.seed for r in RecordStore(Path("outputs")).of_dataset("digits")) == [0, 1]
    assert "Runs to do: 0" in cli(RUN, "seed=0").err
