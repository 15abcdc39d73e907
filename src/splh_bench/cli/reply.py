"""What a verb returns."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Reply:
    """`text` is for the terminal, and `outputs` for Python: tables, figures and scores by name."""

    text: list[str] = field(default_factory=list)
    outputs: dict[str, Any] = field(default_factory=dict)
    status: int = 0
    score: float | None = None
    """That of a single run, for Hydra's callbacks."""
    _notes: set[str] = field(default_factory=set)

    def add(self, written: list[Any]) -> None:
        """Add tables and figures that have been written to their files."""
        for output in written:
            self.text.append(output.summary(self._notes))
            if output.is_shown:
                self._notes.update(output.content.notes)
        self.keep(written)

    def keep(self, written: list[Any]) -> None:
        """Add them for Python only."""
        self.outputs |= {output.name: output.content for output in written if output.name}
