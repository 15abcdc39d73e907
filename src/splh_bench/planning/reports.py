"""Planning and running several experiments together, as a report needs."""

from splh_bench.config.experiment_config import ExperimentConfig
from splh_bench.config.schema import Grid
from splh_bench.errors import InputError, MissingDataError
from splh_bench.planning.experiments import Experiment, experiment_named
from splh_bench.planning.grid import check_effect
from splh_bench.planning.workspace import Workspace
from splh_bench.report.results import Results


def plan_report(
    workspace: Workspace, name: str, config: ExperimentConfig, grid: Grid
) -> tuple[list[Experiment], list[Experiment]]:
    """Return a report's sections, planned, and those of them whose runs are to be done."""
    parts = [experiment_named(workspace, part, grid, name) for part in config.shown()]
    parts = [part for part in parts if not part.lacks_streams]
    to_run = [part for part in parts if part.name in config.parts]
    check_streams(workspace, to_run)
    offered = grid.get("dataset", config.datasets)
    for part in parts:
        if not part.why_not():
            part.plan(offered if config.standalone else part.datasets_among(offered))
    return parts, to_run


def check_streams(workspace: Workspace, experiments: list[Experiment]) -> None:
    """Refuse `streams=` unless the experiments can follow it."""
    if workspace.settings.streams:
        about_streams = [one for one in experiments if one.config.streams is not None]
        if not about_streams:
            raise InputError("streams has no effect here: experiment=compare takes it")
        for reason in filter(None, (one.why_not() for one in about_streams)):
            raise InputError(reason)


def complete(
    workspace: Workspace, experiments: list[Experiment], grid: Grid, is_brief: bool = False
) -> None:
    """Do the runs that the experiments lack. `grid` holds the user's choices."""
    first = experiments[0]
    requests = [request for experiment in experiments for request in experiment.requests]
    if not requests:
        missing = dict.fromkeys(reason for one in experiments for reason in one.missing.values())
        nothing = f"{first.config.title} has no runs with these choices"
        raise MissingDataError("\n".join(missing) or nothing)
    specs = [request.spec for request in requests]
    check_effect(grid, specs)
    first.check_runs(specs)
    for experiment in experiments:
        for message in experiment.substitutions:
            workspace.log_once(message)
    workspace.complete(requests, is_brief)


def finished_results(results: Results, is_partial: bool) -> Results:
    """Keep the datasets on which an experiment has been run; if `is_partial`, has been begun."""
    kept = []
    for runs in results.by_dataset():
        lacks = any(o.problem and o.problem.status == "not run" for o in runs.outcomes)
        if runs.records and (is_partial or not lacks):
            kept.append(runs.spec.dataset)
    return results.where(lambda outcome: outcome.request.spec.dataset in kept)


def skipped(workspace: Workspace, experiments: list[Experiment]) -> dict[str, list[str]]:
    """Return the titles of the experiments that lack runs, by the reason."""
    titles: dict[str, list[str]] = {}
    for experiment in experiments:
        reasons = [f"{label}: {reason}" for label, reason in experiment.missing.items()]
        problems = filter(None, (workspace.outcome(r).problem for r in experiment.requests))
        reasons += [f"{p.status}: {p.reason}" for p in problems if p.status != "impossible"]
        if not experiment.requests and not reasons:
            reasons = [experiment.why_not() or _why_empty(experiment)]
        for reason in dict.fromkeys(reasons):
            titles.setdefault(reason, []).append(experiment.config.title)
    return titles


def _why_empty(experiment: Experiment) -> str:
    if experiment.config.vary and experiment.focus:
        return f"{experiment.focus} has no parameters to vary; its YAML file can list some."
    datasets = " or ".join(experiment.config.datasets)
    return f"It is drawn for {datasets} or a stand-in, and none of its runs was chosen."
