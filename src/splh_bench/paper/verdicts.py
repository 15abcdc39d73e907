"""The verdict on each of the paper's claims, and the tables that show them."""

from collections import Counter
from dataclasses import replace

from splh_bench.paper import numbers
from splh_bench.paper.claims import CLAIMS, HOW_CLAIMS_ARE_READ, Evidence
from splh_bench.report.helpers.cells import ungrouped
from splh_bench.report.model.significance import Decision, Finding, how_it_is_tested, judge
from splh_bench.report.model.table import Cell, Table
from splh_bench.report.results import Results

REPRODUCED, NOT_REPRODUCED = "reproduced", "not reproduced"
UNDECIDED, NOT_RUN, NO_VERDICT = "undecided", "not run", "no verdict"

_TONES = {REPRODUCED: "good", NOT_REPRODUCED: "bad", UNDECIDED: "open", NOT_RUN: "faint"}
_VERDICTS = {
    Decision.AGAINST: NOT_REPRODUCED,
    Decision.NOT_RUN: NOT_RUN,
    Decision.COLLAPSED: UNDECIDED,
    Decision.UNDECIDED: UNDECIDED,
    Decision.FOR: REPRODUCED,
}
"""A claim's verdict is that of the first of these decisions that any of its comparisons has."""
_COUNTED_AS = {
    Decision.FOR: "for",
    Decision.AGAINST: "against",
    Decision.UNDECIDED: "undecided",
    Decision.COLLAPSED: "collapsed",
    Decision.NOT_RUN: "not run",
}
_NOTES = (
    "A claim is a set of comparisons, and the effect shown is the one least in its favour.",
    how_it_is_tested("claim on one dataset"),
    "A claim is not reproduced if any comparison is decided against it. Otherwise it is not run if"
    " any lacks its runs, reproduced if all that it needs are decided for it, and else undecided."
    " Without the authors' code, a claim that is not reproduced is not shown to be false.",
    HOW_CLAIMS_ARE_READ,
)
_WHY_NO_VERDICT = (
    "This is not the paper's data, so its effects say nothing about the paper's claims."
)


def decide(findings: list[Finding]) -> tuple[str, Finding | None]:
    """Return the verdict on a claim, and the finding behind it that is least in its favour."""
    counted = [
        finding
        for finding in findings
        if finding.decision == Decision.AGAINST or not finding.comparison.only_counts_against
    ]
    for decision, verdict in _VERDICTS.items():
        found = [finding for finding in counted if finding.decision == decision]
        if not found:
            continue
        if decision == Decision.NOT_RUN:
            return verdict, None
        if decision == Decision.COLLAPSED:
            return verdict, found[0]
        return verdict, min(found, key=lambda finding: finding.comparison.lead)
    return UNDECIDED, None


def verdict_tables(results: Results) -> list[Table]:
    """Return the verdicts on all datasets, then the evidence on each dataset that gets verdicts."""
    columns, rows = ungrouped("Claim"), [[cell] for cell in _claim_cells()]
    details, tallies, datasets = [], [], results.by_dataset()
    for place, runs in enumerate(datasets, start=1):  # the verdicts stand first, side by side
        dataset, evidence = runs.spec.dataset, Evidence(runs)
        families = [judge(claim.comparisons(evidence)) for claim in CLAIMS]
        has_verdicts = numbers.is_papers_data(runs)
        columns.insert(place, ("Verdict", dataset.label))
        columns.append(("Effect", dataset.label))
        for row, findings in zip(rows, families, strict=True):
            verdict, finding = decide(findings)
            no_verdict = Cell(NO_VERDICT, footnote=_WHY_NO_VERDICT, tone="faint")
            row.insert(place, _cell(verdict) if has_verdicts else no_verdict)
            row.append(Cell(str(finding or "")))
        if has_verdicts:
            details.append(_evidence_table(runs, families))
        if has_verdicts and numbers.is_comparable(runs):
            tallies.append(
                f"Of the paper's {len(CLAIMS)} claims, on {dataset.title}: {_tally(families)}."
            )
    overview = Table(
        "The paper's claims",
        columns,
        rows,
        notes=[*_NOTES, *results.caveats()],
        stem=results.stem(results.suffix),
        gist=" ".join(tallies),
    )
    return [overview, *details]


def _claim_cells() -> list[Cell]:
    return [Cell(f"{number}. {claim.sentence}") for number, claim in enumerate(CLAIMS, start=1)]


def _cell(verdict: str) -> Cell:
    return Cell(verdict, tone=_TONES[verdict])


def _tally(families: list[list[Finding]]) -> str:
    """Return a phrase such as "4 reproduced, 6 not reproduced"."""
    counts = Counter(decide(findings)[0] for findings in families)
    verdicts = (REPRODUCED, NOT_REPRODUCED, UNDECIDED, NOT_RUN)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in verdicts if counts[verdict])


def _evidence_table(runs: Results, families: list[list[Finding]]) -> Table:
    dataset, rows = runs.spec.dataset, []
    for claim, findings in zip(_claim_cells(), families, strict=True):
        counts = Counter(finding.decision for finding in findings)
        counted = [f"{counts[key]} {word}" for key, word in _COUNTED_AS.items() if counts[key]]
        against = [str(finding) for finding in findings if finding.decision == Decision.AGAINST]
        verdict, _ = decide(findings)
        rows.append([claim, _cell(verdict), Cell(", ".join(counted)), Cell("; ".join(against))])
    return Table(
        f"The evidence on {dataset.title}",
        ungrouped("Claim", "Verdict", "Comparisons", "Decided against it"),
        rows,
        notes=replace(runs.notes(), missing=[]).sentences(),
        stem=runs.stem("evidence", dataset.name),
        csv_only={"dataset": dataset.label},
        is_detail=True,
    )
