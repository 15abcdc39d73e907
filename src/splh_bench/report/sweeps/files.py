"""Which files a sweep writes, and what they are called."""

from functools import partial
from pathlib import Path

from splh_bench.files import file_stem, write_text
from splh_bench.fingerprint import digest
from splh_bench.report.figure import Figure
from splh_bench.report.formats.latex_section import write_float
from splh_bench.report.formats.writing import Output, write_figure
from splh_bench.report.helpers.directions import in_each_direction
from splh_bench.report.helpers.swept_keys import swept_keys
from splh_bench.report.model.table import Table
from splh_bench.report.results import Results
from splh_bench.report.runs_csv import settings_of
from splh_bench.report.sweeps.plots import heat_map, line_plot, trials_plot
from splh_bench.report.sweeps.tables import sweep_data, sweep_table
from splh_bench.report.text import csv_text


def draw_sweep(results: Results, folder: Path, is_search: bool = False) -> list[Output]:
    """Write a sweep's CSV and plots, and return them with its table.

    `is_search` says that a sweeper chose the runs, so that they form no grid.
    """
    keys = swept_keys(results)
    stem = _stem(results, keys)
    write_text(path := folder / f"{stem}.csv", csv_text(sweep_data(results, keys)))
    table, *figures = in_each_direction(partial(_outputs, keys, stem, is_search), results)
    drawn = [Output(one, [*write_figure(one, folder), write_float(one, folder)]) for one in figures]
    return [Output(table, [path]), *drawn]


def _outputs(keys: list[str], stem: str, is_search: bool, results: Results) -> list[Table | Figure]:
    plot = trials_plot if is_search and keys else line_plot
    outputs: list[Table | Figure] = [sweep_table(results, keys, stem)]
    outputs.append(plot(results, keys, f"{stem}_plot"))
    if not is_search and (grid := heat_map(results, keys, f"{stem}_plot_heat_map")):
        outputs.append(grid)
    return outputs


def _stem(results: Results, keys: list[str]) -> str:
    """Return a file name of what is fixed, what is swept, and a digest of the runs."""
    fixed = [settings_of(results.spec)[key] for key in ("dataset", "method") if key not in keys]
    swept = [key.removeprefix("method.") for key in keys]
    tag = digest(sorted(spec.identity() for spec in results.specs))[:6]
    return file_stem(*fixed, *swept, *results.chosen_scores, tag)
