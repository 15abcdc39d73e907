"""The report: one self-contained HTML page, and the same in Markdown.

Below a table or figure stand only its own notes. Those on a dataset, a method or a stream stand
once in a list at the end, to which the tables' marks lead.
"""

import base64
from dataclasses import replace
from pathlib import Path
from typing import Any

import jinja2

from splh_bench.files import write_text
from splh_bench.fingerprint import digest
from splh_bench.report import captions
from splh_bench.report.formats.latex_section import Drawn, section_protocol
from splh_bench.report.formats.page_layout import (
    Block,
    Layout,
    all_notes,
    arranged,
    with_notes_placed,
)
from splh_bench.report.formats.tables import markdown_of
from splh_bench.report.formats.writing import Output
from splh_bench.report.model.table import Cell, Table, number
from splh_bench.report.notes import Medium, Note, Scope, as_note, shown_in, subjects_by_text
from splh_bench.report.outputs.leaderboard_views import leaderboard_views
from splh_bench.report.results import Results
from splh_bench.report.text import distinct, markdown, plain, with_and

_KINDS = {
    "paper": "the published data",
    "rebuilt": "rebuilt from the images",
    "look-alike": "stand-in",
    "own": "the user's file",
    "public": "public data",
}


_ON_THE_PAGE = {
    Scope.DATASET: "Datasets",
    Scope.METHOD: "Methods",
    Scope.STREAM: "Streams",
    Scope.REPORT: "How to read the tables and figures",
}
"""The headings of the notes that stand at the end."""


def write_report(layout: Layout, drawn: Drawn, folder: Path) -> Output:
    """Write the report of these experiments."""
    whole = _all_runs(drawn)
    scopes = Scope.OUTPUT, Scope.EXPERIMENT
    facts = _facts(layout, drawn, lambda note: note if note.scope in scopes else "")
    return _write(facts, folder, whole.stem(whole.suffix))


def write_section_report(layout: Layout, drawn: Drawn, folder: Path) -> Output:
    """Write the report of a results section, whose experiments share one protocol."""
    facts = _facts(layout, drawn, lambda note: note if note.scope == Scope.OUTPUT else "")
    paragraphs = section_protocol(drawn, [])
    facts["protocol"] = {
        heading: " ".join(sentence.text for sentence in paragraphs[heading])
        for heading in ("Protocol", "Tuning")
    }
    return _write(facts, folder, "report")


def _all_runs(drawn: Drawn) -> Results:
    outcomes = [outcome for results, _ in drawn for outcome in results.outcomes]
    return replace(drawn[0][0], name="report", outcomes=outcomes, missing=[])


def _facts(layout: Layout, drawn: Drawn, below: Medium) -> dict[str, Any]:
    """Return what the templates show. `below` chooses the notes that stand below an output."""
    whole, shown = _all_runs(drawn), [(results, outputs) for results, outputs in drawn if outputs]
    names = {results.name for results, _ in shown}
    blocks = []
    for results, outputs in shown:
        contents = [
            (one.content, None if isinstance(one.content, Table) else one.paths[1])
            for one in outputs
        ]
        links = layout.see_also.get(results.name, {})
        blocks.append(
            Block(
                results.name,
                results.title,
                *with_notes_placed(contents, below),
                command=results.command,
                links={name: text for name, text in links.items() if name in names},
                is_sortable=results.name in layout.in_chooser,
            )
        )
    views = leaderboard_views([one for one, _ in drawn if one.name in layout.in_chooser])
    contents_of_page = [item.content for block in blocks for item in block.items]
    notes = [
        *whole.notes().data,
        *(captions.method_note(runs.spec) for runs in whole.by_method().values()),
        *captions.warning_notes(whole),
        *captions.mark_notes(whole),
        *(note for content in contents_of_page for note in all_notes(content)),
        *(note for view in views for note in all_notes(view.table)),
        *(note for one, _ in shown for runs in one.by_dataset() for note in runs.protocol_notes()),
    ]
    datasets = {spec.dataset.digest: spec.dataset for spec in whole.specs}.values()
    return {
        "heading": layout.heading,
        "intro": layout.intro,
        "datasets": with_and([dataset.title for dataset in datasets]),
        "has_warnings": any(dataset.cautions for dataset in datasets),
        "parts": arranged(layout, blocks),
        "views": views,
        "chooser_follows": next((name for name in layout.in_chooser if name in names), ""),
        "protocol": {},
        "general_notes": _by_heading(list(map(as_note, notes))),
        "provenance": [_data_table(whole), _software_table(whole)],
        "advice": shown_in(lambda n: n if n.scope == Scope.COMMAND else "", whole.caveats()),
        "absent": [results.title for results, outputs in drawn if not outputs],
    }


def _by_heading(notes: list[Note]) -> dict[str, list[Note]]:
    """Return each general note once, with all its subjects. Those of one subject are neighbours."""
    found = {}
    for scope, heading in _ON_THE_PAGE.items():
        merged = [
            Note(text, scope, ", ".join(subjects))
            for text, subjects in subjects_by_text(notes, scope).items()
            if subjects or scope == Scope.REPORT
        ]
        order = distinct(note.subject or "-" for note in merged)
        found[heading] = sorted(merged, key=lambda note: order.index(note.subject or "-"))
    return {heading: some for heading, some in found.items() if some}


def _is_own(text: str) -> bool:
    """Whether a footnote stands below its table, and not in the list at the end."""
    return not as_note(text).subject


def _write(facts: dict[str, Any], folder: Path, stem: str) -> Output:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("splh_bench.report"),
        autoescape=jinja2.select_autoescape(["html.jinja"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.tests.update(table=lambda content: isinstance(content, Table), own=_is_own)
    environment.filters.update(
        markdown=markdown,
        markdown_table=_markdown_table,
        own_letters=lambda table: _with_own_footnotes(table).footnote_letters(),
        anchor=lambda text: f"note-{digest(str(text))[:8]}",
        embedded=lambda path: (
            "data:image/png;base64," + base64.b64encode(path.read_bytes()).decode()
        ),
        relative=lambda path: path.relative_to(folder).as_posix(),
    )
    paths = [folder / f"{stem}.{suffix}" for suffix in ("html", "md")]
    for path in paths:
        page = environment.get_template(f"report{path.suffix}.jinja").render(facts)
        write_text(path, plain(page))
    return Output(Table("The report", [], [], is_detail=True), paths)


def _with_own_footnotes(table: Table) -> Table:
    return table.shown_in(lambda note: note if _is_own(note) else "")


def _markdown_table(table: Table, notes: list[str]) -> str:
    """Return the table with these notes. A dagger stands for a footnote in the list at the end."""
    rows = [
        [
            cell if all(map(_is_own, cell.footnotes)) else replace(cell, mark=f"{cell.mark}†")
            for cell in row
        ]
        for row in table.rows
    ]
    return markdown_of(replace(_with_own_footnotes(replace(table, rows=rows)), notes=notes))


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
