"""From a command's requests to the `Results` that tables and figures are drawn from."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import yaml

from splh_bench.config.dataset_config import ChosenDataset
from splh_bench.data.images.labelled_images import ARCHIVES, open_images
from splh_bench.data.options import Folders
from splh_bench.data.sources import present_files
from splh_bench.data.stored import Dataset
from splh_bench.errors import InputError, unknown_name
from splh_bench.planning.workspace import Workspace
from splh_bench.records.record import Outcome, Request
from splh_bench.report.results import Results
from splh_bench.report.style import FOCUS, Style
from splh_bench.specs import RunSpec

Picture = Callable[[int], np.ndarray]
"""From a row's number to its pixels, as bytes."""


def results_of(
    workspace: Workspace,
    name: str,
    title: str,
    requests: list[Request],
    usual_scores: Iterable[str] = (),
    **about: Any,
) -> Results:
    """`usual_scores` are shown unless the user chose others. `about` sets further fields."""
    outcomes = _with_distinct_labels([workspace.outcome(request) for request in requests])
    styles = method_styles()
    if focus := about.setdefault("focus", workspace.settings.focus):
        styles[focus] = FOCUS
    all_scores = about.setdefault("all_scores", workspace.scores)
    scores = {score.name: score.create() for score in all_scores}
    others = [n for n, s in scores.items() if s.is_list or s.is_curve or s.is_cost]
    numbers = [name for name in usual_scores if name not in others]
    return Results(
        name,
        title,
        outcomes,
        workspace.chosen_scores or numbers,
        styles,
        curves=workspace.chosen_curves,
        has_chosen_scores=bool(workspace.chosen_scores),
        references=_references(workspace, requests),
        pictures=partial(_pictures, workspace),
        **about,
    )


def method_styles() -> dict[str, Style]:
    """Return the styles of `conf/styles.yaml`, by method."""
    listed = yaml.safe_load((files("splh_bench.conf") / "styles.yaml").read_text("utf-8"))
    return {method: Style(**keys) for method, keys in listed.items()}


def _with_distinct_labels(outcomes: list[Outcome]) -> list[Outcome]:
    """Methods that share a label are told apart by their files' names."""
    names = {(o.request.spec.method.label, o.request.spec.method.name) for o in outcomes}
    counts, renamed = Counter(label for label, _ in names), []
    for outcome in outcomes:
        spec = outcome.request.spec
        if counts[spec.method.label] > 1:
            method = replace(spec.method, label=f"{spec.method.label} [{spec.method.name}]")
            request = replace(outcome.request, spec=replace(spec, method=method))
            outcome = replace(outcome, request=request)
        renamed.append(outcome)
    return renamed


def _references(workspace: Workspace, requests: list[Request]) -> dict[str, str]:
    """Return the BibTeX entries that the methods cite, by key."""
    bibliography = read_bibliography(workspace.composer.files.folders)
    methods = (request.spec.method for request in requests)
    cited = {method.name: method.cite for method in methods if method.cite}
    for name, key in cited.items():
        if key not in bibliography:
            raise unknown_name(f"BibTeX key in method/{name}.yaml,", key, bibliography)
    return {key: bibliography[key] for key in cited.values()}


def _pictures(workspace: Workspace, spec: RunSpec) -> tuple[Picture, Picture] | None:
    """Return functions to the pixels of the i-th query and of the i-th database item."""
    datasets = workspace.datasets
    if not (data := datasets.arrays.get(spec.dataset)):
        return None
    if not (of_row := pictures_of(datasets.configs[spec.dataset], data, datasets.folders)):
        return None
    rows = spec.rows(data)
    return lambda i: of_row(rows.queries[i]), lambda i: of_row(rows.database[i])


def sweep_results(workspace: Workspace, name: str, requests: list[Request]) -> Results:
    results = results_of(workspace, name, name.capitalize(), requests)
    if not results.records and not workspace.settings.train:
        raise InputError(f"{workspace.results_dir} has no record of these runs, and train=false")
    return results


def pictures_of(config: ChosenDataset, data: Dataset, folders: Folders) -> Picture | None:
    shape = data.item_shape
    if len(shape) == 2 or (len(shape) == 3 and {1, 3} & {shape[0], shape[2]}):
        return lambda row: _as_pixels(data.array("features")[row].reshape(shape))
    file = config.path or next(iter(present_files(config, folders)), None)
    if not (file and h5py.is_hdf5(file)):
        return None
    with h5py.File(file) as stored:
        source = config.images or stored.attrs.get("source")
        if not (source and "files" in stored):
            return None
        names = stored["files"].asstr()[:].tolist()
    place = Path(source) if config.images else Path(file).parent / source
    if source in ARCHIVES and (archive := folders.find(*ARCHIVES[source])):
        place = archive
    if not (place.exists() or config.images):
        return None
    images = open_images(str(place), folders)
    numbers = {name: number for number, name in enumerate(images.names)}
    if lost := [name for name in names if name not in numbers]:
        raise InputError(
            f"{place} lacks {lost[0]}; dataset.images=FOLDER says where the images are"
        )
    return lambda row: np.asarray(images.read(numbers[names[row]]))


def _as_pixels(values: np.ndarray) -> np.ndarray:
    if values.ndim == 3 and values.shape[2] not in (1, 3):
        values = np.moveaxis(values, 0, 2)
    values = values[..., 0] if values.shape[2:] == (1,) else values
    return (255 * (values - values.min()) / (np.ptp(values) or 1)).astype(np.uint8)


def read_bibliography(folders: list[Path]) -> dict[str, str]:
    """Return each entry's text, by its key."""
    paths = [files("splh_bench.conf") / "references.bib"]
    paths += [path for folder in folders for path in sorted(folder.glob("*.bib"))]
    text = "\n".join(path.read_bytes().decode(errors="replace") for path in paths)
    entries = {}
    for entry in re.split(r"(?m)^\s*(?=@)", text):
        if start := re.match(r"@\w+\s*\{\s*([^,\s]+)\s*,", entry):
            entries[start[1]] = entry.strip()
    return entries
