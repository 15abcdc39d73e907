import csv
import os
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path

import hdf5storage
import numpy as np
import scipy.io

from splh_bench.config.composer import Composer
from splh_bench.config.dataset_config import dataset_config
from splh_bench.config.plugin_specs import method_spec, score_spec
from splh_bench.data.cache import load_dataset
from splh_bench.data.options import DatasetConfig, Folders
from splh_bench.planning.method_parameters import set_values_for_dataset
from splh_bench.protocol.rules import Protocol
from splh_bench.protocol.split import Split, draw_rows

TESTS = Path(__file__).parent
ROOT = TESTS.parent
COMMAND = [sys.executable, "-m", "splh_bench"]


def vector(name):
    with np.load(TESTS / "vectors" / f"{name}.npz") as file:
        return {key: value.item() if value.ndim == 0 else value for key, value in file.items()}


def clusters(n, n_features, n_classes, seed=0, spread=1.0):
    """Rows of unit length around class centres, with classes of equal size in random order."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(n) % n_classes
    X = rng.normal(rng.normal(size=(n_classes, n_features))[y], spread)
    return X / np.linalg.norm(X, axis=1, keepdims=True), y


def started(method, X, **state):
    """The method with no sample learned yet, and with the given parts of its state."""
    y = np.zeros(1, int)
    method._begin(X, y)
    method.n_samples_seen_ = 1
    vars(method).update({name: np.copy(v) if np.ndim(v) else v for name, v in state.items()})
    return method


def read_csv(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def save_mat(path, variables, version):
    if version == "7.3":
        hdf5storage.savemat(
            str(path), variables, store_python_metadata=False, truncate_existing=True
        )
    else:
        scipy.io.savemat(path, variables, do_compression=version == "7")


def load(path, **options):
    config = DatasetConfig(name="own", label="own", path=str(path), **options)
    with ExitStack() as in_use:
        return load_dataset(config, Folders(Path("data"), Path("cache")), in_use)


def rows_of(labels, seed=0, split=None, sides=None, **protocol):
    """The rows of a split, under the protocol of `digits` unless told otherwise."""
    usual = Protocol(20, 1500, 250, None, False, "test", 0, "stable", "drop")
    return draw_rows(split or Split(), labels, sides, replace(usual, **protocol), seed)


@cache
def composer():
    """One for all tests, since composing is slow. It is on the built-in configs."""
    return Composer()


def built_in_score(name):
    return score_spec(composer().scores, name).create()


def built_in_method(name, dataset="mnist", anchors=None, **parameters):
    """The method's spec, with its values for the dataset. No data is read."""
    choices = {f"method.{key}": value for key, value in parameters.items()}
    job = composer().job({"method": name, "dataset": dataset} | choices)
    config = dataset_config(job, composer().files)
    set_values_for_dataset(job, config, config.kind, composer())
    return method_spec(job, anchors)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text + "\n", encoding="utf-8")


def through_make(*words):
    """The arguments that `make` gives splh-bench."""
    write({"bin/splh-bench": '#!/bin/sh\nprintf "%s\\n" "$@"'})
    Path("bin/splh-bench").chmod(0o755)
    installed = (
        "-o",
        "install",
        "-o",
        ".venv/.with-images",
        "-o",
        ".venv/.with-core",
        f"BIN={Path('bin').resolve()}",
    )
    command = ["make", "-s", "-C", ROOT, *installed, *words]
    return subprocess.check_output(
        command, text=True, env={"PATH": os.environ["PATH"]}
    ).splitlines()


def record_files(results_dir="outputs"):
    return sorted(Path(results_dir).glob("records/*/*.json"))
