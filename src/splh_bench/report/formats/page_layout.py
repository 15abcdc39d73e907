"""A report's parts and sections, with each note in its one place."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from splh_bench.report.figure import Figure
from splh_bench.report.model.table import Table
from splh_bench.report.notes import Medium, Note, as_note, shown_in

_MOST_SENTENCES_OF_AN_ANSWER = 2


@dataclass
class Chapter:
    """One part of a report, as an experiment's file lists it under `contents`."""

    title: str
    sections: dict[str, list[str]]
    """By title: the experiment that a section shows, and any that are folded away below it."""
    intro: str = ""


@dataclass(frozen=True)
class Layout:
    """What a report's experiment says about its page."""

    heading: str
    intro: list[str] = field(default_factory=list)
    chapters: list[Chapter] = field(default_factory=list)
    unfolded: list[str] = field(default_factory=list)
    in_chooser: list[str] = field(default_factory=list)
    """The experiments whose runs also make up the tables among which a reader chooses."""
    see_also: dict[str, dict[str, str]] = field(default_factory=dict)
    """By experiment: the text of its link to each other one."""


@dataclass(frozen=True)
class Item:
    """A table or figure on the page, with only the notes that stand below it."""

    content: Table | Figure
    notes: list[str]
    picture: Path | None = None


@dataclass(frozen=True)
class Block:
    """One experiment's tables and figures."""

    name: str
    title: str
    items: list[Item]
    shared_notes: dict[str, list[str]] = field(default_factory=dict)
    """What holds for all of its "tables", or for all of its "figures"."""
    command: str = ""
    links: dict[str, str] = field(default_factory=dict)
    is_sortable: bool = False

    @property
    def answer(self) -> str:
        """What it shows, in its outputs' own words, or else by the title of the first."""
        gists = [item.content.gist for item in self.items if item.content.gist]
        text = self.items[0].content.title.removeprefix(f"{self.title}: ")
        subject = f"{text if text.startswith('mAP') else text[0].upper() + text[1:]}."
        return " ".join(gists[:_MOST_SENTENCES_OF_AN_ANSWER]) or subject


@dataclass(frozen=True)
class Section:
    """Its first block gives its answer, and any others are folded away below that."""

    title: str
    blocks: list[Block]
    is_unfolded: bool


@dataclass(frozen=True)
class Part:
    title: str
    intro: str
    sections: list[Section]


def with_notes_placed(
    outputs: list[tuple[Table | Figure, Path | None]], below: Medium
) -> tuple[list[Item], dict[str, list[str]]]:
    """Return the items, and the notes that all tables or all figures share and so leave out."""
    notes = [shown_in(below, notes_with_key(content)) for content, _ in outputs]
    shared = {}
    for word, kind in {"tables": Table, "figures": Figure}.items():
        places = [i for i, (content, _) in enumerate(outputs) if isinstance(content, kind)]
        if places[1:]:
            shared[word] = [n for n in notes[places[0]] if all(n in notes[i] for i in places)]
            for i in places:
                notes[i] = [note for note in notes[i] if note not in shared[word]]
    items = [Item(one, own, picture) for (one, picture), own in zip(outputs, notes, strict=True)]
    return items, {word: some for word, some in shared.items() if some}


def notes_with_key(content: Table | Figure) -> list[str]:
    """Return the notes, and for a table also the meaning of its bold and underlined cells."""
    return content.notes_with_key() if isinstance(content, Table) else content.notes


def all_notes(content: Table | Figure) -> Iterator[Note]:
    """Yield the output's notes, and the footnotes of its cells."""
    yield from map(as_note, notes_with_key(content))
    for row in content.rows if isinstance(content, Table) else ():
        yield from (as_note(text) for cell in row for text in cell.footnotes)


def arranged(layout: Layout, blocks: list[Block]) -> list[Part]:
    """Return the parts that have anything to show. A block that none lists joins the last."""
    by_name = {block.name: block for block in blocks}
    chapters = layout.chapters or [Chapter("Tables and figures", {})]
    listed = {name for one in chapters for names in one.sections.values() for name in names}
    others = {block.title: [block.name] for block in blocks if block.name not in listed}
    chapters = [*chapters[:-1], replace(chapters[-1], sections=chapters[-1].sections | others)]
    unfolded = {*layout.unfolded} & by_name.keys() or {block.name for block in blocks[:1]}
    parts = []
    for chapter in chapters:
        sections = []
        for title, names in chapter.sections.items():
            if present := [by_name[name] for name in names if name in by_name]:
                sections.append(Section(title, present, present[0].name in unfolded))
        if sections:
            parts.append(Part(chapter.title, chapter.intro, sections))
    return parts
