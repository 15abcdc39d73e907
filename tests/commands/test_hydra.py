"""What a user of Hydra types works as Hydra's docs describe."""

import csv
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import yaml
from hydra.core.override_parser.overrides_parser import OverridesParser
from omegaconf import OmegaConf

from splh_bench.command_text import words_of
from tests.helpers import COMMAND, ROOT, clusters, composer, read_csv, record_files, write

SMALL = "dataset=digits dataset.stream=300 jobs=1 curve=false"


def shown(cli, *words):
    return yaml.safe_load(cli("--cfg job --resolve", *words).out)


def sweep_rows():
    (path,) = (path for path in Path("outputs/sweeps").glob("*.csv") if "plot" not in path.name)
    assert list(Path("outputs/sweeps").glob("*_plot.pdf"))
    return read_csv(path)


@pytest.mark.slow
@pytest.mark.parametrize("group", ["dataset", "method", "split", "score", "experiment", "launcher"])
def test_every_config_composes(cli, group):
    names = composer().files.names(group)
    assert names
    for name in names:
        assert shown(cli, f"{group}={name}").get(group) or name == "local"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "eta"),
    [
        ("", 0.2),
        ("dataset.parameters_of=places205", 0.1),
        ("dataset.parameters_of=places205 method.eta=0.2", 0.2),
        ("dataset.parameters_of=places205 ~method.tuned", 0.2),
        ("dataset.parameters_of=places205 method.tuned.places205.eta=0.3", 0.3),
        ("++method.eta=0.5", 0.5),
        ("+step=0.7 method.eta=${step}", 0.7),
        ("method.eta=${.n_t}", 1),
    ],
)
def test_the_config_that_is_shown_is_the_one_that_runs(cli, words, eta):
    assert shown(cli, SMALL, "method=hcoh", words)["method"]["eta"] == eta
    ended = cli(SMALL, "method=hcoh", words)
    assert float(ended.runs[0]["method.eta"]) == eta
    assert "Warning" not in ended.err


def test_a_deleted_parameter_takes_its_class_default(cli):

    (run,) = (
        r for r in cli(SMALL, "method=osh_released ~method.boosting").runs if r["method.boosting"]
    )
    assert run["method.boosting"] == "False"


def test_an_added_key_that_nothing_reads_gets_a_warning(cli):
    assert "Warning: bitz has no effect" in cli(SMALL, "+bitz=8").err


def test_hydras_own_help_and_information(cli):
    assert "hydra/launcher: basic, joblib, resuming" in cli("--hydra-help").out
    information = subprocess.check_output([*COMMAND, "method=hcoh", "--info"], text=True)
    assert "Installed Hydra Plugins" in information
    assert "method/hcoh" in information


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("method=h", ["method=hcoh", "method=hmoh"]),
        ("method=hcoh method.e", ["method.eta="]),
        ("dataset=file dataset.pa", ["dataset.path="]),
        ("-m bi", ["bits="]),
    ],
)
def test_tab_completion(cli, monkeypatch, line, offered):
    monkeypatch.setenv("COMP_LINE", f"splh-bench {line}")
    assert cli("-sc query=bash").out.split() == offered


def test_glob_takes_every_file_that_is_not_for_extending(cli):
    write({"mine/method/s_mine.yaml": "defaults: [_s]", "mine/method/_s.yaml": "defaults: [lsh]"})
    runs = cli("--config-dir=mine -m", SMALL, "method=glob([s*,_*],exclude=[sketch*,sd*])").runs
    assert {run["method"] for run in runs} == {
        "s_mine",
        "splh",
        "splh_balanced",
        "splh_fitted",
        "splh_literal",
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    "words",
    ["-m method.r=${bits}", "-m method=wide", "experiment=wide", "experiment=table6 method=wide"],
)
def test_interpolations_follow_each_job(cli, words):
    write(
        {
            "mine/method/wide.yaml": "defaults: [splh, _self_]\nr: ${bits}",
            "mine/experiment/wide.yaml": "title: T\ndraw: splh_bench.paper.tables.scores\n"
            "datasets: [digits]\n"
            "own_methods: false\ngrid: {method: [splh], method.r: '${bits}'}",
        }
    )
    runs = cli("--config-dir=mine", words, "bits=16,32 seed=0", SMALL).runs
    assert [(run["bits"], run["method.r"]) for run in runs] == [("16", "16"), ("32", "32")]


def test_paths_take_interpolations(cli, monkeypatch):
    monkeypatch.setenv("SCRATCH", "far")
    cli(SMALL, "results_dir=${oc.env:SCRATCH}/${method.label}")
    assert record_files("far/SPLH")


@pytest.mark.slow
def test_a_config_that_extends_ours(cli):
    text = """
        defaults: [config, override method: hcoh, override dataset: digits, _self_]
        bits: 8
        method: {eta: 0.2}
        dataset: {parameters_of: places205, stream: 300}
        jobs: 1
        hydra: {mode: MULTIRUN, sweeper: {params: {seed: "0,1"}}}"""
    write({"mine/study.yaml": text})
    runs = cli("--config-dir=mine --config-name=study").runs
    found = [tuple(run[key] for key in ("method", "bits", "seed", "method.eta")) for run in runs]
    assert found == [("hcoh", "8", "0", "0.2"), ("hcoh", "8", "1", "0.2")]
    assert "Runs to do: 0" in cli("--config-path=mine --config-name=study").err
    assert len(cli("-cd mine -cn study bits=16").runs) == 4


@pytest.mark.slow
@pytest.mark.parametrize("key", ["experiment", "+experiment", "+preset"])
def test_presets_as_in_hydras_docs(cli, key):
    start = "# @package _global_\ndefaults: [override /method: hcoh, _self_]\n"
    for name, bits in (("short", 8), ("long", 16)):
        write({f"mine/{key.strip('+')}/{name}.yaml": f"{start}bits: {bits}\nmethod: {{eta: 0.5}}"})
    runs = cli(f"--config-dir=mine -m {key}=short,long", SMALL).runs
    found = [(run["method"], run["bits"], run["method.eta"]) for run in runs]
    assert found == [("hcoh", "8", "0.5"), ("hcoh", "16", "0.5")]


@pytest.mark.parametrize("in_a_config", [False, True])
def test_searchpath(cli, in_a_config):
    folder = f"file://{ROOT}/examples/nearest_mean"
    write({"mine/study.yaml": f"defaults: [config, _self_]\nhydra: {{searchpath: ['{folder}']}}"})
    words = "-cd mine -cn study" if in_a_config else f"hydra.searchpath=[{folder}]"
    (run,) = cli(words, SMALL, "method=nearest_mean").runs
    assert folder in run["command"]


def test_a_command_leaves_its_config(cli):
    words = "-m method.r=${bits} seed=0,1", SMALL
    cli(*words)
    (folder,) = Path("outputs/commands").iterdir()
    assert yaml.safe_load((folder / "config.yaml").read_text())["method"]["r"] == 32
    assert "seed=0,1" in yaml.safe_load((folder / "overrides.yaml").read_text())
    assert shlex.split((folder / "command.txt").read_text())[1:] == " ".join(words).split()


@pytest.mark.slow
@pytest.mark.parametrize(
    "words",
    [
        "dataset=digits method=hcoh anchors=20 method.eta=1e-5 ties=average dataset.top_k=9",
        "dataset=digits split=unseen fold=2 bits=9 seed=4",
        "dataset.path=it's,${x}.npz dataset.features=A+B dataset.labels=a+b dataset.own_split=true",
        f"--config-dir={ROOT}/examples/reciprocal_rank dataset=digits score=mrr",
    ],
)
def test_a_runs_command_makes_it_again(cli, words):
    X, y = clusters(300, 8, 3)
    np.savez("it's,${x}.npz", A=X[30:], B=X[:30], a=y[30:], b=y[:30])
    first = cli(words).runs[-1]
    shutil.rmtree("outputs")
    again = cli(shlex.split(first["command"])[1:]).runs[-1]
    same = [key for key in first if not key.endswith("seconds")]
    assert [again[key] for key in same] == [first[key] for key in same]


def test_any_value_survives_being_spelled_out():
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list("a1 ,'\"\\${}=[]()é:"), n)) for n in rng.integers(8, size=300)]
    for value in [*texts, "null", "True", "1e3", None, True, 1e-9, -3, [1, "a b"], {"a": [0.5]}]:
        (word,) = words_of({"key": value})
        read = OverridesParser.create().parse_override(word).value()
        assert OmegaConf.to_container(OmegaConf.create({"key": read}), resolve=True)["key"] == value


@pytest.mark.slow
def test_callbacks_see_each_job_and_its_score(cli):
    source = """
from hydra.experimental.callback import Callback
class Note(Callback):
    def on_job_end(self, config, job_return, **_):
        print(config.seed, job_return.return_value, file=open(NOTED, "a"), sep=",", flush=True)"""
    write(
        {
            "mine/noting.py": f"NOTED = {str(Path('noted').resolve())!r}{source}",
            "mine/hydra/callbacks/note.yaml": "note: {_target_: noting.Note}",
        }
    )
    cli("-cd mine hydra/callbacks=note hydra.job.chdir=true seed=2", SMALL)
    runs = cli("-cd mine -m hydra/callbacks=note seed=0,1", SMALL).runs
    noted = sorted(csv.reader(Path("noted").read_text().split()))
    assert noted == [[run["seed"], run["map"]] for run in runs]


@pytest.mark.slow
def test_several_experiments_and_several_files(cli, own_file):
    shutil.copy(own_file, "copy.npz")
    cli("-m experiment=table6,diagnostics method=lsh bits=8 seed=0", SMALL)
    assert {p.name.partition("_")[0] for p in Path("outputs/tables").iterdir()} == {
        "table6",
        "diagnostics",
    }
    runs = cli(f"-m dataset.path={own_file},copy.npz method=lsh jobs=1").runs
    assert {run["dataset"] for run in runs} == {"digits", own_file, "copy.npz"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "launcher",
    [
        "basic",
        *(pytest.param(name, marks=pytest.mark.slow) for name in ("joblib", "submitit_local")),
    ],
)
def test_any_launcher_shares_records_skips_finished_runs_and_draws(cli, launcher):
    folder = f"--config-dir={ROOT}/tests/commands/troubled"
    words = folder, "method=troubled", SMALL
    cli(*words, "seed=0")
    Path("raise-2").touch()
    ended = cli(*words, f"-m hydra/launcher={launcher} seed=0,1,2", status=1)
    assert "Runs to do: 2." in ended.err
    assert "seed 2, on Digits (demo data): RuntimeError: asked to fail" in ended.err
    assert sweep_rows()[0]["n_seeds"] == "2"
    assert "Runs to do: 0." in cli(*words, "-m seed=0,1").err


@pytest.mark.slow
def test_an_experiment_goes_through_a_launcher_too(cli):
    words = "experiment=fig5 dataset=digits method=hcoh bits=8 seed=0,1 method.eta=0.3"
    assert len(cli(words, "hydra/launcher=basic").runs) == 12
    assert len(list(Path("outputs/commands").glob("*/[01]"))) == 2
    assert "Runs to do: 0." in cli(words).err


SEARCH = "-m hydra/sweeper=optuna hydra.sweeper.n_trials=6 hydra.sweeper.sampler.seed=1", SMALL
ETA = "method.eta=tag(log,interval(0.01,10))"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "column", "best"),
    [
        ("", "map", max),
        ("score=empty_h2", "empty_h2", min),
        ("hydra.sweeper.direction=minimize", "map", min),
        pytest.param("hydra/launcher=joblib", "map", max, marks=pytest.mark.slow),
    ],
)
def test_optuna_finds_the_best_score(cli, words, column, best):
    ended = cli(*SEARCH, "split=validation", ETA, words)
    (found,) = Path("outputs/commands").glob("*/optimization_results.yaml")
    values = [float(run[column]) for run in ended.runs]
    assert min(values) < max(values)
    assert yaml.safe_load(found.read_text())["best_value"] == best(values)
    assert len(sweep_rows()) == 6
    assert "Warning" not in ended.err


def test_a_search_on_the_test_split_gets_a_warning(cli):
    assert "this search sees the test queries" in cli(*SEARCH, ETA).err
    cli(*SEARCH, ETA)
    assert len(record_files()) == 6
