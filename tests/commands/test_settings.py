"""No setting is silently ignored, and no two files share their results."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.helpers import clusters, write

SMALL = "bits=8 seed=0 jobs=1"


def test_parameters_are_tuned_for_a_dataset_of_ones_own(cli, own_file):
    write(
        {
            "mine/dataset/my_dataset.yaml": f"path: {own_file}",
            "mine/method/tuned.yaml": "defaults: [classifier, _self_]\n"
            "tuned: {my_dataset: {ridge: 0.1}, file: {ridge: 5}}",
        }
    )
    runs = cli(
        f"--config-dir=mine -m dataset=my_dataset,{own_file},digits method=tuned", SMALL
    ).runs
    ridges = {run["dataset"]: run["method.ridge"] for run in runs}
    assert ridges == {"my_dataset": "0.1", own_file: "5.0", "digits": "1.0"}


def test_a_name_changes_no_parameter(cli):
    runs = cli("dataset=digits dataset.name=other method=bsodh curve=false").runs
    assert (runs[0]["dataset"], runs[0]["method.longest_chunk"]) == ("other", "250")


@pytest.mark.slow
def test_the_three_jobs_of_a_role_can_be_set_apart(cli, own_file):
    runs = cli(f"dataset={own_file} method=hcoh dataset.parameters_of=places205 curve=false").runs
    assert runs[0]["method.eta"] == "0.1"
    write({"mine/experiment/two.yaml": "title: T\ndatasets: []\nparts: [table4, table6]"})
    keys = f"--config-dir=mine experiment=two dataset={own_file} method=adapthash {SMALL}"
    ended = cli(keys, "dataset.place_of=cifar10")
    assert ended.out.startswith("Table IV:")
    assert {run["method.alpha"] for run in ended.runs} == {"", "0.8"}  # that for any file
    ended = cli(keys, "dataset.role=cifar10")
    assert ended.out.startswith("Table IV:")
    assert {run["method.alpha"] for run in ended.runs} == {"", "0.8", "0.9"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("grid: {method: [lsh], sede: [1]}", "Did you mean 'seed'"),
        ("variants: {a: {method: lsh, dataset.strem: 9}}", "Did you mean 'dataset.stream'"),
        ("grid: {method: [lsh], jobs: 1}", "jobs holds for a whole command"),
        ("grid: {method: [lsh], dataset: mnist}", "under datasets"),
        ("curves: true", "Did you mean 'curve'"),
        ("report: [table6]", "report has no effect beside draw"),
        ("parts: [table6]", "either draw or parts"),
    ],
)
def test_a_mistake_in_an_experiment_is_named(cli, text, message):
    write({"mine/experiment/e.yaml": f"title: T\ndraw: a.b\ndatasets: [digits]\n{text}"})
    error = cli("--config-dir=mine experiment=e", status=2).err
    assert error.startswith("Error: experiment/e.yaml: ")
    assert message in error


def test_a_misspelt_key_under_tuned_is_refused_on_any_dataset(cli):
    write({"mine/method/m.yaml": "defaults: [hcoh, _self_]\ntuned: {cifar10: {etta: 1}}"})
    assert "'method.eta'?" in cli("--config-dir=mine dataset=digits method=m", status=2).err


@pytest.mark.slow
@pytest.mark.parametrize("train", ["true", "false"])
def test_the_caption_gives_the_stream_that_there_was(cli, train):
    command = "experiment=table6 dataset=digits split=validation method=lsh", SMALL
    cli(*command)
    ended = cli(*command, f"train={train}")
    assert "a stream of 7" in ended.out
    assert "a stream of 7" in ended.err


def test_an_experiment_follows_curve(cli):
    assert len(cli("experiment=table6 dataset=digits method=lsh curve=true", SMALL).runs) == 6


@pytest.mark.slow
def test_a_report_skips_the_parts_that_a_choice_would_undo(cli):
    write(
        {"mine/experiment/two.yaml": "title: T\ndatasets: [digits]\nparts: [unseen, diagnostics]"}
    )
    ended = cli("--config-dir=mine experiment=two split=validation method=lsh verbose=true", SMALL)
    assert "Unseen classes sets split itself" in ended.err
    assert not list(Path("outputs/tables").glob("unseen*"))


@pytest.fixture
def namesakes(cli):
    for seed, folder in enumerate(("vgg", "resnet")):
        Path(folder).mkdir()
        X, y = clusters(200, 8, 4, seed)
        np.savez(f"{folder}/features.npz", X=X, y=y)

    def table(folder, *keys, status=0):
        keys = f"experiment=table6 dataset={folder}/features.npz method=lsh", SMALL, *keys
        return cli(*keys, status=status)

    return table


@pytest.mark.slow
def test_files_of_one_name_keep_their_own_results(namesakes):
    tables = {folder: namesakes(folder).out for folder in ("vgg", "resnet")}
    assert "on resnet/features.npz" in tables["resnet"]
    assert len(list(Path("outputs/tables").glob("*npz.csv"))) == 2
    for folder, table in tables.items():
        assert namesakes(folder).out == table
        assert namesakes(folder, "train=false").out == table


@pytest.mark.slow
def test_another_files_scores_are_never_drawn_in_its_place(namesakes):
    namesakes("vgg")
    assert "no records of resnet/features.npz" in namesakes("resnet", "train=false", status=2).err
    Path("resnet/features.npz").unlink()
    advice = namesakes("resnet", "train=false", status=2).err.split()[-1]
    assert advice == "dataset.name=features.npz"
    namesakes("resnet", "train=false", advice)


def test_a_file_that_is_moved_or_edited_keeps_its_name(namesakes):
    namesakes("vgg")
    shutil.copytree("vgg", "copy")
    assert "Runs to do: 0" in namesakes("copy").err
    shutil.copy("resnet/features.npz", "vgg")
    assert "on features.npz" in namesakes("vgg").out


def test_one_command_tells_them_apart_too(cli, namesakes):
    runs = cli("-m dataset=vgg/features.npz,resnet/features.npz method=lsh", SMALL).runs
    assert {run["dataset"] for run in runs} == {"features.npz", "resnet/features.npz"}


@pytest.mark.parametrize("role", ["cifar10", "mnist", "cifar10_vgg16", "mirflickr_tags"])
def test_a_role_gives_a_file_just_the_parameters_of_that_dataset(cli, own_file, role):
    for method in ("okh", "adapthash", "sdoh"):
        shown = f"--cfg job --package method method={method}"
        assert (
            cli(shown, f"dataset={own_file} dataset.role={role}").out
            == cli(shown, f"dataset={role}").out
        )


def test_a_role_reaches_the_run(cli, own_file):
    for keys, n_anchors in {"": "0", "dataset.role=cifar10": "300"}.items():
        shutil.rmtree("outputs", ignore_errors=True)
        (run,) = cli(f"dataset={own_file} method=okh bits=8 curve=false", keys).runs
        assert run["method.n_anchors"] == n_anchors
