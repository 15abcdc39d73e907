"""`splh-bench extract`: features from images."""

import argparse
from pathlib import Path

from splh_bench.cli.reply import Reply
from splh_bench.config.composer import Composer
from splh_bench.config.hydra_internals import own_hydra_state
from splh_bench.config.schema import Settings
from splh_bench.data.images.extraction import extract
from splh_bench.data.options import Extraction


def main(arguments: list[str]) -> Reply:
    parser = argparse.ArgumentParser(
        "splh-bench extract", description="Compute features of images with a timm model."
    )
    parser.add_argument(
        "source",
        help="a folder of images by class, a text file with a path and labels on each line,"
        " a CIFAR archive, or 'cifar10' or 'cifar100' to fetch one",
    )
    parser.add_argument("output", type=Path, help="the .h5 file to write")
    parser.add_argument("--model", default=Extraction.model, help="default: %(default)s")
    parser.add_argument("--pca", type=int, metavar="N", help="reduce the features to N dimensions")
    parser.add_argument("--device", help="cpu, cuda, mps, …; default: the GPU if there is one")
    parser.add_argument(
        "--precision",
        choices=("float32", "bfloat16", "float16", "auto"),
        default=Extraction.precision,
        help="auto takes a faster one if the hardware has it; default: %(default)s",
    )
    parser.add_argument(
        "--batch-size", type=int, default=Extraction.batch_size, help="default: %(default)s"
    )
    parser.add_argument(
        "--white",
        type=float,
        metavar="VALUE",
        help="white in grey images of more than 8 bits; default: from their brightest pixel",
    )
    options = vars(parser.parse_args(arguments))
    output = options.pop("output")
    with own_hydra_state():
        folders = Composer().job({}).root(Settings).folders
    n_images, n_features = extract(Extraction(**options), output, folders)
    return Reply([f"Wrote {n_images:,} × {n_features:,} features to {output}"])
