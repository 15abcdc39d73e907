"""Interruptions, failures and rivals, with real processes and real signals."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

from tests.commands.processes import finish, start, wait_until
from tests.helpers import TESTS, clusters, read_csv, record_files

pytestmark = pytest.mark.slow

TROUBLED = TESTS / "commands" / "troubled"
TABLE = [
    f"--config-dir={TROUBLED}",
    "experiment=table6",
    "dataset=digits",
    "method=troubled",
    "bits=8,16",
]


def scores(results_dir="outputs"):
    return [(run["bits"], run["seed"], run["map"]) for run in read_csv(f"{results_dir}/runs.csv")]


@pytest.fixture
def resumes(cli):
    """Check that the same command does what is left, and ends as an unbroken one does."""

    def check(n_left):
        for request in Path().glob("*-[0-2]"):
            request.unlink()
        ended = cli(TABLE, "jobs=1")
        assert f"Runs to do: {n_left}." in ended.err
        cli([*TABLE[:1], "-m", *TABLE[2:]], "seed=0,1,2 results_dir=unbroken jobs=1")
        assert scores() == scores("unbroken")
        return ended

    return check


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("kill", "number", "status"),
    [
        (os.killpg, signal.SIGINT, 130),
        (os.killpg, signal.SIGKILL, -9),
        (os.kill, signal.SIGKILL, -9),
    ],
    ids=["Ctrl-C", "kill -9 of all", "kill -9 of the parent"],
)
def test_a_stopped_command_resumes(resumes, kill, number, status):
    for seed in (1, 2):  # a seed's code lengths share one worker
        Path(f"hang-{seed}").touch()
    process = start(*TABLE, "jobs=2")
    wait_until(lambda: len(list(Path().glob("waiting-*"))) == 2)
    kill(process.pid, number)
    for path in Path().glob("waiting-*"):
        wait_until(lambda path=path: is_gone(int(path.name.removeprefix("waiting-"))))
    finish(process, status)
    assert len(record_files()) == 2
    resumes(4)


@pytest.mark.parametrize(
    ("trouble", "reason"), [("raise", "asked to fail"), ("die", "worker died")]
)
def test_a_failing_run_is_shown_and_retried_and_stops_nothing(resumes, trouble, reason):
    Path(f"{trouble}-1").touch()
    finish(start(*TABLE, "jobs=2"), status=1)
    assert len(record_files()) == 4
    table = Path("outputs/tables/table6_digits.md")
    assert "| failed<sup>" in table.read_text()
    assert reason in table.read_text()
    resumes(2)
    assert "failed" not in table.read_text()


def test_a_diverged_run_has_no_score(cli):
    ended = cli("-m dataset=digits method.eta=2,1e30 jobs=1", status=1)
    assert "SPLH diverged" in ended.out
    assert [run["method.eta"] for run in ended.runs] == ["2.0"]


def test_writes_that_run_out_of_room_leave_nothing_half_written(cli, resumes):
    cli(TABLE, "seed=0 jobs=1")
    before = Path("outputs/runs.csv").read_bytes()
    # The kernel cuts each write short, as on a full disk, which a test cannot mount.
    process = start(
        *TABLE, "jobs=1", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
    )
    assert "Finished runs are kept" in finish(process, status=1)
    assert Path("outputs/runs.csv").read_bytes() == before
    assert not list(Path("outputs").rglob("*.partial"))
    assert "damaged" not in resumes(4).err


def test_two_commands_share_a_results_folder(resumes):
    for process in [start(*TABLE, f"seed={seeds}", "jobs=1") for seeds in ("0,1", "1,2")]:
        finish(process)
    assert len(scores()) == len(record_files()) == 6
    resumes(0)


def test_damaged_records_are_named_and_redone(cli, resumes):
    cli(TABLE, "jobs=1")
    cut, edited, emptied, *_ = record_files()
    cut.write_bytes(cut.read_bytes()[:300])
    fields = json.loads(edited.read_text())
    fields["checkpoints"][0]["map"] = 0.99
    edited.write_text(json.dumps(fields))
    emptied.write_text("[]")
    error = resumes(3).err
    assert all(f"damaged record {path}" in error for path in (cut, edited, emptied))


def test_runs_go_through_submitit(resumes):
    Path("raise-2").touch()
    launcher = "launcher=slurm", "launcher.cluster=local", "launcher.max_array_size=2"
    assert "asked to fail" in finish(start(*TABLE, "bits=8", *launcher), status=1)
    assert len(list(Path("outputs/submitit").glob("*_result.pkl"))) == 3
    resumes(4)


INTERRUPT = "os.kill(os.getpid(), signal.SIGINT)"
AWKWARD_MOMENTS = {
    "in an import": f"sys.addaudithook(lambda e, a: e == 'import'"
    f" and a[0] == 'numba' and {INTERRUPT})",
    "in a finaliser": "from splh_bench.planning import workspace\n"
    f"class Finalised:\n def __del__(self): {INTERRUPT}\n"
    "workspace.check_writable = lambda _: bool(Finalised())",
    "where every error is caught": "from splh_bench.planning import workspace\n"
    f"def swallow(_):\n try: {INTERRUPT}\n except BaseException: pass\n"
    "workspace.check_writable = swallow",
    "as the workers start": "import pebble\nusual = pebble.common.launch_process\n"
    f"pebble.common.launch_process = lambda *a, **k: {INTERRUPT} or usual(*a, **k)",
}


@pytest.mark.parametrize("moment", AWKWARD_MOMENTS)
def test_ctrl_c_at_any_moment_ends_the_command_with_one_line(moment):
    script = "import os, signal, sys\n" + AWKWARD_MOMENTS[moment]
    script += "\nfrom splh_bench.cli import main\nsys.exit(main())"
    command = [sys.executable, "-c", script, *TABLE, "jobs=2"]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert (ended.returncode, "Traceback" in ended.stderr) == (130, False)
    assert ended.stderr.endswith("the same command resumes.\n")
    assert not record_files()


def test_an_edit_reruns_what_it_affects(own_file, monkeypatch):
    """On a copy of the package, so that its own files can be edited."""
    package = Path("copy/splh_bench")
    for source, target in (("src/splh_bench", ""), ("baselines", "baselines"), ("conf", "conf")):
        shutil.copytree(TESTS.parent / source, package / target)
    monkeypatch.setenv("PYTHONPATH", "copy")

    def rerun_after(file=None, old="", new=""):
        if file:
            text = (package / file).read_text()
            assert old in text
            (package / file).write_text(text.replace(old, new, 1))
        before = set(record_files())
        finish(start("-m", f"dataset={own_file}", "method=lsh,classifier", "jobs=1"))
        return sorted(path.name.partition("-")[0] for path in set(record_files()) - before)

    assert rerun_after() == ["classifier", "lsh"]
    (package / "report/style.py").write_text(
        (package / "report/style.py").read_text() + "\nX = 1\n"
    )
    assert rerun_after("baselines/lsh.py", "never changes", "stays") == []
    assert rerun_after("baselines/classifier.py", "argmax(", "argmin(") == ["classifier"]
    assert rerun_after("conf/method/classifier.yaml", "1.0", "2.0") == ["classifier"]
    assert rerun_after("specs.py", "\nfrom ", "\nimport math\nfrom ") == ["classifier", "lsh"]
    np.savez(own_file, X=clusters(400, 16, 8, seed=1)[0], y=np.arange(400) % 8)
    assert rerun_after() == ["classifier", "lsh"]
