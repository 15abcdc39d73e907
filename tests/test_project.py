"""The package as users install and extend it."""

import ast
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.helpers import ROOT, read_csv, write


def run(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_core_reaches_baselines_only_through_configs():
    """import-linter checks the other directions; it cannot see this mapped folder."""
    imports = [
        ast.unparse(node)
        for path in (ROOT / "src").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
    ]
    assert len(imports) > 100
    assert not [line for line in imports if "baselines" in line]


def test_the_report_names_no_method_or_dataset():
    names = {path.stem for group in ("method", "dataset") for path in ROOT.glob(f"conf/{group}/*")}
    texts = {
        node.value
        for path in ROOT.glob("src/splh_bench/report/**/*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Constant)
    }
    assert len(texts) > 100
    assert not texts & names


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_runs_outside_the_checkout(origin, monkeypatch):
    source = Path("source").resolve()
    for folder in ("src", "baselines", "conf"):
        shutil.copytree(
            ROOT / folder,
            source / folder,
            ignore=shutil.ignore_patterns("__pycache__", "*.egg-info"),
        )
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, source)
    if origin == "wheel":
        run(
            sys.executable, "-m", "build", "--no-isolation", "--outdir=dist", source
        )  # via an sdist
        (requirement,) = Path("dist").glob("*.whl")
    else:
        for step in ("init", "add .", "-c user.name=t -c user.email=t@example.org commit -m t"):
            run("git", *step.split(), cwd=source)
        requirement = f"git+{source.as_uri()}"
    venv.create("fresh")
    # The dependencies are borrowed. A listed folder's own .pth files, such as ours, are not read.
    (packages,) = Path("fresh").glob("lib/python*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    monkeypatch.delenv("PYTHONPATH", raising=False)
    install = "-m pip install --no-index --no-deps --no-build-isolation --ignore-installed"
    run("fresh/bin/python", *install.split(), requirement)
    shutil.rmtree(source)

    installed = packages / "splh_bench"
    for folder, target in (("src/splh_bench", ""), ("baselines", "baselines"), ("conf", "conf")):
        for path in (ROOT / folder).rglob("*.*"):
            if "__pycache__" not in path.parts:
                assert (installed / target / path.relative_to(ROOT / folder)).exists()
    choices = "experiment=table6 dataset=digits method=splh,lsh bits=16 seed=0 jobs=1"
    assert "Table VI" in run("fresh/bin/splh-bench", *choices.split())
    assert list(installed.rglob("*.nbi")), "the kernels were not compiled from the installed copy"
    splh, lsh = read_csv("outputs/tables/table6_digits.csv")
    assert float(splh["map_16"]) > float(lsh["map_16"])


@pytest.mark.slow
def test_a_method_from_outside_joins_tables_and_figures_without_rerunning_the_rest(cli):
    folder, choices = ROOT / "examples" / "nearest_mean", "dataset=digits bits=8 seed=0 jobs=1"
    cli("experiment=fig5", choices)
    assert "Runs to do: 1." in cli([f"--config-dir={folder}"], "experiment=fig5", choices).err
    assert "Runs to do: 0." in cli([f"--config-dir={folder}"], "experiment=table6", choices).err
    assert "Nearest mean & 0." in Path("outputs/tables/table6_digits.tex").read_text()
    assert read_csv("outputs/figures/fig5_digits.csv")[-1]["line"] == "Nearest mean"


@pytest.mark.parametrize("version", ["3.10", "3.15"])
def test_make_refuses_another_python_in_one_line(version):
    write({"python": f"#!/bin/sh\necho {version}"})
    Path("python").chmod(0o755)
    words = f"PYTHON={Path('python').resolve()}", f"VENV={Path('venv').resolve()}"
    command = ["make", "-s", "-C", ROOT, "install", *words]
    ended = subprocess.run(
        command, capture_output=True, text=True, env={"PATH": os.environ["PATH"]}
    )
    (line,) = ended.stderr.splitlines()
    assert "needs Python 3.11 to 3.14" in line
    assert version in line
    assert not Path("venv").exists()
