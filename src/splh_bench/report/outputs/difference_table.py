"""A table of paired differences between methods."""

from splh_bench.report.helpers.cells import dataset_table, ungrouped
from splh_bench.report.model.estimates import final
from splh_bench.report.model.significance import (
    Decision,
    Finding,
    how_it_is_tested,
    judge,
    pair_runs,
)
from splh_bench.report.model.table import Cell, Table, number
from splh_bench.report.results import Results

_WORDS = {
    Decision.FOR: "higher",
    Decision.AGAINST: "lower",
    Decision.UNDECIDED: "undecided",
    Decision.NOT_RUN: "not run",
    Decision.COLLAPSED: "collapsed",
}
_COLUMNS = ("Question", "Methods", "Bits", "Seeds", "Difference", "From", "To", "Verdict")


def differences(results: Results) -> list[Table]:
    """Return a table for each dataset: in each variant, every method against the first."""
    tables = []
    for runs in results.by_dataset():
        score, rows = runs.scores("map")[0], []
        for variant, of_variant in runs.by_variant().items():
            rows += _rows(variant, of_variant, score)
        if rows:
            subject = f"paired differences in {runs.label(score)}"
            explanation = [how_it_is_tested("question")]
            tables.append(
                dataset_table(runs, subject, ungrouped(*_COLUMNS), rows, explanation=explanation)
            )
    return tables


def _rows(variant: str, runs: Results, score: str) -> list[list[Cell]]:
    reference, *others = runs.by_method().values()
    reference_at = reference.by_bits()
    groups = [group for method in others for group in method.by_bits().values()]
    family = []
    for group in groups:
        pairs = pair_runs(group, reference_at.get(group.spec.bits), final(score))
        family.append(pairs.difference(f"{group.method_label} − {reference.method_label}"))
    return [
        _row(variant, group.spec.bits, finding)
        for group, finding in zip(groups, judge(family), strict=True)
    ]


def _row(variant: str, bits: int, finding: Finding) -> list[Cell]:
    mean = finding.comparison.effects.mean() if finding.n_seeds else None
    low, high = finding.interval or (None, None)
    return [
        Cell(variant),
        Cell(finding.comparison.subject),
        number(bits, "d"),
        number(finding.n_seeds, "d"),
        *(number(value, "+z.3f") for value in (mean, low, high)),
        Cell(_WORDS[finding.decision]),
    ]
