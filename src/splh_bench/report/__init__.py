"""Tables, figures and reports, made from the records of runs.

Each file in `outputs/` is a kind of table or figure, and `sweeps/` holds those of single runs and
sweeps. A new kind is a new file in `outputs/`, with a function that takes `Results` and returns
tables and figures. An experiment's YAML file names that function under `draw`.

The other folders serve all kinds of output:

- `model/` says what results, tables and figures hold;
- `captions.py` has the sentences of their notes, and `notes.py` says where each is printed;
- `helpers/` turns results into the cells and lines that most outputs need;
- `drawing.py`, `formats/` and `templates/` draw them, and write them to files.

The names below are what a user's own output is made from.
"""

from splh_bench.report.figure import Figure
from splh_bench.report.helpers.cells import dataset_table, mean_cell
from splh_bench.report.helpers.lines import labelled_figure, method_lines
from splh_bench.report.model.estimates import final
from splh_bench.report.model.panel import Panel
from splh_bench.report.model.table import Cell, Table, number
from splh_bench.report.results import Results

__all__ = [
    "Cell",
    "Figure",
    "Panel",
    "Results",
    "Table",
    "dataset_table",
    "final",
    "labelled_figure",
    "mean_cell",
    "method_lines",
    "number",
]
