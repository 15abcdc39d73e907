"""Drawing an experiment's results, and writing them to their files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from splh_bench.files import write_text
from splh_bench.report import beyond, paper_figures, paper_tables
from splh_bench.report.figure import Figure, write_figure
from splh_bench.report.results import Results
from splh_bench.report.table import Table
from splh_bench.report.table_formats import as_csv, as_latex, as_markdown, as_text

DRAWERS: dict[str, Callable[[Results], Sequence[Table | Figure]]] = {
    "scores": paper_tables.scores,
    "times": paper_tables.times,
    "learning_curves": paper_figures.learning_curves,
    "learning_auc": paper_figures.learning_areas,
    "precision_curves": paper_figures.precision_curves,
    "precision_auc": paper_figures.precision_areas,
    "sensitivity": paper_figures.sensitivity,
    "headroom": beyond.headroom,
    "variants": beyond.variants,
    "forgetting": beyond.forgetting,
    "diagnostics": beyond.diagnostics,
    "readings": beyond.readings,
}
"""By the value of `draw` in an experiment's config."""


@dataclass(frozen=True)
class Output:
    """A table or figure that has been written."""

    content: Table | Figure
    paths: list[Path]

    def summary(self) -> str:
        """For the terminal."""
        suffixes = ",".join(path.suffix[1:] for path in self.paths)
        where = (
            f"{self.paths[0].with_suffix('')}.{{{suffixes}}}" if self.paths[1:] else self.paths[0]
        )
        if isinstance(self.content, Table) and not self.content.is_detail:
            return f"\n{as_text(self.content)}\nWritten to {where}"
        return f"\n{self.content.title}\nWritten to {where}"


def draw(results: Results, results_dir: Path) -> list[Output]:
    contents = DRAWERS[results.kind](results) if results.outcomes else []
    return [
        write(item, results_dir / ("tables" if isinstance(item, Table) else "figures"))
        for item in contents
    ]


def write(content: Table | Figure, folder: Path) -> Output:
    if isinstance(content, Figure):
        return Output(content, write_figure(content, folder))
    formats = {"csv": as_csv, "md": as_markdown, "tex": as_latex}
    paths = [folder / f"{content.stem}.{suffix}" for suffix in formats]
    for path, as_format in zip(paths, formats.values(), strict=True):
        write_text(path, as_format(content))
    return Output(content, paths)
