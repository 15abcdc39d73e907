"""The parameters that `tune` has chosen: the files in `tuned/` of a user's folder."""

from dataclasses import asdict, dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock

from splh_bench.data.description import DatasetInfo
from splh_bench.errors import InputError, MissingDataError, unknown_name
from splh_bench.files import safe_name, write_text
from splh_bench.protocol.rules import Use, keys_for
from splh_bench.specs import RunSpec

FORMAT_VERSION = 5


@dataclass
class Tuning:
    """The best parameters of one method on one dataset, and what they belong to."""

    parameters: dict[str, Any]
    trials: int
    bits: list[int] = field(default_factory=list)
    validation: dict[str, float] = field(default_factory=dict)

    # A file of format 1 has none of the following.
    code: str = ""
    """The digest of the method's code."""
    version: str = "1"
    """As `CodeVersions.version_of` gives it. Format 4 has brought it."""
    untuned: dict[str, Any] = field(default_factory=dict)
    """All of the method's parameters, as its YAML files gave them then."""
    set_by_user: list[str] = field(default_factory=list)
    """Those of them that the user's own files set."""
    set_aside: dict[str, Any] = field(default_factory=dict)
    """The `seeds` whose queries the trials never saw, and the protocol's keys that drew those."""
    anchors: int = 0
    """The number of anchor features in which `anchors=` wrapped the method."""
    neighbours: int | None = None
    """`dataset.neighbours`, if relevance went by distance."""
    stream: dict[str, Any] = field(default_factory=dict)
    """As `stream_of` gives it. Before format 3, a method had one tuning, for the usual stream."""
    sizes: dict[str, Any] = field(default_factory=dict)
    """As `sizes_of` gives them. Before format 4 they were not kept, and any are taken to fit."""
    searched: dict[str, list[Any]] = field(default_factory=dict)
    """The values that were tried, by parameter."""
    files: list[str] | None = None
    """The digests of the files that its parameters name. Before format 5 they were not kept."""

    def differing_size(self, spec: RunSpec) -> str | None:
        """Return the first of its sizes that the run does not share, as key=value."""
        for name, value in self.sizes.items():
            if sizes_of(spec).get(name, value) != value:
                return f"dataset.{name}={value or 'null'}"
        return None


def sizes_of(spec: RunSpec) -> dict[str, Any]:
    """Return the sizes of the run's protocol to which a tuning is limited."""
    sizes = spec.protocol.values(Use.LIMITS_TUNING)
    if spec.protocol.database_codes != "frozen":
        del sizes["freeze_every"]  # so that frozen codes can fall back on the usual tuning
    return sizes


def stream_of(spec: RunSpec) -> dict[str, Any]:
    """Return the keys in which a run's stream and protocol differ from the usual ones."""
    keys: dict[str, Any] = {}
    if spec.split.name not in ("test", "validation"):
        keys["split"] = spec.split.name
        keys |= {f"split.{name}": value for name, value in spec.split.parameters.items()}
    keys |= {one.name: one.parameters["strength"] for one in spec.corruptions_in_effect}
    rules = spec.protocol.settings()
    return keys | {name: rules[name] for name in keys_for(Use.TUNED_PER_VALUE) if name in rules}


@dataclass
class _TunedFile:
    path: Path
    data: str | None
    """The digest of the dataset's content. Format 1 has none."""
    methods: dict[str, list[Tuning]]
    """Each method's tunings, one for each stream and size."""


class TunedParameters:
    """Finds a dataset's tunings by its content, whatever its name is."""

    def __init__(self, folders: list[Path]) -> None:
        self._places = {
            "own": [folder / "tuned" for folder in folders],
            "published": [Path(str(files("splh_bench.conf"))) / "_tuned"],
            "none": [],
        }
        self._places["any"] = self._places["own"] + self._places["published"]
        self._files: dict[str, list[_TunedFile]] = {}

    def exist(self, tuning: str) -> bool:
        return bool(self._read_all(tuning))

    def find(self, spec: RunSpec, tuning: str) -> Tuning | None:
        """Return the tuning for the run's stream, or else that for the usual one.

        One of the run's sizes comes first. `tuning` is own, published, any of the two, or none.
        A file of format 1 goes by the dataset's name. So does a published one for a built-in
        dataset, whose features differ in their last digits wherever they are built.
        """
        dataset, tuned = spec.dataset, self._read_all(tuning)
        found = [file for file in tuned if file.data == dataset.digest]
        for file in tuned:
            is_rebuilt = file.path.parent in self._places["published"] and not dataset.origin
            if file.path.stem == safe_name(dataset.name) and (file.data is None or is_rebuilt):
                found.append(file)
        if tuning == "published" and not found:
            raise MissingDataError(
                f"tuning=published has no parameters for {dataset.name}. Add tuning=none, or"
                " tuning=own after `splh-bench tune`"
            )
        of_method = [one for file in found for one in file.methods.get(spec.method.name, [])]
        fitting = [one for keys in (stream_of(spec), {}) for one in of_method if one.stream == keys]
        fitting.sort(
            key=lambda one: (bool(one.differing_size(spec)), one.stream != stream_of(spec))
        )
        return fitting[0] if fitting else None

    def save(self, dataset: DatasetInfo, tunings: dict[str, Tuning]) -> Path:
        """Add these methods to the dataset's file. No other dataset's file is ever replaced."""
        folder = self._places["own"][0]
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            existing = (_read(path) for path in sorted(folder.glob("*.yaml")))
            file = next((file for file in existing if file.data == dataset.digest), None)
            if not file:
                path = folder / f"{safe_name(dataset.name)}.yaml"
                if path.exists():
                    path = path.with_stem(f"{path.stem}-{dataset.digest}")
                file = _TunedFile(path, dataset.digest, {})
            for name, new in tunings.items():
                setting, earlier = (new.stream, new.sizes), file.methods.get(name, [])
                others = [old for old in earlier if (old.stream, old.sizes) != setting]
                file.methods[name] = [new, *others]  # it comes before one without sizes
            methods = {name: list(map(asdict, some)) for name, some in file.methods.items()}
            content = {"format_version": FORMAT_VERSION, "data": file.data, "methods": methods}
            write_text(file.path, yaml.safe_dump(content, sort_keys=False, default_flow_style=None))
        self._files = {}
        return file.path

    def _read_all(self, tuning: str) -> list[_TunedFile]:
        if tuning not in self._places:
            raise unknown_name("tuning", str(tuning), self._places)
        if tuning not in self._files:
            paths = [
                path for place in self._places[tuning] for path in sorted(place.glob("*.yaml"))
            ]
            self._files[tuning] = [_read(path) for path in paths if not path.name.startswith(".")]
        return self._files[tuning]


def _read(path: Path) -> _TunedFile:
    try:
        content = yaml.safe_load(path.read_bytes())
        if content["format_version"] > FORMAT_VERSION:
            raise InputError(f"{path} was written by a newer release of splh-bench")
        methods = {}
        for name, entry in content["methods"].items():
            listed = entry if content["format_version"] >= 3 else [entry]
            methods[name] = [Tuning(**k | {"parameters": {**k["parameters"]}}) for k in listed]
        return _TunedFile(path, content.get("data"), methods)
    except (yaml.YAMLError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is not as `tune` writes it: mend or delete it") from error
