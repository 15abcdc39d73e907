"""`splh-bench score`: codes made elsewhere, by any scores, alone or side by side."""

import argparse
import logging
import shlex
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from splh_bench.cli.reply import Reply
from splh_bench.config.composer import Composer
from splh_bench.config.config_files import ConfigFiles
from splh_bench.config.hydra_internals import own_hydra_state
from splh_bench.config.plugin_specs import score_specs
from splh_bench.data.advice import RefusalError
from splh_bench.data.options import DatasetConfig
from splh_bench.data.readers.code_files import (
    ORDERS,
    CodeOptions,
    CodesConfig,
    CodeSet,
    FeatureFile,
    FeatureFileError,
    read_code_sets,
)
from splh_bench.data.readers.code_forms import BIT_ORDERS, NOT_PACKED
from splh_bench.errors import InputError
from splh_bench.files import check_writable
from splh_bench.metrics.evaluation import RANKERS, checked_search_set, score
from splh_bench.metrics.score import Retrieval, measure
from splh_bench.metrics.search_set import SearchSet
from splh_bench.plugins import importing_from
from splh_bench.report.formats.tables import as_text
from splh_bench.report.formats.writing import write_all
from splh_bench.report.outputs.binary_code_scores import (
    ConventionScores,
    Scored,
    code_figures,
    comparison,
    conventions,
)
from splh_bench.runs.run_warnings import cautions_about_codes
from splh_bench.specs import PluginSpec

_CURVES = ["pr_radius", "pr_rank"]
_FLAGS_FOR_FEATURES = {
    "features": "features-from",
    "ignore": "features-ignore",
    "order": "features-order",
}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("splh-bench score", description="Score binary codes.")
    add = parser.add_argument_group("what to read").add_argument
    add(
        "files",
        type=Path,
        nargs="+",
        metavar="FILE",
        help="codes and labels: a file, a folder, or one array a file",
    )
    add("--queries", type=int, metavar="N", help="take the first N rows as the queries")
    add("--within", action="store_true", help="search all rows among themselves")
    add("--with-itself", action="store_true", help="accept queries that equal the database")
    add("--codes", metavar="DATABASE+QUERIES", help="the codes' variables or columns")
    add("--labels", metavar="DATABASE+QUERIES", help="the labels' variables or columns, or none")
    add("--ignore", metavar="COLUMNS", help="columns to leave out")
    add("--tags", metavar="SEPARATOR", help="of tag lists: comma, semicolon, bar, space or none")
    add("--unlabelled", metavar="LABEL", help="the label that means none, or empty; default: -1")
    add("--thousands", choices=("comma", "point", "none"), help="their separator in a text file")
    add("--samples-in", choices=("rows", "columns"), help="for square matrices")
    add("--threshold", type=float, metavar="T", help="set a bit where a real value is above T")
    add("--packed", metavar="BITS", help="the length of codes packed into whole numbers, or none")
    add("--bit-order", choices=BIT_ORDERS, help="what packed them, if the queries are not packed")
    add = parser.add_argument_group("relevance by distance, in place of labels").add_argument
    add("--neighbours", type=int, metavar="N", help="the N nearest by --features are relevant")
    add("--features", type=Path, metavar="FILE", help="the same items' features")
    add("--features-from", metavar="DATABASE+QUERIES", help="that file's variables or columns")
    add("--features-ignore", metavar="COLUMNS", help="that file's columns to leave out")
    add("--features-order", choices=ORDERS, help="if that file does not mark its queries")
    add = parser.add_argument_group("what to give").add_argument
    add("--top-k", type=int, nargs="+", metavar="K", help="of mAP, beside all items; default: 1000")
    add("--score", metavar="NAME,…", help="such as map@100,ndcg@10,recall_h@2,pr_rank")
    add("--ranking", choices=RANKERS, help="asymmetric takes real-valued queries; default: hamming")
    add("--ties", choices=("stable", "average"), help="default: stable")
    add("--no-hit", choices=("drop", "zero"), help="default: drop")
    add("--results-dir", type=Path, metavar="FOLDER", help="write the tables and figures there")
    add("--config-dir", "-cd", type=Path, metavar="FOLDER", help="a folder with your own scores")
    return parser


def main(arguments: list[str]) -> Reply:
    options = _parser().parse_intermixed_args(arguments)
    if min(options.top_k or [1]) < 1:
        raise InputError(f"--top-k must be 1 or more, not {min(options.top_k)}")
    with own_hydra_state():
        composer = Composer(ConfigFiles(options.config_dir))
        with importing_from(composer.files.folders):
            return _score_files(options, partial(score_specs, composer.scores))


def _score_files(
    options: argparse.Namespace, specs_of: Callable[[list[str]], tuple[PluginSpec, ...]]
) -> Reply:
    chosen = options.score.split(",") if options.score else []
    curves = [s.name for s in specs_of(chosen) if s.create().is_curve]
    if folder := options.results_dir or (curves and Path("outputs")):
        check_writable(folder)
    try:
        sets = read_code_sets(options.files, _code_options(options))
    except RefusalError as error:
        error.spell = _as_flag_for_features if isinstance(error, FeatureFileError) else _as_flag
        raise
    rules = _rules(sets, options)
    search_sets = [
        checked_search_set(
            s.codes, s.labels, rules["top_k"], None, s.is_within, s.neighbours, s.ranking
        )
        for s in sets
    ]
    top_ks = options.top_k or [rules["top_k"] or 1000]
    usual = ["map", *(f"map@{k}" for k in options.top_k or []), "precision_h2"]
    usual += [
        f"precision@{k}"
        for k in (1, 10, 100)
        if k <= min(search_set.n_items for search_set in search_sets)
    ]
    names = [name for name in chosen if name not in curves] or usual
    names += curves or (_CURVES if folder else [])
    if chosen and options.top_k:
        names += [f"map@{k}" for k in options.top_k]
    specs = specs_of(names)
    scored = [_scored(*pair, specs, rules) for pair in zip(sets, search_sets, strict=True)]
    for name in names:
        if name not in scored[0].values:
            raise InputError(f"--score {name} is a score of a run, and not of codes alone")
    shown = list(specs[: len(dict.fromkeys(names))])
    tables = [comparison(scored, shown, **rules)]
    if len(sets) == 1:
        tables.insert(0, conventions(scored[0], list(_by_convention(search_sets[0], top_ks))))
    outputs: dict[str, Any] = {f"tables/{table.stem}": table for table in tables}
    if not folder:
        return Reply(list(map(as_text, tables)), outputs)
    figures = code_figures(scored, shown)
    written = write_all([*tables, *figures], folder)
    outputs |= {f"figures/{figure.stem}": figure for figure in figures}
    return Reply([output.summary() for output in written], outputs)


def _code_options(options: argparse.Namespace) -> CodeOptions:
    if (options.neighbours is None) != (options.features is None):
        raise InputError("--neighbours N and --features FILE go together")
    if options.within and options.queries is not None:
        raise InputError("--within makes every row a query: leave out --queries")
    for flag in _FLAGS_FOR_FEATURES.values():
        if getattr(options, flag.replace("-", "_")) and not options.features:
            raise InputError(f"--{flag} has no effect without --features FILE")
    packed = options.packed
    if packed not in (None, NOT_PACKED):
        if not (packed.isdecimal() and int(packed) >= 1):
            raise InputError(f"--packed takes the codes' length in bits, or none; not '{packed}'")
        packed = int(packed)
    features = None
    if options.features:
        keys = {"features": options.features_from, "ignore": options.features_ignore}
        config = DatasetConfig(samples_in=options.samples_in, **keys)
        features = FeatureFile(options.features, options.neighbours, config, options.features_order)
    names = "labels", "samples_in", "ignore", "tags", "unlabelled", "thousands"
    of_codes = CodesConfig(features=options.codes, **{key: getattr(options, key) for key in names})
    sides, forms = (options.queries, options.within), (options.threshold, packed)
    rest = options.ranking, options.with_itself, options.bit_order
    return CodeOptions(of_codes, *sides, *forms, features, *rest)


def _as_flag(name: str, value: str) -> str:
    """An option that a reader advises, as this command takes it."""
    flag = "--codes" if name == "features" else f"--{name.replace('_', '-')}"
    if name == "neighbours":
        return f"{flag} {value} --features FILE"
    if not value:
        return flag
    return f"{flag}{'=' if value.startswith('-') else ' '}{shlex.quote(value)}"


def _as_flag_for_features(name: str, value: str) -> str:
    return _as_flag(_FLAGS_FOR_FEATURES.get(name, name), value)


def _rules(sets: list[CodeSet], options: argparse.Namespace) -> dict[str, Any]:
    """Those that were typed; else those of the runs that saved the codes; else the defaults."""
    rules = {}
    for name, usual in {"top_k": None, "ties": "stable", "no_hit": "drop"}.items():
        typed = None if name == "top_k" else getattr(options, name)
        saved = {one.saved[name] for one in sets if one.saved}
        rules[name] = typed or (saved.pop() if len(saved) == 1 else usual)
        if saved and not typed:
            logging.getLogger(__name__).warning(
                "The files' runs differ in %s; all get %s.", name, rules[name]
            )
    return rules


def _scored(
    one: CodeSet, search_set: SearchSet, specs: tuple[PluginSpec, ...], rules: dict[str, Any]
) -> Scored:
    retrieval = Retrieval(search_set, rules["ties"], rules["no_hit"])
    values = measure({spec.name: spec.create() for spec in specs}, retrieval, {}, is_last=True)
    cautions = [*one.cautions, *cautions_about_codes(search_set)]
    sizes = len(search_set.queries), len(search_set.database), search_set.n_bits
    return Scored(one.name, *sizes, values, one.notes, cautions, one.ground_truth)


def _by_convention(search_set: SearchSet, top_ks: list[int]) -> Iterator[ConventionScores]:
    for top_k in dict.fromkeys([None, *top_ks]):
        at_top_k = replace(search_set, top_k=top_k)
        for ties in ("stable", "average"):
            dropping, zeroing = score(at_top_k, ties, "drop"), score(at_top_k, ties, "zero")
            yield ConventionScores(
                top_k,
                ties,
                map_dropping=dropping.map,
                map_zeroing=zeroing.map,
                precision_h2=dropping.precision_h2,
                empty_h2=dropping.empty_h2,
                precision_at_1=dropping.precision_at_k[1],
                map_trec=dropping.map_trec,
            )
