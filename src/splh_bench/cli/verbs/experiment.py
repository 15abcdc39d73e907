"""Do the runs that a table, a figure or a report lacks, and draw it.

  splh-bench experiment=table6
  splh-bench experiment=fig5 method=splh,hcoh bits=16,32
  splh-bench --config-dir mine experiment=compare dataset=features.npz

`splh-bench experiment table6` is the same as the first. `splh-bench --help` lists the experiments.
"""

import logging
import shlex
from functools import partial
from pathlib import Path

from splh_bench.cli.command import SWEEPER, Command
from splh_bench.cli.hydra_jobs import run_as_hydra_job
from splh_bench.cli.reply import Reply
from splh_bench.config.experiment_config import ExperimentConfig, experiment_config
from splh_bench.config.hydra_internals import argument_parser
from splh_bench.config.overrides import key_of
from splh_bench.config.schema import Grid, is_common
from splh_bench.errors import InputError
from splh_bench.files import file_stem, printable
from splh_bench.planning.experiments import SELECTORS, Experiment, experiment_named
from splh_bench.planning.reports import (
    check_streams,
    complete,
    finished_results,
    plan_report,
    skipped,
)
from splh_bench.planning.workspace import Workspace
from splh_bench.report.formats.latex_section import Drawn, write_section
from splh_bench.report.formats.page_layout import Layout
from splh_bench.report.formats.report_page import write_report, write_section_report

log = logging.getLogger(__name__)


def prepare(arguments: list[str]) -> list[str]:
    """Turn each bare name into experiment=NAME."""
    words = argument_parser().parse_intermixed_args(arguments).overrides
    names = [word for word in words if "=" not in word and not word.startswith("~")]
    return [f"experiment={word}" if word in names else word for word in arguments]


def execute(command: Command) -> Reply:
    if not command.experiments:
        raise InputError("Name a table or figure, as in experiment=table6")
    command.refuse("budget")
    command.refuse(*SWEEPER, reason="on an experiment")
    _check_choices(command.grid)
    return run_as_hydra_job(command, partial(_draw_all, command))


def _check_choices(grid: Grid) -> None:
    for key, values in grid.items():
        if len(values) > 1 and key not in (*SELECTORS, "fold"):
            raise InputError(f"An experiment takes one value for {key}; a sweep takes several")
        if key.startswith("method.") and len(grid.get("method", [])) != 1:
            raise InputError(f"With an experiment, {key} needs method=NAME to say whose it is")


def _draw_all(command: Command, workspace: Workspace) -> Reply:
    reply = Reply()
    for name in command.experiments:
        config = experiment_config(command.composer, name)
        if not config.parts:
            _draw_one(command, workspace, name, reply)
        else:
            _draw_report(command, workspace, name, config, reply)
    return reply


def _draw_one(command: Command, workspace: Workspace, name: str, reply: Reply) -> None:
    experiment = experiment_named(workspace, name, command.grid)
    check_streams(workspace, [experiment])
    if reason := experiment.why_not():
        raise InputError(reason)
    experiment.plan(command.grid.get("dataset", experiment.config.datasets))
    complete(workspace, [experiment], command.grid)
    _list_skipped(skipped(workspace, [experiment]))
    results = experiment.results(_command_for(experiment, command))
    outputs = experiment.write_alone(results, workspace.results_dir)
    shown = [output for output in outputs if output.is_shown]
    others = [output for output in outputs if not output.is_shown]
    reply.add([*others, *shown[1:], *shown[:1]])  # it ends on the main table


def _draw_report(
    command: Command, workspace: Workspace, name: str, config: ExperimentConfig, reply: Reply
) -> None:
    parts, to_run = plan_report(workspace, name, config, command.grid)
    complete(workspace, to_run, command.grid, is_brief=not workspace.settings.verbose)
    draw_parts = partial(_draw_parts, command, workspace, config, parts, reply)
    layout = _layout(config, parts)
    if config.standalone:  # a results section has a folder of its own, to copy beside a paper
        first = next(part for part in to_run if part.requests).results()
        stem = file_stem(config.title.lower(), str(first.focus), first.suffix, *first.changes)
        folder = workspace.results_dir / stem
        drawn = draw_parts(folder)
        reply.add([write_section(drawn, folder, config.appendix)])
        reply.add([write_section_report(layout, drawn, folder)])
    else:
        drawn = draw_parts(workspace.results_dir)
        reply.add([write_report(layout, drawn, workspace.results_dir)])


def _draw_parts(
    command: Command,
    workspace: Workspace,
    config: ExperimentConfig,
    parts: list[Experiment],
    reply: Reply,
    folder: Path,
) -> Drawn:
    """Write each part's outputs, add the main ones to the reply, and say which were skipped."""
    drawn, verbose = [], workspace.settings.verbose
    for part in parts:
        results, was_run = part.results(_command_for(part, command)), part.name in config.parts
        if not was_run:
            results = finished_results(results, part.config.partial)
        outputs = part.write(results, folder) if results.outcomes else []
        drawn.append((results, outputs))
        reply.keep(outputs)
        if verbose:
            reply.add(outputs if was_run else outputs[:1])
        elif part.name in (config.main or config.parts[:1]):
            reply.add([output for output in outputs if output.is_shown][:1])
    titles = skipped(workspace, [part for part in parts if part.name in config.parts])
    if verbose:
        _list_skipped(titles)
    elif affected := dict.fromkeys(title for some in titles.values() for title in some):
        log.info(f"Skipped, wholly or in part: {', '.join(affected)}. verbose=true says why.")
    return drawn


def _layout(config: ExperimentConfig, parts: list[Experiment]) -> Layout:
    return Layout(
        config.heading or config.title,
        config.intro,
        config.contents,
        config.unfolded,
        config.leaderboard,
        {part.name: part.config.see_also for part in parts},
    )


def _command_for(experiment: Experiment, command: Command) -> str:
    """Return the command line that draws this experiment alone."""
    files = command.composer.files
    words = [f"experiment={experiment.name}", *files.words]
    if files.primary != "config":
        words.append(f"--config-name={files.primary}")
    for word in command.words:
        key = key_of(word)
        is_of_runs = not (is_common(key) or key.startswith("hydra"))
        takes_streams = key == "streams" and experiment.config.streams is not None
        if is_of_runs or takes_streams or key in ("score", "focus"):
            words.append(word)
    return shlex.join(["splh-bench", *words])


def _list_skipped(titles: dict[str, list[str]]) -> None:
    if titles:
        log.info("\nSkipped, wholly or in part:")
    for reason, affected in titles.items():
        text = printable(reason).replace("\n", "\n  ")
        log.info(f"- {', '.join(affected)}\n  {text}")
