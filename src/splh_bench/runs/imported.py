"""A method that ran elsewhere, on an exported split, and whose codes are only scored here."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import ClassVar

import numpy as np

from splh_bench.data.advice import RefusalError
from splh_bench.data.readers.code_forms import (
    BIT_ORDERS,
    bits_in_text,
    bits_of_length,
    check_real_valued,
)
from splh_bench.data.readers.open_any_format import naming, open_as_variables
from splh_bench.data.readers.variable import Variable
from splh_bench.data.samples import dense, listed
from splh_bench.errors import InputError, unknown_name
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
    `database_codes` may serve both views. `bit_order` says what has packed any packed codes.
    """

    path: str | None = None
    bit_order: str | None = None

    version: ClassVar[int] = 2

    def __post_init__(self) -> None:
        if self.bit_order not in (None, *BIT_ORDERS):
            raise unknown_name("method.bit_order", str(self.bit_order), BIT_ORDERS)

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
        spec = self.inputs.spec
        with naming(path := self._file(spec)), open_as_variables(path) as variables:
            self._check_split(variables, {"query": queries, "database": database})
            views = view_names(len(spec.dataset.views))
            sides = [self._read(variables, view, queries, database) for view in views]
            try:
                codes = self._as_ranked(sides)
            except RefusalError as error:
                if not all("bit_order" in remedy.options for remedy in error.remedies):
                    raise InputError(error.cause) from error  # its options are those of `score`
                error.spell = lambda name, value: f"method.{name}={value}"
                raise
        of_views = [partial(codes.__getitem__, view) for view in range(len(codes))]
        return OrderedCodes([*of_views], ranker=RANKERS[spec.protocol.ranking])

    def _read(
        self, variables: dict[str, Variable], view: str, queries: np.ndarray, database: np.ndarray
    ) -> Codes:
        """Return one view's queries and database, in the form that the file has."""
        of_all, of_queries, of_database = (
            qualified(part, view, "codes") for part in ("", "query", "database")
        )
        stored = of_database if of_database in variables else "database_codes"
        if {of_queries, stored} <= variables.keys():
            if "split_id" not in variables:
                raise InputError(
                    f"it has no split_id, so nothing shows which rows '{of_queries}' and '{stored}'"
                    " are. A split shuffles both sides, also those of a file's own split. Encode"
                    " the query_rows and database_rows of `splh-bench export` and save its"
                    f" split_id, or save '{of_all}' for all rows of its data.h5"
                )
            asking = self._rows(variables, of_queries, len(queries))
            return asking, self._rows(variables, stored, len(database))
        if of_all not in variables and (view or len(variables) != 1):
            wanted = f"'{of_all}', or '{of_queries}' and '{of_database}'"
            raise InputError(f"it needs {wanted}, and has {listed(variables)}")
        name = of_all if of_all in variables else next(iter(variables))
        codes = self._rows(variables, name, self.inputs.spec.dataset.n_items)
        return codes[queries], codes[database]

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
        codes = codes if len(codes) == n_items else codes.T
        if codes.dtype.kind in "SUO":
            return bits_in_text(codes.ravel(), "the codes")
        return codes.reshape(n_items, -1)

    def _as_ranked(self, sides: list[Codes]) -> list[Codes]:
        """Return each view's two sides as the ranking takes them. All are unpacked together."""
        spec = self.inputs.spec
        n_views, asking, stored = len(sides), [one[0] for one in sides], [one[1] for one in sides]
        if spec.protocol.ranking == "hamming":
            bits = bits_of_length(asking + stored, spec.bits, self.bit_order, False, self._notes)
            return list(zip(map(pack, bits[:n_views]), map(pack, bits[n_views:]), strict=True))
        for values in asking:
            check_real_valued(values, spec.bits)
        stored = [one > 0 if one.shape[1] == spec.bits and one.min() < 0 else one for one in stored]
        bits = bits_of_length(stored, spec.bits, self.bit_order, True, self._notes)
        pairs = zip(asking, bits, strict=True)
        return [(as_values(values, "the queries"), pack(codes)) for values, codes in pairs]
