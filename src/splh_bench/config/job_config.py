"""One job's config, and its parts as typed objects."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, TypeVar

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf, open_dict
from omegaconf.errors import OmegaConfBaseException

from splh_bench.command_text import escaped
from splh_bench.config.hydra_internals import in_one_line
from splh_bench.config.schema import DELETED, Choices
from splh_bench.errors import InputError, unknown_name

Schema = TypeVar("Schema")


@dataclass
class JobConfig:
    config: DictConfig
    composed: DictConfig
    """As Hydra composed it, with the `hydra` node."""
    chosen: Choices
    """The values that the user or an experiment set."""
    own_method: dict[str, Any]
    """What the user's files in `method/` set."""

    def name(self, group: str) -> str:
        """Return the name of the group's file."""
        return self.composed.hydra.runtime.choices[group]

    def chosen_under(self, group: str) -> Choices:
        """Return the chosen values of `group.KEY`, by KEY."""
        start = f"{group}."
        return {k.removeprefix(start): v for k, v in self.chosen.items() if k.startswith(start)}

    def set(self, values: Choices) -> None:
        with open_dict(self.config):
            for key, value in values.items():
                if value is not DELETED:
                    OmegaConf.update(self.config, key, value, force_add=True)
                    continue
                parent, _, last = key.rpartition(".")
                if (node := OmegaConf.select(self.config, parent)) and last in node.keys():  # noqa: SIM118
                    del node[last]

    def unresolved(self, key: str) -> Any:
        """Return a key's branch as plain values, with its interpolations left as they are."""
        node = OmegaConf.select(self.config, key)
        return OmegaConf.to_container(node) if OmegaConf.is_config(node) else node

    def refers_to(self, *keys: str) -> bool:
        """Whether an interpolation mentions one of the keys."""
        text = repr(OmegaConf.to_container(self.config))
        return bool(re.search(rf"\$\{{[^}}]*({'|'.join(map(re.escape, keys))})", text))

    def section(self, group: str, without: Iterable[str] = ()) -> dict[str, Any]:
        """Return a group's keys, resolved."""
        node = self.config.get(group) or {}
        return self._resolved(node, [key for key in node if key not in without])

    def values(self, keys: Iterable[str]) -> dict[str, Any]:
        """Return those of these top-level keys that the config has, resolved."""
        return self._resolved(self.config, [key for key in keys if key in self.config])

    def root(self, schema: type[Schema]) -> Schema:
        """Return the top-level keys that are the schema's fields, resolved and typed."""
        names = [key.name for key in fields(schema)]  # type: ignore[arg-type]
        if deleted := [name for name in names if self.chosen.get(name) is DELETED]:
            raise InputError(f"~{deleted[0]} takes away a key that every run needs")
        return typed(schema, self._resolved(self.config, names))

    def _resolved(self, node: Any, keys: list[str]) -> dict[str, Any]:
        hydra = HydraConfig.instance()
        commands, hydra.cfg = hydra.cfg, self.composed  # type: ignore[assignment]  # for ${hydra:…}
        try:
            return {key: _plain(node[key]) for key in keys}
        except OmegaConfBaseException as error:
            raise InputError(
                f"{error.full_key}: {in_one_line(error)}. For the text itself, write \\${{…}}"
            ) from error
        finally:
            hydra.cfg = commands


def typed(schema: type[Schema], values: dict[str, Any], prefix: str = "") -> Schema:
    """Return the values as the dataclass `schema`. Refuse a misspelt key or a wrong type."""
    known = [key.name for key in fields(schema)]  # type: ignore[arg-type]
    for key in values:
        if key not in known:
            raise unknown_name("key", prefix + key, [prefix + name for name in known])
    try:
        merged = OmegaConf.merge(OmegaConf.structured(schema), as_literal(values))
        return OmegaConf.to_object(merged)  # type: ignore[return-value]
    except OmegaConfBaseException as error:
        raise InputError(f"{prefix}{error.full_key}: {str(error).splitlines()[0]}") from error


def as_literal(value: Any) -> Any:
    """Return the value with its strings escaped, so that OmegaConf resolves nothing in them."""
    if isinstance(value, dict):
        return {key: as_literal(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_literal(item) for item in value]
    return escaped(value) if isinstance(value, str) else value


def _plain(value: Any) -> Any:
    return OmegaConf.to_container(value, resolve=True) if OmegaConf.is_config(value) else value
