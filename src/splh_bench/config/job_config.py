"""One job's config as plain values, and its parts as typed objects.

OmegaConf is slow, so it sees a job only where a value has to be interpolated or converted.
"""

import copy
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from typing import Any, TypeVar

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from splh_bench.command_text import escaped
from splh_bench.config.hydra_internals import in_one_line
from splh_bench.config.schema import DELETED, Choices
from splh_bench.errors import InputError, unknown_name

Schema = TypeVar("Schema")

Tree = dict[str, Any]
"""A config or a branch of one, as dictionaries and lists. Its interpolations are still text."""


class Converter:
    """Turns values into dataclasses. A command's jobs share one, as they share most values."""

    def __init__(self) -> None:
        self._converted: dict[tuple[type, str], Any] = {}

    def typed(self, schema: type[Schema], values: dict[str, Any], prefix: str = "") -> Schema:
        """Return the values as the dataclass `schema`. Refuse a misspelt key or a wrong type."""
        if (key := (schema, repr(values))) not in self._converted:
            self._converted[key] = _typed(schema, values, prefix)
        return copy.deepcopy(self._converted[key])


@dataclass
class JobConfig:
    tree: Tree
    names: dict[str, str]
    """The name of each group's file."""
    chosen: Choices
    """The values that the user or an experiment set."""
    users_method_keys: Tree
    """What the user's files in `method/` set."""
    converter: Converter
    with_hydra: Callable[[], DictConfig]
    """Composes the job with Hydra's own keys, which only `${hydra:…}` needs."""

    def name(self, group: str) -> str:
        """Return the name of the group's file."""
        return self.names[group]

    def chosen_under(self, group: str) -> Choices:
        """Return the chosen values of `group.KEY`, by KEY."""
        start = f"{group}."
        return {k.removeprefix(start): v for k, v in self.chosen.items() if k.startswith(start)}

    def set(self, values: Choices) -> None:
        """Set these dotted keys. A mapping is merged into the one that is there."""
        for key, value in values.items():
            *path, last = key.split(".")
            if value is DELETED:
                if isinstance(branch := self.unresolved(".".join(path)), dict):
                    branch.pop(last, None)
                elif isinstance(branch, list):
                    del branch[_place_in(branch, last, key)]
                continue
            branch = self.tree
            for part in path:
                place = _place_in(branch, part, key)
                if not isinstance(_child(branch, place), dict | list):
                    branch[place] = {}
                branch = branch[place]
            place = _place_in(branch, last, key)
            branch[place] = merged(_child(branch, place), value)

    def unresolved(self, key: str) -> Any:
        """Return a dotted key's value with its interpolations left as they are, or None."""
        value: Any = self.tree
        for part in filter(None, key.split(".")):
            value = value.get(part) if isinstance(value, dict) else None
        return value

    def refers_to(self, *keys: str) -> bool:
        """Whether an interpolation mentions one of the keys."""
        return bool(re.search(rf"\$\{{[^}}]*({'|'.join(map(re.escape, keys))})", repr(self.tree)))

    def section(self, group: str, without: Iterable[str] = ()) -> dict[str, Any]:
        """Return a group's keys, resolved."""
        return self._resolved(
            group, [key for key in self.tree.get(group) or {} if key not in without]
        )

    def values(self, keys: Iterable[str]) -> dict[str, Any]:
        """Return those of these top-level keys that the config has, resolved."""
        return self._resolved("", [key for key in keys if key in self.tree])

    def root(self, schema: type[Schema]) -> Schema:
        """Return the top-level keys that are the schema's fields, resolved and typed."""
        names = [key.name for key in fields(schema)]  # type: ignore[arg-type]
        if deleted := [name for name in names if self.chosen.get(name) is DELETED]:
            raise InputError(f"~{deleted[0]} takes away a key that every run needs")
        return self.converter.typed(schema, self.values(names))

    def _resolved(self, group: str, keys: list[str]) -> dict[str, Any]:
        values = {key: self.unresolved(group)[key] for key in keys}
        if not needs_resolving(values):
            return copy.deepcopy(values)
        hydra = HydraConfig.instance()
        of_the_command = hydra.cfg
        if "${hydra:" in repr(self.tree):
            hydra.cfg = self.with_hydra()  # type: ignore[assignment]
        try:
            config: Any = OmegaConf.create(self.tree)
            return {key: _plain((config[group] if group else config)[key]) for key in keys}
        except OmegaConfBaseException as error:
            raise InputError(
                f"{error.full_key}: {in_one_line(error)}. For the text itself, write \\${{…}}"
            ) from error
        finally:
            hydra.cfg = of_the_command


def needs_resolving(value: Any) -> bool:
    """Whether the value holds an interpolation, or OmegaConf's mark for a missing value."""
    text = repr(value)
    return "${" in text or "???" in text


def merged(old: Any, new: Any) -> Any:
    """Return a copy of `new`. If both are mappings, it keeps the keys that only `old` has."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return copy.deepcopy(new)
    return old | {key: merged(old.get(key), value) for key, value in new.items()}


def as_literal(value: Any) -> Any:
    """Return the value with its strings escaped, so that OmegaConf resolves nothing in them."""
    if isinstance(value, dict):
        return {key: as_literal(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_literal(item) for item in value]
    return escaped(value) if isinstance(value, str) else value


def _place_in(branch: Any, part: str, key: str) -> Any:
    """Return one part of a dotted key as an index of a list, or as a key of a mapping."""
    if isinstance(branch, dict):
        return part
    if not (part.isdecimal() and int(part) < len(branch)):
        raise InputError(f"{key}: its list has no item {part}")
    return int(part)


def _child(branch: Any, place: Any) -> Any:
    return branch.get(place) if isinstance(branch, dict) else branch[place]


def _typed(schema: type[Schema], values: dict[str, Any], prefix: str) -> Schema:
    known = [key.name for key in fields(schema)]  # type: ignore[arg-type]
    for key in values:
        if key not in known:
            raise unknown_name("key", prefix + key, [prefix + name for name in known])
    try:
        config = OmegaConf.merge(OmegaConf.structured(schema), as_literal(values))
        return OmegaConf.to_object(config)  # type: ignore[return-value]
    except OmegaConfBaseException as error:
        raise InputError(f"{prefix}{error.full_key}: {str(error).splitlines()[0]}") from error


def _plain(value: Any) -> Any:
    return OmegaConf.to_container(value, resolve=True) if OmegaConf.is_config(value) else value
