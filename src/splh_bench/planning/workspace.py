"""One command's folders, data and records. It owns every cache, and frees them when it ends."""

import logging
import sys
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Self

import joblib

from splh_bench.command_text import words_of
from splh_bench.config.composer import Composer
from splh_bench.config.plugin_specs import base_score, score_spec, score_specs
from splh_bench.config.schema import Choices, Settings, chosen_scores
from splh_bench.config.tuned_parameters import TunedParameters
from splh_bench.errors import InputError, unknown_name
from splh_bench.files import check_writable, remove_abandoned_files
from splh_bench.interrupts import ending_with
from splh_bench.planning.announcements import (
    check_scores_exist,
    describe_data,
    describe_failures,
    describe_files_in_doubt,
    describe_passed_over,
)
from splh_bench.planning.datasets import Datasets
from splh_bench.plugins import importing_from
from splh_bench.records.code_version import CodeVersions
from splh_bench.records.lookup import RecordLookup
from splh_bench.records.named_files import NamedFiles
from splh_bench.records.provenance import is_idle
from splh_bench.records.record import Outcome, Problem, Record, Request
from splh_bench.records.store import RecordStore, results_lock
from splh_bench.report.runs_csv import write_runs_csv
from splh_bench.runs import saving
from splh_bench.runs.launchers.local import Launcher, Processes, run_jobs
from splh_bench.runs.launchers.slurm import Cluster
from splh_bench.runs.worker import Job
from splh_bench.specs import PluginSpec

log = logging.getLogger(__name__)

_WRITTEN_FOLDERS = ("records", "tables", "figures", "sweeps", "saved", "exports", "compare_*")


class Workspace:
    """Use it in a `with` block. `choices` are those that hold for the whole command.

    `launcher` is one of Hydra's. Nothing outside this class changes its attributes.
    """

    def __init__(
        self, composer: Composer, choices: Choices, launcher: Launcher | None = None
    ) -> None:
        self.composer = composer
        self.experiment_choice = {key: name for key, name in choices.items() if key == "experiment"}
        """The command's `experiment=`, if any. A job takes it unless it names another."""
        job = composer.job(choices)
        self.settings = settings = job.root(Settings)
        self._score_names = chosen_scores(composer.with_presets(choices))
        for name in {*settings.save} - {*saving.SAVED}:
            raise unknown_name("thing to save", name, saving.SAVED)
        self.results_dir = Path(settings.results_dir).expanduser()
        self.store = RecordStore(self.results_dir, _reused_folder(settings.reuse))
        self.versions = CodeVersions()
        self.files = NamedFiles()
        self.lookup = RecordLookup(
            self.store, self.versions, self.files, self.current_score_spec, not settings.train
        )
        self.datasets = Datasets(settings.folders, self.store, settings.train)
        self.tuned = TunedParameters(composer.files.folders)
        cluster = job.section("launcher")
        if cluster and launcher:
            raise InputError("launcher and hydra/launcher both say where runs go: keep one")
        self._launcher = Cluster(cluster) if cluster else launcher
        self._local = Processes(settings.jobs or joblib.cpu_count(), self.versions)
        self._requests: list[Request] = []
        self._problems: dict[str, Problem] = {}
        self._scores: dict[str, PluginSpec | None] = {}
        self._said: set[str] = set()

    def __enter__(self) -> Self:
        with ExitStack() as resources:
            resources.enter_context(importing_from(self.composer.files.folders))
            resources.enter_context(self.datasets.in_use)
            resources.enter_context(ending_with(self._tidy_up))
            resources.callback(self._local.close)
            self.scores = self.scores_with([])
            curves = [score.name for score in self.scores if score.create().is_curve]
            self.chosen_curves = [name for name in self._score_names if name in curves]
            self.chosen_scores = [name for name in self._score_names if name not in curves]
            self._resources = resources.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def scores_with(self, needed: Iterable[str]) -> tuple[PluginSpec, ...]:
        """Return the user's chosen scores, these, and those that every run records."""
        return score_specs(self.composer.scores, self._score_names, needed)

    def current_score_spec(self, name: str) -> PluginSpec | None:
        """Return a score that a record names, or None if it cannot be loaded."""
        if name not in self._scores:
            self._scores[name] = None
            with suppress(Exception):  # nobody has asked for it, so a fault in it stops nothing
                self._scores[name] = score_spec(self.composer.scores, name)
        return self._scores[name]

    def log_once(self, line: str) -> None:
        if line not in self._said:
            self._said.add(line)
            log.info(line)

    def check_folders(self) -> None:
        """Refuse now what would otherwise fail after the work."""
        check_writable(self.results_dir)
        patterns = ["tables", "figures", "sweeps"]
        if self.settings.train:
            patterns += ["records", "records/*/"]
        for pattern in patterns:
            for folder in self.results_dir.glob(pattern):
                check_writable(folder)

    def missing(self, requests: list[Request]) -> list[Job]:
        """Return the runs without a record, and those that an idle machine can now time better."""
        is_idle_now = cache(is_idle)
        wanted: dict[tuple[str, tuple[PluginSpec, ...]], Request] = {}
        for request in sorted(requests, key=lambda request: request.curve):
            if self.settings.train and not request.spec.traits.obstacle:
                record = self.lookup.find(request)
                if not record or (record.was_busy and is_idle_now()) or self._lacks_files(record):
                    wanted[request.spec.identity(), request.scores] = request
        return list(map(self._job, wanted.values()))

    def complete(self, requests: list[Request], is_brief: bool = False) -> None:
        """Do the runs that have no record yet. If `is_brief`, say only which data they are on."""
        self.check_folders()
        check_scores_exist(self._score_names, requests, self.datasets.arrays, self.composer.scores)
        jobs = self.missing(requests)
        self._requests += requests
        specs = [request.spec for request in requests]
        for line in describe_data(specs, self.datasets.arrays, self.lookup, is_brief):
            self.log_once(line)
        if passed_over := describe_passed_over(jobs, self.lookup, self.results_dir):
            log.info(passed_over)
        if self.settings.train and not (is_brief and sys.stderr.isatty()):
            log.info(f"Runs to do: {len(jobs)}.")
        try:
            problems = run_jobs(jobs, self._local, self._launcher, len(self._requests) == 1)
        finally:
            self.store.refresh()
        # A job that was lost may have stored its record first.
        failures = [
            (job.spec, problem)
            for job, problem in zip(jobs, problems, strict=True)
            if problem and (job.save or not self.lookup.find(job.request))
        ]
        self._problems |= {spec.identity(): problem for spec, problem in failures}
        for text in describe_failures(failures, specs):
            log.error(text)
        for line in describe_files_in_doubt(jobs, self.lookup, self.files):
            self.log_once(line)
        if self.settings.save:
            record = None if requests[1:] else self.lookup.find(requests[0])
            place = (
                saving.folder_of(record, self.results_dir) if record else self.results_dir / "saved"
            )
            log.info(f"Saved in {place}")

    def outcome(self, request: Request) -> Outcome:
        if reason := request.spec.traits.obstacle:
            return Outcome(request, None, Problem("impossible", reason))
        if found := self.lookup.outcome(request):
            return found
        not_run = Problem("not run", "there is no record of it")
        return Outcome(request, None, self._problems.get(request.spec.identity(), not_run))

    @property
    def main_score(self) -> str:
        """The name of the score that a job returns, and that tuning goes by."""
        return [*self.chosen_scores, "map"][0]

    @property
    def is_higher_better(self) -> bool:
        """Whether higher values of the main score are better."""
        name = base_score(self.main_score, self.composer.scores)
        return next(score for score in self.scores if score.name == name).create().higher_is_better

    @property
    def has_failures(self) -> bool:
        return any(problem.status == "failed" for problem in self._problems.values())

    def write_runs_csv(self) -> None:
        """List the folder's runs, and those of a reused folder that this command asked for."""
        with results_lock(self.results_dir):
            self.store.refresh()
            records = [stored.record for stored in self.store.stored()]
            if self.settings.reuse:
                records += filter(None, map(self.lookup.find, self._requests))
            write_runs_csv(self.results_dir / "runs.csv", self.lookup.one_for_each_run(records))

    def _tidy_up(self) -> None:
        if self._requests:
            remove_abandoned_files(self.results_dir, _WRITTEN_FOLDERS)
            self.write_runs_csv()

    def _lacks_files(self, record: Record) -> bool:
        names = saving.file_names(record.spec, self.settings.save)
        return not all(
            (saving.folder_of(record, self.results_dir) / name).exists() for name in names
        )

    def _job(self, request: Request) -> Job:
        files, dataset = self.composer.files, request.spec.dataset
        source = [*files.words, *self.datasets.configs[dataset].words]
        if optional := [s.name for s in request.scores if self._is_optional(s)]:
            source += words_of({"score": optional})
        data, results_dir = self.datasets.arrays[dataset], self.results_dir.resolve()
        code = self.versions.digests(request)
        named, save = self.files.snapshot(request), self.settings.save
        return Job(
            request, code, named, data, results_dir, files.folders, source, save, self.main_score
        )

    def _is_optional(self, score: PluginSpec) -> bool:
        """Whether a command records the score only if `score=` asks for it."""
        is_always = self.composer.scores.get(score.name, {}).get("always")
        return not is_always and not score.create().is_list


def _reused_folder(reuse: str | None) -> Path | None:
    folder = Path(reuse).expanduser() if reuse else None
    if folder and not (folder / "records").is_dir():
        raise InputError(
            f"reuse={folder} has no folder of records: it should hold {folder / 'records'}."
            " The published ones are in results/ of a clone of the repository"
        )
    return folder
