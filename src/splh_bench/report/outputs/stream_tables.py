"""Methods by stream: what tasks, wrong labels, missing labels or a long tail cost each of them."""

from dataclasses import replace

from splh_bench.report.captions import (
    ABOUT_FORGETTING,
    about_the_test,
    conditions,
    stream_heading,
    stream_words,
)
from splh_bench.report.figure import Figure
from splh_bench.report.helpers.cells import (
    cited_method_cell,
    dataset_table,
    in_table_order,
    tested_cells,
)
from splh_bench.report.helpers.gists import in_order, is_published_online
from splh_bench.report.helpers.lines import at_one_length, at_other_lengths
from splh_bench.report.model.estimates import final
from splh_bench.report.model.significance import pair_runs
from splh_bench.report.model.table import Cell, Table, number
from splh_bench.report.notes import Note, Scope
from splh_bench.report.outputs.task_matrix_figure import task_matrices
from splh_bench.report.results import Results
from splh_bench.report.text import lower_first, with_and

_OF_TASKS = {"map_over_tasks": "Mean over tasks", "forgetting": "Forgetting"}
_ABOUT_TASKS = Note("The mean over tasks is that of the mAP at each task's end.", Scope.REPORT)
_ABOUT_CHANGES = Note(
    "A change is against the shuffled, clean stream that has the same database and queries.",
    Scope.REPORT,
)


def stream_tables(results: Results) -> list[Table | Figure]:
    """Return a table for each dataset and length. Each variant is a stream."""
    groups = results.by(lambda spec: (spec.dataset, spec.bits))
    outputs: list[Table | Figure] = [
        replace(_table(runs), is_for_appendix=at_other_lengths(runs, results))
        for runs in groups.values()
    ]
    outputs[0].gist = _gist(at_one_length(results))
    matrices = task_matrices(at_one_length(results))
    return [*outputs, *(replace(figure, is_for_appendix=True) for figure in matrices)]


def _gist(results: Results) -> str:
    """Return the best method for each stream, and the best published one if that differs."""
    best = _best_for_each_stream(results)
    published = results.where(lambda outcome: is_published_online(outcome.request.spec))
    if not best or len(results.by_method()) == 1:
        return ""
    text = f"On each dataset, the best mean {results.label(results.scores('map')[0])} goes {best}."
    if published.outcomes and (others := _best_for_each_stream(published)) != best:
        text += f" Without this project's controls, it goes {others}."
    return text


def _best_for_each_stream(results: Results) -> str:
    score, streams = results.scores("map")[0], dict[str, list[str]]()
    for of_stream in list(results.by_variant().values())[1:]:
        if of_stream.spec.split.name == of_stream.spec.split.create().control != "test":
            continue
        orders = (
            in_order(runs, final(score), runs.higher_is_better(score))
            for runs in of_stream.by_dataset()
        )
        if best := " or ".join(sorted({next(iter(order)) for order in orders if order})):
            streams.setdefault(best, []).append(f"“{stream_heading(stream_words(of_stream.spec))}”")
    return "; ".join(f"to {best} under {with_and(names)}" for best, names in streams.items())


def _table(runs: Results) -> Table:
    (methods, block_starts), streams = in_table_order(runs), list(runs.by_variant().values())
    rows = [[cited_method_cell(of_method)] for of_method in methods.values()]
    columns, explanation = [("", "Method")], list[str]()
    for stream in streams:
        control = _control_of(stream, streams)
        if not control and stream is not streams[0] and _scores_alike(stream, streams[0]):
            continue  # a growing database is the usual one, if the stream holds all of it
        words = [word for word in stream_words(stream.spec) if word not in stream_words(runs.spec)]
        title = stream_heading(words or stream_words(runs.spec))
        for heading, cells in _columns_of(stream, control).items():
            columns.append((title, heading))
            for name, row in zip(methods, rows, strict=True):
                row.append(cells.get(name, number(None)))
        explanation += _about(stream, title, streams[0])
    explanation.append(_ABOUT_CHANGES)
    if runs.focus:
        explanation += about_the_test(runs)
    bits = runs.spec.bits
    subject = f"mean ± standard deviation at {bits} bits, for each stream,"
    table = dataset_table(
        runs, subject, columns, rows, str(bits), explanation=explanation, protocol_of=streams[0]
    )
    table.block_starts = block_starts
    is_higher_better = runs.higher_is_better(runs.scores("map")[0])
    return table.rank_columns([] if is_higher_better else range(len(columns)))


def _about(stream: Results, title: str, usual: Results) -> list[str]:
    """Return the notes on what sets a stream apart from the usual one."""
    notes: list[str] = []
    if own := [text for text in conditions(stream.spec) if text not in conditions(usual.spec)]:
        text = " ".join(own)
        notes.append(Note(f"Under “{title}”, {lower_first(text)}", Scope.STREAM, title))
    if (lengths := _lengths(stream)) and lengths != _lengths(usual):
        notes.append(f"“{title}” has {stream.spec.protocol.describe_stream(lengths)} samples.")
    if stream.spec.split.create().has_tasks:
        notes += [_ABOUT_TASKS, ABOUT_FORGETTING]
    return notes


def _scores_alike(first: Results, second: Results) -> bool:
    metric = final(first.scores("map")[0])
    scores = [
        [group.estimate(metric) for group in runs.by_method().values()] for runs in (first, second)
    ]
    return any(scores[0]) and scores[0] == scores[1]


def _control_of(stream: Results, streams: list[Results]) -> Results | None:
    """Return the first stream that is split as this one's control, unless that is itself."""
    name = stream.spec.split.create().control
    control = next((other for other in streams if other.spec.split.name == name), None)
    return None if control is stream else control


def _columns_of(stream: Results, control: Results | None) -> dict[str, dict[str, Cell]]:
    """Return a stream's cells, by heading and method."""
    score = stream.scores("map")[0]
    columns = {stream.label(score): tested_cells(stream, score)}
    if control:
        usual, columns["Change"] = control.by_method(), {}
        for name, runs in stream.by_method().items():
            changes = pair_runs(runs, usual.get(name), final(score)).difference().effects
            columns["Change"][name] = number(changes.mean() if changes.size else None, "+z.3f")
    if stream.spec.split.create().has_tasks:
        columns |= {heading: tested_cells(stream, name) for name, heading in _OF_TASKS.items()}
    for heading in columns.keys() & {"Change", _OF_TASKS["forgetting"]}:
        for cell in columns[heading].values():
            cell.is_ranked = False  # a method that learns nothing loses nothing
    if any(f"{score}_tail" in record.checkpoints[-1] for record in stream.records):
        columns["Tail"] = tested_cells(stream, f"{score}_tail")
    return columns


def _lengths(stream: Results) -> set[int]:
    return {record.checkpoints[-1]["n_seen"] for record in stream.records}
