"""Words of the command line as Hydra's overrides."""

import math
import re
from functools import cache
from pathlib import Path
from typing import Any

from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, QuotedString, RangeSweep
from hydra.errors import HydraException

from splh_bench.command_text import escaped, quoted
from splh_bench.config.schema import GROUPS, check_size
from splh_bench.errors import InputError

# These are taken as typed: Hydra's grammar refuses many characters that paths and names have.
_AS_TYPED = ("data_dir", "results_dir", "cache_dir", "reuse", "dataset.path", "dataset.url",
             "dataset.name", "dataset.label", "dataset.features", "dataset.labels",
             "dataset.ignore", "dataset.unlabelled", "dataset.images", "dataset.image_features",
             "dataset.text_features", "method.path")  # fmt: skip


def for_hydra(word: str, variables: set[str]) -> str:
    """Return the word in Hydra's grammar. In a path, `${…}` counts only if it names a key."""
    prefixed, equals, text = word.partition("=")
    key = prefixed.lstrip("+")
    if key in ("score", "experiment"):  # none is chosen yet, so adding one is choosing it
        prefixed, word = key, word.lstrip("+")
    is_list_of_scores = key == "score" and re.fullmatch(r"[\w@]+(,[\w@]+)+", text)
    if is_list_of_scores or (
        key in ("save", "streams") and text[:1] not in "[$" and text != "null"
    ):
        return f"{prefixed}=[{text}]"
    if key not in (*_AS_TYPED, "dataset") or not equals or text == "null":
        return word
    if re.match(r"(glob|choice|sort|shuffle)\(.*\)$|(['\"]).*\2,\2.*\2$", text):
        return word
    if re.fullmatch(r"(['\"]).*\1", text):
        text = text[1:-1].replace(f"\\{text[0]}", text[0])
    pieces = [text]
    if key in ("dataset", "dataset.path") and not _exists(text):
        pieces = text.split(",")
        pieces = pieces if key == "dataset" or all(map(_exists, pieces)) else [text]
    return f"{prefixed}={','.join(quoted(_text(piece, variables)) for piece in pieces)}"


def _text(text: str, variables: set[str]) -> str:
    names = re.findall(r"\$\{(\w+)([\w.]*:)?", text)
    interpolates = any(resolver or name in {*variables, *GROUPS} for name, resolver in names)
    return text if (interpolates or "\\${" in text) and not _exists(text) else escaped(text)


def _exists(path: str) -> bool:
    return len(path) < 1000 and Path(path).expanduser().exists()


@cache
def parse(word: str) -> Override:
    if "=" not in word and not word.startswith("~"):
        raise InputError(f"'{word}' is not key=value; see splh-bench --help")
    try:
        return OverridesParser.create().parse_override(word)
    except HydraException as error:
        cause = str(error).splitlines()[0].rstrip(".")
        raise InputError(f"Cannot read the value in {word}: {cause}") from error


def key_of(word: str) -> str:
    return parse(word).get_key_element().lstrip("+~")


def last_of_each_key(words: list[str]) -> list[str]:
    """A later word replaces an earlier one, which Hydra's sweepers do only if neither sweeps."""
    last = {word.partition("=")[0]: word for word in words}
    return [word for word in dict.fromkeys(words) if word in last.values()]


def sweep_of(words: list[str], loader: ConfigLoader) -> dict[str, list[Any]]:
    """Return the values of each word that sweeps. Too many are refused before any is made."""
    words = [word for word in words if parse(word).is_sweep_override()]
    sweeps = OverridesParser.create(loader).parse_overrides(words)  # glob needs the loader
    check_size(math.prod(map(_count, sweeps)))
    return {
        word: [v.text if isinstance(v, QuotedString) else v for v in sweep.sweep_iterator()]
        for word, sweep in zip(words, sweeps, strict=True)
    }


def _count(override: Override) -> int:
    word, sweep = override.input_line, override.value()
    if override.is_interval_sweep():
        raise InputError(f"{word} has no list of values: it needs -m hydra/sweeper=optuna")
    if isinstance(sweep, RangeSweep):
        start, stop, step = (float(x or 0) for x in (sweep.start, sweep.stop, sweep.step))
        if not step or not math.isfinite((stop - start) / step):
            raise InputError(f"{word} never ends")
        count = math.ceil((stop - start) / step)
    else:
        count = len(list(override.sweep_iterator()))
    if count < 1:
        raise InputError(f"{word} gives no values")
    return count
