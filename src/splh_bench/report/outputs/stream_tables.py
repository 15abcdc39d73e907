"""Methods by stream: what tasks, wrong labels, missing labels or a long tail cost each of them."""

from splh_bench.report.captions import (
    ABOUT_FORGETTING,
    about_the_test,
    as_general,
    conditions,
    stream_heading,
    stream_words,
)
from splh_bench.report.helpers.cells import (
    cited_method_cell,
    dataset_table,
    in_table_order,
    tested_cells,
)
from splh_bench.report.helpers.lines import at_one_length
from splh_bench.report.model.figure import Figure
from splh_bench.report.model.results import Results, final
from splh_bench.report.model.significance import pair_runs
from splh_bench.report.model.table import Cell, Table, number
from splh_bench.report.outputs.task_matrix_figure import task_matrices

_OF_TASKS = {"map_over_tasks": "Mean over tasks", "forgetting": "Forgetting"}
_ABOUT_TASKS = f"The mean over tasks is that of the mAP at each task's end. {ABOUT_FORGETTING}"
_ABOUT_CHANGES = (
    "A change is against the shuffled, clean stream that has the same database and queries."
)


def stream_tables(results: Results) -> list[Table | Figure]:
    """Return a table for each dataset and length. Each variant is a stream."""
    groups = results.by(lambda spec: (spec.dataset, spec.bits))
    outputs: list[Table | Figure] = [_table(runs) for runs in groups.values()]
    if results.is_standalone:  # any other experiment gets its matrices in any case
        outputs += task_matrices(at_one_length(results))
    return outputs


def _table(runs: Results) -> Table:
    (methods, block_starts), streams = in_table_order(runs), list(runs.by_variant().values())
    rows = [[cited_method_cell(of_method)] for of_method in methods.values()]
    columns, explanation = [("", "Method")], []
    for stream in streams:
        words = [word for word in stream_words(stream.spec) if word not in stream_words(runs.spec)]
        title = stream_heading(words or stream_words(runs.spec))
        for heading, cells in _columns_of(stream, _control_of(stream, streams)).items():
            columns.append((title, heading))
            for name, row in zip(methods, rows, strict=True):
                row.append(cells.get(name, number(None)))
        about = conditions(stream.spec)
        if (lengths := _lengths(stream)) and lengths != _lengths(streams[0]):
            about.append(f"That stream has {runs.spec.protocol.describe_stream(lengths)} samples.")
        if about:
            explanation.append(" ".join([f"{title}:", *about]))
        if stream.spec.split.create().has_tasks:
            explanation.append(_ABOUT_TASKS)
    explanation = [*as_general(runs, explanation), _ABOUT_CHANGES]
    if runs.focus:
        explanation += about_the_test(runs)
    bits = runs.spec.bits
    subject = f"mean ± standard deviation at {bits} bits, for each stream,"
    table = dataset_table(
        runs, subject, columns, rows, str(bits), explanation=explanation, protocol_of=streams[0]
    )
    table.block_starts = block_starts
    table.rank_columns([] if runs.higher_is_better(runs.scores("map")[0]) else range(len(columns)))
    for index, (_, heading) in enumerate(columns):
        if heading in (_OF_TASKS["forgetting"], "Change"):  # who learns nothing loses nothing
            for row in rows:
                row[index].rank = 0
    return table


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
    if any(f"{score}_tail" in record.checkpoints[-1] for record in stream.records):
        columns["Tail"] = tested_cells(stream, f"{score}_tail")
    return columns


def _lengths(stream: Results) -> set[int]:
    return {record.checkpoints[-1]["n_seen"] for record in stream.records}
