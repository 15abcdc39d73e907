"""The datasets of one command, and the names under which their results are kept."""

import json
import shlex
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from splh_bench.command_text import words_of
from splh_bench.config.dataset_config import ChosenDataset
from splh_bench.data.cache import load_dataset
from splh_bench.data.description import DatasetInfo, describe
from splh_bench.data.options import READING, SIZES, Folders
from splh_bench.data.stored import Dataset
from splh_bench.errors import MissingDataError
from splh_bench.files import printable, relative, safe_name, write_text
from splh_bench.fingerprint import digest
from splh_bench.records.store import RecordStore, folder_of, results_lock


class Datasets:
    """Without `train`, only a user's own file is read; other data is known from its records."""

    def __init__(self, folders: Folders, store: RecordStore, train: bool) -> None:
        self.folders, self._store, self._train = folders, store, train
        self.arrays: dict[DatasetInfo, Dataset] = {}
        self.configs: dict[DatasetInfo, ChosenDataset] = {}
        self.in_use = ExitStack()
        """Until it is closed, no other command removes the arrays from the cache."""
        self._described: dict[str, DatasetInfo | MissingDataError] = {}

    def describe(self, config: ChosenDataset) -> DatasetInfo:
        """Make the dataset ready. One that is missing is looked for only once."""
        key = repr(vars(config) | dict.fromkeys(SIZES))
        if key not in self._described:
            is_read = self._train or (config.path and Path(config.path).exists())
            try:
                self._described[key] = self._load(config) if is_read else self._from_records(config)
            except MissingDataError as error:
                self._described[key] = error
        if isinstance(found := self._described[key], MissingDataError):
            raise found
        return found

    def _load(self, config: ChosenDataset) -> DatasetInfo:
        data = load_dataset(config, self.folders, self.in_use)
        origin = self._origin(config)
        named = self._claim_name(config, data.info.digest, origin) if origin else config
        info = replace(describe(named, vars(data.info)), origin=origin)
        if not self._train and not any(
            record.spec.dataset.digest == info.digest
            for record in self._store.of_dataset(info.name)
        ):
            raise self._no_records(config)
        self.arrays[info], self.configs[info] = replace(data, info=info), config
        return info

    def _claim_name(self, config: ChosenDataset, content: str, origin: str) -> ChosenDataset:
        """Take the file's name, or more of its path if another file's results have that name.

        The claim is written down at once, since two commands may start before either has a record.
        """
        results_dir = self._store.results_dir
        with results_lock(results_dir):
            for named in _candidate_names(config):
                name = str(named.name)
                claim = folder_of(results_dir, name) / ".claim"
                owners = [
                    (i.digest, i.origin)
                    for i in self.arrays
                    if safe_name(i.name) == safe_name(name)
                ]
                owners = owners or self._owners(claim, name)
                if all(theirs == content or _is_same_file(at, origin) for theirs, at in owners):
                    break
            if self._train and not any(theirs == content for theirs, _ in owners):
                write_text(claim, json.dumps([content, origin]))
        return named

    def _owners(self, claim: Path, name: str) -> list[tuple[str, str]]:
        """Return the digest and the origin of the file that was last run under a name, if any."""
        with suppress(OSError, ValueError, TypeError):
            content, origin = json.loads(claim.read_bytes())
            return [(content, origin)]
        newest = [record.spec.dataset for record in self._store.of_dataset(name)[:1]]
        return [(info.digest, info.origin) for info in newest]

    def _from_records(self, config: ChosenDataset) -> DatasetInfo:
        """Return the data that was last read from this place with these options."""
        origin, advice = self._origin(config), ""
        for named in _candidate_names(config):
            for record in self._store.of_dataset(str(named.name)):
                found, source = record.spec.dataset, record.provenance.get("source")
                if source and _reading_options(source) != _reading_options(config.words):
                    continue
                if not (origin and found.origin) or _is_same_file(found.origin, origin):
                    return describe(named, vars(found))
                choice = shlex.join(words_of({"dataset.name": named.name}))
                advice = advice or f" To draw those of a file of that name elsewhere, add {choice}"
        raise self._no_records(config, advice)

    def _no_records(self, config: ChosenDataset, advice: str = "") -> MissingDataError:
        subject = printable(config.path) if config.path else config.label
        return MissingDataError(
            f"{self._store.results_dir} has no records of {subject}, and train=false.{advice}"
        )

    def _origin(self, config: ChosenDataset) -> str:
        """Return digests of a file's whole path and of the way to it from the results.

        One of the two still fits when the results are moved, alone or along with the file.
        """
        if not (config.named_after_file and config.path):
            return ""
        path = Path(config.path).resolve()
        way = relative(path, self._store.results_dir.resolve())
        return f"{digest(str(path))} {digest(way)}"


def _candidate_names(config: ChosenDataset) -> list[ChosenDataset]:
    """Return the config under the file's name, and then under ever more of its path."""
    if not (config.named_after_file and config.path):
        return [config]
    parts = Path(config.path).resolve().parts[1:]
    longer = ["/".join(parts[-n:]) for n in range(2, len(parts) + 1)]
    names = map(printable, [*longer, f"{digest(parts)[:6]} {config.name}"])
    return [config] + [
        replace(config, name=name, label=name if config.label == config.name else config.label)
        for name in names
    ]


def _is_same_file(first: str, second: str) -> bool:
    return bool({*first.split()} & {*second.split()})


def _reading_options(words: list[str]) -> set[str]:
    starts = tuple(f"dataset.{key}=" for key in (*READING, "files", "shape", "n_classes"))
    return {word for word in words if word.startswith(starts)}
