"""Which stored record answers a request, and which records today's code would repeat."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from splh_bench.records.code_version import CodeVersions
from splh_bench.records.named_files import NamedFiles
from splh_bench.records.provenance import provenance
from splh_bench.records.record import Outcome, Record, Request
from splh_bench.records.store import RecordStore
from splh_bench.specs import PluginSpec


class RecordLookup:
    """Finds records. With `any_code`, an outdated one is returned if there is no other.

    `current_score_spec` returns a score's spec by its name, or None if it cannot be loaded.
    """

    def __init__(
        self,
        store: RecordStore,
        versions: CodeVersions,
        files: NamedFiles,
        current_score_spec: Callable[[str], PluginSpec | None],
        any_code: bool,
    ) -> None:
        self._store, self._versions, self._files = store, versions, files
        self._current_score_spec, self._any_code = current_score_spec, any_code

    def outcome(self, request: Request) -> Outcome | None:
        """Return the newest record that counts, with only the scores that are asked for."""
        fitting = self._fitting(request)
        counting = [one for one in fitting if self._counts(one, request, one.is_reused)]
        if not (counting or (fitting and self._any_code)):
            return None
        record = (counting or fitting)[-1]
        others = set(record.scores) - {score.name for score in request.scores}
        record = replace(
            record, spec=replace(record.spec, bits=request.spec.bits)
        )  # see has_length
        return Outcome(request, record.without(others), outdated=not counting)

    def find(self, request: Request) -> Record | None:
        return outcome.record if (outcome := self.outcome(request)) else None

    def passed_over(self, request: Request) -> tuple[bool, bool]:
        """Return whether other code has done the run, and whether its versions still stand."""
        records = self._fitting(request)
        return bool(records), any(self._counts(one, request, by_version=True) for one in records)

    def is_current(self, record: Record) -> bool | None:
        """Whether it counts today. None if its plug-in or a file that it read is not found."""
        request = Request(record.spec, ())
        if not all(map(self._versions.is_found, request.parts.values())):
            return None
        outputs = [text for text in record.files if record.files[text] is None]
        if record.files.keys() - self._files.digests(request, outputs).keys():
            return None
        try:
            return self._counts(record, request, record.is_reused)
        except Exception:  # the command has not asked for that plug-in, which cannot be loaded
            return None

    def one_for_each_run(self, records: Iterable[Record]) -> list[tuple[Record, bool | None]]:
        """Return each run's best record, with the scores of its others, and `is_current`."""
        by_run = defaultdict(list)
        for record in records:
            by_run[record.spec.identity()].append((record, self.is_current(record)))
        listed = []
        for found in by_run.values():
            current = [self._without_stale_scores(one) for one, is_current in found if is_current]
            newest = max(found, key=lambda pair: pair[0].created)
            listed.append((_merged(current), True) if current else newest)
        return listed

    def _fitting(self, request: Request) -> list[Record]:
        """Return the run's records by any code, oldest first."""
        found = [
            record
            for record in self._store.of_run(request.spec)
            if record.curve >= request.curve and record.code.keys() >= request.parts.keys()
        ]
        if not request.spec.timed:
            return found
        # When only redrawing, all times are from the machine that was timed last.
        machine = self._store.last_timed_machine() if self._any_code else provenance()["machine"]
        return [record for record in found if record.provenance["machine"] == machine]

    def _counts(self, record: Record, request: Request, by_version: bool) -> bool:
        is_same_code = self._versions.digests(request).items() <= record.code.items()
        if not is_same_code and not (
            by_version and self._versions.versions(request).items() <= record.versions.items()
        ):
            return False
        return self._files.are_as(record.files, request)

    def _without_stale_scores(self, record: Record) -> Record:
        is_reused, scores = record.is_reused, map(self._current_score_spec, record.scores)
        return record.without(
            [
                score.name
                for score in scores
                if score and not self._counts(record, Request(record.spec, (score,)), is_reused)
            ]
        )


def _merged(records: list[Record]) -> Record:
    """Return the newest record that has the most checkpoints, with the scores of those like it."""
    best, *others = sorted(records, key=lambda record: (record.curve, record.created), reverse=True)
    for other in others:
        if len(other.checkpoints) == len(best.checkpoints):
            pairs = zip(other.checkpoints, best.checkpoints, strict=True)
            checkpoints = [theirs | ours for theirs, ours in pairs]
            best = replace(best, code=other.code | best.code, checkpoints=checkpoints)
    return best
