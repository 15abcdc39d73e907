import json
import shutil
from pathlib import Path

import pytest

from splh_bench.metrics import task
from splh_bench.runs import records
from tests.helpers import TESTS, read_csv, record_files

STORED = TESTS / "formats" / "record_v1"


def test_a_record_of_format_1_opens_whole():
    (path,) = record_files(STORED)
    records.write_record(records.read_record(path), Path("again"))
    (written,) = record_files("again")
    assert json.loads(written.read_text()) == json.loads(path.read_text())


def test_a_record_by_older_code_is_drawn_and_flagged_but_not_trusted_for_new_results(cli):
    shutil.copytree(STORED, "outputs")
    command = "experiment=table6 dataset=digits method=hcoh bits=8 seed=0"
    stored = json.loads(record_files()[0].read_text())["checkpoints"][-1]["map"]
    assert "another version of the code" in cli(command, "train=false").out
    assert float(read_csv("outputs/tables/table6_digits.csv")[0]["map_8"]) == stored
    assert "Runs to do: 1" in cli(command).err
    assert len(record_files()) == 2


def test_a_newer_format_is_named():
    Path("record.json").write_text('{"format_version": 2}')
    with pytest.raises(ValueError, match="newer release"):
        records.read_record(Path("record.json"))


def test_a_record_says_what_made_it_and_names_no_folder(cli, own_file):
    cli([f"dataset={Path(own_file).resolve()}"])
    text = record_files()[0].read_text()
    made_by = json.loads(text)["provenance"]
    assert all(made_by[key] for key in ("versions", "cpu", "blas", "blas_threads", "threads"))
    assert "git_commit" in made_by
    assert "/" not in text


def test_the_stored_places_of_precision_are_the_evaluators():
    assert tuple(task.PRECISION_KS) == records.PRECISION_KS
