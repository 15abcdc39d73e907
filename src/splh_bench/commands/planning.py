"""From a grid of choices to the runs that it stands for."""

import itertools
from dataclasses import replace
from typing import Any

from splh_bench.commands.loading import method_spec, split_spec
from splh_bench.commands.schema import Grid, RunConfig
from splh_bench.commands.workspace import Workspace
from splh_bench.errors import InputError
from splh_bench.hashing.parameters import MAX_BITS
from splh_bench.protocol.rules import choose_protocol
from splh_bench.runs.spec import RunSpec


def combinations(grid: Grid) -> list[dict[str, Any]]:
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]


def plan(workspace: Workspace, dataset: str, grid: Grid, timed: bool = False) -> list[RunSpec]:
    """A spec for each combination of the grid's values, on one dataset."""
    config, specs = workspace.config, {}
    repeats: Grid = {key: grid[key] for key in ("bits", "seed") if key in grid}
    # Bits and seeds are expanded last, so that each method and protocol is worked out once.
    runs = [_checked(config.run(choices)) for choices in combinations(repeats)]
    for choices in combinations({key: grid[key] for key in grid if key not in repeats}):
        run, dataset_config = _checked(config.run(choices)), config.dataset(dataset, choices)
        split = split_spec(config, choices)
        n_folds = split.create().n_folds
        if run.fold >= n_folds > 1:
            raise InputError(f"split={split.name} has folds 0 to {n_folds - 1}, not {run.fold}")
        fold = run.fold if n_folds > 1 else 0
        info = workspace.datasets.describe(dataset_config)
        protocol = choose_protocol(dataset_config, info, split.name, fold, run.ties, run.no_hit)
        in_effect = replace(
            dataset_config, kind=info.kind, checkpoint_every=protocol.checkpoint_every
        )
        method = method_spec(config, in_effect, choices, run.anchors)
        for repeat in runs:
            spec = RunSpec(info, protocol, split, method, repeat.bits, repeat.seed, timed)
            specs[spec.identity()] = spec
    return list(specs.values())


def _checked(run: RunConfig) -> RunConfig:
    if not 1 <= run.bits <= MAX_BITS:
        raise InputError(f"bits must be from 1 to {MAX_BITS}, not {run.bits}")
    for name in ("seed", "anchors", "fold"):
        if (getattr(run, name) or 0) < 0:
            raise InputError(f"{name} must be 0 or more, not {getattr(run, name)}")
    return run


def check_effect(chosen: Grid, specs: list[RunSpec]) -> None:
    """Refuse a choice that none of a command's runs would follow."""
    if any(chosen.get("fold", [])) and not any(spec.protocol.fold for spec in specs):
        raise InputError("fold has no effect here: it needs a split with folds, as split=unseen is")
    keep_own = (spec.protocol.own_split and spec.split.name == "test" for spec in specs)
    if "dataset.queries_per_class" in chosen and all(keep_own):
        raise InputError("dataset.queries_per_class has no effect with dataset.own_split=true")
