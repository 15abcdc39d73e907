"""Tables IV to VII, and ours beside the paper's."""

from splh_bench.report import paper
from splh_bench.report.results import Results, final
from splh_bench.report.table import Cell, Table, mean_cell, number


def scores(results: Results) -> list[Table]:
    """Tables IV, V and VI, each with its comparison."""
    return [
        table for runs in results.by_dataset() for table in (score_table(runs), _comparison(runs))
    ]


def dataset_table(
    runs: Results,
    subject: str,
    columns: list[tuple[str, str]],
    rows: list[list[Cell]],
    stem: str = "",
) -> Table:
    """A table about one dataset, which says what the data and the protocol are."""
    dataset = runs.spec.dataset
    return Table(
        f"{runs.title}: {subject} on {dataset.label}",
        columns,
        rows,
        [runs.protocol_note(), *runs.caveats()],
        runs.stem(dataset.name, stem),
        {"dataset": dataset.label},
    )


def score_table(runs: Results) -> Table:
    """The paper's layout: methods × (mAP at each length, Precision@H2 at each length)."""
    lengths, metrics = list(runs.by_bits()), _metrics(runs)
    columns = [
        ("", "Method"),
        *((label, str(bits)) for label in metrics.values() for bits in lengths),
    ]
    rows = []
    for variant, of_variant in runs.by_variant().items():
        for of_method in of_variant.by_method().values():
            by_bits = of_method.by_bits()
            cells = [
                mean_cell(by_bits.get(bits), final(name)) for name in metrics for bits in lengths
            ]
            rows.append([Cell(variant) if variant else _method_cell(of_method), *cells])
    table = dataset_table(runs, f"{runs.map_label} and Precision@H2 by code length", columns, rows)
    gains = [_gain([row[1 + i].value for row in rows]) for i in range(len(lengths))]
    if len(rows) > 1:
        table.notes.append(
            f"Gain of the best {runs.map_label} over the second best: {', '.join(gains)}."
        )
    return table.rank_columns()


def _metrics(runs: Results) -> dict[str, str]:
    return {"map": runs.map_label, "precision_h2": "Precision@H2"}


def _method_cell(runs: Results) -> Cell:
    return Cell(runs.method_label, footnote=paper.FOOTNOTES.get(runs.spec.method.name, ""))


def _gain(values: list[float | None]) -> str:
    ranked = sorted(filter(None, values), reverse=True)
    return f"{ranked[0] / ranked[1] - 1:.1%}" if len(ranked) > 1 else "–"


def _comparison(runs: Results) -> Table:
    comparable, metrics = paper.is_comparable(runs), _metrics(runs)
    names = ["ours", "paper", "difference"] if comparable else ["ours"]
    rows = []
    for method, of_method in runs.by_method().items():
        for bits, group in of_method.by_bits().items():
            row = [_method_cell(group), number(bits, "d")]
            for metric in metrics:
                ours = mean_cell(group, final(metric), spread=True)
                theirs = paper.value(runs.spec.dataset.role, method, bits, metric)
                difference = None if ours.value is None or theirs is None else ours.value - theirs
                row += [ours, number(theirs), number(difference, "+z.3f")][: len(names)]
            rows.append(row)
    columns = [
        ("", "Method"),
        ("", "Bits"),
        *((label, name) for label in metrics.values() for name in names),
    ]
    subject = "mean ± standard deviation" + (", beside the paper's values," if comparable else "")
    table = dataset_table(runs, subject, columns, rows, "comparison")
    if comparable and runs.spec.dataset.kind == "rebuilt":
        table.notes.append("These features are close to the authors', but not equal to them.")
    table.is_detail = not comparable
    return table


def times(results: Results) -> list[Table]:
    """Table VII."""
    datasets = results.by_dataset()
    columns = [("", "Method"), ("", "Bits")]
    for runs in datasets:
        columns += [
            (runs.spec.dataset.label, name)
            for name in ["ours", "paper"][: 1 + paper.is_comparable(runs)]
        ]
    cells = results.by(lambda spec: (spec.method.name, spec.bits, spec.dataset))
    rows = []
    for (method, bits), group in results.by(lambda spec: (spec.method.name, spec.bits)).items():
        row = [_method_cell(group), number(bits, "d")]
        for runs in datasets:
            dataset = runs.spec.dataset
            row.append(
                mean_cell(cells.get((method, bits, dataset)), final("train_seconds"), spread=True)
            )
            if paper.is_comparable(runs):
                row.append(number(paper.value(dataset.role, method, bits, "train_seconds"), ".2f"))
        rows.append(row)
    cpus = " and ".join(sorted({record.provenance["cpu"] for record in results.records}))
    notes = [
        "Training alone: no loading, compiling, encoding or scoring. Mean ± standard deviation"
        f" over seeds; one run at a time, on one thread of an idle machine ({cpus or 'none yet'}).",
        *["The paper's times are of MATLAB code on another machine."]
        * any(map(paper.is_comparable, datasets)),
        *results.caveats(),
    ]
    return [
        Table(
            f"{results.title}: training time in seconds",
            columns,
            rows,
            notes,
            results.stem(results.suffix),
        )
    ]
