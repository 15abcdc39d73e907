"""`experiment=…`: plan a table or figure, or many, run what is missing, and draw."""

import sys

from splh_bench.commands.config import ExperimentConfig, Grid
from splh_bench.commands.planning import plan
from splh_bench.commands.workspace import Workspace
from splh_bench.data.description import DatasetConfig
from splh_bench.errors import InputError, MissingDataError, unknown_name
from splh_bench.report.outputs import DRAWERS, draw
from splh_bench.report.page import write_report
from splh_bench.report.results import Results
from splh_bench.runs.outcomes import Request

# These choose which runs to show and where their data lies; any other key changes the results.
_SELECTORS = (
    "method",
    "bits",
    "seed",
    "dataset.path",
    "dataset.name",
    "dataset.label",
    "dataset.url",
)


class _Part:
    """One table or figure, on the datasets that are at hand."""

    def __init__(
        self, workspace: Workspace, name: str, datasets: list[str], suffix: str, grid: Grid
    ) -> None:
        self.name, self.experiment, self.suffix = name, workspace.config.experiment(name), suffix
        if self.experiment.draw not in DRAWERS:
            raise unknown_name(
                f"kind of output in experiment/{name}.yaml,", str(self.experiment.draw), DRAWERS
            )
        self.requests: list[Request] = []
        self.missing: dict[str, str] = {}
        self.changes = [
            f"{key}={values[0]}" for key, values in grid.items() if key not in _SELECTORS
        ]
        for dataset in datasets:
            try:
                self.requests += self._plan(workspace, dataset, grid)
            except MissingDataError as error:
                config = _dataset_config(workspace, dataset, grid)
                if suffix or config.kind != "stand-in":  # stand-ins join when they are there
                    self.missing[str(config.label)] = str(error)

    def _plan(self, workspace: Workspace, dataset: str, chosen: Grid) -> list[Request]:
        experiment, requests = self.experiment, []
        for variant, own in (experiment.variants or {"": {}}).items():
            grid = {
                key: list(values) if isinstance(values, list) else [values]
                for key, values in (experiment.grid | own).items()
            }
            methods = grid.get("method", [])
            if experiment.own_methods:
                methods = chosen.get("method", [*methods, *workspace.config.own_methods()])
            else:
                methods = [name for name in methods if name in chosen.get("method", methods)]
            specs = plan(workspace, dataset, grid | chosen | {"method": methods}, experiment.timed)
            requests += [Request(spec, experiment.curve, variant) for spec in specs]
        return requests

    def results(self, workspace: Workspace) -> Results:
        outcomes = [workspace.outcome(request) for request in self.requests]
        kind, missing = str(self.experiment.draw), list(self.missing)
        return Results(
            self.name, self.experiment.title, kind, outcomes, missing, self.changes, self.suffix
        )


def run_experiment(workspace: Workspace, name: str, grid: Grid) -> None:
    """`grid` holds the user's choices, which replace the experiment's own."""
    experiment = workspace.config.experiment(name)
    _check_choices(grid)
    chosen = grid.pop("dataset", [])
    datasets, suffix = chosen or experiment.datasets, _suffix(workspace, chosen, grid)
    if experiment.parts:
        _run_many(workspace, experiment, datasets, suffix, grid)
        return
    part = _Part(workspace, name, datasets, suffix, grid)
    if not part.requests:
        raise MissingDataError(
            "\n".join(part.missing.values()) or f"{experiment.title} has no runs with these choices"
        )
    workspace.complete(part.requests)
    for output in draw(part.results(workspace), workspace.results_dir):
        print(output.summary())
    _list_skipped(workspace, [part])


def _check_choices(grid: Grid) -> None:
    for key, values in grid.items():
        if len(values) > 1 and key not in ("dataset", *_SELECTORS):
            raise InputError(f"An experiment takes one value for {key}; sweep with -m instead")
        if key.startswith("method.") and len(grid.get("method", [])) != 1:
            raise InputError(f"With an experiment, {key} needs method=NAME to say whose it is")


def _run_many(
    workspace: Workspace, experiment: ExperimentConfig, datasets: list[str], suffix: str, grid: Grid
) -> None:
    parts = []
    for name in dict.fromkeys(experiment.report + experiment.parts):
        own = workspace.config.experiment(name).datasets
        # A table or figure of one dataset takes those that play that dataset's role.
        roles = {_dataset_config(workspace, dataset, {}).role for dataset in own}
        fitting = [d for d in datasets if _dataset_config(workspace, d, grid).role in roles]
        parts.append(_Part(workspace, name, fitting, suffix, grid))
    to_run = [part for part in parts if part.name in experiment.parts]
    if not any(part.requests for part in to_run):
        reasons = (reason for part in to_run for reason in part.missing.values())
        raise MissingDataError("\n".join(dict.fromkeys(reasons)))
    workspace.complete([request for part in to_run for request in part.requests])
    sections = []
    for part in parts:
        results = part.results(workspace) if part in to_run else _finished(part.results(workspace))
        sections.append((results, outputs := draw(results, workspace.results_dir)))
        for output in outputs if part in to_run else []:
            print(output.summary())
    for output in write_report(sections, workspace.results_dir):
        print(output.summary())
    _list_skipped(workspace, to_run)


def _finished(results: Results) -> Results:
    """Only the datasets on which an experiment has been run."""
    lacking = results.where(lambda outcome: outcome.problem and outcome.problem.status == "not run")
    unfinished = lacking.by(lambda spec: spec.dataset)
    return results.where(lambda outcome: outcome.request.spec.dataset not in unfinished)


def _list_skipped(workspace: Workspace, parts: list[_Part]) -> None:
    titles: dict[str, list[str]] = {}
    for part in parts:
        reasons = [f"{label}: {reason}" for label, reason in part.missing.items()]
        problems = filter(None, (workspace.outcome(request).problem for request in part.requests))
        reasons += [f"{p.status}: {p.reason}" for p in problems if p.status != "impossible"]
        if not part.requests and not reasons:
            own = " or ".join(part.experiment.datasets)
            reasons = [f"It is drawn for {own} or a stand-in, and none of these was chosen."]
        for reason in dict.fromkeys(reasons):
            titles.setdefault(reason, []).append(part.experiment.title)
    if titles:
        print("\nSkipped, wholly or in part:", file=sys.stderr)
    for reason, affected in titles.items():
        print(f"- {', '.join(affected)}\n  " + reason.replace("\n", "\n  "), file=sys.stderr)


def _dataset_config(workspace: Workspace, dataset: str, grid: Grid) -> DatasetConfig:
    return workspace.config.dataset(dataset, {key: values[0] for key, values in grid.items()})


def _suffix(workspace: Workspace, datasets: list[str], grid: Grid) -> str:
    """Outputs for datasets of the user's choice must not replace the usual ones."""
    return "_".join(str(_dataset_config(workspace, dataset, grid).name) for dataset in datasets)
