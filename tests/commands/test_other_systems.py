"""What differs on Windows, as far as it can be had here."""

import ntpath
import os
import subprocess
from pathlib import Path

import pytest

from splh_bench.files import relative
from tests.helpers import COMMAND, write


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
