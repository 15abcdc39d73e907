"""Every method at the size of the paper's data. The data is synthetic, so only costs are shown."""

import filecmp
import tempfile
from pathlib import Path

from tests.helpers import built_in_method, composer, read_csv, save_mat
from tests.speed.measure import command, dataset, verdict


def memory():
    """One 32-bit run on cached synthetic data, one thread: whole command, training, peak memory"""
    for name, limit in (("places205_synthetic", 3), ("cifar10_synthetic", None)):
        dataset(name)
        for method in sorted(
            {*composer().files.names("method")} - {"imported", "float_search", "pq"}
        ):
            if built_in_method(method).build(32, 0).n_views > 1:
                continue
            with tempfile.TemporaryDirectory() as folder:
                seconds, peak = command(
                    f"dataset={name}",
                    f"method={method}",
                    "curve=false",
                    "jobs=1",
                    f"results_dir={folder}",
                )
                training = float(read_csv(f"{folder}/runs.csv")[-1]["train_seconds"])
            costs = f"{seconds:7.1f} s{training:8.2f} s{peak / 1e9:7.2f} GB"
            print(
                f"  {name:<21}{method:<21}{costs}  {verdict(peak / 1e9, at_most=limit)}", flush=True
            )


def rankings():
    """One run at Places205's size on synthetic data, one thread: whole command, peak memory"""
    dataset("places205_synthetic")
    for words in ("method=float_search", "method=pq", "ranking=asymmetric", "rerank=1000"):
        with tempfile.TemporaryDirectory() as folder:
            keys = "dataset=places205_synthetic", "curve=false", "jobs=1", f"results_dir={folder}"
            seconds, peak = command(words, *keys)
        costs = f"{seconds:7.1f} s{peak / 1e9:7.2f} GB"
        print(f"  {words:<42}{costs}  {verdict(peak / 1e9, at_most=3)}", flush=True)


def authors_layouts():
    """Synthetic data in the authors' .mat layouts: a first run, with conversion; peak memory"""
    for name, version in (("cifar10", "5"), ("places205", "7.3")):
        data = dataset(f"{name}_synthetic")[1]
        X, y = data.array("features"), data.array("labels")[:, None].astype(float)
        cifar = {
            "trainCNN": X[:50_000],
            "testCNN": X[50_000:],
            "trainLabels": y[:50_000],
            "testLabels": y[50_000:],
        }
        with tempfile.TemporaryDirectory() as folder:
            (file,) = composer().job({"dataset": name}).config.dataset.files
            save_mat(
                Path(folder, file),
                cifar if name == "cifar10" else {"pca_feats": X, "labels": y},
                version,
            )
            folders = (f"{key}={folder}" for key in ("data_dir", "cache_dir", "results_dir"))
            seconds, peak = command(f"dataset={name}", "curve=false", *folders)
            assert read_csv(f"{folder}/runs.csv")[0]["dataset_kind"] == "paper"
            (converted,) = Path(folder).glob("datasets/*/*/features.npy")
            assert filecmp.cmp(converted, data.folder / "features.npy", shallow=False)
        print(f"  {file:<36}v{version:<5}{seconds:7.1f} s{peak / 1e9:7.2f} GB", flush=True)
