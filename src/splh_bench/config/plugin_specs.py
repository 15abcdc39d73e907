"""From a plug-in's YAML file to its spec: the class is imported and its parameters are checked."""

import inspect
import re
from collections.abc import Iterable
from dataclasses import MISSING, fields, replace
from typing import Any

from splh_bench import plugins
from splh_bench.config.composer import Composer
from splh_bench.config.job_config import JobConfig
from splh_bench.errors import InputError, unknown_name
from splh_bench.fingerprint import is_ours
from splh_bench.hashing.base import OnlineHasher
from splh_bench.hashing.cross_modal import CrossModalHasher
from splh_bench.hashing.parameters import checked_fields
from splh_bench.hashing.plain_parameters import as_declared, as_plain
from splh_bench.metrics.score import Score
from splh_bench.protocol.centring import CENTRINGS
from splh_bench.protocol.split import Split
from splh_bench.protocol.stream import Corruption
from splh_bench.report.runs_csv import RESERVED_COLUMNS
from splh_bench.runs.code_sources import CodeSource
from splh_bench.specs import MethodSpec, PluginSpec

MAX_ANCHORS = 100_000
_ABOUT_THE_METHOD = {"note": str, "short_note": str, "cite": str, "is_control": bool,
                     "math_label": str, "symbols": dict, "search": dict,
                     "heat_map": list, "ablations": dict}  # fmt: skip
_KINDS = {str: "text", bool: "true or false", dict: "a mapping", list: "a list"}
_SET_BY_THE_RUN = {"n_bits": "bits", "random_state": "seed"}


def method_spec(job: JobConfig, anchors: int | None) -> MethodSpec:
    """Return the job's method. `anchors` sets a method's own anchors, or wraps one with none."""
    name, keys = job.name("method"), job.section("method", without=["tuned"])
    target, label = keys.pop("_target_", None), str(keys.pop("label", name))
    cls = _class_of(f"method/{name}", target, OnlineHasher, CrossModalHasher, CodeSource)
    is_hasher = not issubclass(cls, CodeSource)
    names = cls._get_param_names() if is_hasher else [field.name for field in fields(cls)]
    known = [key for key in names if key not in _SET_BY_THE_RUN]
    about = {}
    for key, kind in _ABOUT_THE_METHOD.items():
        if key not in known:
            about[key] = keys.pop(key, None) or kind()
            if not isinstance(about[key], kind):
                raise InputError(f"method/{name}.yaml: {key} must be {_KINDS[kind]}")
    _check_names(
        "method", label, cls, [*about.get("symbols", ()), *about.get("heat_map", ())], known
    )
    for text in filter(None, [about.get("math_label"), *about.get("symbols", {}).values()]):
        _check_maths(name, str(text))
    for key in keys.keys() & _SET_BY_THE_RUN:
        raise InputError(f"Set method.{key} with {_SET_BY_THE_RUN[key]}={keys[key]}")
    for values in [keys, *(job.unresolved("method.tuned") or {}).values()]:
        named = [key for key in values or {} if key not in ("label", "_target_")]
        _check_names("method", label, cls, named, known)
    if anchors and not is_hasher:
        raise InputError(f"anchors has no effect on {label}, whose codes are not made here")
    if anchors is not None and "n_anchors" in known:
        if job.chosen.get("method.n_anchors", anchors) != anchors:
            raise InputError(f"anchors and method.n_anchors both set {label}'s anchors: keep one")
        keys["n_anchors"], anchors = anchors, 0
    parameters = _parameters(cls, keys, known)
    if (n_anchors := anchors or parameters.get("n_anchors") or 0) > MAX_ANCHORS:
        raise InputError(f"anchors must be at most {MAX_ANCHORS:,}, not {n_anchors:,}")
    return MethodSpec(
        name,
        label,
        target,
        parameters,
        anchors or 0,
        has_length=is_hasher or cls.has_length,
        **about,
    )


def _check_maths(method: str, text: str) -> None:
    """Figures must be able to set it too. That also keeps out LaTeX's other commands."""
    from matplotlib.mathtext import MathTextParser  # slow to import

    try:
        if text.count("$") % 2:
            raise ValueError("a $ is not closed")
        for part in text.split("$")[1::2]:
            MathTextParser("path").parse(f"${part}$")
    except ValueError as error:
        reason = str(error).strip().splitlines()[-1]
        raise InputError(
            f"method/{method}.yaml: cannot set the maths in {text}: {reason}"
        ) from error


def split_spec(job: JobConfig) -> PluginSpec:
    """Return the job's split. Its label is the sentence that captions give about it."""
    name, keys = job.name("split"), job.section("split")
    about, heading = keys.pop("about", f"The split is {name}."), keys.pop("heading", name)
    spec = replace(_spec("split", name, about, keys, Split), heading=str(heading))
    if (centre_on := spec.create().centre_on) not in CENTRINGS:
        raise unknown_name(f"centre_on of split {name},", centre_on, CENTRINGS)
    return _with_values(spec)


def corruption_specs(
    job: JobConfig, composer: Composer, is_multi_hot: bool = False
) -> tuple[PluginSpec, ...]:
    """Return the corruptions that the job chooses, in the order of their names."""
    specs = []
    for name, strength in job.values(sorted(composer.files.names("corruption"))).items():
        if not (strength or name in job.chosen):
            continue
        if type(strength) not in (int, float):
            raise InputError(f"{name} must be a number, not {strength!r}")
        keys = dict(composer.corruptions[name])
        if "strength" in keys:
            raise InputError(f"corruption/{name}.yaml: its strength is set by {name}=VALUE")
        if (for_multi_hot := keys.pop("multi_hot", None)) and is_multi_hot:
            keys |= for_multi_hot
        about = keys.pop("about", f"The stream has {name} = {{strength}}.")
        heading = str(keys.pop("heading", f"{name} {{strength}}"))
        keys.pop("usual_strength", None)
        spec = _spec("corruption", name, about, keys | {"strength": strength}, Corruption)
        specs.append(_with_values(replace(spec, heading=heading)))
    return tuple(specs)


def _with_values(spec: PluginSpec) -> PluginSpec:
    """Fill in each {parameter} of the label and the heading, and add those that the label lacks."""
    cls, label, heading, unsaid = plugins.load(spec.target), spec.label, spec.heading, []
    for name, value in spec.parameters.items():
        texts = {f"{{{name}}}": f"{value:g}" if type(value) is float else str(value)}
        if name == "strength":
            texts["{percent}"] = f"{100 * value:g}%"
        is_usual = is_ours(spec.target) and value == getattr(cls, name, None)
        if not (is_usual or any(place in label for place in texts)):
            unsaid.append(f"{name} = {value}")
        for place, text in texts.items():
            label, heading = label.replace(place, text), heading.replace(place, text)
    if unsaid:
        label = f"{label} It has {', '.join(unsaid)}.".strip()
    return replace(spec, label=label, heading=heading)


def score_specs(
    files: dict[str, Any], chosen: list[str], needed: Iterable[str] = ()
) -> tuple[PluginSpec, ...]:
    """Return the user's chosen scores, those that an output needs, and those of every run.

    `files` holds the keys of each file in `score/`.
    """
    always = [name for name, keys in files.items() if keys.get("always")]
    chosen = [base_score(name, files) for name in chosen]
    names = dict.fromkeys([*chosen, *(base_score(name, files) for name in needed), *always])
    names |= {more: None for name in names for more in files.get(name, {}).get("brings", [])}
    specs = [score_spec(files, name) for name in names]
    for spec in specs:
        if spec.name in chosen and spec.create().is_list:
            raise InputError(f"score={spec.name} is a list of numbers, and a table needs one")
    return tuple(specs)


def base_score(name: str, files: Iterable[str]) -> str:
    """Return a score's name without a group or a direction, such as map@100 for map@100_tail."""
    for file in sorted(files, key=len, reverse=True):
        if found := re.fullmatch(rf"({re.escape(file)}(@\d+)?)(_.+)?", name):
            return found[1]
    return name


def score_spec(files: dict[str, Any], name: str) -> PluginSpec:
    """`NAME@N` is the score NAME with N for the parameter that its file names under `at`."""
    file, at, number = name.partition("@")
    if file not in files:
        raise unknown_name("score", file, files)
    keys = {key: value for key, value in files[file].items() if key not in ("always", "brings")}
    parameter, label = keys.pop("at", None), str(keys.pop("label", file))
    if at and not parameter:
        raise InputError(f"score={name}: {file} takes no number after @")
    if at and not (number.isdecimal() and (int(number) > 0 or parameter != "k")):
        raise InputError(f"score={name}: its {parameter} must be a whole number above 0")
    if name in RESERVED_COLUMNS or not re.fullmatch(r"\w+", file):
        raise InputError(
            f"score/{name}.yaml: its name must be a new column's, in letters, digits and _"
        )
    if at:
        keys[parameter] = int(number)
    if parameter and keys.get(parameter) is not None:
        label = f"{label}{'' if '@' in label else '@'}{keys[parameter]:,}"
    return _spec("score", name, label, keys, Score)


def _spec(group: str, name: str, label: str, keys: dict[str, Any], base: type) -> PluginSpec:
    target = keys.pop("_target_", None)
    cls = _class_of(f"{group}/{name}", target, base)
    known = [field.name for field in fields(cls)]
    _check_names(group, name, cls, list(keys), known)
    for field in fields(cls):
        if field.default is field.default_factory is MISSING and field.name not in keys:
            raise InputError(f"{group}/{name}.yaml needs a value for {field.name}")
    return PluginSpec(name, str(label), target, _parameters(cls, keys, known))


def _parameters(cls: type, keys: dict[str, Any], names: list[str]) -> dict[str, Any]:
    """Return every parameter's value, typed, with the class's defaults for those not in `keys`."""
    for name in getattr(cls, "output_parameters", ()):
        if name not in names:
            raise unknown_name(f"parameter in {cls.__name__}.output_parameters,", name, names)
    created = cls(**as_declared(cls, keys))
    return as_plain(cls, checked_fields(cls, {name: getattr(created, name) for name in names}))


def _check_names(group: str, label: str, cls: type, keys: list[str], known: list[str]) -> None:
    for key in keys:
        if key in known:
            continue
        if key in inspect.get_annotations(cls) and "__dataclass_fields__" not in vars(cls):
            raise InputError(
                f"{cls.__name__} needs @dataclass(eq=False, kw_only=True) to take {key}"
            )
        raise unknown_name(f"key for {label},", f"{group}.{key}", [f"{group}.{k}" for k in known])


def _class_of(file: str, target: str | None, *bases: type) -> Any:
    cls = load_target(file, target)
    if not (isinstance(cls, type) and issubclass(cls, bases)):
        raise InputError(f"{file}.yaml: {target} must extend splh_bench.{bases[0].__name__}")
    return cls


def load_target(file: str, target: str | None) -> Any:
    """A fault inside a user's module keeps its traceback; a wrong path gets one line."""
    module = plugins.module_in(str(target))
    if module == "__main__":
        raise InputError(
            f"{file}.yaml: put {target} in a file of its own, so that its edits can be followed"
        )
    try:
        return plugins.load(str(target))
    except InputError:
        raise
    except (ImportError, AttributeError, ValueError) as error:
        if plugins.is_in_users_code(error):
            raise
        raise InputError(f"{file}.yaml: cannot import '{target}': {error}") from error
