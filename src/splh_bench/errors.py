"""Errors whose message is meant for the user as it stands."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """A file, array or setting cannot be used. The command line shows it without a traceback."""


class MissingDataError(InputError):
    """A dataset is not on this machine and could not be fetched. `remedies` say what to do."""

    def __init__(self, cause: str, *remedies: str) -> None:
        super().__init__(cause, *remedies)
        self.cause, self.remedies = cause, remedies

    def __str__(self) -> str:
        if not self.remedies:
            return self.cause
        return "\n".join([f"{self.cause} You can:", *(f"- {way}" for way in self.remedies)])


class UnparsableFileError(Exception):
    """A library could not parse a file's bytes. The error that it raised is the cause."""


class DivergenceError(ArithmeticError):
    """A method's weights grew without bound, so its codes would mean nothing."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """Return the error for a misspelt name, which suggests the nearest valid one."""
    names = sorted(known)
    nearest = difflib.get_close_matches(name.lower(), names, n=1, cutoff=0.5)
    hint = f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(names)}."
    hint = hint if names else "There are none."
    return InputError(f"Unknown {kind} '{name}'. {hint}")
