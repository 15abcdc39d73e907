"""What the user is told before the runs, of the data and the scores, and of failures after them."""

import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from splh_bench.command_text import words_of
from splh_bench.data.description import DatasetInfo
from splh_bench.data.stored import Dataset
from splh_bench.errors import InputError, unknown_name
from splh_bench.records.lookup import RecordLookup
from splh_bench.records.named_files import NamedFiles
from splh_bench.records.record import Problem, Request
from splh_bench.report.runs_csv import settings_of
from splh_bench.runs.worker import Job
from splh_bench.specs import RunSpec
from splh_bench.views import directions, qualified


def describe_data(
    specs: list[RunSpec], arrays: dict[DatasetInfo, Dataset], lookup: RecordLookup, is_brief: bool
) -> Iterator[str]:
    """Yield lines that say what the data and the protocols are, and what cannot be run."""
    possible = [spec for spec in specs if not spec.traits.obstacle]
    for spec in {(s.dataset, s.protocol, repr(s.split)): s for s in possible}.values():
        info, data = spec.dataset, arrays.get(spec.dataset)
        line = f"{info.title}: {info.n_items:,} items, {info.describe_features()}"
        if info.has_labels:
            line += f", {info.n_classes} classes"
        if data and data.labels_from and info.kind == "own":
            line += f" from {data.labels_from}"
        if not is_brief:
            lengths, has_tasks = _stream_lengths(spec, data, lookup), spec.split.create().has_tasks
            line += f"; {spec.protocol.describe(lengths, info, has_tasks)}"
        yield f"{line}."
        yield from (f"{info.label}: {note}" for note in (data.notes if data else []))
        yield from (f"Warning: {caution}" for caution in info.cautions.splitlines())
    if not is_brief:  # the tables' footnotes say it too
        yield from (f"Left out: {spec.traits.obstacle}." for spec in specs if spec.traits.obstacle)


def _stream_lengths(spec: RunSpec, data: Dataset | None, lookup: RecordLookup) -> set[int]:
    if data:
        return {len(spec.rows(data).stream)}
    record = lookup.find(Request(spec, ()))
    return {record.checkpoints[-1]["n_seen"]} if record else set()


def describe_passed_over(jobs: list[Job], lookup: RecordLookup, results_dir: Path) -> str:
    """Return how many of the runs to do have a record by other code, and how to use those."""
    found = [lookup.passed_over(job.request) for job in jobs if not lookup.find(job.request)]
    n_other, n_standing = (sum(pair[i] for pair in found) for i in (0, 1))
    if not n_other:
        return ""
    text = (
        f"Records of other code or other input files are passed over for {n_other:,} of the runs."
    )
    if n_standing:
        reuse = shlex.join(words_of({"reuse": str(results_dir)}))
        text += f" Add {reuse} to use the {n_standing:,} whose declared versions still stand."
    return f"{text} train=false draws any record as it is."


def describe_files_in_doubt(
    jobs: list[Job], lookup: RecordLookup, files: NamedFiles
) -> Iterator[str]:
    """Yield a warning for each named file that will have the next command repeat a run."""
    for job in jobs:
        record = lookup.find(job.request) if job.files.stamps else None
        for text, content in record.files.items() if record else ():
            if content == files.in_doubt:
                yield (
                    f"Warning: {text}, which a parameter names, has changed during the command or"
                    " cannot be checked, so the next command does those runs again. If the method"
                    " writes it, list that parameter in the class's output_parameters."
                )


def describe_failures(
    failures: list[tuple[RunSpec, Problem]], all_specs: list[RunSpec]
) -> Iterator[str]:
    """Yield a line for each failed run. Runs that fail in one way share one traceback."""
    shown = {""}
    for spec, problem in failures:
        if problem.traceback not in shown:
            shown.add(problem.traceback)
            yield problem.traceback.rstrip()
        swept = " ".join(_swept_values(spec, all_specs))
        yield f"Failed: {spec}{swept and f', with {swept}'}: {problem.reason}"


def _swept_values(spec: RunSpec, all_specs: list[RunSpec]) -> list[str]:
    """Return the settings that tell the run from others of its method, dataset and length."""
    alike = spec.method.name, spec.dataset, spec.bits, spec.seed
    rivals = [
        settings_of(s) for s in all_specs if (s.method.name, s.dataset, s.bits, s.seed) == alike
    ]
    return [
        f"{key}={value}"
        for key, value in settings_of(spec).items()
        if any(rival.get(key, value) != value for rival in rivals)
    ]


def check_scores_exist(
    names: list[str],
    requests: list[Request],
    arrays: dict[DatasetInfo, Dataset],
    files: Iterable[str],
) -> None:
    """Refuse a chosen score that none of the runs will have. `files` are those in `score/`."""
    possible = [request for request in requests if not request.spec.traits.obstacle]
    lacking = {*names} - {score.name for request in possible for score in request.scores}
    if not (lacking and possible) or any(r.spec.dataset not in arrays for r in possible):
        return  # a redraw has no data, and shows a dash for what its records lack
    alike = {(r.spec.dataset, repr(r.spec.split)): r for r in possible}
    known = {name for r in alike.values() for name in _names_in(r, arrays[r.spec.dataset])}
    for name in sorted(lacking - known):
        if name in files:
            raise InputError(f"score={name} needs a split with tasks: add split=tasks")
        error = unknown_name("score", name, {*files, *known})
        raise InputError(
            f"{error} A group's score needs a split with that group, such as split=long_tail, and"
            " a direction's needs items with two views."
        )


def _names_in(request: Request, data: Dataset) -> list[str]:
    spec = request.spec
    groups = spec.split.create().query_groups(spec.rows(data), data.array("labels"))
    return [
        qualified(score.name, group, direction)
        for score in request.scores
        for group in ["", *(groups if score.create().by_group else [])]
        for direction in ["", *directions(len(spec.dataset.views))]
    ]
