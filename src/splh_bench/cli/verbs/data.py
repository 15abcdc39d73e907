"""Obtain a dataset as its YAML file says: download it, or build it from images.

  splh-bench data dataset=wiki
  splh-bench data dataset=cifar10_resnet18
  splh-bench data dataset=cifar100_resnet18 dataset.shipped=null   # in place of the clone's copy

An interrupted command resumes. `splh-bench datasets` lists how each dataset is obtained.
"""

from contextlib import ExitStack

from splh_bench.cli.command import Command
from splh_bench.cli.reply import Reply
from splh_bench.config.dataset_config import dataset_config
from splh_bench.config.schema import Settings
from splh_bench.data.cache import load_dataset
from splh_bench.data.sources import build_file, fetch_files, is_present
from splh_bench.errors import InputError


def execute(command: Command) -> Reply:
    command.refuse_runs("data")
    for key in command.grid:
        if key.partition(".")[0] != "dataset":
            raise InputError(f"{key} has no effect on obtaining a dataset")
    if "dataset" not in command.grid:
        raise InputError("Name a dataset, as in dataset=wiki. `splh-bench datasets` lists them")
    lines = []
    for name in command.grid["dataset"]:
        job = command.composer.job(command.typed | {"dataset": name})
        config, folders = dataset_config(job, command.composer.files), job.root(Settings).folders
        if config.build and not is_present(config, folders):
            build_file(config, folders)
        with ExitStack() as in_use:
            info = load_dataset(config, folders, in_use).info
        lines.append(f"{info.title} is ready: {info.n_items:,} items, {info.describe_features()}.")
        lines += [f"  {path}" for path in fetch_files(config, folders)]
    return Reply(["\n".join(lines)])
