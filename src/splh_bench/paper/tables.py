"""Tables IV to VII, and our values beside the paper's."""

from splh_bench.paper import numbers
from splh_bench.report.captions import table_notes
from splh_bench.report.helpers.cells import (
    dataset_table,
    mean_cell,
    method_cell,
    ungrouped,
)
from splh_bench.report.model.estimates import final
from splh_bench.report.model.table import Cell, Table, number
from splh_bench.report.outputs.cost_figures import shortest_training
from splh_bench.report.outputs.score_tables import USUAL_SCORES, score_table, score_table_subject
from splh_bench.report.results import Results, training_time


def scores(results: Results) -> list[Table]:
    """Return Table IV, V or VI for each dataset, and after it the comparison with the paper."""
    tables = []
    for runs in results.by_dataset():
        table = score_table(runs, numbers.FOOTNOTES)
        table.caption = f"{score_table_subject(runs)} on {runs.spec.dataset.title}"
        table.closing = distance_from_the_paper(runs)
        tables += [table, _comparison(runs)]
    return tables


def distance_from_the_paper(runs: Results) -> str:
    """Return one sentence on how far SPLH's scores on a dataset are from the paper's."""
    dataset = runs.spec.dataset
    if not numbers.is_comparable(runs):
        return "The paper's values are for other data or settings, so they are not compared."
    distances = []
    for score in USUAL_SCORES:
        gaps = []
        for (method, bits), group in runs.by_method_and_bits().items():
            theirs = numbers.value(dataset.numbers_of, method, bits, score)
            if method == numbers.SPLH and theirs is not None:
                ours = group.estimate(final(score))
                gaps.append(abs(ours.mean - theirs) if ours else None)
        if not gaps or None in gaps:
            return "SPLH lacks a score here, so its distance from the paper is not given."
        distances.append(f"{max(filter(None, gaps), default=0):.3f} in {runs.label(score)}")
    return f"On {dataset.label}, SPLH is at most {' and '.join(distances)} from the paper."


def _method_and_bits(runs: Results) -> list[Cell]:
    footnote = numbers.FOOTNOTES.get(runs.spec.method.name, "")
    return [method_cell(runs, footnote=footnote), number(runs.spec.bits, "d")]


def _comparison(runs: Results) -> Table:
    dataset, is_comparable = runs.spec.dataset, numbers.is_comparable(runs)
    names, rows = runs.scores(*USUAL_SCORES), []
    for method, of_method in runs.by_method().items():
        for bits, group in of_method.by_bits().items():
            row = _method_and_bits(group)
            for score in names:
                ours = mean_cell(group, final(score), spread=True)
                row.append(ours)
                if is_comparable:
                    theirs = numbers.value(dataset.numbers_of, method, bits, score)
                    gap = None if ours.value is None or theirs is None else ours.value - theirs
                    row += [number(theirs), number(gap, "+z.3f")]
            rows.append(row)
    headings = ["measured", "paper", "difference"] if is_comparable else ["measured"]
    columns = ungrouped("Method", "Bits")
    columns += [(runs.label(score), heading) for score in names for heading in headings]
    beside = ", beside the paper's values," if is_comparable else ""
    table = dataset_table(runs, f"mean ± standard deviation{beside}", columns, rows, "comparison")
    table.caption = f"Mean ± standard deviation{beside} on {dataset.title}"
    table.is_detail = True
    if is_comparable and dataset.kind != "paper":
        table.notes.append(
            "The paper's values are for the authors' features, and these are others."
        )
    return table


def times(results: Results) -> list[Table]:
    """Return Table VII: each method's training time on each dataset."""
    datasets, seconds = results.by_dataset(), training_time(results)
    columns = ungrouped("Method", "Bits")
    for runs in datasets:
        columns.append((runs.spec.dataset.label, "measured"))
        if numbers.is_comparable(runs):
            columns.append((runs.spec.dataset.label, "paper"))
    rows = []
    for (method, bits), group in results.by_method_and_bits().items():
        row, by_dataset = _method_and_bits(group), group.by(lambda spec: spec.dataset)
        for runs in datasets:
            dataset = runs.spec.dataset
            row.append(mean_cell(by_dataset.get(dataset), seconds, spread=True))
            if numbers.is_comparable(runs):
                theirs = numbers.value(dataset.numbers_of, method, bits, "train_seconds")
                row.append(number(theirs, ".2f"))
        rows.append(row)
    cpus = " and ".join(sorted({record.provenance["cpu"] for record in results.records}))
    machine = "a busy machine" if results.was_busy else "an idle machine"
    notes = [
        "Training alone: no loading, compiling, encoding or scoring. Mean ± standard deviation"
        f" over seeds; one run at a time, on one thread of {machine} ({cpus or 'none yet'})."
    ]
    if any(numbers.is_comparable(runs) for runs in datasets):
        notes.append("The paper's times are of MATLAB code on another machine.")
    unit = "CPU seconds" if results.was_busy else "seconds"
    table = Table(
        f"{results.title}: training time in {unit}",
        columns,
        rows,
        notes=[*notes, *table_notes(results, rows)],
        stem=results.stem(results.suffix),
        csv_only={"clock": "CPU"} if results.was_busy else {},
        gist=shortest_training(results) if len(results.by_bits()) == 1 else "",
        caption=f"Training time in {unit}",
    )
    return [table]
