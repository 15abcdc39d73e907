"""Which of the values that are offered for a method's parameter is in effect.

From weakest to strongest: the built-in file; its values for the dataset; the user's own file; what
`tune` saved; the user's file, if edited since; and what the command or an experiment chooses.
"""

from dataclasses import replace
from typing import Any

from splh_bench.config.composer import Composer
from splh_bench.config.dataset_config import ChosenDataset, dataset_for_parameters
from splh_bench.config.job_config import JobConfig, as_literal
from splh_bench.config.plugin_specs import method_spec
from splh_bench.config.schema import RunConfig
from splh_bench.config.tuned_parameters import Tuning, stream_of
from splh_bench.data.description import QUERY
from splh_bench.errors import InputError, unknown_name
from splh_bench.fingerprint import is_ours
from splh_bench.planning.workspace import Workspace
from splh_bench.protocol.split import queries_of_seeds
from splh_bench.protocol.unseen import Unseen
from splh_bench.records.record import Request
from splh_bench.specs import RunSpec


def set_values_for_dataset(
    job: JobConfig, dataset: ChosenDataset, kind: str, composer: Composer
) -> None:
    """Set the values that the method's file lists under `tuned` for this dataset."""
    listed, known_datasets = job.unresolved("method.tuned") or {}, composer.files.names("dataset")
    for entry in listed.keys() - known_datasets:
        place = f"dataset under 'tuned' in method/{job.name('method')}.yaml,"
        raise unknown_name(place, entry, known_datasets)
    entries = _entries_for(dataset, kind)
    is_users = kind == "own" or (dataset.yaml_name == "file" and kind != "look-alike")
    if is_users and dataset.names_its_parameters:  # it gets just what that dataset gets
        named = dataset_for_parameters(composer.job({"dataset": dataset.parameters_of}))
        entries = _entries_for(named, named.kind)
        if dataset.yaml_name != "file":
            entries.append(dataset.yaml_name)
    chosen, own = job.chosen_under("method"), job.users_method_keys
    for entry in entries:
        own_entry = (own.get("tuned") or {}).get(entry) or {}
        for key, value in (listed.get(entry) or {}).items():
            is_set_by_user = key in own_entry or f"tuned.{entry}.{key}" in chosen
            if key not in chosen and (is_set_by_user or key not in own):
                job.set({f"method.{key}": value})


def _entries_for(dataset: ChosenDataset, kind: str) -> list[str]:
    """Return the entries under `tuned` that apply to the dataset. A later one wins."""
    entries = [str(dataset.parameters_of)]
    if kind in ("own", "look-alike", "public") or dataset.yaml_name == "file":
        entries.append("file")  # no authors have given values for these
    if kind != "look-alike" and dataset.yaml_name != "file":
        entries.append(dataset.yaml_name)
    return entries


def set_by_user(job: JobConfig) -> list[str]:
    """Return the keys that the user's own files in `method/` set, for any dataset."""
    own = job.users_method_keys
    return sorted(
        {*own, *(key for keys in (own.get("tuned") or {}).values() for key in keys or {})}
    )


def with_tuned_parameters(
    workspace: Workspace, job: JobConfig, run: RunConfig, spec: RunSpec
) -> tuple[RunSpec, Tuning | None]:
    """Return the spec with what `tune` saved for its data and code, and that tuning if in use."""
    tuning = workspace.tuned.find(spec, run.tuning)
    if not tuning:
        return spec, None
    untuned, chosen = spec.method, job.chosen_under("method")
    if reason := _why_not_used(workspace, tuning, spec):
        return _with_note(workspace, spec, f"{untuned.label} is not tuned: {reason}"), None
    newly_set = {*set_by_user(job)} - {*tuning.set_by_user}
    edited = [
        key
        for key, value in untuned.parameters.items()
        if key not in chosen and (key in newly_set or value != tuning.untuned.get(key, value))
    ]
    if run.anchors is not None:  # it stands for method.n_anchors, as a choice and not an edit
        edited = [key for key in edited if key != "n_anchors"]
    taken = {key: v for key, v in tuning.parameters.items() if key not in (*chosen, *edited)}
    job.set({"method": as_literal(taken)})
    method = method_spec(job, run.anchors)
    spec = replace(spec, method=method)
    if edited:
        note = f"{method.label} does not count as tuned: {edited[0]} was changed after its tuning."
        spec = _with_note(workspace, spec, note)
    elif tuning.parameters.items() <= method.parameters.items():
        is_elsewhere = tuning.stream != stream_of(spec)
        method = replace(method, trials=tuning.trials, is_tuned_elsewhere=is_elsewhere)
        searched = tuning.searched or method.search
        spec = replace(spec, method=replace(method, searched=searched))
    return spec, tuning if taken or spec.method.trials else None


def _why_not_used(workspace: Workspace, tuning: Tuning, spec: RunSpec) -> str | None:
    if not tuning.code:
        values = ", ".join(f"{key}: {value}" for key, value in tuning.parameters.items())
        return (
            "its tuning is out of date, as the file does not say which data and code it was for."
            " To confirm it, run `splh-bench tune` again, or put its values"
            f" ({values}) in method/{spec.method.name}.yaml of your folder."
        )
    versions = workspace.versions
    if is_ours(spec.method.target) or tuning.files is not None:
        is_same_code = tuning.version == versions.version_of(spec.method)
    else:  # before format 5, a user's method went by its own files alone
        is_same_code = tuning.code == versions.digest_of(spec.method)
    if not is_same_code:
        return "its tuning is out of date, as its code has changed. Run `splh-bench tune` again."
    if (tuning.files or []) != files_of_tuning(workspace, spec, tuning.parameters, tuning.bits):
        return (
            "its tuning is out of date, as a file that its parameters name has changed. Run"
            " `splh-bench tune` again."
        )
    if tuning.anchors != spec.method.anchors:
        return f"its tuning was for anchors={tuning.anchors or 'null'}."
    if tuning.neighbours != spec.protocol.neighbours:
        return f"its tuning was for dataset.neighbours={tuning.neighbours or 'null'}."
    if size := tuning.differing_size(spec):
        return f"its tuning was for {size}."
    if isinstance(spec.split.create(), Unseen):
        return "its tuning saw the classes that this split holds out."
    return None


def files_of_tuning(
    workspace: Workspace, spec: RunSpec, best: dict[str, Any], bits: list[int]
) -> list[str]:
    """Return the digests of the files that the method's parameters name in a tuning's runs."""
    if is_ours(spec.method.target):
        return []
    method = replace(spec.method, parameters=spec.method.parameters | best)
    runs = [replace(spec, method=method, bits=length, seed=0) for length in bits]
    snapshots = [workspace.files.snapshot(Request(run, ())) for run in runs]
    return sorted({one for snapshot in snapshots for one in snapshot.digests.values() if one})


def _with_note(workspace: Workspace, spec: RunSpec, note: str) -> RunSpec:
    workspace.log_once(f"Warning: {note}")
    return replace(spec, method=replace(spec.method, tuning_note=note))


def check_queries_are_unseen(workspace: Workspace, spec: RunSpec, tuning: Tuning) -> None:
    """Refuse to report tuned parameters on queries that the tuning did not set aside."""
    if spec.validation:
        return
    seeds, sizes = tuning.set_aside["seeds"], tuning.set_aside["protocol"]
    protocol = replace(spec.protocol, **sizes)
    if not (data := workspace.datasets.arrays.get(spec.dataset)):  # a redraw has only the settings
        are_unseen = protocol == spec.protocol and (protocol.own_split or spec.seed in seeds)
    elif protocol.own_split:
        are_unseen = (data.array("sides")[spec.rows(data).queries] & QUERY).all()
    else:
        is_set_aside = queries_of_seeds(data.array("labels"), protocol, seeds)
        are_unseen = is_set_aside[spec.rows(data).queries].all()
    if not are_unseen:
        raise InputError(
            f"{spec.method.label} was tuned on items that are queries of seed {spec.seed} here."
            " Tune again with this command's dataset.* keys and split.reported_seeds="
            f"{max(spec.seed + 1, len(seeds))} or more, or add tuning=none"
        )
