"""Write the two pages of the reference that come from the code: the command line and the API."""

import contextlib
import dataclasses
import inspect
import io
import os
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import splh_bench
import splh_bench.report
from splh_bench.cli.dispatcher import VERBS
from splh_bench.config.composer import Composer
from splh_bench.config.hydra_internals import own_hydra_state

ROOT = Path(__file__).resolve().parents[1]

_NOTICE = "`make docs` writes this page from the code."
_DESCRIBED_BY = {"dataset": "label", "method": "label", "split": "heading", "experiment": "title"}


def command_line_page() -> Iterator[str]:
    yield "# The command line"
    yield f"{_NOTICE} [Commands and keys](commands.md) explains what is listed here."
    for verb in VERBS:
        yield f"## splh-bench {verb}"
        yield f"```text\n{_help_of(verb)}\n```"
    yield "## The keys and their defaults"
    keys = (ROOT / "conf" / "config.yaml").read_text("utf-8").split("\n\n")[1:-1]
    yield "```yaml\n" + "\n\n".join(keys) + "\n```"
    yield "## Names"
    with own_hydra_state():
        composer = Composer()
        for group, key in _DESCRIBED_BY.items():
            names = composer.files.names(group)
            yield _table(f"`{group}=`", {n: _value(composer, group, n, key) for n in names})
        yield _table("`score=`", {name: keys["label"] for name, keys in composer.scores.items()})


def _help_of(verb: str) -> str:
    os.environ["COLUMNS"] = "100"
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        splh_bench.run(verb, "--help")
    return printed.getvalue().strip()


def _value(composer: Composer, group: str, name: str, key: str) -> str:
    if group == "experiment":
        return composer.experiment_keys(name)[key]
    return composer.job({group: name}).unresolved(f"{group}.{key}") or "–"


def _table(heading: str, labels: dict[str, str]) -> str:
    rows = [f"| `{name}` | {label} |" for name, label in labels.items()]
    return "\n".join([f"| {heading} | Shown as |", "|---|---|", *rows])


def python_page() -> Iterator[str]:
    yield "# The Python API"
    yield f"{_NOTICE} [Plug-ins](plug-ins.md) lists the hooks that a subclass writes."
    for module in (splh_bench, splh_bench.report):
        yield f"## {module.__name__}"
        for name in module.__all__:
            yield f"### {name}"
            yield f"```text\n{_described(name, getattr(module, name))}\n```"


def _described(name: str, thing: Any) -> str:
    """Return the signature and the docstring, and for a class those of its public functions."""
    own = inspect.cleandoc(thing.__doc__ or "")
    is_generated = dataclasses.is_dataclass(thing) and own.startswith(f"{name}(")
    parts = [_signature(name, thing), "" if is_generated else own]
    members = dict(vars(thing)) if inspect.isclass(thing) else {}
    if thing is splh_bench.report.Results:  # its base is not public, but its functions are
        members = vars(thing.__base__) | members
    for member, function in members.items():
        if inspect.isfunction(function) and function.__doc__ and not member.startswith("_"):
            summary = inspect.cleandoc(function.__doc__).partition("\n")[0]
            parts.append(f"{_signature(f'.{member}', function)}\n    {summary}")
    return "\n\n".join(filter(None, parts))


def _signature(name: str, function: Any) -> str:
    """Return the signature without types, and with … for a default that is no plain value."""
    words = []
    for one in inspect.signature(function).parameters.values():
        word = f"*{one.name}" if one.kind == one.VAR_POSITIONAL else one.name
        if one.default is not one.empty:
            is_plain = isinstance(one.default, int | float | str | None)
            word += f"={one.default!r}" if is_plain else "=…"
        words += [] if word == "self" else [word]
    return textwrap.fill(f"{name}({', '.join(words)})", 100, subsequent_indent="    ")


def pages() -> dict[Path, str]:
    folder = ROOT / "docs" / "reference"
    parts = {"command-line.md": command_line_page(), "python.md": python_page()}
    return {folder / name: "\n\n".join(blocks) + "\n" for name, blocks in parts.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
