"""The paper's ten claims, as comparisons between runs."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from splh_bench.report import paper
from splh_bench.report.paper_figures import by_parameter
from splh_bench.report.results import Estimate, Metric, Results, final, map_auc, precision_auc
from splh_bench.report.table import Cell, Table
from splh_bench.report.verdicts import NOT_RUN, RULE, Comparison, decide

_LEVEL, _MUCH = 0.03, 0.10


def _estimate(runs: Results | None, metric: Metric) -> Estimate | None:
    return runs.estimate(metric) if runs else None


class _Evidence:
    """All runs on one dataset, by the kind of output that they were made for."""

    def __init__(self, sections: list[Results], role: str) -> None:
        self.role, self._sections = role, sections

    def _runs(self, kind: str) -> Results:
        outcomes = [
            outcome
            for section in self._sections
            if section.kind == kind
            for outcome in section.outcomes
        ]
        return Results("claims", "Claims", kind, outcomes)

    def leads(
        self, kind: str, name: str, metric: Metric, but_for: tuple[str, int] | None = None
    ) -> list[Comparison]:
        """SPLH against each other method of the paper, at each length that both can make."""
        cells = self._runs(kind).by(lambda spec: (spec.method.name, spec.bits))
        comparisons = []
        for bits in (bits for bits in paper.BITS if (self.role, bits) != but_for):
            ours = cells.get(("splh", bits))
            for rival in (
                cells.get((method, bits)) for method in paper.METHODS if method != "splh"
            ):
                if not (rival and rival.problem and rival.problem.status == "impossible"):
                    subject = f"{name} of SPLH and {rival and rival.method_label} at {bits} bits"
                    comparisons.append(
                        Comparison(
                            subject,
                            _estimate(ours, metric),
                            _estimate(rival, metric),
                        )
                    )
        return comparisons

    def _varying(self, name: str) -> dict[float, Estimate | None]:
        runs = self._runs("sensitivity").where(
            lambda o: o.request.variant == name and o.request.spec.bits == 32
        )
        return {
            value: group.estimate(final("map")) for value, group in by_parameter(runs, name).items()
        }

    def above(self, name: str, first: float, second: float, factor: float = 1.0) -> Comparison:
        """SPLH's mAP at one value of a parameter against that at another."""
        scores = self._varying(name)
        return Comparison(
            f"mAP at {name} = {first:g} and {second:g}",
            scores.get(first),
            scores.get(second),
            factor,
        )

    def level(self, name: str, reference: float, others: list[float]) -> list[Comparison]:
        pairs = [pair for other in others for pair in ((reference, other), (other, reference))]
        return [self.above(name, *pair, factor=1 - _LEVEL) for pair in pairs]

    def slower(self, method: str, label: str) -> Comparison:
        cells = self._runs("times").by(lambda spec: (spec.method.name, spec.bits))
        rival, ours = (
            _estimate(runs, final("train_seconds"))
            for runs in (cells.get((method, 32)), cells.get(("splh", 32)))
        )
        return Comparison(f"seconds of {label} and SPLH", rival, ours)


def _shape_over_r(runs: _Evidence) -> list[Comparison]:
    start, *flat = [40, 60, 80, 100] if runs.role == "places205" else [60, 80, 100, 120]
    return [
        runs.above("r", start, 10),
        *runs.level("r", start, [*flat]),
        runs.above("r", flat[-1], 200),
    ]


def _trend_over_chunks(runs: _Evidence) -> list[Comparison]:
    best_first = (1000, 500, 100) if runs.role == "places205" else (100, 800, 1500)
    return [runs.above("n_t", *pair) for pair in pairwise(best_first)]


_CLAIMS: dict[str, Callable[[_Evidence], list[Comparison]]] = {
    "SPLH has the best mAP at each length": lambda runs: runs.leads(
        "scores", "mAP", final("map"), ("places205", 64)
    ),
    "SPLH has the best Precision@H2 at each length": lambda runs: runs.leads(
        "scores", "Precision@H2", final("precision_h2"), ("cifar10", 128)
    ),
    "SPLH has the best AUC of mAP and of Precision@K": lambda runs: [
        *runs.leads("learning_auc", "AUC of mAP", map_auc),
        *runs.leads("precision_auc", "AUC of Precision@K", precision_auc),
    ],
    "SPLH leads at the first checkpoint": lambda runs: runs.leads(
        "learning_auc", "first mAP", lambda record: record.checkpoints[0]["map"]
    ),
    "mAP rises with r, stays level, then falls": _shape_over_r,
    "σ hardly matters": lambda runs: runs.level("sigma", 0.1, [1e-4, 1e-3, 0.01, 1, 10]),
    "λ1 = 0 costs much": lambda runs: [runs.above("lambda1", 0.1, 0, 1 / (1 - _MUCH))],
    "λ2 = 0 costs much": lambda runs: [runs.above("lambda2", 0.01, 0, 1 / (1 - _MUCH))],
    "mAP falls as n_t grows (on Places205 it rises)": _trend_over_chunks,
    "SPLH trains faster than MIHash and BSODH": lambda runs: [
        runs.slower("mihash", "MIHash"),
        runs.slower("bsodh", "BSODH"),
    ],
}

_DEFINITIONS = (
    "Claims 1 to 4 set SPLH against the paper's seven baselines, both as released and as working."
    " As in the paper, claim 1 leaves out Places205 at 64 bits, and claim 2 CIFAR-10 at 128."
    f' "Level" and "hardly" mean within {_LEVEL:.0%}, and "much" a loss of at least {_MUCH:.0%}.'
    " Claim 5 compares r = 10, 60 to 120 and 200 (40 to 100 on Places205); claim 9 compares n_t ="
    " 100, 800 and 1,500 (100, 500 and 1,000 on Places205). Other data takes the rules of the"
    " dataset whose place it takes, and says nothing about the paper's."
)


def claim_tables(sections: list[Results], whole: Results) -> list[Table]:
    """The verdicts, then the evidence on each dataset. `whole` holds the runs of all sections."""
    verdicts, details = {}, []
    for runs in whole.by_dataset():
        dataset = runs.spec.dataset
        evidence = _Evidence(
            [
                part
                for section in sections
                for part in section.by_dataset()
                if part.spec.dataset == dataset
            ],
            dataset.role,
        )
        decided = [decide(comparisons(evidence)) for comparisons in _CLAIMS.values()]
        verdicts[dataset.label] = [verdict for verdict, _ in decided]
        table = _table(f"The evidence on {dataset.label}", ["Verdict", "Comparisons"], decided)
        details.append(
            replace(
                table,
                stem=whole.stem("evidence", dataset.name),
                csv_only={"dataset": dataset.label},
                is_detail=True,
            )
        )
    overview = _table(
        "The paper's claims", list(verdicts), list(zip(*verdicts.values(), strict=True))
    )
    overview.stem, overview.notes = (
        whole.stem(whole.suffix),
        [RULE, _DEFINITIONS, *replace(whole, missing=[]).caveats()],
    )
    if whole.missing:
        overview.notes.insert(
            0,
            f"All claims are {NOT_RUN} on {' and '.join(whole.missing)}: the data is not at hand.",
        )
    return [overview, *details]


def _table(
    title: str, names: list[str], findings: list[tuple[str, ...]] | list[tuple[str, str]]
) -> Table:
    rows = [
        [Cell(f"{number}. {claim}"), *map(Cell, texts)]
        for number, (claim, texts) in enumerate(zip(_CLAIMS, findings, strict=True), start=1)
    ]
    return Table(title, [("", name) for name in ("Claim", *names)], rows)
