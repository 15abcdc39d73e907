"""Whoever edits code that decides a result never sees an old score."""

import shutil
import subprocess
from pathlib import Path

import pytest

from splh_bench import fingerprint
from tests.commands.processes import finish, start
from tests.helpers import COMMAND, ROOT, read_csv, write


@pytest.mark.parametrize(
    ("line", "helper"),
    [
        ("import helper", "helper.py"),
        ("def f():\n import helper", "helper.py"),
        ("def f():\n from helper import X", "helper.py"),
        ("def f():\n from tools import helper", "tools/helper.py"),
        ("def f():\n import tools.helper as h", "tools/__init__.py"),
        ("def f():\n from . import near", "own/near.py"),
        ("def f():\n importlib.import_module('helper')", "helper.py"),
    ],
)
def test_a_helper_counts_however_it_is_imported(monkeypatch, line, helper):
    files = "helper.py", "tools/__init__.py", "tools/helper.py", "own/near.py", "other.py"
    write({"own/method.py": line, **dict.fromkeys(files, "X = 1")})
    monkeypatch.syspath_prepend(Path.cwd())

    def digest_after(edits):
        write(edits)
        return fingerprint.code_digest("own.method")

    before = digest_after({})
    assert digest_after({helper: '"""Prose."""\nX = 1  # more', "other.py": "X = 2"}) == before
    assert digest_after({helper: "X = 2"}) != before


@pytest.mark.slow
def test_a_compiled_kernel_follows_an_edit_to_another_file():
    write(
        {
            "mine/factor.py": "FACTOR = 1.0",
            "mine/method/m.yaml": "_target_: compiled_method.M",
            "mine/compiled_method.py": "import numba\nfrom factor import FACTOR\n"
            "from splh_bench import OnlineHasher\n"
            "@numba.njit(cache=True)\ndef scale(P): return P * FACTOR\n"
            "class M(OnlineHasher):\n def _update(self, X, y): pass\n"
            " def _project(self, X): return scale(X @ self.W_)",
        }
    )
    command = [*COMMAND, "--config-dir=mine", "dataset=digits", "method=m", "curve=false"]
    counts = []
    for factor in ("1.0", "0.00"):
        write({"mine/factor.py": f"FACTOR = {factor}"})
        subprocess.run(command, check=True, capture_output=True)
        counts.append(int(read_csv("outputs/runs.csv")[0]["distinct_codes"]))
    assert counts[0] > counts[1] == 1


SWEEP = "-m dataset=digits method=lsh,classifier bits=8 jobs=1"


@pytest.mark.slow
def test_own_records_go_by_the_code_and_reused_ones_by_its_versions(monkeypatch):
    """On a copy of the package, so that its own files can be edited."""
    package = Path("copy/splh_bench")
    for source, target in (("src/splh_bench", ""), ("baselines", "baselines"), ("conf", "conf")):
        shutil.copytree(ROOT / source, package / target)
    monkeypatch.setenv("PYTHONPATH", "copy")

    def said(*words):
        return finish(start(*SWEEP.split(), *words))

    def edit(file, old, new):
        text = (package / file).read_text()
        assert old in text
        (package / file).write_text(text.replace(old, new, 1))

    said("results_dir=published")
    shutil.copytree("published", "own")
    edit("runs/streaming.py", "\nfrom ", "\nimport math\nfrom ")
    assert "Runs to do: 0" in said("reuse=published")
    assert "Runs to do: 2" in (error := said("results_dir=own"))
    assert "reuse=own" in error
    edit("baselines/lsh.py", "    def ", "    version = 99\n\n    def ")
    assert "Runs to do: 1" in said("reuse=published", "results_dir=second")
    edit("records/code_version.py", "CORE_VERSION = ", "CORE_VERSION = 9")
    assert "Runs to do: 2" in said("reuse=published", "results_dir=third")
