"""What the docs show is run, on small data, and what they link to exists."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests import quoted
from tests.helpers import ROOT, clusters, composer, save_mat, through_make

PAGES = [ROOT / "README.md", ROOT / "results" / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(language):
    return [
        block
        for page in PAGES
        for block in re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    ]


COMMANDS = sorted(
    {
        shlex.join(shlex.split(line, comments=True))
        for block in blocks("sh")
        for line in block.splitlines()
    }
)


@pytest.fixture(autouse=True)
def checkout(monkeypatch):
    """The folders and files that the docs speak of."""
    for name in ("MAKEFLAGS", "ARGS"):  # those of `make test`, which are meant for pytest
        monkeypatch.delenv(name, raising=False)
    for folder in ("examples", "results"):
        Path(folder).symlink_to(ROOT / folder)
    X, y = clusters(400, 16, 8)
    np.savez("features.npz", features=X, labels=y)
    save_mat("features.mat", {"feats": X, "gnd": y}, "5")
    np.savetxt("features.csv", np.c_[X, y], delimiter=",")
    shutil.copytree(ROOT / "examples" / "nearest_mean", "mine")
    np.savez("pairs.npz", gist=X[:, :10], tags=X[:, 10:], y=y)
    views = {"I": X[:, :10], "T": X[:, 10:], "L": np.eye(8)[y]}
    ends = {"te": slice(40), "tr": slice(40, None)}
    save_mat("mirflickr.mat", {f"{v}_{e}": views[v][ends[e]] for v in views for e in ends}, "5")
    np.savez(
        "other.npz",
        query_codes=X[:40] < 0.1,
        query_labels=y[:40],
        database_codes=X[40:] < 0.1,
        database_labels=y[40:],
    )
    parts = {"query": slice(40), "database": slice(40, None)}
    arrays = {"codes": X > 0, "labels": y}
    save_mat(
        "codes.mat",
        {
            f"{part}_{name}": array[rows]
            for part, rows in parts.items()
            for name, array in arrays.items()
        },
        "5",
    )


def arguments_from_make(words):
    """What the target passes to splh-bench; None if it runs something else."""
    if words[0] != "demo" and not words[0].startswith("reproduce-"):
        subprocess.run(["make", "-s", "-C", ROOT, "--dry-run", *words], check=True)
        return None
    return through_make(*words)


def scaled_down(arguments):
    """Later keys win: `digits` for a named dataset, and one method, short code and seed."""
    keys = dict(word.partition("=")[::2] for word in arguments)
    if arguments[0] in ("datasets", "inspect", "runs", "score"):
        return arguments
    if arguments[0] == "extract":
        return [*arguments, "--pca=4"]
    if arguments[0] == "export":
        return [*arguments, "dataset=digits"]
    small = ["jobs=1", "results_dir=outputs", "bits=8", "seed=0"]
    if keys.get("experiment") == "cross-modal":
        return [*arguments, *small, "dataset=digit_halves", "method=lemon", "tuning=none"]
    names = keys.get("dataset", "mnist").split(",")
    if "train" not in keys and not any(name == "file" or Path(name).is_file() for name in names):
        assert set(names) <= set(composer().files.names("dataset"))
        small += ["dataset.stream=300"] + ([] if "digit_halves" in names else ["dataset=digits"])
    if "experiment" in keys and "method" not in keys:
        small.append("method=lemon" if "digit_halves" in names else "method=hcoh")
    if arguments[0] == "tune" and not any(key.startswith("method.") for key in keys):
        small += ["method=hcoh", "budget=2"]
    if "hydra.sweeper.n_trials" in keys:
        small = [
            *(word for word in small if word not in ("seed=0", "bits=8")),
            "hydra.sweeper.n_trials=2",
        ]
    if "launcher" in keys:
        small += ["launcher.cluster=local"]
    return [*arguments, *small]


@pytest.mark.slow
@pytest.mark.parametrize("line", COMMANDS)
def test_commands(line, cli, photos, network):
    program, *arguments = shlex.split(line)
    if program == "make":
        arguments = arguments_from_make(arguments)
    elif program == "python":  # the search, whose parts have tests of their own
        shown = subprocess.check_output([sys.executable, ROOT / arguments[0], "--help"], text=True)
        assert arguments[1] in shown
        arguments = None
    else:
        assert program == "splh-bench"
    if arguments:
        assert cli(scaled_down(arguments)).out


@pytest.mark.slow
def test_the_demo_writes_the_report_that_the_docs_name(cli):
    cli([*through_make("demo"), "method=hcoh", "bits=8", "seed=0", "jobs=1"])
    text = " ".join(page.read_text("utf-8") for page in PAGES)
    (named,) = set(re.findall(r"outputs/demo/\S+\.html", text))
    assert Path(named).is_file()


@pytest.mark.parametrize("snippet", blocks("python"), ids=lambda snippet: snippet.split("\n")[-2])
def test_snippets(snippet, monkeypatch):
    monkeypatch.syspath_prepend(".")  # restores the path afterwards
    exec(snippet, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_examples_in_the_guides_are_the_files():
    files = [path.read_text("utf-8") for path in ROOT.glob("examples/*/*.py")]
    assert sorted(blocks("py")) == sorted(text.partition("\n\n")[2] for text in files)


@pytest.mark.slow
@pytest.mark.skipif(sys.version_info >= (3, 12), reason="argparse lays out its help otherwise")
def test_the_generated_pages_are_up_to_date(monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    for path, text in runpy.run_path(ROOT / "scripts" / "reference_pages.py")["pages"]().items():
        assert path.read_text("utf-8") == text, "run `make docs`"


@pytest.mark.parametrize("page", quoted.PASSAGES)
def test_quoted_numbers_are_the_published_ones(page):
    text = (ROOT / page).read_text("utf-8")
    left = f" {' '.join(quoted.numbers_in(text))} "
    for passage in quoted.PASSAGES[page]():
        in_order = f" {' '.join(passage)} "
        assert in_order in left
        left = left.replace(in_order, " | ", 1)
    if page != "docs/reference/methods.md":  # its other numbers are parameters
        assert not left.strip("| ")


def test_quoted_verdicts_are_the_published_ones():
    text = (ROOT / "docs" / "findings.md").read_text("utf-8")
    assert re.findall(r"^\| (\d+)\. .* \| (.*) \| (.*) \|$", text, re.M) == quoted.verdicts()


def test_no_published_record_comes_from_a_changed_checkout():
    for pack in ROOT.glob("results/records/*/*"):
        assert "-dirty" not in pack.read_text("utf-8"), pack


@pytest.mark.slow
def test_everything_published_is_what_todays_code_draws_from_valid_records(cli):
    assert "not run" not in cli("experiment=all reuse=results train=false verbose=true").err
    published = {*Path("results").glob("tables/*"), *Path("results").glob("figures/*.csv")}
    drawn = {*Path("outputs").glob("tables/*"), *Path("outputs").glob("figures/*.csv")}
    assert {path.name for path in drawn} == {path.name for path in published}
    for path in [*drawn, Path("outputs/report.md")]:
        text = path.read_text("utf-8")
        assert "another version of the code" not in text
        if path.name.startswith(("leaderboard", "robustness", "worth")):
            assert "Places205" not in text
        assert text == Path("results", *path.parts[1:]).read_text("utf-8"), path


def test_the_published_report_says_each_general_note_once():
    page = re.sub(r'"data:[^"]*"', "", (ROOT / "results" / "report.html").read_text("utf-8"))
    for passage in (
        "at commit",
        "bfloat16",
        "its default number of rounds",
        "no published method:",
    ):
        assert page.count(passage) == 1, passage
    for path in (ROOT / "results" / "tables").glob("table4*.md"):
        text = path.read_text("utf-8")
        assert "rebuilt" in text
        assert not re.search("commit|bfloat16", text)
