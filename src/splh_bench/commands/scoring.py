"""`splh-bench score`: codes made elsewhere, under every convention side by side."""

import argparse
import itertools
from pathlib import Path

import numpy as np

from splh_bench.data.description import DatasetConfig
from splh_bench.data.reading import open_samples
from splh_bench.errors import InputError
from splh_bench.labels import number_classes
from splh_bench.metrics.codes import as_bits
from splh_bench.metrics.evaluation import NoHit, Ties, evaluate
from splh_bench.report.table import Cell, Table, number
from splh_bench.report.table_formats import as_text

_TIES: tuple[Ties, ...] = ("stable", "average")
_NO_HIT: tuple[NoHit, ...] = ("drop", "zero")


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        "splh-bench score", description="Score binary codes under every convention."
    )
    parser.add_argument(
        "file", type=Path, help="codes and labels, in any format that dataset=file takes"
    )
    parser.add_argument(
        "--top-k", type=int, nargs="+", default=[1000], metavar="K", help="default: 1000"
    )
    parser.add_argument(
        "--queries", type=int, metavar="N", help="take the first N rows as the queries"
    )
    parser.add_argument(
        "--codes", metavar="DATABASE+QUERIES", help="the codes' variables or columns"
    )
    parser.add_argument(
        "--labels", metavar="DATABASE+QUERIES", help="the labels' variables or columns"
    )
    parser.add_argument("--samples-in", choices=("rows", "columns"), help="for square matrices")
    options = parser.parse_args(arguments)
    config = DatasetConfig(
        features=options.codes, labels=options.labels, samples_in=options.samples_in
    )
    try:
        print(as_text(score_file(options.file, config, options.top_k, options.queries)))
    except InputError as error:
        raise InputError(_with_score_options(str(error))) from error
    return 0


def _with_score_options(advice: str) -> str:
    """The file readers advise in config keys, which `score` does not take."""
    options = {"features": "--codes", "labels": "--labels", "samples_in": "--samples-in"}
    for key, option in options.items():
        advice = advice.replace(f"dataset.{key}=", f"{option} ")
    return advice


def score_file(
    path: Path, config: DatasetConfig, top_ks: list[int], n_queries: int | None
) -> Table:
    """The database keeps the file's order, on which stable ties depend."""
    with open_samples(path, config) as samples:
        codes = np.concatenate([as_bits(block, "the codes") for block in samples.blocks()])
        is_query = samples.is_query if n_queries is None else np.arange(len(codes)) < n_queries
        if is_query is None or is_query.all() or not is_query.any():
            raise InputError(
                "it does not say which rows are queries. Save query_codes, query_labels,"
                " database_codes and database_labels, or pass --queries N for its first N rows"
            )
        labels = number_classes(samples.labels)
    task = codes[is_query], codes[~is_query], labels[is_query], labels[~is_query]
    rows = []
    for top_k, ties in itertools.product([None, *top_ks], _TIES):
        dropped, zeroed = (evaluate(*task, top_k=top_k, ties=ties, no_hit=rule) for rule in _NO_HIT)
        values = (
            dropped.map,
            zeroed.map,
            dropped.precision_h2,
            dropped.empty_h2,
            dropped.precision_at_k[1],
        )
        rows.append(
            [
                Cell(f"{top_k:,}" if top_k else "all"),
                Cell(ties),
                *(number(value, ".4f") for value in values),
            ]
        )
    return Table(
        f"{path.name}: {len(task[0]):,} queries, {len(task[1]):,} items, {codes.shape[1]} bits",
        [
            ("", "top K"),
            ("", "ties"),
            *(("mAP", f"no_hit={rule}") for rule in _NO_HIT),
            ("", "Precision@H2"),
            ("", "empty balls"),
            ("", "Precision@1"),
        ],
        rows,
        notes=[
            "ties=stable ranks equally distant items in the file's order; ties=average takes the"
            " expectation over all orders. no_hit=drop leaves out queries with no relevant item in"
            " the top K; no_hit=zero counts them as 0. The paper uses stable and drop.",
            *_warn_of_absent_classes(*task[2:]),
        ],
    )


def _warn_of_absent_classes(query_labels: np.ndarray, database_labels: np.ndarray) -> list[str]:
    """Labels that count from 0 on one side and from 1 on the other still give scores."""
    if query_labels.ndim == 1:
        findable = np.isin(query_labels, database_labels)
    else:
        findable = query_labels @ database_labels.any(axis=0)
    if findable.all():
        return []
    return [
        f"Warning: {np.sum(~findable):,} of the queries share no class with any database item."
        " Are the classes numbered alike on both sides?"
    ]
