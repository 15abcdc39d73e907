"""Tables, figures and the page, with a user's text that every format would like to misread."""

import csv
import io
import re
import shutil
import statistics
import subprocess
from dataclasses import replace
from html.parser import HTMLParser
from itertools import combinations
from pathlib import Path

import matplotlib
import pytest

from splh_bench.planning.results import method_styles as listed_styles
from splh_bench.report.figure import Figure
from splh_bench.report.formats.latex_table import as_latex
from splh_bench.report.formats.tables import as_markdown
from splh_bench.report.formats.writing import write_all, write_figure
from splh_bench.report.model.estimates import Estimate
from splh_bench.report.model.panel import Line, Panel
from splh_bench.report.model.table import Cell, Table, number
from splh_bench.report.style import FOCUS, RC_PARAMS, nth_style
from splh_bench.report.style import method_styles as styles_given
from splh_bench.report.text import csv_text
from tests.methods.test_contract import CROSS_MODAL, METHODS

AWKWARD = r"=[1] a_b & 5% $x^2$ <b>|\input{x} #"


def method_styles(names):
    return styles_given(names, listed_styles())


def table():
    rows = [[Cell(name), number(value)] for name, value in ((AWKWARD, 0.2), ("B", 0.9), ("C", 0.5))]
    return Table(AWKWARD, [("", "Method"), ("mAP", "8")], rows, [AWKWARD]).rank_columns()


def test_best_is_bold_and_second_is_underlined():
    assert r"B & \textbf{0.900} \\" in as_latex(table())
    assert r"C & \underline{0.500} \\" in as_latex(table())
    assert "| B | **0.900** |\n| C | <ins>0.500</ins> |" in as_markdown(table())


@pytest.mark.parametrize(("caption", "shown"), [("mAP on X", "mAP on X"), ("", "Table VI: mAP")])
def test_latex_takes_the_caption_or_else_the_title_and_can_refer_to_it(caption, shown):
    text = as_latex(replace(table(), title="Table VI: mAP", caption=caption, stem="table6_mnist"))
    assert f"\\caption{{{shown}}}\n\\label{{tab:table6_mnist}}" in text


def test_a_cell_can_have_its_methods_note_and_a_footnote():
    both = Table("", [("", "Method")], [[Cell("M", footnote="Second.", method_note="First.")]])
    assert "M<sup>a,b</sup>" in as_markdown(both)
    assert both.to_frame()["note"].tolist() == ["First. Second."]


def test_text_stays_text():
    assert list(csv.reader(io.StringIO(csv_text(table().data_rows()))))[1] == [
        f"'{AWKWARD}",
        "0.2",
        "",
    ]
    assert r"| =\[1\] a_b \& 5% \$x^2\$ \<b\>\|\\input{x} # | 0.200 |" in as_markdown(table())
    assert (
        r"={[}1{]} a\_b \& 5\% \$x\textasciicircum{}2\$ \textless{}b\textgreater{}\textbar{}"
        r"\textbackslash{}input\{x\} \# & 0.200"
    ) in as_latex(table())


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.texts, self.links, self.ids = [], [], set()
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.links += [value for name, value in attributes if name in ("src", "href")]
        self.ids |= {f"#{value}" for name, value in attributes if name == "id"}

    def handle_data(self, text):
        self.texts.append(text)


@pytest.fixture
def report(cli, own_file):
    cli(
        [f"dataset.label={AWKWARD}"],
        f"experiment=all dataset={own_file} method=hcoh,osh_released bits=8 seed=0,1 jobs=1",
    )
    return Path("outputs/report_own_npz.html")


@pytest.mark.slow
def test_the_page_is_self_contained_and_shows_text_as_typed(report):
    page = Page(report.read_text())
    assert AWKWARD in page.texts
    assert all(link.startswith("data:") or link in page.ids for link in page.links)
    assert sum(link.startswith("data:image/png") for link in page.links) == 6
    pictures = re.findall(r"\]\((figures/.*)\)", report.with_suffix(".md").read_text())
    assert [Path("outputs", picture).exists() for picture in pictures] == [True] * 6


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_every_table_compiles(report):
    inputs = "".join(rf"\input{{{path}}}" for path in Path("outputs/tables").glob("*.tex"))
    Path("all.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{inputs}\end{{document}}"
    )
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "all"], capture_output=True)
    assert done.returncode == 0, done.stdout[-2000:]


def figure(n_panels):
    points = {x: Estimate({(0, 0): x, (1, 0): x + 2}) for x in (1, 2, 3)}
    lines = [Line(name, style, "data", points) for name, style in method_styles(METHODS).items()]
    return Figure("title", "figure", [Panel(AWKWARD, "x", "y", lines)] * n_panels, AWKWARD)


@pytest.mark.parametrize(("n_panels", "points"), [(1, b"252"), (6, b"515.52")])
def test_figures_have_ieee_widths_and_embedded_truetype(n_panels, points):
    pdf, _, numbers = write_figure(figure(n_panels), Path())
    assert b"/MediaBox [ 0 0 " + points in pdf.read_bytes()
    assert b"/FontFile2" in pdf.read_bytes()
    assert b"/Type3" not in pdf.read_bytes()
    assert numbers.read_text().splitlines()[1].endswith("adapthash,x,1,y,2.0,1.414214,2")


@pytest.mark.parametrize(("n_panels", "n_lines"), [(1, 1), (1, 12), (2, 30), (7, 12)])
@pytest.mark.parametrize(
    "label", ["M", "A METHOD WITH A VERY WIDE AND VERY LONG NAME, IN ITS SECOND VARIANT"]
)
def test_nothing_leaves_the_canvas_or_overlaps(n_panels, n_lines, label):
    styles = method_styles([f"{label} {i}" for i in range(n_lines)])

    def lines(level):
        points = {x: Estimate({(0, 0): level + x}) for x in (1000, 2000, 3000)}
        return [Line(name, style, "data", points) for name, style in styles.items()]

    panels = [Panel(label, label, "mAP", lines(i)) for i in range(n_panels)]
    drawing = Figure("", "", panels, f"{label} {label}", f"{label}. " * 3).draw()
    with matplotlib.rc_context(RC_PARAMS):
        parts = [drawing.legends[0], drawing._supxlabel, *drawing.axes]
        boxes = [part.get_tightbbox() for part in parts]
    for box in boxes:
        assert 0 <= box.x0 < box.x1 <= drawing.bbox.x1
        assert 0 <= box.y0 < box.y1 <= drawing.bbox.y1
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    assert min(axes.bbox.height for axes in drawing.axes) > drawing.dpi
    assert len({axes.get_ylim() for axes in drawing.axes}) == 1
    assert len(drawing.legends[0].get_texts()) == n_lines


@pytest.mark.parametrize("xs", [[1], [1, 2]], ids=["bar", "band"])
def test_a_band_or_bar_spans_the_standard_deviation_that_the_csv_gives(xs):
    values = {(0, 0): 0.0, (0, 1): 0.2, (1, 0): 0.6, (1, 1): 0.8, (2, 0): 0.7, (2, 1): 0.7}
    line = Line("M", nth_style(0), "data", dict.fromkeys(xs, Estimate(values)))
    drawn = Figure("", "", [Panel("", "x", "y", [line])])
    (axes,) = drawn.draw().axes
    (spread,) = axes.collections
    heights = spread.get_paths()[0].vertices[:, 1]
    mean, std = (drawn.data_rows()[0][name] for name in ("mean", "std"))
    assert std == pytest.approx(statistics.stdev(values.values()), abs=1e-6)
    assert (heights.min(), heights.max()) == pytest.approx((mean - std, mean + std), abs=1e-5)


def test_the_legend_names_only_the_lines_that_are_drawn():
    drawn = figure(1)
    drawn.panels[0].lines[0].points = {1: None}
    shown = [text.get_text() for text in drawn.draw().legends[0].get_texts()]
    assert shown == [line.label for line in drawn.panels[0].lines[1:]]


def test_lines_differ_without_colour():
    families = (method_styles([*some, *"abcdefghij"]).values() for some in (METHODS, CROSS_MODAL))
    for styles in (*families, map(nth_style, range(36))):
        looks = [(s.marker, s.is_variant, s.arguments()["linestyle"]) for s in [*styles, FOCUS]]
        assert len(set(looks)) == len(looks)


@pytest.mark.slow
def test_symbols_compile_and_other_scripts_get_a_message(capsys, caplog):
    write_all(replace(table(), title="Δ ≥ λ₁ → Ω ≈ é", stem="fine"), Path())
    write_figure(replace(figure(1), heading="Δ ≥ λ₁ nₜ 10⁻³ é"), Path())
    assert not capsys.readouterr().err + caplog.text
    assert Path("tables/fine.tex").read_text("utf-8").replace("é", "").isascii()
    write_all(
        [replace(table(), title="哈希", stem="x"), replace(figure(1), heading="哈希")], Path()
    )
    assert (capsys.readouterr().err + caplog.text).count("哈希") == 2
    if shutil.which("pdflatex"):
        text = r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{tables/fine}"
        Path("all.tex").write_text(text + r"\end{document}")
        subprocess.run(["pdflatex", "-interaction=nonstopmode", "all"], check=True)


@pytest.mark.parametrize(
    ("steps", "labels"),
    [
        ([0, 0.001, 0.1, 10], "0 10⁻³ 10⁻¹ 10¹"),
        ([0.001, 0.003, 0.01], "0.001 0.003 0.01"),
        ([False, True], "False True"),
    ],
)
def test_an_axis_has_one_notation_and_no_negative_scores(steps, labels):
    failed = Line("", method_styles(["splh"])["splh"], "data", dict.fromkeys(steps))
    (axes,) = Figure("", "", [Panel("", "x", "y", [failed], True)]).draw().axes
    assert [label.get_text() for label in axes.get_xticklabels()] == labels.split()
    assert axes.get_ylim() == (0, 1)


def test_each_method_has_a_style_of_its_own_whatever_its_company():
    together = method_styles([*METHODS, "mine"])
    assert len(set(together.values())) == len(together)
    assert all(method_styles([name])[name] == style for name, style in together.items())


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("n_groups", [1, 2, 3, 5])
def test_a_wide_table_is_cut_so_that_it_fits_the_page_at_7_points(n_groups):
    columns = [(f"Dataset {group}", f"{bits} bits") for group in range(n_groups) for bits in "123"]
    cells = [Cell("0.123 ± 0.456", 0.1, rank=1, is_number=True, mark="•") for _ in columns]
    source = as_latex(Table("Wide", [("", "Method"), *columns], [[Cell("Anchor ridge"), *cells]]))
    assert source.count("0.123") == len(columns)
    widths = source.replace(r"\makebox", r"\typeout{WIDTHS \the\wd0 \the\dimen0}\makebox")
    Path("page.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\begin{document}Text"
        rf"{widths}\end{{document}}"
    )
    log = subprocess.check_output(["pdflatex", "-interaction=nonstopmode", "page"], text=True)
    ((natural, shown),) = re.findall(r"WIDTHS ([\d.]+)pt([\d.]+)pt", log)
    assert source.count(r"\toprule") == (n_groups + 1) // 2
    assert 7 <= 8 * float(shown) / float(natural) <= 8
    assert float(shown) <= 469
