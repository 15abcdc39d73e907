"""Sentences that say what an output shows. They are computed, so they hold on any data."""

from collections.abc import Callable
from statistics import fmean

from splh_bench.report.drawing import tick_label
from splh_bench.report.model.estimates import Metric, final
from splh_bench.report.model.panel import Panel
from splh_bench.report.results import Results
from splh_bench.report.text import with_and
from splh_bench.specs import RunSpec


def in_order(runs: Results, metric: Metric, is_higher_better: bool = True) -> dict[str, float]:
    """Return each hashing method's mean over the code lengths, by its label, best first."""
    means = {}
    for group in runs.without_references().by_method().values():
        estimates = [one.estimate(metric) for one in group.by_bits().values()]
        if all(estimates):
            means[group.method_label] = fmean(one.mean for one in estimates if one)
    return dict(sorted(means.items(), key=lambda pair: pair[1], reverse=is_higher_better))


def best_three(runs: Results, score: str) -> str:
    """Return a sentence on the three methods with the best mean on one dataset.

    Codes from labels are ranked apart, and get a sentence of their own.
    """
    sentences = []
    by_kind = runs.without_references().by(lambda spec: spec.traits.stores_labels)
    for stores_labels, of_kind in by_kind.items():
        means = in_order(of_kind, final(score), runs.higher_is_better(score))
        if not (best := [f"{label} ({means[label]:.3f})" for label in list(means)[:3]]):
            continue
        kind = " with codes from features" if len(by_kind) > 1 and not stores_labels else ""
        rest = f", ahead of {with_and(best[1:])}" if best[1:] else ""
        subject = f"mean {runs.label(score)}{kind}"
        sentences.append(f"On {runs.spec.dataset.title}, {best[0]} has the best {subject}{rest}.")
    return " ".join(sentences)


def best_on_each_dataset(
    results: Results, subject: str, metric: Metric, is_higher_better: bool = True
) -> str:
    """Return a sentence such as "HCOH has the best mAP on CIFAR-10; SPLH has it on MNIST."."""
    datasets: dict[str, list[str]] = {}
    for runs in results.by_dataset():
        for label in list(in_order(runs, metric, is_higher_better))[:1]:
            datasets.setdefault(label, []).append(runs.spec.dataset.label)
    if not datasets:
        return ""
    (first, its), *others = datasets.items()
    clauses = [f"{first} has {subject} on {with_and(its)}"]
    clauses += [f"{label} has it on {with_and(theirs)}" for label, theirs in others]
    return f"{'; '.join(clauses)}."


def best_score_on_each_dataset(results: Results, score: str) -> str:
    subject = f"the best mean {results.label(score)}"
    return best_on_each_dataset(results, subject, final(score), results.higher_is_better(score))


def leaders_at_both_ends(panel: Panel, where: str, at: Callable[[str], str]) -> str:
    """Return which line is highest at the first and at the last x. `at` puts an x into words."""
    xs = sorted({x for line in panel.lines for x, point in line.points.items() if point})
    clauses = []
    for x in dict.fromkeys(xs[:1] + xs[-1:]):
        means = {line.label: point.mean for line in panel.lines if (point := line.points.get(x))}
        label = max(means, key=means.__getitem__)
        clauses.append(f"for {label} {at(tick_label(x))} ({means[label]:.3f})")
    return f"On {where}, {panel.y_label} is highest {', and '.join(clauses)}." if clauses else ""


def spread_of_lines(panel: Panel) -> float:
    """Return the largest difference between two points of one line."""
    lines = ([point.mean for point in line.points.values() if point] for line in panel.lines)
    return max((max(means) - min(means) for means in lines if means), default=0.0)


def is_published_online(spec: RunSpec) -> bool:
    return not (spec.method.is_control or "offline" in spec.traits.marks)
