"""A file or folder that a parameter names counts by its content, however the method reads it."""

from pathlib import Path

import h5py
import numpy as np
import pytest

from tests.commands.test_identity import RUN, method
from tests.helpers import write

LOGS = "\n def _finish(self): open(self.log, 'a').write('line')"
DECLARES = "\n output_parameters = ('log',)"


def save_weights(seed):
    W = np.random.default_rng(seed).normal(size=(64, 8))
    Path("weights").mkdir(exist_ok=True)
    W.tofile("weights/W.bin")
    with h5py.File("weights/W.h5", "w") as file:
        file["W"] = W


def score_and_runs(cli, *words):
    ended = cli(RUN, *words)
    return ended.out.splitlines()[2].split()[1:3], "Runs to do: 1" in ended.err


@pytest.mark.parametrize(
    ("folder", "reading"),
    [
        ("weights", "h5py.File(self.folder + '/W.h5')['W'][:]"),
        ("weights", "np.array(np.memmap(self.folder + '/W.bin', float, 'r', shape=(64, 8)))"),
        (".", "np.fromfile(self.folder + '/weights/W.bin').reshape(64, 8)"),
    ],
)
def test_other_weights_in_a_folder_give_a_new_run(cli, folder, reading):
    method(f" folder: str = '{folder}'\n def _start(self): self.W_ = {reading}", "import h5py")
    save_weights(0)
    first, _ = score_and_runs(cli)
    assert score_and_runs(cli) == (first, folder == ".")
    save_weights(1)
    assert score_and_runs(cli)[0] != first


@pytest.mark.parametrize("declaration", ["", DECLARES])
def test_a_folder_that_also_gets_a_log_is_still_an_input(cli, declaration):
    body = " folder: str = 'weights'\n log: str = 'weights/log.txt'\n def _start(self):"
    method(f"{body} self.W_ = np.fromfile('weights/W.bin').reshape(64, 8){LOGS}{declaration}")
    save_weights(0)
    assert ("output_parameters" in cli(RUN).err) == (not declaration)
    first, is_repeated = score_and_runs(cli)
    assert is_repeated == (not declaration)
    save_weights(1)
    assert score_and_runs(cli)[0] != first


def test_a_file_counts_by_its_absence_too(cli):
    body = " file: str = 'weights/W.bin'\n def _start(self):\n  super()._start()\n"
    method(f"{body}  if os.path.exists(self.file): self.W_ = np.eye(64, 8)", "import os")
    save_weights(0)
    with_it, _ = score_and_runs(cli)
    Path("weights/W.bin").unlink()
    without, is_run = score_and_runs(cli)
    assert is_run
    assert without != with_it
    save_weights(0)
    assert score_and_runs(cli) == (with_it, False)


def test_a_file_that_is_renamed_changes_its_folder(cli):
    method(" folder: str = 'weights'")
    write({"weights/a": "same"})
    cli(RUN)
    Path("weights/a").rename("weights/b")
    assert score_and_runs(cli)[1]


def test_a_result_is_not_kept_for_a_content_that_changed_under_it(cli):
    method(" file: str = 'f'\n def _finish(self): open('f', 'w').write('second')")
    for _ in range(2):
        Path("f").write_text("first")
        assert score_and_runs(cli)[1]


def test_a_misspelt_output_is_refused(cli):
    method(f" logs: str = 'log.txt'{DECLARES}")
    assert "Did you mean 'logs'" in cli(RUN, status=2).err


def test_a_tuning_belongs_to_the_files_too(cli):
    body = " folder: str = 'weights'\n scale: float = 1.0\n def _start(self): self.W_ ="
    method(
        f"{body} np.fromfile(self.folder + '/W.bin').reshape(64, 8)", keys="search: {scale: [2]}"
    )
    save_weights(0)
    cli("tune", RUN)
    assert "not tuned" not in cli(RUN).err
    save_weights(1)
    assert "a file that its parameters name has changed" in cli(RUN).err
    save_weights(0)
    assert "not tuned" not in cli(RUN).err
