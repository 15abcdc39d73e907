"""Whatever works in a script works in a run, and gives the same score."""

import subprocess
import sys
from pathlib import Path

import pytest

import splh_bench
from splh_bench import SPLH
from splh_bench.fingerprint import imported_code
from splh_bench.runs import shared_work
from tests.commands.processes import finish, start
from tests.commands.test_identity import RUN, method
from tests.helpers import COMMAND, TESTS, read_csv, write

FOLDER = TESTS / "commands" / "ordinary"
ORDINARY = [f"--config-dir={FOLDER}", "dataset=digits", "bits=16"]


def scores(*words):
    """Return each run's mAP by its method and rate, from a command in a process of its own."""
    finish(start(*ORDINARY, *words))
    return {(r["method"], r["method.rate"]): r["map"] for r in read_csv("outputs/runs.csv")}


@pytest.mark.slow
def test_ordinary_methods_score_as_the_plain_one_does():
    found = scores("-m", "method=steps,typed,compiled_late,counted,parallel", "method.rate=0.5,2")
    assert len(found) == 10
    assert found["steps", "0.5"] != found["steps", "2.0"]
    assert all(score == found["steps", rate] for (_, rate), score in found.items())


@pytest.mark.slow
@pytest.mark.parametrize("launcher", ["basic", "joblib"])
def test_hydras_launchers_give_each_run_a_process_too(launcher):
    words = "-m", "method=steps,counted", "method.rate=0.5,2", f"hydra/launcher={launcher}"
    found = scores(*words, *(["hydra.launcher.n_jobs=1"] if launcher == "joblib" else []))
    assert [found["counted", r] for r in ("0.5", "2.0")] == [
        found["steps", r] for r in ("0.5", "2.0")
    ]


@pytest.mark.slow
def test_a_timed_run_takes_only_its_times_from_its_second_pass():
    found = scores("experiment=table7", "method=steps,counted", "seed=0")
    assert found["counted", "0.5"] == found["steps", "0.5"]


def test_what_happens_once_in_a_process_is_not_timed(cli, monkeypatch):
    clock = type("Clock", (), {"now": 0, "process_time": float})
    clock.perf_counter = lambda: clock.now
    monkeypatch.setattr(shared_work, "time", clock)
    body = " def _start(self):\n  super()._start()\n  shared_work.time.now += COSTS.pop(0)"
    method(body, "from splh_bench.runs import shared_work\nCOSTS = [100, 1, 0, 0, 0]")
    monkeypatch.setattr("splh_bench.runs.worker.learned_nothing", lambda _: False)
    (run,) = cli(RUN, "experiment=table7 seed=0").runs
    assert float(run["train_seconds"]) == 1


@pytest.mark.slow
def test_a_notebook_can_call_again_what_it_has_imported_itself():
    script = f"""
import sys, splh_bench
sys.path.append({str(FOLDER)!r})
import ordinary
ordinary.counts.CHUNKS = 99
for name in ("steps", "counted"):
    table = splh_bench.run(*{ORDINARY!r}, f"method={{name}}")["tables/run"]
    print("score", table.to_frame()["map"].iloc[-1])
splh_bench.save_model(ordinary.Typed(mode=ordinary.Mode.REST), "model.npz")
assert splh_bench.load_model("model.npz").get_params() == ordinary.Typed(mode=ordinary.Mode.REST).get_params()
assert splh_bench.load_model("model.npz").slope is ordinary.Slope.DOWN
"""  # noqa: E501
    printed = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    first, second = (line for line in printed if line.startswith("score"))
    assert first == second


@pytest.mark.slow
def test_messages_and_errors_reach_a_notebook(capsys):
    method(" def _finish(self): print('from the method')")
    splh_bench.run(*RUN.split())
    shown = capsys.readouterr()
    assert "from the method" in shown.out
    assert "Runs to do: 1" in shown.err
    with pytest.raises(ValueError, match="Did you mean 'm'"):
        splh_bench.run(*RUN.split(), "method=mm")


@pytest.mark.slow
def test_breakpoint_works_in_a_single_run():
    command = [*COMMAND, *ORDINARY, "method=stopping"]
    shown = subprocess.check_output(command, input="p self.n_bits * 1001\n" + "c\n" * 9, text=True)
    assert "16016" in shown


PARAMETERS = "from pathlib import Path\nimport enum\nKind = enum.Enum('Kind', 'A B')"


def test_paths_and_enums_can_be_typed_and_stand_in_the_records(cli):
    body = " kind: Kind = Kind.A\n place: Path = Path('a')\n def _finish(self):"
    method(f"{body} (self.place / '..').resolve().joinpath(self.kind.name).touch()", PARAMETERS)
    (run,) = cli(RUN, "method.kind=B method.place=b").runs
    assert (run["method.kind"], run["method.place"]) == ("B", "b")
    assert Path("B").exists()
    assert "kind must be one of A, B, not 'C'" in cli(RUN, "method.kind=C", status=2).err


@pytest.mark.parametrize("default", ["np.tanh", "frozenset()", "(Path('a'),)", "1j", "np.inf"])
def test_a_parameter_of_another_type_is_refused_by_its_name(cli, default):
    method(f" odd_one: object = {default}", PARAMETERS)
    assert "M: odd_one must be a finite number, a text" in cli(RUN, status=2).err


def test_a_subclass_goes_by_the_version_of_what_it_extends(cli, monkeypatch):
    source = "from splh_bench import SPLH\nclass M(SPLH):\n version = 7"
    write({"mine/own.py": source, "mine/method/m.yaml": "_target_: own.M"})
    cli(RUN, "results_dir=earlier")
    monkeypatch.setattr("splh_bench.records.code_version.CodeVersions._core", "a later release")
    assert "Runs to do: 0" in cli(RUN, "reuse=earlier").err
    monkeypatch.setattr(SPLH, "version", SPLH.version + 1)
    assert "Runs to do: 1" in cli(RUN, "reuse=earlier").err


def test_a_library_outside_site_packages_is_still_a_library(monkeypatch):
    write({"own.py": "import big, near", "big/__init__.py": "", "near.py": ""})
    write({"big-1.0.dist-info/RECORD": "big/__init__.py,,"})
    monkeypatch.syspath_prepend(Path.cwd())
    code = imported_code("own")
    assert ({*code.files}, code.libraries) == ({"own", "near"}, {"big"})
