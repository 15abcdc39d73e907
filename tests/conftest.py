import os
import signal
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from splh_bench.cli import main
from splh_bench.data import sources
from splh_bench.runs.launchers.local import Processes
from tests.helpers import ROOT, TESTS, clusters, read_csv

pytest_plugins = ["tests.images"]

_USERS_DATA = Path(os.environ.get("SPLH_DATA_DIR", "data")).resolve()
_SHIPPED = sources.SHIPPED
_PLUG_INS = [ROOT / "examples", *(path.parent for path in TESTS.glob("commands/*/method"))]

# A suite that is started in the background inherits an ignored Ctrl-C, and would pass that on.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test has its own folders and one BLAS thread, no real data, and no downloads."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("SPLH_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("SPLH_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("SPLH_OFFLINE", "1")
    monkeypatch.setattr(sources, "SHIPPED", tmp_path / "no clone")
    (tmp_path / "data").mkdir()
    with threadpool_limits(1), forgetting_plug_ins(tmp_path):
        yield


@contextmanager
def forgetting_plug_ins(folder):
    """A command has a process of its own, but here the next one may have a plug-in of its name."""
    imported = set(sys.modules)
    try:
        yield
    finally:
        names = sys.modules.keys() - imported
        specs = {name: repr(getattr(sys.modules[name], "__spec__", None)) for name in names}
        for name in names:
            if any(str(one) in specs[name] for one in (folder, *_PLUG_INS)):
                del sys.modules[name]


@pytest.fixture(autouse=True)
def without_worker_processes(request, monkeypatch):
    """A worker takes seconds to start, so only the slow tests have real ones."""

    def in_turn(processes, jobs):
        for place, job in enumerate(jobs):
            yield place, processes.in_this_process(job)

    if not any(map(request.node.get_closest_marker, ("slow", "slurm"))):
        monkeypatch.setattr(Processes, "__call__", in_turn)


@pytest.fixture
def shipped_data(request, monkeypatch):
    """Let the test find the datasets that a clone holds."""
    assert request.node.get_closest_marker("slow")
    monkeypatch.setattr(sources, "SHIPPED", _SHIPPED)


@pytest.fixture
def real_data(monkeypatch):
    """Point at the user's data folder, or skip the test if the named file is not in it."""

    def use(name):
        if not (_USERS_DATA / name).exists():
            pytest.skip(f"needs {name} in SPLH_DATA_DIR")
        monkeypatch.setenv("SPLH_DATA_DIR", str(_USERS_DATA))
        return _USERS_DATA / name

    return use


@dataclass
class Ended:
    status: int
    out: str
    err: str

    @property
    def runs(self):
        return read_csv("outputs/runs.csv")


@pytest.fixture
def cli(capsys, tmp_path):
    """Run the command in this process, and require the given exit status."""

    def run(*arguments, status=0):
        words = [word for a in arguments for word in (a.split() if isinstance(a, str) else a)]
        with forgetting_plug_ins(tmp_path):
            ended = Ended(main(words), *capsys.readouterr())
        assert ended.status == status, ended.err
        return ended

    return run


@pytest.fixture
def own_file():
    X, y = clusters(400, 16, 8)
    np.savez("own.npz", features=X, labels=y)
    return "own.npz"
