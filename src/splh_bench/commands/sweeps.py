"""Single runs, sweeps, and tuning, which is a sweep on the validation split."""

from splh_bench.commands.planning import check_effect, plan
from splh_bench.commands.schema import Grid
from splh_bench.commands.workspace import Workspace
from splh_bench.errors import InputError
from splh_bench.report import sweeps
from splh_bench.report.outputs import print_outputs
from splh_bench.report.results import Results
from splh_bench.report.table_formats import as_text
from splh_bench.runs.outcomes import Request


def run_one(workspace: Workspace, grid: Grid) -> None:
    results = _complete(workspace, grid, curve_by_default=True)
    if results.records:
        print(as_text(sweeps.checkpoint_table(results)))
        print(f"\nAll runs: {workspace.results_dir / 'runs.csv'}")


def run_sweep(workspace: Workspace, grid: Grid) -> Results:
    """Run every combination, and write the means over seeds as a CSV and a plot."""
    results = _complete(workspace, grid, curve_by_default=False)
    print_outputs(sweeps.draw_sweep(results, workspace.results_dir / "sweeps"))
    return results


def tune(workspace: Workspace, grid: Grid) -> None:
    """Name the parameters with the best mean validation score over the grid's seeds and lengths."""
    if grid.setdefault("split", ["validation"]) != ["validation"]:
        raise InputError("tune always uses split=validation, so that it never sees the queries")
    if not any(
        key.startswith(("method.", "anchors")) and len(values) > 1 for key, values in grid.items()
    ):
        raise InputError("tune needs values to choose from, such as method.eta=1,2,4")
    for line in sweeps.best_parameters(run_sweep(workspace, grid)):
        print(line)


def _complete(workspace: Workspace, grid: Grid, curve_by_default: bool) -> Results:
    curve = curve_by_default if workspace.settings.curve is None else workspace.settings.curve
    datasets = grid.pop("dataset", [workspace.config.defaults["dataset"]])
    specs = [spec for dataset in datasets for spec in plan(workspace, dataset, grid)]
    if all(spec.why_not() for spec in specs):
        raise InputError(f"{specs[0].dataset.label}: {specs[0].why_not()}")
    check_effect(grid, specs)
    requests = [Request(spec, workspace.scores, curve) for spec in specs]
    workspace.complete(requests)
    results = workspace.results("sweep", "Sweep", requests)
    if not results.records and not workspace.settings.train:
        raise InputError(f"{workspace.results_dir} has no record of these runs, and train=false")
    return results
