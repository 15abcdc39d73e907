"""What a reader must know of a finished run before trusting its score."""

from collections.abc import Iterator

import numpy as np

from splh_bench.metrics.search_set import SearchSet
from splh_bench.runs.database_codes import Rehashed
from splh_bench.runs.streaming import Run

ONE_CHUNK = (
    "One chunk holds most of this stream, so the method is in effect offline. Its earlier"
    " checkpoints are fits that it does not keep."
)
_PROBED_ROWS = 20
_NEARLY_ALL = 0.95


def cautions_about(run: Run) -> Iterator[str]:
    if isinstance(run.source, Rehashed):
        model, label = run.source.model, run.spec.method.label
        if (n_anchors := model.get_params().get("n_anchors") or 0) > model.n_samples_seen_:
            yield f"{label} asks for {n_anchors:,} anchors, and the stream has too few samples."
        is_one_chunk = 2 * model._finished()._most_learned_at_once() > model.n_samples_seen_
        if is_one_chunk and model.learns and not (model.offline or run.split.has_tasks):
            yield ONE_CHUNK
    yield from run.source.cautions()
    for search_set in run.scorer.search_sets.values():
        yield from cautions_about_codes(search_set)


def cautions_about_codes(search_set: SearchSet) -> Iterator[str]:
    share = _share_of_the_usual_code(search_set.database)
    if len(search_set.database) > 1 and share == 1:
        yield "All items have one code, so the score only reflects the database's order."
    elif len(search_set.database) > 1 and share > _NEARLY_ALL:
        yield "Nearly all items have one code, so the score mostly reflects the database's order."
    if search_set.neighbours is not None:
        return
    labels, n_own = search_set.query_labels, int(search_set.own_places is not None)
    if labels.ndim == 1:
        findable = (
            np.bincount(search_set.database_labels, minlength=labels.max() + 1)[labels] > n_own
        )
    else:
        findable = labels @ (search_set.database_labels.sum(axis=0) > n_own)
    has_label = search_set.query_has_label
    if (share := _share_of_relevant_items(search_set)) > _NEARLY_ALL:
        yield (
            f"On average {share:.0%} of the database is relevant to a query, so any codes score"
            " high. Are these the labels, and does one of them hold for nearly every item?"
        )
    if not has_label.all():
        yield "Some queries have no label, so nothing is relevant to them."
    if n_lost := np.sum(has_label & ~findable):
        yield (
            f"{n_lost:,} of the queries share no class with any database item."
            " Are the classes numbered alike on both sides?"
        )


def _share_of_relevant_items(search_set: SearchSet) -> float:
    """It is estimated from a few evenly spaced queries and items."""
    queries, items = (
        np.arange(0, n, n // 100 + 1) for n in map(len, (search_set.queries, search_set.database))
    )
    return float(search_set.relevant(queries, items[None, :]).mean())


def _share_of_the_usual_code(codes: np.ndarray) -> float:
    """A code that most items have is also the commonest among a few evenly spaced ones."""
    distinct, counts = np.unique(codes[:: len(codes) // 100 + 1], axis=0, return_counts=True)
    return float((codes == distinct[counts.argmax()]).all(axis=1).mean())


def learned_nothing(run: Run) -> bool:
    """Return whether a method that should learn has ended with the codes of its random start."""
    if not (isinstance(run.source, Rehashed) and (model := run.source.model).learns):
        return False
    views = run.centring.features.of(run.stream.rows[:_PROBED_ROWS])
    start = model._untrained(views, run.stream.labels[:_PROBED_ROWS])
    if start is None or not model._has_values():
        return False
    return np.allclose(start._values_of_views(views), model._values_of_views(views), 1e-5, 0)
