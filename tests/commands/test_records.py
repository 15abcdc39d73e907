"""Stored records: old formats open, and no file in their folder can do harm."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from splh_bench.metrics import search_set
from splh_bench.records import record as records
from splh_bench.records import store
from splh_bench.records.record_format import from_line, to_line
from tests.helpers import ROOT, TESTS, read_csv, record_files

FORMATS = TESTS / "formats"
TABLE = "experiment=table6 dataset=digits method=hcoh bits=8 seed=0"
SWEEP = "-m dataset=digits method=lsh bits=8 jobs=1"


def pack(folder="outputs"):
    script = ROOT / "scripts" / "pack_records.py"
    return subprocess.run([sys.executable, script, folder], capture_output=True, text=True)


def holds_all_of(new, old):
    """Settings that came later are added with their defaults."""
    if isinstance(old, dict):
        return all(key in new and holds_all_of(new[key], old[key]) for key in old)
    return new == old


def test_a_record_of_format_1_opens_whole():
    (path,) = record_files(FORMATS / "record_v1")
    old = json.loads(path.read_text())
    new = json.loads(to_line(record := from_line(path.read_bytes())))
    assert path.name.endswith(f"{record.key}.json")
    assert new["code"]["method"] == old["code"]
    assert new["spec"]["dataset"]["place_of"] == old["spec"]["dataset"].pop("role")
    assert holds_all_of(new["spec"], old["spec"])
    assert all(new[key] == old[key] for key in ("curve", "checkpoints", "provenance", "created"))


@pytest.mark.parametrize("folder", ["record_v2", "record_v3", "record_v4"])
def test_a_record_of_a_later_format_opens_whole(folder):
    (path,) = record_files(FORMATS / folder)
    store.write_record(from_line(path.read_bytes()), Path("again"))
    (written,) = record_files("again")
    others = {"checksum": "", "format_version": 0}
    old, new = (json.loads(file.read_text()) | others for file in (path, written))
    assert written.name.rpartition("-")[0] == path.name.rpartition("-")[0]
    assert holds_all_of(new, old)


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["record_v1", "record_v2", "pack_v1"])
def test_a_record_by_older_code_is_drawn_and_flagged_but_not_trusted(cli, folder):
    shutil.copytree(FORMATS / folder, "outputs")
    (path,) = Path("outputs").glob("records/*/*")
    stored = json.loads(path.read_text().splitlines()[-1])["checkpoints"][-1]["map"]
    assert "another version of the code" in cli(TABLE, "train=false").out
    assert float(read_csv("outputs/tables/table6_digits.csv")[0]["map_8"]) == stored
    assert "Runs to do: 1" in cli(TABLE).err
    assert path.exists()


@pytest.mark.slow
def test_records_of_the_former_splh_classes_open_as_their_presets(cli):
    shutil.copytree(FORMATS / "record_v2_splh", "outputs")
    old = cli("-m dataset=digits method=splh_balanced,splh_fitted,splh_literal bits=8 train=false")
    assert [run["method"] for run in old.runs] == ["splh_balanced", "splh_fitted", "splh_literal"]
    for number, run in enumerate(old.runs):
        cli(shlex.split(run["command"])[1:], f"curve=false results_dir=again{number}")
        (again,) = read_csv(f"again{number}/runs.csv")
        assert float(again["map"]) == pytest.approx(float(run["map"]), abs=1e-3)
    assert "has no record" in cli("dataset=digits method=splh bits=8 train=false", status=2).err


@pytest.mark.slow
def test_a_newer_format_is_named_and_left_alone(cli):
    cli(TABLE)
    (path,) = record_files()
    newer = {path: '{"format_version": 99}', path.with_name("hcoh.jsonl"): '{"pack_version": 2}\n'}
    for file, text in newer.items():
        file.write_text(text)
    error = cli(TABLE).err
    assert all(f"Leaving {file} alone: a newer release" in error for file in newer)
    assert "damaged" not in error
    assert "Runs to do: 0" in cli(TABLE).err
    assert "Nothing was packed" in pack().stderr
    assert {file: file.read_text() for file in newer} == newer


@pytest.mark.slow
def test_odd_files_among_the_records_stop_nothing(cli):
    cli(TABLE)
    folder = record_files()[0].parent
    (folder / "link.json").symlink_to("nowhere")
    (folder / "folder.json").mkdir()
    (folder / os.fsdecode(b"\xff.json")).write_text("{")
    (folder.parent / "gone").symlink_to("nowhere")
    error = cli(TABLE, "seed=1").err
    assert all(name in error for name in ("link.json", "folder.json", r"\xff.json"))
    cli(TABLE, "seed=2")
    assert len(cli(TABLE, "train=false").runs) == 3


def test_a_data_file_whose_name_is_not_utf8_harms_nothing(cli, own_file):
    odd = Path(own_file).rename(os.fsdecode(b"caf\xe9.npz"))
    assert cli([f"dataset={odd}"], "experiment=fig5 method=lsh bits=8 seed=0").runs
    assert {run["dataset"] for run in cli(TABLE).runs} == {r"caf\xe9.npz", "digits"}


def test_a_long_name_gets_an_output_of_its_own(cli):
    for end in "ab":
        cli(TABLE, [f"dataset.name={'é' * 150}{end}"], "ties=average")
    assert len(list(Path("outputs/tables").glob("*.tex"))) == 4


@pytest.mark.parametrize("blocked", ["outputs", "outputs/tables", "outputs/records"])
def test_a_folder_that_cannot_be_written_is_refused_before_training(cli, blocked):
    Path(blocked).parent.mkdir(exist_ok=True)
    Path(blocked).touch()  # unlike a missing permission, this stops root too
    assert cli(TABLE, status=2).err.startswith(f"Error: Cannot write to the folder {blocked}")


@pytest.mark.slow
def test_packed_records_serve_as_before_and_keep_their_text(cli):
    runs = cli(SWEEP, "seed=2,0,1").runs
    lines = [path.read_text() for path in record_files()]
    assert "Packed 3 records into 1 files" in pack().stdout
    packed = Path("outputs/records/digits/lsh.jsonl")
    assert packed.read_text().splitlines(keepends=True)[1:] == lines
    ended = cli(SWEEP, "seed=0,1,2")
    assert ("Runs to do: 0" in ended.err, ended.runs) == (True, runs)
    packed.write_text(packed.read_text().replace('"seed":1', '"seed":7'))
    error = cli(SWEEP, "seed=0,1,2").err
    assert f"damaged record {packed}:3" in error
    assert "Runs to do: 1" in error


@pytest.mark.slow
def test_runs_csv_is_what_a_fresh_one_would_be_whatever_happened(cli):
    def check():
        kept = cli(SWEEP).runs
        Path("outputs/runs.csv").unlink()
        assert cli(SWEEP).runs == kept
        return len(kept)

    cli(SWEEP, "seed=0,1,2")
    cli(SWEEP, "seed=1 curve=true")
    cli(SWEEP, "method=hcoh")
    assert check() == 9
    record_files()[-1].unlink()
    assert check() == 8
    record_files()[-1].write_text("")
    assert check() == 2
    Path("outputs/runs.csv").write_text("saved;by;a;spreadsheet")
    assert check() == 2


def test_packing_keeps_an_older_curve_of_the_same_versions(cli):
    cli(SWEEP, "curve=true")
    (path,) = record_files()
    curve = from_line(path.read_bytes())
    path.unlink()
    cli(SWEEP)
    curve.code["method"] = "other code"
    store.write_record(curve, Path("outputs"))
    assert len(record_files()) == 2
    pack()
    assert "Runs to do: 0" in cli(SWEEP, "curve=true reuse=outputs").err


@pytest.mark.slow
def test_packing_keeps_a_score_that_the_record_with_the_curve_lacks(cli):
    both = "curve=true", "score=ndcg"
    for keys in both:
        cli(SWEEP, keys)
    assert "Packed 2 records" in pack().stdout
    assert all("Runs to do: 0" in cli(SWEEP, keys).err for keys in both)


def test_a_record_says_what_made_it_and_names_no_folder(cli, own_file):
    cli([f"dataset={Path(own_file).resolve()}"])
    text = record_files()[0].read_text()
    made_by = json.loads(text)["provenance"]
    assert all(made_by[key] for key in ("versions", "cpu", "blas", "blas_threads", "threads"))
    assert "git_commit" in made_by
    assert "/" not in text.replace("score/", "")


def test_the_stored_places_of_precision_are_the_evaluators():
    assert tuple(search_set.PRECISION_KS) == records.PRECISION_KS
