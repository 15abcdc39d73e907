"""A user's modules, imported anew for each run.

What one run leaves in a class attribute or a global would reach the next, whose queries may have
been in the first one's stream.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType
from typing import Any

from numba.core.dispatcher import Dispatcher

from splh_bench import plugins
from splh_bench.fingerprint import is_ours


class _LoaderOfKeptCode(SourceFileLoader):
    def __init__(self, name: str, file: Path) -> None:
        super().__init__(name, str(file))
        self._code = self.source_to_code(file.read_bytes(), str(file))

    def get_code(self, fullname: str) -> CodeType:
        return self._code


class FreshModules:
    """The modules behind one plug-in. Their files are read once, so a later edit changes no run."""

    def __init__(self, target: str) -> None:
        files = plugins.code_behind(target).files
        self._target = target
        self._loaders = {
            name: _LoaderOfKeptCode(name, file)
            for name, file in files.items()
            if file.suffix == ".py" and not is_ours(name)
        }

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        """Answer Python's import system."""
        if not (loader := self._loaders.get(name)):
            return None
        return spec_from_file_location(name, loader.path, loader=loader)

    @contextmanager
    def imported_anew(self) -> Iterator[None]:
        """Only compiled kernels are taken over, as they hold no state and are slow to make."""
        earlier = {name: sys.modules.pop(name) for name in self._loaders if name in sys.modules}
        sys.meta_path.insert(0, self)
        try:
            plugins.load(self._target)
            for name, module in earlier.items():
                if kernels := {k: v for k, v in vars(module).items() if isinstance(v, Dispatcher)}:
                    vars(import_module(name)).update(kernels)
            yield
        finally:
            sys.meta_path.remove(self)
