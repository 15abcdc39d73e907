"""The `splh-bench` command."""

import argparse
import sys
from pathlib import Path
from typing import Any

from splh_bench.commands import datasets, experiments, scoring, sweeps
from splh_bench.commands.advice import runnable
from splh_bench.commands.config import Config, is_common, parse_overrides
from splh_bench.commands.schema import Grid
from splh_bench.commands.workspace import Workspace
from splh_bench.data.description import DatasetConfig
from splh_bench.errors import InputError
from splh_bench.files import printable
from splh_bench.report.table_formats import as_text

_USAGE = """\
Stream features through online hashing methods, and draw the tables and figures of SPLH's paper.

  splh-bench dataset=mnist method=splh bits=32 seed=0        one run
  splh-bench dataset=file dataset.path=features.npz          a run on your own features
  splh-bench -m dataset=mnist method.r=20,60,100 seed=0,1,2  a sweep, with its CSV and plot
  splh-bench experiment=table6                               a table or figure; experiment=all
  splh-bench tune dataset=mnist method.eta=1,2,4             best parameters, on a validation split
  splh-bench datasets                                        what is at hand, what would be fetched
  splh-bench score codes.mat                                 score codes that were made elsewhere
  splh-bench extract images/ features.h5                     features from images"""


def main(arguments: list[str] | None = None) -> int:
    """Return the exit status: 1 if a run failed, 2 for bad input, 130 if interrupted."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        match arguments:
            case ["score", *rest]:
                return _score(rest)
            case ["extract", *rest]:
                return _extract(rest)
            case ["tune" | "datasets" as command, *rest]:
                return _run(rest, command)
        return _run(arguments or ["--help"], None)
    except InputError as error:
        print(runnable(printable(f"Error: {error}")), file=sys.stderr)
        return 2
    except OSError as error:
        print(f"Error: {error}. Finished runs are kept.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nInterrupted. Finished work is kept; the same command resumes.", file=sys.stderr)
        return 130


def _run(arguments: list[str], command: str | None) -> int:
    parser = argparse.ArgumentParser(
        "splh-bench",
        description=_USAGE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        add_help=False,
    )
    parser.add_argument("overrides", nargs="*", metavar="key=value")
    parser.add_argument(
        "-m", "--multirun", action="store_true", help="try every combination of values"
    )
    parser.add_argument(
        "-cd", "--config-dir", type=Path, help="a folder with your own methods and configs"
    )
    parser.add_argument(
        "-h", "--help", action="store_true", help="show this, with the keys and their choices"
    )
    options = parser.parse_intermixed_args(arguments)
    config = Config(options.config_dir)
    if options.help:
        print(parser.format_help(), config.help(), sep="\n")
        return 0
    grid = parse_overrides(options.overrides)
    config.check_keys(grid)
    common = _take_common(grid)
    if command and common.get("experiment"):
        raise InputError(f"{command} takes no experiment")
    with Workspace(config, common) as workspace:
        if command == "datasets":
            if grid:
                raise InputError(f"datasets lists them all, so {next(iter(grid))} has no effect")
            datasets.list_datasets(config, workspace.datasets.folders)
        elif command == "tune":
            sweeps.tune(workspace, grid)
        elif common.get("experiment"):
            experiments.run_experiment(workspace, common["experiment"], grid)
        elif options.multirun:
            sweeps.run_sweep(workspace, grid)
        elif several := [key for key, values in grid.items() if len(values) > 1]:
            raise InputError(f"{several[0]} has several values: add -m to sweep over them")
        else:
            sweeps.run_one(workspace, grid)
    return int(workspace.n_failed > 0)


def _take_common(grid: Grid) -> dict[str, Any]:
    """Take out of the grid what holds for the whole command. Only `score` takes several values."""
    scores = list(dict.fromkeys(map(str, grid.pop("score", []))))
    common = {key: grid.pop(key) for key in list(grid) if is_common(key)}
    if several := [key for key, values in common.items() if len(values) != 1]:
        raise InputError(f"{several[0]} takes one value")
    if "dataset.path" in grid:
        grid.setdefault("dataset", ["file"])
    return {key: values[0] for key, values in common.items()} | {"score": scores}


def _score(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        "splh-bench score", description="Score binary codes under every convention."
    )
    parser.add_argument(
        "file", type=Path, help="codes and labels, in any format that dataset=file takes"
    )
    parser.add_argument(
        "--top-k", type=int, nargs="+", default=[1000], metavar="K", help="default: 1000"
    )
    parser.add_argument(
        "--queries", type=int, metavar="N", help="take the first N rows as the queries"
    )
    parser.add_argument(
        "--codes", metavar="DATABASE+QUERIES", help="the codes' variables or columns"
    )
    parser.add_argument(
        "--labels", metavar="DATABASE+QUERIES", help="the labels' variables or columns"
    )
    parser.add_argument("--samples-in", choices=("rows", "columns"), help="for square matrices")
    options = parser.parse_args(arguments)
    config = DatasetConfig(
        features=options.codes, labels=options.labels, samples_in=options.samples_in
    )
    try:
        print(as_text(scoring.score_file(options.file, config, options.top_k, options.queries)))
    except InputError as error:
        raise InputError(_with_score_options(str(error))) from error
    return 0


def _with_score_options(advice: str) -> str:
    """The file readers advise in config keys, which `score` does not take."""
    options = {"features": "--codes", "labels": "--labels", "samples_in": "--samples-in"}
    for key, option in options.items():
        advice = advice.replace(f"dataset.{key}=", f"{option} ")
    return advice


def _extract(arguments: list[str]) -> int:
    from splh_bench.commands.extraction import extract

    parser = argparse.ArgumentParser(
        "splh-bench extract", description="Compute features of images with a timm model."
    )
    parser.add_argument(
        "source",
        help="a folder of images by class, the CIFAR-10 archive, or 'cifar10' to fetch that",
    )
    parser.add_argument("output", type=Path, help="the .h5 file to write")
    parser.add_argument("--model", default="resnet18.a1_in1k", help="default: %(default)s")
    parser.add_argument("--pca", type=int, metavar="N", help="reduce the features to N dimensions")
    parser.add_argument("--device", help="cpu, cuda, …; default: the GPU if there is one")
    parser.add_argument(
        "--precision",
        choices=("float32", "bfloat16", "float16", "auto"),
        default="float32",
        help="auto takes a faster one if the hardware has it; default: %(default)s",
    )
    parser.add_argument("--batch-size", type=int, default=64, help="default: %(default)s")
    options = parser.parse_args(arguments)
    extract(Workspace(Config(), {}).datasets.folders, **vars(options))
    return 0
