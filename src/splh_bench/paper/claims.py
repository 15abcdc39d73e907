"""The paper's ten claims, each as the comparisons between runs that its sentence implies."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from splh_bench.paper import numbers
from splh_bench.report.model.estimates import Metric, final, mean_over_k, mean_over_stream
from splh_bench.report.model.significance import Comparison, pair_runs
from splh_bench.report.outputs.sensitivity_figures import by_parameter
from splh_bench.report.results import Results, training_time

STABLE = 0.03
"""mAP is stable, or insensitive to a parameter, if it changes by less than this share."""
TREND = 0.01
"""The least share by which mAP must change from one end of a curve to the other to have a trend."""
MUCH = 0.10
"""The least share of mAP that must be lost for a loss to be called much."""

_BITS_OF_FIG_9 = 32
_SYMBOLS = {"sigma": "σ", "lambda1": "λ1", "lambda2": "λ2"}


class Evidence:
    """The runs of `experiment=claims` on one dataset, and the comparisons that they allow."""

    def __init__(self, runs: Results) -> None:
        self.dataset = runs.spec.dataset.place_of
        self._seconds = training_time(runs)
        self._groups = {
            (variant, method, bits): group
            for variant, of_variant in runs.by_variant().items()
            for (method, bits), group in of_variant.by_method_and_bits().items()
        }

    def leads(self, name: str, metric: Metric, method: str, bits: int) -> list[Comparison]:
        """Return that SPLH is ahead of a method, or nothing if that method has no such length."""
        rival = self._groups.get(("ranking", method, bits))
        if rival and rival.problem and rival.problem.status == "impossible":
            return []
        splh = self._groups.get(("ranking", numbers.SPLH, bits))
        subject = f"{name} less {rival.method_label if rival else method}'s, {bits} bits"
        comparison = pair_runs(splh, rival, metric).difference(subject)
        # A collapsed rival is not ranked, so SPLH can be the best without being tested against it.
        return [replace(comparison, only_counts_against=bool(rival and rival.collapsed))]

    def rises(self, parameter: str, old: float, new: float, by: float) -> Comparison:
        """Return that SPLH's mAP rises by more than a share when a parameter changes."""
        return replace(self._change(parameter, old, new), bound=by)

    def falls(self, parameter: str, old: float, new: float, by: float) -> Comparison:
        """Return that SPLH's mAP falls by more than a share when a parameter changes."""
        return replace(self._change(parameter, old, new), bound=-by, below=True)

    def does_not_rise(self, parameter: str, old: float, new: float) -> Comparison:
        return replace(self._change(parameter, old, new), bound=STABLE, below=True)

    def does_not_fall(self, parameter: str, old: float, new: float) -> Comparison:
        return replace(self._change(parameter, old, new), bound=-STABLE)

    def is_stable(self, parameter: str, reference: float, others: list[float]) -> list[Comparison]:
        """Return that SPLH's mAP at each of the other values is near that at the reference."""
        return [
            side(parameter, reference, other)
            for other in others
            for side in (self.does_not_fall, self.does_not_rise)
        ]

    def is_slower(self, method: str) -> Comparison:
        """Return that a method takes longer to train than SPLH."""
        rival = self._groups.get(("times", method, _BITS_OF_FIG_9))
        splh = self._groups.get(("times", numbers.SPLH, _BITS_OF_FIG_9))
        pairs = pair_runs(rival, splh, self._seconds)
        subject = f"{rival.method_label if rival else method}'s time over SPLH's"
        ratios = np.log(pairs.first / pairs.second)
        return Comparison(subject, ratios, unit="×", has_collapsed=pairs.has_collapsed)

    def _change(self, parameter: str, old: float, new: float) -> Comparison:
        runs = self._groups.get((parameter, numbers.SPLH, _BITS_OF_FIG_9))
        by_value = by_parameter(runs, parameter) if runs else {}
        pairs = pair_runs(by_value.get(new), by_value.get(old), final("map"))
        subject = f"mAP from {_SYMBOLS.get(parameter, parameter)} = {old:g} to {new:g}"
        shares = pairs.first / pairs.second - 1
        return Comparison(subject, shares, unit="%", has_collapsed=pairs.has_collapsed)


def _is_best(
    evidence: Evidence,
    name: str,
    metric: Metric,
    is_excepted: Callable[[str, int], bool] = lambda method, bits: False,
) -> list[Comparison]:
    """Return that SPLH is ahead of each of the paper's baselines at each length."""
    return [
        comparison
        for bits in numbers.BITS
        for method in numbers.BASELINES
        if not is_excepted(method, bits)
        for comparison in evidence.leads(name, metric, method, bits)
    ]


def _best_map(evidence: Evidence) -> list[Comparison]:
    """The paper puts SPLH second to HCOH on Places205 at 64 bits, and first everywhere else."""

    def is_excepted(method: str, bits: int) -> bool:
        return (evidence.dataset, method, bits) == ("places205", "hcoh", 64)

    return _is_best(evidence, "mAP", final("map"), is_excepted)


def _best_precision(evidence: Evidence) -> list[Comparison]:
    """The paper makes no claim for CIFAR-10 at 128 bits."""

    def is_excepted(method: str, bits: int) -> bool:
        return (evidence.dataset, bits) == ("cifar10", 128)

    return _is_best(evidence, "Precision@H2", final("precision_h2"), is_excepted)


def _best_areas(evidence: Evidence) -> list[Comparison]:
    return [
        *_is_best(evidence, "AUC of mAP", mean_over_stream("map")),
        *_is_best(evidence, "AUC of Precision@K", mean_over_k),
    ]


def _best_at_first(evidence: Evidence) -> list[Comparison]:
    return _is_best(evidence, "First mAP", lambda record: record.checkpoints[0]["map"])


def _shape_over_r(evidence: Evidence) -> list[Comparison]:
    """The rise and the fall must be larger than the changes that the middle may have as stable."""
    middle: list[float] = [60, 80, 100, 120]
    if evidence.dataset == "places205":
        middle = [40, 60, 80, 100]
    return [
        evidence.rises("r", 10, middle[0], by=STABLE),
        *evidence.is_stable("r", middle[0], middle[1:]),
        evidence.falls("r", middle[-1], 200, by=STABLE),
    ]


def _trend_over_chunks(evidence: Evidence) -> list[Comparison]:
    """The ends of the curve decide. A step may be level, but must not clearly go the other way."""
    if evidence.dataset == "places205":
        trend = evidence.rises("n_t", 100, 1000, by=TREND)
        steps = [evidence.does_not_fall("n_t", *step) for step in pairwise((100, 500, 800, 1000))]
        steps.append(evidence.does_not_rise("n_t", 1000, 1500))
    else:
        trend = evidence.falls("n_t", 100, 1500, by=TREND)
        sizes = (100, 500, 800, 1000, 1500)
        steps = [evidence.does_not_rise("n_t", *step) for step in pairwise(sizes)]
    return [trend, *(replace(step, only_counts_against=True) for step in steps)]


@dataclass(frozen=True)
class Claim:
    sentence: str
    comparisons: Callable[[Evidence], list[Comparison]]


CLAIMS = (
    Claim("SPLH has the best mAP at each length", _best_map),
    Claim("SPLH has the best Precision@H2 at each length", _best_precision),
    Claim("SPLH has the best AUC of mAP and of Precision@K", _best_areas),
    Claim("SPLH leads at the first checkpoint", _best_at_first),
    Claim("mAP rises with r, stays level, then falls", _shape_over_r),
    Claim(
        "σ hardly matters",
        lambda evidence: evidence.is_stable("sigma", 0.1, [1e-4, 1e-3, 0.01, 1, 10]),
    ),
    Claim("λ1 = 0 costs much", lambda evidence: [evidence.falls("lambda1", 0.1, 0, by=MUCH)]),
    Claim("λ2 = 0 costs much", lambda evidence: [evidence.falls("lambda2", 0.01, 0, by=MUCH)]),
    Claim("mAP falls as n_t grows (on Places205 it rises)", _trend_over_chunks),
    Claim(
        "SPLH trains faster than MIHash and BSODH",
        lambda evidence: [evidence.is_slower("mihash"), evidence.is_slower("bsodh")],
    ),
)

HOW_CLAIMS_ARE_READ = (
    "Claims 1 to 4 set SPLH against the paper's seven baselines, both as released and as working."
    " As in the paper, claim 1 leaves out HCOH on Places205 at 64 bits, and claim 2 CIFAR-10 at"
    f' 128. "Level" and "hardly" mean within {STABLE:.0%}, and "much" a loss of more than'
    f" {MUCH:.0%}. Claim 5 needs a rise of more than {STABLE:.0%} from r = 10 to 60, and such a"
    " fall from 120 to 200 (on Places205, to 40 and from 100). Claim 9 needs a fall of more than"
    f" {TREND:.0%} from n_t = 100 to 1,500 (on Places205, such a rise to 1,000); a step counts"
    f" against it only if it goes the other way by more than {STABLE:.0%}."
)
