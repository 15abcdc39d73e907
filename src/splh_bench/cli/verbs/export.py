"""Write a dataset's features and each seed's split, for a method that runs elsewhere.

  splh-bench export dataset=mnist seed=0,1,2

The files go to results_dir/exports. It takes the keys that decide the stream: dataset, split, seed,
fold, validation, and corruptions such as label_noise.
"""

from splh_bench.cli.command import Command
from splh_bench.cli.reply import Reply
from splh_bench.config.schema import Grid
from splh_bench.errors import InputError
from splh_bench.files import file_stem, safe_name
from splh_bench.planning.grid import check_effect, plan
from splh_bench.planning.workspace import Workspace
from splh_bench.runs.method_traits import obstacle_of_stream
from splh_bench.runs.saving import save_data, save_split

_SEEDS = [0, 1, 2]  # those of the tables
_KEYS = ("dataset", "split", "seed", "fold", "validation")


def execute(command: Command) -> Reply:
    command.refuse_runs("export")
    grid, corruptions = command.grid, command.composer.files.names("corruption")
    for key, values in grid.items():
        if key.partition(".")[0] not in (*_KEYS, *corruptions):
            raise InputError(f"{key} has no effect on a split")
        if ("." in key or key == "validation") and values[1:]:
            raise InputError(f"export takes one value for {key}")
    datasets = grid.get("dataset", [command.cfg.hydra.runtime.choices.dataset])
    with Workspace(command.composer, command.typed) as workspace:
        if not workspace.settings.train:
            raise InputError("export needs the data, and train=false")
        return Reply([_export(workspace, dataset, grid) for dataset in datasets])


def _export(workspace: Workspace, dataset: str, grid: Grid) -> str:
    specs = plan(workspace, dataset, {"seed": _SEEDS, **grid, "method": ["lsh"]})
    check_effect(grid, specs)
    data = workspace.datasets.arrays[specs[0].dataset]
    folder = workspace.results_dir / "exports" / safe_name(data.info.name)
    save_data(data, folder / "data.h5")
    for spec in specs:
        if reason := obstacle_of_stream(spec):
            raise InputError(f"{data.info.label}: {reason}")
        split = "" if spec.split.name == "test" else spec.split.name
        fold = f"fold{spec.protocol.fold}" if spec.split.create().n_folds > 1 else ""
        changes = [f"{c.name}_{c.parameters['strength']:g}" for c in spec.corruptions_in_effect]
        use = "validation" if spec.protocol.validation else ""
        save_split(spec, data, folder / file_stem(split, use, *changes, fold, f"seed{spec.seed}"))
    splits = f"{len(specs)} splits" if specs[1:] else "one split"
    return f"Wrote {data.info.title} and {splits} to {folder}"
