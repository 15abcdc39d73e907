"""What differs on Windows, as far as it can be had here."""

import ntpath
import os
import re
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from splh_bench import compiled
from splh_bench.files import relative
from tests.helpers import COMMAND, ROOT, write


def test_a_path_on_another_drive_stays_whole(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", ntpath.relpath)
        near, far = relative("C:/a/b", "C:/a"), relative("D:/b", "C:/a")
    assert (near, far) == ("b", str(Path("D:/b").resolve()))


@pytest.mark.slow
def test_output_survives_a_pipe_that_is_not_utf_8():
    words = "dataset=digits", "method=lsh", "dataset.label=σ", "curve=false"
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert rb"on \u03c3" in subprocess.check_output([*COMMAND, *words], env=environment)


@pytest.mark.slow
def test_a_reader_that_stops_early_is_no_error():
    reading, writing = os.pipe()
    os.close(reading)
    ended = subprocess.run([*COMMAND, "--help"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (ended.returncode, ended.stderr) == (0, b"")


@pytest.mark.slow
def test_an_accent_prints_under_an_ascii_locale():
    write({"mine/dataset/d.yaml": "defaults: [digits, _self_]\nlabel: Café"})
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [*COMMAND, "--config-dir=mine", "dataset=d", "method=lsh"]
    assert rb"Caf\xe9" in subprocess.check_output(command, env=plain)


def test_no_path_of_the_kernels_cache_passes_the_limit_of_windows(monkeypatch):
    """Numba's own part is a folder with a SHA-1 in its name, and a temporary file in that."""
    home = Path("C:/Users/a_rather_long_user_name/AppData/Local/numba/Cache")
    installed = Path("projects/" * 12, "site-packages/splh_bench/metrics/mutual_information.py")
    monkeypatch.setattr(compiled, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(compiled, "user_cache_dir", lambda *_, **__: home)
    monkeypatch.setattr(compiled, "_USERS_CACHE", "")
    folder = compiled._cache_folder(installed, f"kernels-{'0' * 16}").relative_to(Path.cwd())
    kernels = [
        f"{file.parent.name}_{'0' * 40}/{file.stem}.{name}-999.py314.10.nbc.tmp.{'0' * 16}"
        for file in (*ROOT.glob("src/**/*.py"), *ROOT.glob("baselines/*.py"))
        for name in re.findall(r"@(?:kernel|inlined)\ndef (\w+)", file.read_text("utf-8"))
    ]
    assert len(kernels) > 20
    assert len(str(folder / max(kernels, key=len))) < 260
