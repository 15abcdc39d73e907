"""Choose parameters on a validation split, which never holds the test queries of seeds 0 to 4.

  splh-bench tune --config-dir mine dataset=features.npz
      Search each method's own space with `budget=` trials (12), and save the best parameters in
      mine/tuned. Later commands with that folder and the same data take them.

  splh-bench tune dataset=mnist method=hcoh method.eta=0.1,0.2,0.4
      Try these values, and name the best. Nothing is saved.

  splh-bench tune --config-dir mine dataset=mnist split=tasks label_noise=0.2
      Tune for that stream. Each stream keeps its own best parameters.

A trial is scored by mAP, or the first `score=`, averaged over `bits=` and `seed=`.
To report more than five seeds, add `split.reported_seeds=N`.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path

from splh_bench.cli.command import SWEEPER, Command
from splh_bench.cli.hydra_jobs import run_as_hydra_job
from splh_bench.cli.reply import Reply
from splh_bench.cli.verbs import sweep
from splh_bench.config.experiment_config import experiment_config
from splh_bench.config.hydra_internals import argument_parser
from splh_bench.config.overrides import key_of
from splh_bench.config.schema import Grid
from splh_bench.errors import InputError
from splh_bench.files import file_stem
from splh_bench.planning.tuning import Search, search_all, tuning_of
from splh_bench.planning.workspace import Workspace
from splh_bench.protocol.validation import Validation
from splh_bench.report.captions import table_notes
from splh_bench.report.formats.tables import as_text
from splh_bench.report.helpers.cells import method_cell
from splh_bench.report.helpers.directions import has_two_views
from splh_bench.report.helpers.trials import doubts_about
from splh_bench.report.model.table import Cell, Table, number


def prepare(arguments: list[str]) -> list[str]:
    """Create the folder of --config-dir, which may be only for the tuned parameters."""
    options = argument_parser().parse_intermixed_args(arguments)
    if options.config_dir and not options.help:
        Path(options.config_dir).expanduser().mkdir(parents=True, exist_ok=True)
    return arguments


def execute(command: Command) -> Reply:
    command.refuse_experiments("tune")
    words = _on_validation_data(command)
    command = replace(command, words=words, arguments=["tune", *command.arguments])
    if _has_values_to_try(command):
        return sweep.execute(command, names_the_best=True)
    command.refuse(*SWEEPER, reason="without values to try")
    grid = dict(command.grid)
    datasets = grid.pop("dataset", [command.cfg.hydra.runtime.choices.dataset])
    return run_as_hydra_job(command, partial(_tune, datasets, grid, _methods(command, grid)))


def _on_validation_data(command: Command) -> list[str]:
    """Return the command's words, with those that set the test queries aside."""
    splits = command.grid.get("split", ["test"])
    if splits[1:]:
        raise InputError("tune takes one value for split")
    if splits == ["unseen"]:
        raise InputError("tune cannot use split=unseen: it would see the classes that are held out")
    if None in command.grid.get("validation", []):
        raise InputError("tune always uses validation data, so that it never sees the queries")
    if "validation" in command.grid:
        return command.words
    if splits[0] in ("test", "validation"):
        return [*(word for word in command.words if key_of(word) != "split"), "split=validation"]
    n_seeds = command.choices.get("split.reported_seeds", Validation.reported_seeds)
    words = [word for word in command.words if key_of(word) != "split.reported_seeds"]
    return [*words, f"validation={n_seeds}"]


def _has_values_to_try(command: Command) -> bool:
    keys = [*map(key_of, command.swept), *(command.cfg.hydra.sweeper.get("params") or {})]
    return any(key.lstrip("+").startswith(("method.", "anchors")) for key in keys)


def _methods(command: Command, grid: Grid) -> list[str]:
    """Return the chosen methods, or else those that `experiment=compare` runs."""
    for key, values in grid.items():
        if len(values) > 1 and key not in ("method", "bits", "seed"):
            raise InputError(f"tune takes one value for {key}")
    usual = experiment_config(command.composer, "main_table").grid["method"]
    methods = grid.get("method") or [*usual, *command.composer.files.own_names("method")]
    if (fixed := [key for key in grid if key.startswith("method.")]) and len(methods) > 1:
        raise InputError(f"{fixed[0]} needs method=NAME to say whose it is")
    return methods


def _tune(datasets: list[str], grid: Grid, methods: list[str], workspace: Workspace) -> Reply:
    reply = Reply()
    for dataset in datasets:
        searches = search_all(workspace, dataset, grid, methods)
        info, table = searches[0].spec.dataset, _table(searches)
        ending = "To keep them for later runs, repeat this with --config-dir FOLDER."
        if workspace.composer.files.folders:
            tunings = {s.spec.method.name: tuning_of(workspace, dataset, grid, s) for s in searches}
            ending = f"Saved in {workspace.tuned.save(info, tunings)}, for later runs."
        reply.outputs[f"tables/{file_stem('tune', info.name)}"] = table
        reply.text.append(f"{as_text(table)}\n{ending}")
    return reply


def _table(searches: list[Search]) -> Table:
    rows = []
    for search in searches:
        best = search.best
        doubts = doubts_about(best, search.trials, search.space)
        values = " ".join(f"{key}={value}" for key, value in zip(search.space, best, strict=True))
        rows.append(
            [
                method_cell(search.trials[best], footnote=" ".join(doubts)),
                number(len(search.trials), "d"),
                *(number(search.score_at(point), ".4f") for point in (search.start, best)),
                Cell(values),
            ]
        )
    outcomes = [outcome for search in searches for outcome in search.trials[search.best].outcomes]
    runs = replace(searches[0].trials[searches[0].best], outcomes=outcomes)
    label = f"Validation {runs.label(runs.scores('map')[0])}"
    columns = [
        ("", "Method"),
        ("", "Trials"),
        (label, "usual"),
        (label, "best"),
        ("", "Parameters"),
    ]
    notes = table_notes(runs, rows)
    if has_two_views(runs):
        notes.append("A score is the mean of both directions, unless its name gives one.")
    return Table(f"Tuning on {runs.spec.dataset.title}", columns, rows, notes)
