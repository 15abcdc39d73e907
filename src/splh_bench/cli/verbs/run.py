"""Do one run: stream a dataset through a method, and print its scores at each checkpoint.

  splh-bench dataset=mnist method=splh bits=32 seed=0
  splh-bench dataset=features.npz method=hcoh method.eta=0.1

The word `run` may be left out. `splh-bench --help` lists the keys.
"""

from functools import partial

from splh_bench.cli.command import LAUNCHER, SWEEPER, Command
from splh_bench.cli.hydra_jobs import run_as_hydra_job
from splh_bench.cli.reply import Reply
from splh_bench.errors import InputError
from splh_bench.planning.grid import check_any_is_possible, final_scores, requests_of
from splh_bench.planning.results import sweep_results
from splh_bench.planning.workspace import Workspace
from splh_bench.report.formats.tables import as_text
from splh_bench.report.formats.writing import write_all
from splh_bench.report.helpers.swept_keys import with_changes
from splh_bench.report.sweeps.plots import curve_figures
from splh_bench.report.sweeps.tables import checkpoint_table


def execute(command: Command) -> Reply:
    command.refuse_experiments("run")
    command.refuse("budget")
    command.refuse(*SWEEPER, *LAUNCHER, reason="without -m")
    for key, values in command.sweep(command.swept).items():
        if len(values) > 1:
            raise InputError(f"{key} has several values: add -m to sweep over them")
    return run_as_hydra_job(command, partial(_run, command))


def _run(command: Command, workspace: Workspace) -> Reply:
    job = command.typed | {key: values[0] for key, values in command.grid.items()}
    requests = requests_of(workspace, [job], curve_by_default=True)
    check_any_is_possible(requests)
    workspace.complete(requests)
    results = sweep_results(workspace, "run", requests)
    reply = Reply(score=final_scores(workspace, requests[0])[0])
    if results.records:
        table = reply.outputs["tables/run"] = checkpoint_table(results)
        reply.text.append(as_text(table))
        figures = curve_figures(with_changes(results, command.choices))
        reply.add(write_all(figures, workspace.results_dir))
        reply.text.append(f"All runs: {workspace.results_dir / 'runs.csv'}")
    return reply
