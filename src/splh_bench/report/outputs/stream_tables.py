"""Methods by stream: what tasks, wrong labels, missing labels or a long tail cost each of them."""

from splh_bench.report.captions import (
    about_the_test,
    conditions,
    stream_heading,
    stream_words,
)
from splh_bench.report.helpers.cells import cited_method_cell, dataset_table, tested_cells
from splh_bench.report.helpers.lines import at_one_length
from splh_bench.report.model.figure import Figure
from splh_bench.report.model.results import Results
from splh_bench.report.model.table import Table, number
from splh_bench.report.outputs.task_matrix_figure import task_matrices

_OF_TASKS = {"map_over_tasks": "Mean over tasks", "forgetting": "Forgetting"}
_ABOUT_FORGETTING = (
    "The mean over tasks is that of the mAP at each task's end. Forgetting is the mAP that a task's"
    " queries have lost by the end of the stream, in the database as it was after their own task."
)


def stream_tables(results: Results) -> list[Table | Figure]:
    """Return a table for each dataset and length. Each variant is a stream."""
    groups = results.by(lambda spec: (spec.dataset, spec.bits))
    outputs: list[Table | Figure] = [_table(runs) for runs in groups.values()]
    if results.is_standalone:  # any other experiment gets its matrices in any case
        outputs += task_matrices(at_one_length(results))
    return outputs


def _table(runs: Results) -> Table:
    methods, streams = runs.by_method(), list(runs.by_variant().values())
    names = sorted(methods, key=lambda name: name == runs.focus)
    rows = [[cited_method_cell(methods[name])] for name in names]
    columns, lowest_in, explanation = [("", "Method")], [], []
    for stream in streams:
        words = [word for word in stream_words(stream.spec) if word not in stream_words(runs.spec)]
        for score, heading in _scores_of(stream).items():
            if not runs.higher_is_better(score):
                lowest_in.append(len(columns))
            columns.append((stream_heading(words) if words else _usual_heading(runs), heading))
            cells = tested_cells(stream, score)
            for name, row in zip(names, rows, strict=True):
                row.append(cells.get(name, number(None)))
        explanation += conditions(stream.spec)
        if (lengths := _lengths(stream)) and lengths != _lengths(streams[0]):
            explanation.append(
                f"That stream has {runs.spec.protocol.describe_stream(lengths)} samples."
            )
        if stream.spec.split.create().has_tasks:
            explanation.append(_ABOUT_FORGETTING)
    if runs.focus:
        explanation += about_the_test(runs)
    bits = runs.spec.bits
    subject = f"mean ± standard deviation at {bits} bits, for each stream,"
    table = dataset_table(
        runs, subject, columns, rows, str(bits), explanation=explanation, protocol_of=streams[0]
    )
    table.rank_columns(lowest_in)
    for index, (_, heading) in enumerate(columns):
        if heading == _OF_TASKS["forgetting"]:  # who learns nothing forgets nothing
            for row in rows:
                row[index].rank = 0
    return table


def _lengths(stream: Results) -> set[int]:
    return {record.checkpoints[-1]["n_seen"] for record in stream.records}


def _usual_heading(runs: Results) -> str:
    return stream_heading(stream_words(runs.spec))


def _scores_of(stream: Results) -> dict[str, str]:
    """Return the headings of a stream's columns, by score."""
    score = stream.scores("map")[0]
    shown = {score: stream.label(score)}
    if stream.spec.split.create().has_tasks:
        shown |= _OF_TASKS
    if any(f"{score}_tail" in record.checkpoints[-1] for record in stream.records):
        shown[f"{score}_tail"] = "Tail"
    return shown
