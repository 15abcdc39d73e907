"""Figs 6 and 11. The others are `report`'s usual figures."""

from splh_bench.report.figure import Figure
from splh_bench.report.helpers.lines import stem_of_each_score
from splh_bench.report.model.estimates import mean_over_k, mean_over_stream
from splh_bench.report.outputs.curve_figures import against_length, score_label
from splh_bench.report.results import Results


def learning_areas(results: Results) -> list[Figure]:
    """Return Fig. 6: the mean of each learning curve against the code length."""
    return [
        against_length(results, mean_over_stream(score), score_label(score, "AUC of "), stem)
        for score, stem in stem_of_each_score(results).items()
    ]


def precision_areas(results: Results) -> list[Figure]:
    """Return Fig. 11: the mean of each Precision@K curve against the code length."""
    return [against_length(results, mean_over_k, lambda _: "AUC of Precision@K")]
