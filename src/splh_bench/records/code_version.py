"""Which code made a record. Two rules say whether the record counts for today's code.

In the folder that a command writes to, it counts only for the very code that made it. From a folder
that is reused, it counts while the declared versions of its built-in parts stand. A user's own
plug-in goes by its content under both rules, and by the versions of the classes that it extends.
"""

from collections.abc import Iterable
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

from splh_bench import plugins
from splh_bench.errors import InputError
from splh_bench.fingerprint import code_digest, digest, digest_of_files, is_ours, package_files
from splh_bench.records.record import Code, Request
from splh_bench.specs import PluginSpec

CORE_VERSION = 2
"""Raise it when results change through code that is in no method, split, corruption or score."""
NEIGHBOURS_VERSION = 2
"""Raise this one in its place if only the results under `dataset.neighbours` change."""

# Records hold the settings that these folders resolve. A baseline counts for its own runs alone.
_DECIDE_NO_RESULT = ("baselines", "cli", "conf", "config", "paper", "planning", "records", "report")


class CodeVersions:
    """Today's digests and versions, by part. Each source file is read once.

    `libraries` holds the versions of libraries that are known already, as they are slow to find.
    """

    def __init__(self, libraries: dict[str, list[str]] | None = None) -> None:
        self.libraries = libraries or {}
        self._code_behind = cache(plugins.code_behind)
        self._digests: dict[str, str] = {}

    def digests(self, request: Request) -> Code:
        """Return a digest of the code of each part. The method's covers the core too."""
        code = {
            part: digest([*_settings_of(part, plugin), self.digest_of(plugin)])
            for part, plugin in request.parts.items()
        }
        return code | {"method": digest([code["method"], self._core])}

    def versions(self, request: Request) -> Code:
        """Return the declared version of the core, and the `version_of` each part."""
        of_core = {"core": str(CORE_VERSION)}
        if request.spec.protocol.neighbours:
            of_core["neighbours"] = str(NEIGHBOURS_VERSION)
        return of_core | {
            part: " ".join([self.version_of(plugin), *_settings_of(part, plugin)])
            for part, plugin in request.parts.items()
        }

    def version_of(self, plugin: PluginSpec) -> str:
        """Return a built-in part's declared version.

        For a user's, return its digest and the versions of the built-in classes that it extends.
        """
        cls = plugins.load(plugin.target)
        if is_ours(plugin.target):
            return str(cls.version)
        bases = [base for base in cls.__mro__ if is_ours(base.__module__)]
        versions = [f"{b.__name__}={vars(b)['version']}" for b in bases if "version" in vars(b)]
        return " ".join([self.digest_of(plugin), *versions])

    def is_found(self, plugin: PluginSpec) -> bool:
        """Whether the plug-in's code is on Python's path."""
        return is_ours(plugin.target) or bool(self._code_behind(plugin.target).files)

    def digest_of(self, plugin: PluginSpec) -> str:
        """Return a digest of a plug-in's own files, and of the versions of its libraries."""
        if plugin.target not in self._digests:
            code = self._code_behind(plugin.target)
            _refuse_edits(file for name, file in code.files.items() if is_ours(name))
            for package in code.libraries - self.libraries.keys():
                self.libraries[package] = self._version_of_library(package)
            versions = {package: self.libraries[package] for package in code.libraries}
            self._digests[plugin.target] = digest([code.digest(), versions])
        return self._digests[plugin.target]

    @cached_property
    def _core(self) -> str:
        files = package_files(without=_DECIDE_NO_RESULT)
        _refuse_edits(files)
        return digest_of_files(files)

    def _version_of_library(self, package: str) -> list[str]:
        """Return a library's version, or a digest of its source if pip does not know it."""
        if distributions := self._distributions.get(package):
            return sorted(map(metadata.version, distributions))
        return [code_digest(package)]

    @cached_property
    def _distributions(self) -> Any:
        return metadata.packages_distributions()


def _refuse_edits(our_files: Iterable[Path]) -> None:
    for file in filter(plugins.was_edited, our_files):
        raise InputError(
            f"{file} was edited after Python had loaded it. Restart Python: a reload is not enough"
        )


def _settings_of(part: str, plugin: PluginSpec) -> list[str]:
    """Return a digest of the settings that a run's identity lacks, as it does those of scores."""
    return [] if part == "method" else [digest([plugin.target, repr(plugin.parameters)])[:8]]
