"""Search the interpretations of OKH's update for the one nearest to the paper's numbers.

Matching those numbers is the purpose here. So all scores are on the validation split, at seeds that
no table uses.

Each round crosses the survivors with more switches, scores them on its cells, and keeps the
nearest. `python scripts/readings/search_okh.py okh results/readings` writes every score to a CSV.
"""

import argparse
import itertools
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np
from open_okh import OpenOKH, kernel_features
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from splh_bench import OnlineHasher, evaluate
from splh_bench.config.composer import Composer
from splh_bench.config.hydra_internals import own_hydra_state
from splh_bench.data.stored import mean_of
from splh_bench.errors import DivergenceError
from splh_bench.files import write_text
from splh_bench.paper import numbers
from splh_bench.planning.grid import plan
from splh_bench.planning.workspace import Workspace
from splh_bench.report.text import csv_text
from splh_bench.unit_length import unit_rows

Reading = dict[str, Any]

DATASETS = {"mnist": "mnist", "cifar10": "cifar10_vgg16"}
SEEDS = (100, 101, 102)
_STREAM, _QUERIES, _EVERY_NTH_ITEM = 20_000, 1000, 8


class Cell(NamedTuple):
    """One of the paper's mAP figures."""

    dataset: str
    bits: int

    def __str__(self) -> str:
        return f"{DATASETS[self.dataset]}_{self.bits}"


def cells(*lengths: int) -> list[Cell]:
    return [Cell(dataset, bits) for dataset in DATASETS for bits in lengths]


@dataclass
class Round:
    cells: list[Cell]
    keep: int
    """How many survive."""
    switches: dict[str, list[Any]] = field(default_factory=dict)
    n_seeds: int = 1
    also: list[Reading] = field(default_factory=list)
    """Scored for comparison. The empty reading of OKH is `method=okh`."""

    def cross(self, survivors: list[Reading]) -> list[Reading]:
        readings = [
            reading | dict(zip(self.switches, values, strict=True))
            for reading in survivors
            for values in itertools.product(*self.switches.values())
        ]
        return list({repr(reading): reading for reading in readings + self.also}.values())


_OKH_CHOICE_OF_BITS = {
    "similar_within": ["0", "αk", "(1−α)k"],
    "dissimilar_beyond": ["αk", "(1−α)k"],
    "bits_flipped": ["⌈R⌉", "⌊R⌋"],
    "flips": ["weakest", "strongest"],
    "strength": ["smaller", "larger"],
    "codes": ["±1", "0/1"],
}
_OKH_SIZE_OF_STEP = {"loss": ["√R", "R"], "step": ["PA-I", "PA-II"]}

# OKH's scores are so erratic that what survives depends on the cells. Hence two searches.
SEARCHES = {
    "okh": [
        Round(cells(8, 128), keep=12, switches=_OKH_CHOICE_OF_BITS),
        Round(cells(*numbers.BITS), keep=8, switches=_OKH_SIZE_OF_STEP),
        Round(cells(*numbers.BITS), keep=1, n_seeds=3, also=[{}]),
    ],
    "okh_all_lengths": [
        Round(cells(*numbers.BITS), keep=16, switches=_OKH_CHOICE_OF_BITS),
        Round(cells(*numbers.BITS), keep=6, n_seeds=3),
        Round(cells(*numbers.BITS), keep=1, switches=_OKH_SIZE_OF_STEP, n_seeds=3),
    ],
}


def save_validation_split(dataset: str, seed: int, folder: Path) -> None:
    """Save the stream, the validation queries and a part of the database, in that order."""
    with Workspace(Composer(), {}) as workspace:
        (spec,) = plan(workspace, DATASETS[dataset], {"split": ["validation"], "seed": [seed]})
        data = workspace.datasets.arrays[spec.dataset]
        features, labels = data.array("features"), data.array("labels")
        split = spec.rows(data)
        rows = np.concatenate([split.stream, split.queries, split.database[::_EVERY_NTH_ITEM]])
        X = kernel_features(unit_rows(features, rows, mean_of(features, split.stream)))
        joblib.dump((X, labels[rows]), folder / f"{dataset}-{seed}")


def validation_map(model: OnlineHasher, file: Path) -> float:
    """0 if the method diverges."""
    X, y = map(np.asarray, joblib.load(file, mmap_mode="r"))
    with threadpool_limits(1):
        try:
            codes = model.fit(X[:_STREAM], y[:_STREAM]).transform(X[_STREAM:])
        except DivergenceError:
            return 0.0
    parts = (*np.split(codes, [_QUERIES]), *np.split(y[_STREAM:], [_QUERIES]))
    return evaluate(*parts, threads=1).map


def search(rounds: list[Round], folder: Path) -> list[dict[str, Any]]:
    """A row for each reading in each round, the nearest first."""
    known: dict[str, float] = {}
    survivors: list[Reading] = [{}]
    rows = []
    for number, this in enumerate(rounds, start=1):
        readings = this.cross(survivors)
        runs = [
            (OpenOKH(cell.bits, random_state=seed, **reading), folder / f"{cell.dataset}-{seed}")
            for reading in readings
            for cell in this.cells
            for seed in SEEDS[: this.n_seeds]
        ]
        keys = [repr((model.get_params(), file)) for model, file in runs]
        new = {key: run for key, run in zip(keys, runs, strict=True) if key not in known}
        jobs = (joblib.delayed(validation_map)(*run) for run in new.values())
        done = joblib.Parallel(-1, return_as="generator")(jobs)
        known.update(zip(new, tqdm(done, f"Round {number}", len(new), disable=None), strict=True))
        scores = np.reshape([known[key] for key in keys], (len(readings), -1, this.n_seeds))
        means = scores.mean(axis=2)
        gaps = np.abs(means - [_published(cell) for cell in this.cells])
        order = np.argsort(gaps.mean(axis=1), kind="stable")
        survivors = [readings[index] for index in sorted(order[: this.keep])]
        rows += [
            {
                "round": number,
                **readings[index],
                "mean_gap": round(float(gaps[index].mean()), 4),
                "largest_gap": round(float(gaps[index].max()), 4),
                **dict(zip(map(str, this.cells), means[index].round(4).tolist(), strict=True)),
            }
            for index in order
        ]
        print(f"Round {number}, the nearest of {len(readings)}: {rows[-len(readings)]}", flush=True)
    return rows


def _published(cell: Cell) -> float:
    return float(numbers.value(cell.dataset, "okh", cell.bits, "map") or "nan")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("search", choices=SEARCHES)
    parser.add_argument("output", type=Path, help="the folder to write SEARCH.csv to")
    options = parser.parse_args()
    with own_hydra_state(), tempfile.TemporaryDirectory() as folder:
        for dataset, seed in itertools.product(DATASETS, SEEDS):
            save_validation_split(dataset, seed, Path(folder))
        rows = search(SEARCHES[options.search], Path(folder))
    header = list({name: None for row in reversed(rows) for name in row})
    text = csv_text(rows, header)
    write_text(options.output / f"{options.search}.csv", text)


if __name__ == "__main__":
    main()
