"""List the runs of a results folder, or delete some of them."""

import argparse
import logging
from collections import Counter, defaultdict
from pathlib import Path

from splh_bench.cli.reply import Reply
from splh_bench.config.composer import Composer
from splh_bench.config.config_files import ConfigFiles
from splh_bench.config.hydra_internals import own_hydra_state
from splh_bench.config.job_config import as_literal
from splh_bench.errors import InputError, unknown_name
from splh_bench.planning.workspace import Workspace
from splh_bench.records.collapsed_runs import is_collapsed
from splh_bench.records.record import Record
from splh_bench.records.store import StoredRecord
from splh_bench.report.formats.tables import as_text
from splh_bench.report.model.table import Cell, Table, number
from splh_bench.report.runs_csv import settings_of

_STATES = {True: "current", False: "outdated", None: "unknown"}
_SHOWN = ("dataset", "method", "bits", "seed", "split")

log = logging.getLogger(__name__)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "splh-bench runs",
        description=__doc__,
        epilog="A run is outdated if other code made it. Its state is unknown if"
        " its plug-in, or a file that it names, is not found."
        " --config-dir names the folder of a plug-in.",
    )
    add = parser.add_argument
    add(
        "choices",
        nargs="*",
        metavar="KEY=VALUE",
        help="results_dir=FOLDER (default: outputs); and settings that choose runs, as in"
        " method=hcoh,osh bits=8 method.eta=0.2 or record=ID",
    )
    add(
        "--outdated",
        action="store_true",
        help="choose only the outdated runs; with --delete, those that a current run has replaced",
    )
    add("--delete", action="store_true", help="delete the chosen runs' records")
    add("--config-dir", "-cd", type=Path, metavar="FOLDER", help="a folder with your own plug-ins")
    return parser


def main(arguments: list[str]) -> Reply:
    options = _parser().parse_intermixed_args(arguments)
    for word in options.choices:
        if "=" not in word:
            raise InputError(f"'{word}' is not key=value; see splh-bench runs --help")
    filters = dict(word.split("=", 1) for word in options.choices)
    folder = {"results_dir": filters.pop("results_dir")} if "results_dir" in filters else {}
    if options.delete and not (filters or options.outdated):
        raise InputError("--delete needs --outdated, or a setting such as method=hcoh")
    with own_hydra_state():
        composer = Composer(ConfigFiles(options.config_dir))
        with Workspace(composer, as_literal(folder)) as workspace:
            return _list(workspace, filters, options)


def _list(workspace: Workspace, filters: dict[str, str], options: argparse.Namespace) -> Reply:
    if not (stored := workspace.store.stored()):
        raise InputError(
            f"{workspace.results_dir} has no records; results_dir= names another folder"
        )
    known = {key for one in stored for key in _settings(one.record)}
    for key in filters.keys() - known:
        raise unknown_name("setting", key, known)
    chosen = [
        (one, _STATES[workspace.lookup.is_current(one.record)])
        for one in stored
        if all(_matches(one.record, key, values) for key, values in filters.items())
    ]
    if options.outdated:
        chosen = [(one, state) for one, state in chosen if state == "outdated"]
    if options.outdated and options.delete:
        current = [one.record for one in stored if workspace.lookup.is_current(one.record)]
        n_outdated, chosen = len(chosen), _replaced(chosen, current)
        if n_kept := n_outdated - len(chosen):
            log.info(f"Kept: {n_kept:,} outdated, which no current record has replaced.")
    if not chosen:
        return Reply([f"None of the {len(stored):,} records in {workspace.results_dir} is chosen."])
    table = _table(chosen, workspace.results_dir)
    counts = Counter(state for _, state in chosen)
    summary = ", ".join(f"{count:,} {state}" for state, count in sorted(counts.items()))
    if options.delete:
        workspace.store.delete([one for one, _ in chosen])
        workspace.write_runs_csv()
    ending = f"{'Deleted' if options.delete else 'Listed'}: {summary}."
    return Reply([as_text(table), ending], {"tables/runs": table})


def _replaced(
    chosen: list[tuple[StoredRecord, str]], current: list[Record]
) -> list[tuple[StoredRecord, str]]:
    """Return those for which a current record, from the same plug-in folders, holds no less."""

    def run_of(record: Record) -> tuple[str, ...]:
        source, machine = record.provenance.get("source", []), record.provenance["machine"]
        folders = [word for word in source if word.startswith(("--config", "hydra."))]
        return record.spec.identity(), machine if record.spec.timed else "", *folders

    by_run = defaultdict(list)
    for record in current:
        by_run[run_of(record)].append(record)
    return [
        (old, state)
        for old, state in chosen
        if any(
            new.curve >= old.record.curve and {*new.scores} >= {*old.record.scores}
            for new in by_run[run_of(old.record)]
        )
    ]


def _settings(record: Record) -> dict[str, object]:
    spec = record.spec
    more = {"seed": spec.seed, "timed": spec.timed, "record": record.key}
    return settings_of(spec) | more | {"code_version": record.code["method"]}


def _matches(record: Record, key: str, values: str) -> bool:
    settings = _settings(record)
    if key not in settings:
        return False
    actual = settings[key]
    if isinstance(actual, str):
        return actual in (values, *values.split(","))
    return any(_as_value(text) == actual for text in values.split(","))


def _as_value(text: str) -> object:
    try:
        return float(text)
    except ValueError:
        return {"true": True, "false": False, "null": None}.get(text.lower(), text)


def _map_cell(record: Record) -> Cell:
    if is_collapsed(record):
        return Cell("collapsed", is_number=True)
    return number(record.checkpoints[-1]["map"], ".4f")


def _table(chosen: list[tuple[StoredRecord, str]], results_dir: Path) -> Table:
    rows = []
    for one, state in sorted(
        chosen, key=lambda pair: [*map(_settings(pair[0].record).get, _SHOWN)]
    ):
        record, settings = one.record, _settings(one.record)
        rows.append(
            [
                *(Cell(str(settings[key])) for key in _SHOWN),
                _map_cell(record),
                *map(Cell, (record.created[:10], record.code["method"], state, record.key)),
            ]
        )
    names = [*_SHOWN, "map", "made", "code_version", "state", "record"]
    return Table(f"Runs in {results_dir}", [("", name) for name in names], rows)
