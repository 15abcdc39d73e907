"""A method that ran elsewhere, on an exported split, and whose codes are only scored here."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from splh_bench.data.readers.code_forms import bits_of_length
from splh_bench.data.readers.open_any_format import naming, open_as_variables
from splh_bench.data.readers.variable import Variable
from splh_bench.data.samples import dense, listed
from splh_bench.errors import InputError
from splh_bench.labels import as_labels
from splh_bench.metrics.codes import as_values, pack
from splh_bench.metrics.evaluation import RANKERS
from splh_bench.runs.code_sources import Codes, CodeSource, OrderedCodes
from splh_bench.runs.saving import split_id
from splh_bench.specs import RunSpec, Traits
from splh_bench.views import qualified, view_names


@dataclass(kw_only=True)
class ImportedCodes(CodeSource):
    """`path` names a file of codes, with {bits}, {seed}, {fold} and {dataset} for a run's own.

    For items with two views, each variable's name holds the view, as in `query_image_codes`.
    `database_codes` may serve both views.
    """

    path: str | None = None

    def traits(self, spec: RunSpec) -> Traits:
        marks = {"imported": "Imported codes were scored here, but not trained here."}
        return Traits(obstacle=self._obstacle(spec), marks=marks)

    def _obstacle(self, spec: RunSpec) -> str | None:
        if self.path is None:
            return "needs method.path, the file of its codes"
        if spec.protocol.database_codes != "rehashed" or spec.protocol.updates:
            return "cannot follow database_codes or updates"
        return None if self._file(spec).is_file() else f"has no file {self._file(spec)}"

    def _file(self, spec: RunSpec) -> Path:
        return Path(spec.filled_in(str(self.path))).expanduser()

    def cautions(self) -> list[str]:
        if "{seed}" in str(self.path):
            return self._notes
        shared = "One file serves every seed, so its codes may have learned from the queries."
        return [*self._notes, shared]

    def order_codes(self, queries: np.ndarray, database: np.ndarray) -> OrderedCodes:
        self._notes: list[str] = []
        views = view_names(len(self.inputs.spec.dataset.views))
        of_views = [partial(self._read, view, queries, database) for view in views]
        return OrderedCodes([*of_views], ranker=RANKERS[self.inputs.spec.protocol.ranking])

    def _read(self, view: str, queries: np.ndarray, database: np.ndarray) -> Codes:
        spec = self.inputs.spec
        of_all, of_queries, of_database = (
            qualified(part, view, "codes") for part in ("", "query", "database")
        )
        with naming(path := self._file(spec)), open_as_variables(path) as variables:
            self._check_split(variables, {"query": queries, "database": database})
            stored = of_database if of_database in variables else "database_codes"
            if {of_queries, stored} <= variables.keys():
                asking = self._rows(variables, of_queries, len(queries))
                return self._as_queries(asking), self._packed(
                    self._rows(variables, stored, len(database))
                )
            if of_all not in variables and (view or len(variables) != 1):
                wanted = f"'{of_all}', or '{of_queries}' and '{of_database}'"
                raise InputError(f"it needs {wanted}, and has {listed(variables)}")
            name = of_all if of_all in variables else next(iter(variables))
            codes = self._rows(variables, name, spec.dataset.n_items)
            return self._as_queries(codes)[queries], self._packed(codes)[database]

    def _check_split(self, variables: dict[str, Variable], parts: dict[str, np.ndarray]) -> None:
        run, agrees = self.inputs, True
        if "split_id" in variables:
            agrees = str(np.ravel(variables["split_id"].load())[0]) == split_id(
                run.rows, run.stream, run.data
            )
        for name, rows in parts.items():
            if found := variables.get(f"{name}_labels"):
                labels = dense(found.load())
                labels = as_labels(labels if len(labels) == len(rows) else labels.T)
                agrees &= np.array_equal(labels, run.data.array("labels")[rows])
        if not agrees:
            raise InputError(f"it was made for another split than seed {run.spec.seed}'s here")

    def _rows(self, variables: dict[str, Variable], name: str, n_items: int) -> np.ndarray:
        codes = dense(variables[name].load())
        if codes.ndim > 2 or n_items not in codes.shape:
            raise InputError(
                f"'{name}' must have a row or a column for each of {n_items:,} items,"
                f" and has shape {codes.shape}"
            )
        return codes if len(codes) == n_items else codes.T

    def _packed(self, codes: np.ndarray) -> np.ndarray:
        if self._is_asymmetric and codes.dtype.kind == "f" and codes.min() < 0:
            codes = codes > 0
        return pack(bits_of_length(codes, self.inputs.spec.bits, self._notes))

    def _as_queries(self, codes: np.ndarray) -> np.ndarray:
        packed = self._packed(codes)  # this checks their length too
        return as_values(codes, "the queries") if self._is_asymmetric else packed

    @property
    def _is_asymmetric(self) -> bool:
        return self.inputs.spec.protocol.ranking == "asymmetric"
