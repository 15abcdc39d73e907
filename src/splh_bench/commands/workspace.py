"""The folders, data and records of one command, and the runs that it still has to do."""

import sys
from pathlib import Path
from typing import Any

import joblib
import platformdirs

from splh_bench.commands.config import Config
from splh_bench.data.cache import load_dataset
from splh_bench.data.description import DatasetConfig, DatasetInfo, Folders
from splh_bench.data.stored import Dataset
from splh_bench.errors import InputError, MissingDataError
from splh_bench.report.runs_csv import write_runs_csv
from splh_bench.runs import machine
from splh_bench.runs.outcomes import Outcome, Problem, Request
from splh_bench.runs.records import Record, RecordStore, results_lock
from splh_bench.runs.scheduler import run_jobs
from splh_bench.runs.spec import RunSpec
from splh_bench.runs.worker import Job


class Workspace:
    """With `train=false` it touches no data, and knows datasets from their records."""

    def __init__(self, config: Config, choices: dict[str, Any]) -> None:
        self.config, self.settings = config, config.settings(choices)
        settings = self.settings
        if settings.jobs is not None and settings.jobs < 1:
            raise InputError(f"jobs must be 1 or more, not {settings.jobs}")
        self._cluster = config.cluster(choices)
        cache = settings.cache_dir or platformdirs.user_cache_dir("splh-bench")
        self.folders = Folders(
            Path(settings.data_dir).expanduser(), Path(cache).expanduser().resolve()
        )
        self.results_dir = Path(settings.results_dir).expanduser()
        reuse = Path(settings.reuse).expanduser() if settings.reuse else None
        if reuse and not (reuse / "records").is_dir():
            raise InputError(
                f"reuse={reuse} has no folder of records."
                " The published ones are in results/ of a clone of the repository"
            )
        self.store = RecordStore(self.results_dir, reuse)
        self._described: dict[str, DatasetInfo | MissingDataError] = {}
        self._data: dict[DatasetInfo, Dataset] = {}
        self._problems: dict[str, Problem] = {}

    def describe(self, config: DatasetConfig) -> DatasetInfo:
        """Make the dataset ready. One that is missing is looked for only once."""
        if repr(config) not in self._described:
            try:
                self._described[repr(config)] = self._load(config)
            except MissingDataError as error:
                self._described[repr(config)] = error
        if isinstance(found := self._described[repr(config)], MissingDataError):
            raise found
        return found

    def data(self, info: DatasetInfo) -> Dataset:
        """The arrays of a dataset that `describe` has made ready."""
        return self._data[info]

    def _load(self, config: DatasetConfig) -> DatasetInfo:
        if self.settings.train:
            data = load_dataset(config, self.folders)
            self._data[data.info] = data
            return data.info
        for record in reversed(self.store.records):
            if record.spec.dataset.name == config.name:
                return record.spec.dataset
        raise MissingDataError(
            f"{self.results_dir} has no records of {config.label}, and train=false."
        )

    def _announce(self, specs: list[RunSpec]) -> None:
        """Say what the data and the protocols are, and what cannot be run."""
        lines = []
        for info, protocol in dict.fromkeys((spec.dataset, spec.protocol) for spec in specs):
            size = f"{info.n_items:,} items, {info.n_features:,} features, {info.n_classes} classes"
            data = self._data.get(info)
            origin = f" from {data.labels_from}" if data and info.kind == "own" else ""
            lines.append(f"{info.label}: {size}{origin}; {protocol.describe()}.")
            if protocol.own_split and data and (n_shared := data.n_shared_rows):
                lines.append(
                    f"Warning: {n_shared} queries of {info.label} are also in its database."
                )
        lines += [f"Left out: {reason}." for spec in specs if (reason := spec.why_not())]
        print(*dict.fromkeys(lines), sep="\n", file=sys.stderr)

    def complete(self, requests: list[Request]) -> None:
        """Do the runs that have no record yet, then bring `runs.csv` up to date."""
        wanted: dict[str, Request] = {}
        for request in sorted(requests, key=lambda request: request.curve):
            if self.settings.train and not request.spec.why_not() and not self._find(request):
                wanted[request.spec.identity()] = request
        folders = self.results_dir.resolve(), self.config.config_dir
        jobs = [
            Job(r.spec, r.spec.code(), r.curve, self._data[r.spec.dataset], *folders)
            for r in wanted.values()
        ]
        self._announce([request.spec for request in requests])
        if self.settings.train:
            print(f"Runs to do: {len(jobs)}.", file=sys.stderr)
        try:
            problems = run_jobs(jobs, self.settings.jobs or joblib.cpu_count(), self._cluster)
            self._problems = {
                key: problem for key, problem in zip(wanted, problems, strict=True) if problem
            }
            for job, problem in zip(jobs, problems, strict=True):
                if problem and problem.status == "failed":
                    print(f"Failed: {job.spec}: {problem.reason}", file=sys.stderr)
        finally:
            with results_lock(self.results_dir):
                self.store.refresh()
                in_use = [record for request in requests if (record := self._find(request))]
                write_runs_csv(self.store.records + in_use, self.results_dir / "runs.csv")

    @property
    def n_failed(self) -> int:
        return sum(problem.status == "failed" for problem in self._problems.values())

    def outcome(self, request: Request) -> Outcome:
        if reason := request.spec.why_not():
            return Outcome(request, None, Problem("impossible", reason))
        if record := self._find(request):
            return Outcome(request, record, outdated=record.code != request.spec.code())
        not_run = Problem("not run", "there is no record of it")
        return Outcome(request, None, self._problems.get(request.spec.identity(), not_run))

    def _find(self, request: Request) -> Record | None:
        """The record by today's code; when only redrawing, failing that the newest."""
        records = self.store.versions(request.spec, request.curve)
        if request.spec.timed:
            records = [r for r in records if r.provenance["machine"] == self._timing_machine()]
        current = [record for record in records if record.code == request.spec.code()]
        usable = current or ([] if self.settings.train else records)
        return usable[-1] if usable else None

    def _timing_machine(self) -> str:
        """This one; when only redrawing, the one that was timed last. Machines are never mixed."""
        if not self.settings.train:
            for record in reversed(self.store.records):
                if record.spec.timed:
                    return record.provenance["machine"]
        return machine.provenance()["machine"]
