"""From choices to the specs of their runs, and to the requests for their scores."""

import itertools
import math
from dataclasses import replace

from splh_bench.config.dataset_config import dataset_config
from splh_bench.config.job_config import JobConfig, as_literal
from splh_bench.config.plugin_specs import corruption_specs, method_spec, split_spec
from splh_bench.config.schema import Choices, Grid, RunConfig, check_size
from splh_bench.config.tuned_parameters import Tuning
from splh_bench.errors import InputError
from splh_bench.planning.method_parameters import (
    check_queries_are_unseen,
    set_values_for_dataset,
    with_tuned_parameters,
)
from splh_bench.planning.workspace import Workspace
from splh_bench.protocol.rules import choose_protocol, keys_for
from splh_bench.records.collapsed_runs import is_collapsed
from splh_bench.records.record import Request
from splh_bench.runs.method_traits import with_traits
from splh_bench.specs import PluginSpec, RunSpec


def combinations(grid: Grid) -> list[Choices]:
    check_size(math.prod(map(len, grid.values())))
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]


def plan(workspace: Workspace, dataset: str, grid: Grid, timed: bool = False) -> list[RunSpec]:
    """Return a spec for each distinct combination of the grid's values, on one dataset."""
    grid = dict(sorted(grid.items(), key=lambda item: {"bits": 1, "seed": 2}.get(item[0], 0)))
    specs = plan_jobs(workspace, combinations(grid | {"dataset": [dataset]}), timed)
    return list({(spec.identity(), spec.bits): spec for spec in specs}.values())


def plan_jobs(workspace: Workspace, jobs: list[Choices], timed: bool = False) -> list[RunSpec]:
    """Return a spec for each job. Jobs that differ only in bits and seed share their config."""
    specs, checked = [], set()
    alike: dict[str, tuple[RunSpec, Tuning | None, RunConfig]] = {}
    for choices in jobs:
        choices = workspace.experiment_choice | choices
        numbers = {key: choices[key] for key in ("bits", "seed") if type(choices.get(key)) is int}
        key = repr(choices | dict.fromkeys(numbers))
        if key in alike:
            spec, tuning, run = alike[key]
            run = replace(run, **numbers)
            spec = replace(spec, bits=run.bits, seed=run.seed)
        else:
            job = workspace.composer.job(choices)
            run = job.root(RunConfig)
            spec, tuning = spec_of(workspace, job, run)
            if not job.refers_to("bits", "seed"):
                alike[key] = spec, tuning, run
        spec = with_traits(replace(spec, timed=timed, choices=choices))
        queries = repr(
            [spec.dataset, spec.protocol, spec.split, spec.seed, tuning and tuning.set_aside]
        )
        if tuning and not spec.traits.obstacle and queries not in checked:
            check_queries_are_unseen(workspace, spec, tuning)
            checked.add(queries)
        specs.append(spec)
    return specs


def spec_of(workspace: Workspace, job: JobConfig, run: RunConfig) -> tuple[RunSpec, Tuning | None]:
    """Return the job's spec, and the tuning that it takes values from, if any.

    This loads the dataset, and leaves the values that are in effect in `job`.
    """
    dataset = dataset_config(job, workspace.composer.files)
    split = split_spec(job)
    n_folds = split.create().n_folds
    if run.fold >= n_folds > 1:
        raise InputError(f"split={split.name} has folds 0 to {n_folds - 1}, not {run.fold}")
    info = workspace.datasets.describe(dataset)
    if run.validation and split.name == "validation":
        raise InputError("validation has no effect with split=validation: use split.reported_seeds")
    rules = {name: value for name, value in vars(run).items() if name in keys_for()}
    rules |= {"split": split.name, "fold": run.fold if n_folds > 1 else 0}
    if split.create().has_tasks:  # so that a key without effect does not tell runs apart
        dataset = replace(dataset, checkpoint_every=None)
    protocol = choose_protocol(dataset, info, **rules)
    sizes = {"stream": protocol.stream, "checkpoint_every": protocol.checkpoint_every}
    job.set({"dataset": as_literal({"name": info.name, "label": info.label, **sizes})})
    set_values_for_dataset(job, dataset, info.kind, workspace.composer)
    method = method_spec(job, run.anchors)
    corruptions = corruption_specs(job, workspace.composer, info.multi_hot)
    spec = RunSpec(info, protocol, split, method, run.bits, run.seed, corruptions=corruptions)
    return with_tuned_parameters(workspace, job, run, spec)


def check_effect(chosen: Grid, specs: list[RunSpec]) -> None:
    """Refuse a choice that none of a command's runs would follow."""
    protocols = [spec.protocol for spec in specs]
    if any(chosen.get("fold", [])) and not any(protocol.fold for protocol in protocols):
        raise InputError("fold has no effect here: it needs a split with folds, as split=unseen is")
    if "dataset.queries_per_class" in chosen:
        if all(protocol.queries for protocol in protocols):
            raise InputError("dataset.queries_per_class has no effect beside dataset.queries")
        if all(protocol.own_split and protocol.split == "test" for protocol in protocols):
            raise InputError("dataset.queries_per_class has no effect with dataset.own_split=true")
    is_frozen = any(protocol.database_codes == "frozen" for protocol in protocols)
    if any(chosen.get("dataset.freeze_every", [])) and not is_frozen:
        raise InputError("dataset.freeze_every has no effect without database_codes=frozen")
    has_tasks = all(spec.split.create().has_tasks for spec in specs)
    if any(chosen.get("dataset.checkpoint_every", [])) and has_tasks:
        raise InputError("dataset.checkpoint_every has no effect: each task ends at a checkpoint")


def requests_of(workspace: Workspace, jobs: list[Choices], curve_by_default: bool) -> list[Request]:
    """Return a request for each job."""
    curve = workspace.settings.curve
    specs = plan_jobs(workspace, jobs)
    keys = {key for job in jobs for key in job}
    check_effect({key: [job[key] for job in jobs if key in job] for key in keys}, specs)
    return [
        request_for(spec, workspace.scores, curve_by_default if curve is None else curve)
        for spec in specs
    ]


def check_any_is_possible(requests: list[Request]) -> None:
    if all(request.spec.traits.obstacle for request in requests):
        spec = requests[0].spec
        raise InputError(f"{spec.dataset.label}: {spec.traits.obstacle}")


def final_scores(workspace: Workspace, request: Request) -> list[float]:
    """Return the run's chosen scores, or else its mAP. They are NaN if it failed or collapsed."""
    record = workspace.outcome(request).record
    names = workspace.chosen_scores or ["map"]
    if not record or is_collapsed(record):
        return [math.nan] * len(names)
    return [record.checkpoints[-1].get(name, math.nan) for name in names]


def request_for(
    spec: RunSpec, scores: tuple[PluginSpec, ...], curve: bool, variant: str = ""
) -> Request:
    """Return a request for those of the scores that the run's split allows."""
    if not spec.split.create().has_tasks:
        scores = tuple(score for score in scores if not score.create().needs_tasks)
    created = [score.create() for score in scores]
    if any(one.needs_history for one in created) and (obstacle := _why_no_history(spec)):
        spec = replace(spec, traits=replace(spec.traits, obstacle=obstacle))
    spec = replace(spec, timed=spec.timed or any(one.needs_timing for one in created))
    return Request(spec, scores, curve or any(one.needs_history for one in created), variant)


def _why_no_history(spec: RunSpec) -> str | None:
    if spec.protocol.database_codes == "frozen":
        return "compatibility needs a database that one hash function encodes, not frozen codes"
    if not spec.traits.reads_old_codes:
        return f"{spec.method.label} cannot read old codes with new centres, as compatibility needs"
    return None
