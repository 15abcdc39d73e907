"""Table IV ends with a table by any route, and advice works as it is typed."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import h5py
import pytest

from splh_bench import command_text
from splh_bench.config.job_config import JobConfig
from splh_bench.paper import numbers
from tests.data.test_downloads import server  # noqa: F401
from tests.helpers import ROOT, clusters, read_csv, save_mat, through_make, write

TABLE = "experiment=table4 method=lsh bits=8 seed=0"
X, Y = clusters(1200, 8, 10)


@pytest.fixture
def small_cifar(monkeypatch):
    """The real configs, but that 1,200 × 8 is the paper's shape."""
    section = JobConfig.section

    def smaller(self, group, **options):
        found = section(self, group, **options)
        if found.get("shape") == [60000, 4096]:
            return found | {"shape": [1200, 8], "queries_per_class": 5, "stream": 99}
        return found

    monkeypatch.setattr(JobConfig, "section", smaller)


def rebuild():
    with h5py.File("data/cifar10_vgg16.h5", "w") as file:
        file["features"], file["labels"] = X, Y


def authors(path="data/CIFAR10_VGG16_fc7.mat"):
    save_mat(path, {"features": X[::-1], "labels": Y[::-1, None]}, "5")
    return Path(path).read_bytes()


def assert_used(ended, words, stem):
    assert words in ended.out.splitlines()[0]
    assert words in next(line for line in ended.err.splitlines() if "items" in line)
    assert words in re.search(r"\\caption.*", Path(f"outputs/tables/{stem}.tex").read_text())[0]


@pytest.mark.slow
def test_the_authors_file_comes_first_and_the_rebuilt_one_last(cli, small_cifar):
    rebuild()
    ended = cli(TABLE)
    assert_used(ended, "features rebuilt", "table4_cifar10_vgg16")
    assert "with timm) takes the place of CIFAR-10" in ended.err.splitlines()[0]
    assert "not the authors' own" in Path("outputs/tables/table4_cifar10_vgg16.md").read_text()
    assert "CIFAR10_VGG16_fc7.mat is missing" in cli(TABLE, "dataset=cifar10", status=2).err
    authors()
    assert_used(cli(TABLE), "the authors' features", "table4_cifar10")


def test_only_the_papers_protocol_is_set_beside_its_numbers(cli, small_cifar, monkeypatch):
    rebuild()
    assert "difference" not in cli(TABLE, "method=hcoh").out
    monkeypatch.setitem(numbers._SIZES, "cifar10", (5, 99, None))
    cli(TABLE, "method=hcoh,splh jobs=1")
    rows = read_csv("outputs/tables/table4_cifar10_vgg16_comparison.csv")
    assert [row["map_paper"] for row in rows] == ["0.536", "0.635"]


@pytest.mark.slow
def test_a_stand_in_takes_a_place_only_where_nothing_better_does(cli, small_cifar):
    rebuild()
    with h5py.File("data/cifar10_resnet18.h5", "w") as file:
        file["features"], file["labels"] = X[:, :4], Y
    small = (
        "experiment=fig11 method=lsh bits=8 seed=0 dataset.stream=99 dataset.queries_per_class=5"
    )
    assert [run["dataset"] for run in cli(small).runs] == ["cifar10_vgg16"]
    Path("data/cifar10_vgg16.h5").unlink()
    assert cli(small).runs[0]["dataset"] == "cifar10_resnet18"


@pytest.mark.slow
def test_the_authors_file_is_downloaded_only_on_request(cli, small_cifar, server):  # noqa: F811
    rebuild()
    assert_used(cli(TABLE), "features rebuilt", "table4_cifar10_vgg16")
    assert not server.requests
    server.files["places"] = authors("served.mat")  # behind Drive's confirmation page
    assert_used(cli(TABLE, "dataset=cifar10"), "the authors' features", "table4_cifar10")
    assert_used(cli(TABLE), "the authors' features", "table4_cifar10")


@pytest.mark.slow
def test_table_5_tries_places205_before_it_draws_the_stand_in(cli, shipped_data, server):  # noqa: F811
    server.fault = "dead link"
    ended = cli("experiment=table5 method=lsh bits=8 seed=0")
    assert re.search("download failed.*404.*reproduce nothing.*Runs to do", ended.err, re.S)
    assert_used(ended, "stand-in", "table5_cifar100_resnet18")


@pytest.mark.slow
def test_a_clone_has_the_published_features_unless_the_user_has_their_own(cli, shipped_data):
    ended = cli(TABLE.replace("lsh", "hcoh"), f"reuse={ROOT / 'results'}")
    assert "Runs to do: 0" in ended.err  # so the content is that of the published records
    assert_used(ended, "features rebuilt", "table4_cifar10_vgg16")
    rebuild()
    assert "1,200 items" in cli(TABLE).err


@pytest.mark.slow
def test_the_clones_files_serve_only_their_own_content(cli, shipped_data):
    other = "files: {mnist/train-labels-idx1-ubyte.gz: 'md5:0'}"
    write({"mine/dataset/shorter.yaml": "defaults: [mnist, _self_]\nstream: 99"})
    write({"mine/dataset/fashion.yaml": f"defaults: [mnist, _self_]\n{other}"})
    assert "70,000 items" in cli("data --config-dir mine dataset=shorter").out
    assert "is missing" in cli("data --config-dir mine dataset=fashion", status=2).err
    for key in ("shipped=null", "build.pca=5"):
        assert "is missing" in cli(f"dataset=cifar100_resnet18 dataset.{key}", status=2).err


@pytest.mark.slow
@pytest.mark.parametrize("name", ["mnist", "cifar10_vgg16", "cifar100_resnet18"])
def test_an_installed_package_says_how_to_read_a_clones_files(cli, name):
    (key,) = re.findall(r"data_dir=CLONE[\w/]+", cli(f"dataset={name}", status=2).err)
    listed = cli("datasets", [key.replace("CLONE", str(ROOT))]).out
    assert re.search(rf"^{name} +present", listed, re.M)


def test_with_no_route_make_commands_show_our_table_and_build_the_features(cli, monkeypatch):
    Path("Makefile").touch()
    monkeypatch.setattr(command_text, "CHECKOUT", Path.cwd())
    build, redraw = (
        [word for word in shlex.split(command) if not word.startswith("VENV=")]
        for command in re.findall(r"  make (.*)", cli(TABLE, status=2).err)
    )
    assert through_make(*redraw) == ["experiment=table4", "reuse=results", "train=false"]
    assert through_make(*build) == ["data", "dataset=cifar10_vgg16"]


@pytest.mark.slow
def test_outside_a_checkout_the_command_runs_without_anything_on_the_path(cli, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    (command,) = re.findall(r".* data dataset=.*", cli(TABLE, status=2).err)
    ended = subprocess.run(
        f"{command} dataset.shipped=null", shell=True, capture_output=True, text=True
    )
    assert "cifar-10-python.tar.gz is missing, and SPLH_OFFLINE forbids" in ended.stderr


def test_an_advised_install_goes_into_this_environment():
    python, *rest = shlex.split(command_text.install_command("x"))
    assert Path(python).absolute() == Path(sys.executable)
    assert rest == ["-m", "pip", "install", "x"]


@pytest.mark.slow
@pytest.mark.parametrize("under_make", [False, True])
def test_advised_keys_can_be_added_as_they_stand(cli, under_make):
    def run(keys, status):
        words = ["experiment=table4", *keys]
        return cli(through_make("reproduce-table4", *keys) if under_make else words, status=status)

    rebuild()
    small = ["method=lsh", "bits=8", "seed=0"]
    advised = run([*small, "dataset=cifar10"], 2).err.split()[-1]
    assert run([*small, advised], 0).out.startswith("Table IV")

    save_mat("odd (1).mat", {"a": X, "b": Y[:, None], "c": X}, "5")
    small.append("dataset=odd (1).mat")
    keys = re.findall(r"dataset\.\w+=NAME", run(small, 2).err)[:2]
    keys = [key.replace("NAME", name) for key, name in zip(keys, "ab", strict=True)]
    assert run([*small, *keys], 0).out.startswith("Table IV")


def test_make_passes_any_key_and_path_as_text():
    path = 'it\'s "$(shell touch ran)" `id` é, (1).npz'
    keys = f"DATASET={path}", "JOBS=2", f"dataset.label={path}", "seed=range(3)"
    expected = ["experiment=fig5", f"dataset={path}", "jobs=2", *keys[2:]]
    assert through_make("reproduce-fig5", *keys) == expected
    assert not (ROOT / "ran").exists()


@pytest.mark.parametrize("words", ["reproduce-table6 BITS=8", "test dataset=digits"])
def test_make_refuses_a_key_that_it_would_ignore(words):
    ended = subprocess.run(["make", "-n", "-C", ROOT, *words.split()], capture_output=True)
    assert ended.returncode
    assert b"is no variable of make here" in ended.stderr
