"""A note's scope, which decides where it is printed, so that a reader meets it only once."""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import Self

from splh_bench.report.text import distinct


class Scope(Enum):
    """What a note is about."""

    OUTPUT = auto()
    """One table or figure. A plain string has this scope."""
    EXPERIMENT = auto()
    """How all the runs of an experiment were made, such as their tuning."""
    STREAM = auto()
    METHOD = auto()
    DATASET = auto()
    REPORT = auto()
    """How to read any table or figure."""
    COMMAND = auto()
    """Commits, and advice to whoever ran the command. No table's or figure's file has these."""


class Note(str):
    """A sentence or two, with their scope.

    `subject` names the stream, method or dataset. `label` is a short form that every file of a
    table or figure keeps, since such a file may be passed on alone.
    """

    scope: Scope
    subject: str
    label: str

    def __new__(
        cls, text: str, scope: Scope = Scope.OUTPUT, subject: str = "", label: str = ""
    ) -> Self:
        note = super().__new__(cls, text)
        note.scope, note.subject, note.label = scope, subject, label
        return note


Medium = Callable[[Note], str]
"""Returns a note as one kind of place shows it, or "" if that place leaves it out."""


def as_note(text: str) -> Note:
    return text if isinstance(text, Note) else Note(text)


def shown_in(medium: Medium, notes: Iterable[str]) -> list[str]:
    return distinct(medium(as_note(text)) for text in notes)


def in_own_file(note: Note) -> str:
    """A table's or figure's file stands alone, so it has all that its reader needs."""
    return "" if note.scope == Scope.COMMAND else note.label or note


def in_results_section(note: Note) -> str:
    """A results section has a protocol, which says all that is not about this one output."""
    return note if note.scope == Scope.OUTPUT else note.label


def subjects_by_text(notes: Iterable[Note], scope: Scope) -> dict[str, list[str]]:
    """Return each note of the scope once, with all the subjects of which it is said."""
    found: dict[str, list[str]] = {}
    for note in notes:
        if note and note.scope == scope:
            found[str(note)] = distinct([*found.get(note, []), note.subject])
    return found
