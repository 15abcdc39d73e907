"""From a grid of choices to the runs that it stands for."""

import itertools
import pkgutil
from dataclasses import replace
from typing import Any

from splh_bench.commands.config import Config, Grid, RunConfig, under
from splh_bench.commands.workspace import Workspace
from splh_bench.data.description import DatasetConfig
from splh_bench.data.protocol import choose_protocol
from splh_bench.errors import InputError, unknown_name
from splh_bench.hashing.base import OnlineHasher
from splh_bench.hashing.parameters import MAX_BITS, checked_parameters
from splh_bench.runs.spec import MethodSpec, RunSpec

_SET_BY_THE_RUN = {"n_bits": "bits", "random_state": "seed"}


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
        info = workspace.describe(dataset_config)
        protocol = choose_protocol(dataset_config, info, run.split, run.fold, run.ties, run.no_hit)
        in_effect = replace(
            dataset_config, kind=info.kind, checkpoint_every=protocol.checkpoint_every
        )
        method = method_spec(config, in_effect, choices, run.anchors)
        for repeat in runs:
            spec = RunSpec(info, protocol, method, repeat.bits, repeat.seed, timed)
            specs[spec.identity()] = spec
    return list(specs.values())


def _checked(run: RunConfig) -> RunConfig:
    if not 1 <= run.bits <= MAX_BITS:
        raise InputError(f"bits must be from 1 to {MAX_BITS}, not {run.bits}")
    for name in ("seed", "anchors"):
        if (getattr(run, name) or 0) < 0:
            raise InputError(f"{name} must be 0 or more, not {getattr(run, name)}")
    return run


def method_spec(
    config: Config, dataset: DatasetConfig, choices: dict[str, Any], anchors: int | None = None
) -> MethodSpec:
    """The chosen method. `anchors` sets a method's own anchors, or wraps one that has none."""
    name = choices.get("method", config.defaults["method"])
    keys = config.method(name, dataset) | under("method", choices)
    target, label = keys.pop("_target_", None), str(keys.pop("label", name))
    cls = _method_class(name, target)
    known = [key for key in cls._get_param_names() if key not in _SET_BY_THE_RUN]
    for key in keys:
        if key in _SET_BY_THE_RUN:
            raise InputError(f"Set method.{key} with {_SET_BY_THE_RUN[key]}={keys[key]}")
        if key not in known:
            raise unknown_name(f"key for {label},", f"method.{key}", [f"method.{k}" for k in known])
    if anchors is not None and "n_anchors" in known:
        keys["n_anchors"], anchors = anchors, 0
    parameters = checked_parameters(cls(**keys))
    return MethodSpec(name, label, target, {key: parameters[key] for key in known}, anchors or 0)


def _method_class(name: str, target: str | None) -> type[OnlineHasher]:
    try:
        cls = pkgutil.resolve_name(target or "")
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise InputError(
            f"method/{name}.yaml: cannot import _target_ '{target}': {error}"
        ) from error
    if not (isinstance(cls, type) and issubclass(cls, OnlineHasher)):
        raise InputError(f"method/{name}.yaml: {target} must extend splh_bench.OnlineHasher")
    return cls
