"""Every method's parameters, with the values that were searched."""

from typing import Any

from splh_bench.report.captions import table_notes
from splh_bench.report.helpers.cells import cited_method_cell, in_table_order, ungrouped
from splh_bench.report.model.table import Cell, Table
from splh_bench.report.results import Results


def parameters(results: Results) -> list[Table]:
    """Return a row for each method: what was searched, and its parameters on each dataset."""
    possible = results.where(lambda outcome: not outcome.request.spec.traits.obstacle)
    datasets, rows = [runs.spec.dataset for runs in possible.by_dataset()], []
    for runs in in_table_order(possible)[0].values():
        used = {one.spec.dataset: one.spec.method for one in runs.by_dataset()}
        searched: dict[str, list[Any]] = {}
        for method in used.values():
            for name, values in method.searched.items():
                searched[name] = [*searched.get(name, []), *values]
        first = runs.spec.method.parameters
        varying = [
            name
            for name in first
            if name in searched or any(one.parameters[name] != first[name] for one in used.values())
        ]
        spaces = (f"{runs.symbol(name)}: {_listed(values)}" for name, values in searched.items())
        chosen = (
            _settings(runs, used[dataset].parameters, varying) if dataset in used else "–"
            for dataset in datasets
        )
        fixed = _settings(runs, first, [name for name in first if name not in varying])
        if first:
            rows.append([cited_method_cell(runs), *map(Cell, ["; ".join(spaces), *chosen, fixed])])
    columns = [("", "Method"), ("", "Values tried"), *(("Chosen", one.label) for one in datasets)]
    title = f"{results.title}: the values that were tried on validation data, and those in use"
    notes = table_notes(results, rows)
    table = Table(title, [*columns, *ungrouped("Fixed")], rows, notes, results.stem(results.suffix))
    return [table] if rows else []


def _settings(runs: Results, values: dict[str, Any], names: list[str]) -> str:
    return ", ".join(f"{runs.symbol(name)} = {_text(values[name])}" for name in names)


def _listed(values: list[Any]) -> str:
    in_order = sorted(
        values, key=lambda v: (0, v, "") if isinstance(v, int | float) else (1, 0, str(v))
    )
    return ", ".join(dict.fromkeys(map(_text, in_order)))


def _text(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
