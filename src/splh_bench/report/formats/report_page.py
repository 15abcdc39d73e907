"""The report: one self-contained HTML page, and the same in Markdown."""

import base64
from collections.abc import Container
from dataclasses import dataclass, replace
from pathlib import Path

import jinja2

from splh_bench.files import write_text
from splh_bench.report.formats.tables import as_markdown
from splh_bench.report.formats.writing import Output
from splh_bench.report.model.results import Results
from splh_bench.report.model.table import Cell, Table, number
from splh_bench.report.outputs.leaderboard_views import leaderboard_views
from splh_bench.report.text import distinct, markdown, plain

_KINDS = {
    "paper": "the published data",
    "rebuilt": "rebuilt from the images",
    "look-alike": "stand-in",
    "own": "the user's file",
    "public": "public data",
}


@dataclass(frozen=True)
class _Section:
    name: str
    title: str
    outputs: list[Output]
    command: str = ""
    is_sortable: bool = False

    @property
    def gists(self) -> list[str]:
        tables = (output.content for output in self.outputs if isinstance(output.content, Table))
        return [table.gist for table in tables if table.gist]

    @property
    def subject(self) -> str:
        """What its first output shows, for a section that has no gist."""
        text = self.outputs[0].content.title.removeprefix(f"{self.title}: ")
        more = f", and {len(self.outputs) - 1} more" if self.outputs[1:] else ""
        return f"{text if text.startswith('mAP') else text[0].upper() + text[1:]}{more}."


def write_report(
    heading: str,
    intro: list[str],
    drawn: list[tuple[Results, list[Output]]],
    results_dir: Path,
    in_leaderboard: Container[str] = (),
    unfolded: Container[str] = (),
) -> Output:
    """Write the report, with a section for each experiment's results and outputs in `drawn`.

    The runs of the experiments `in_leaderboard` also make up a table that the reader can sort.
    """
    parts = [results for results, _ in drawn]
    outcomes = [outcome for results in parts for outcome in results.outcomes]
    missing = distinct(label for results, outputs in drawn if outputs for label in results.missing)
    whole = replace(parts[0], name="report", outcomes=outcomes, missing=missing)
    sections = [
        _Section(one.name, one.title, outputs, one.command, one.name in in_leaderboard)
        for one, outputs in drawn
        if outputs
    ]
    provenance = [Output(_data_table(whole), []), Output(_software_table(whole), [])]
    sections.append(_Section("provenance", "Provenance", provenance))
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("splh_bench.report"),
        autoescape=jinja2.select_autoescape(["html.jinja"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.tests["table"] = lambda content: isinstance(content, Table)
    environment.filters.update(
        markdown=markdown,
        markdown_table=as_markdown,
        embedded=lambda path: (
            "data:image/png;base64," + base64.b64encode(path.read_bytes()).decode()
        ),
        relative=lambda path: path.relative_to(results_dir).as_posix(),
    )
    facts = {
        "heading": heading,
        "intro": intro,
        "sections": sections,
        "opening": [section for section in sections if section.name in unfolded] or sections[:1],
        "views": leaderboard_views([one for one in parts if one.name in in_leaderboard]),
        "datasets": distinct(spec.dataset.label for spec in whole.specs),
        # What concerns single methods is said below each table and figure.
        "caveats": replace(whole.notes(), kinds_of_method=[], methods=[], tuning=[]).sentences(),
        "absent": [results.title for results, outputs in drawn if not outputs],
    }
    stem = "report" if whole.is_standalone else whole.stem(whole.suffix)
    paths = [results_dir / f"{stem}.{suffix}" for suffix in ("html", "md")]
    for path in paths:
        page = environment.get_template(f"report{path.suffix}.jinja").render(facts)
        write_text(path, plain(page))
    return Output(Table("The report", [], [], is_detail=True), paths)


def _data_table(whole: Results) -> Table:
    rows = []
    for runs in whole.by_dataset():
        info = runs.spec.dataset
        sizes = (
            info.n_items,
            info.n_features,
            info.n_classes,
            len({record.key for record in runs.records}),
        )
        rows.append(
            [
                Cell(info.label),
                Cell(_KINDS.get(info.kind, info.kind)),
                *(number(size, ",d") for size in sizes),
                Cell(info.digest),
            ]
        )
    names = "Dataset", "Kind", "Items", "Features", "Classes", "Runs", "Digest of content"
    return Table("Data", [("", name) for name in names], rows)


def _software_table(whole: Results) -> Table:
    found: dict[str, dict[str, None]] = {}
    for record in whole.records:
        made = record.provenance
        facts = {
            **made["versions"],
            "git commit": made["git_commit"],
            "CPU": made["cpu"],
            "BLAS": made["blas"],
            "BLAS threads": made["blas_threads"],
            "date (UTC)": record.created[:10],
        }
        for name, value in facts.items():
            found.setdefault(name, {})[str(value or "unknown")] = None
    rows = [[Cell(name), Cell("; ".join(values))] for name, values in found.items()]
    return Table("What made the records", [("", "Part"), ("", "Version")], rows)
