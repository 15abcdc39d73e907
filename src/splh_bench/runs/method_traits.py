"""Whether a run is possible, and what sets its method apart in a table."""

from dataclasses import replace

import numpy as np

from splh_bench.hashing.anchors import without_anchors
from splh_bench.hashing.learner import StreamLearner
from splh_bench.runs.database_codes import Rehashed
from splh_bench.runs.streaming import create_source
from splh_bench.specs import RunSpec, Traits

_MARKS = {
    "offline": "An offline method sees the whole stream at once.",
    "extended": "An extended method was adapted to multi-hot labels, which its authors did not"
    " use.",
    "codes from labels": "Codes from labels were learned from the database's labels, and are"
    " ranked apart.",
}


def with_traits(spec: RunSpec) -> RunSpec:
    """Return the spec with its traits filled in, and with its marks added to the method's label."""
    source = create_source(spec)
    traits = _of_hasher(source.model, spec) if isinstance(source, Rehashed) else source.traits(spec)
    label = spec.method.label
    if traits.marks:
        label = f"{label} ({', '.join(traits.marks)})"
    obstacle = f"{label} {traits.obstacle}" if traits.obstacle else obstacle_of_stream(spec)
    method = replace(spec.method, label=label)
    return replace(spec, method=method, traits=replace(traits, obstacle=obstacle))


def obstacle_of_stream(spec: RunSpec) -> str | None:
    """Return why the run's stream cannot be made, whatever its method, or None if it can."""
    reasons = [spec.split.create().why_not(spec.dataset, spec.protocol)]
    if validation := spec.validation:
        reasons.append(validation.why_not(spec.dataset, spec.protocol))
    reasons += [one.create().why_not(spec.dataset) for one in spec.corruptions_in_effect]
    if spec.protocol.rerank and len(spec.dataset.views) > 1:
        reasons.append("rerank needs distances between features, and two views share no space")
    if spec.protocol.database_codes == "frozen" and spec.split.create().control == "within":
        reasons.append("frozen codes need a database that arrives, and split=within has none")
    return next(filter(None, reasons), None)


def _of_hasher(model: StreamLearner, spec: RunSpec) -> Traits:
    learner = without_anchors(model)
    stores_labels = spec.protocol.database_codes == "own" and model.own_codes == "labels"
    applies = {
        "offline": learner.offline,
        "extended": spec.dataset.multi_hot and learner.is_extended_here,
        "codes from labels": stores_labels,
    }
    return Traits(
        obstacle=_obstacle(model, spec),
        marks={mark: sentence for mark, sentence in _MARKS.items() if applies[mark]},
        supervised=model.supervised,
        takes_raw_features=model.takes_raw_features,
        stores_labels=stores_labels,
        takes_other_views=model.n_views != len(spec.dataset.views),
        shares_work=model.shares_work or model._is_linear(),
    )


def _obstacle(model: StreamLearner, spec: RunSpec) -> str | None:
    dataset, protocol = spec.dataset, spec.protocol
    if model.n_views > len(dataset.views):
        return (
            "is cross-modal, and needs items with an image and a text, which"
            " dataset.image_features and dataset.text_features name"
        )
    if model.n_views < len(dataset.views):
        return "takes one view of each item: add dataset.view=image or dataset.view=text"
    labels = np.ones((1, 2), dtype=bool) if dataset.multi_hot else np.zeros(1)
    if reason := model._why_not(dataset.n_features, labels):
        return reason
    if model.supervised and not dataset.has_labels:
        return "needs labels"
    if protocol.database_codes == "own" and not model.own_codes:
        return "has no database codes of its own"
    if protocol.ranking != "hamming" and not model._has_values(protocol.database_codes == "own"):
        return "writes its own transform, so ranking=asymmetric needs its own decision_function"
    if model.offline and (protocol.database_codes == "frozen" or protocol.updates):
        return "is offline, and has no codes before the stream ends"
    return None
