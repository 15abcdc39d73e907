"""The protocol of a results section, as paragraphs under headings. Its captions leave this out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from splh_bench.report import captions
from splh_bench.report.figure import Figure
from splh_bench.report.formats.page_layout import notes_with_key
from splh_bench.report.model.table import Table
from splh_bench.report.notes import Note, Scope, as_note, subjects_by_text
from splh_bench.report.results import Results
from splh_bench.report.text import distinct, lower_first, with_and

Content = Table | Figure

_CENTRES = {
    "all": "the mean of all items, the queries included",
    "stream": "the mean of the stream",
    "past": "the mean of the samples that have arrived",
}
_ABOUT_RADIUS = (
    "Precision@H2 is the precision among the items within a Hamming distance of 2,"
    " and 0 for a query that has none."
)


@dataclass
class Sentence:
    """Any `outputs` are named by their numbers, between `before` and `text`."""

    text: str
    outputs: list[Content] = field(default_factory=list)
    before: str = ""


Paragraphs = dict[str, list[Sentence]]
"""By heading."""


def protocol_of(results: Results, main: list[Content], all_runs: Results) -> Paragraphs:
    """Return the protocol of the main comparison, which refers to the outputs in `main`."""
    methods = list(map(Sentence, _methods(results, all_runs)))
    if main:
        methods.append(Sentence(" gives the results.", main[:1]))
    paragraphs = {
        "Data": list(map(Sentence, _data(results))),
        "Protocol": list(map(Sentence, _protocol(results))),
        "Methods": methods,
        "Tuning": list(map(Sentence, _tuning(results, all_runs))),
    }
    return paragraphs | about_outputs(main)


def about_outputs(outputs: list[Content], explained: Sequence[Content] = ()) -> Paragraphs:
    """Return the paragraphs on the outputs' streams, and on how to read them.

    They leave out what has been said for the outputs in `explained`.
    """
    said = {note for content in explained for note in _notes_of(content)}
    notes = [[note for note in _notes_of(content) if note not in said] for content in outputs]
    paragraphs = {
        "Harder streams": _streams(outputs, notes),
        "Tables and figures": _how_to_read(outputs, notes),
    }
    return {heading: sentences for heading, sentences in paragraphs.items() if sentences}


def _data(results: Results) -> list[str]:
    sentences = [f"{with_and(results.missing)} could not be had."] if results.missing else []
    for runs in results.by_dataset():
        info = runs.spec.dataset
        classes = f" in {info.n_classes} classes" if info.has_labels else ""
        if info.multi_hot:
            classes = f" and {info.n_classes} labels"
        size = f"{info.title} has {info.n_items:,} items with {info.describe_features()}{classes}."
        facts = [re.split(r"[:.] ", text)[0].rstrip(".") for text in info.cautions.splitlines()]
        sentences += [size, info.about, *(f"In it, {lower_first(fact)}." for fact in facts)]
        sentences.append(captions.describe_sizes(runs))
    return list(filter(None, sentences))


def _protocol(results: Results) -> list[str]:
    spec, protocol, notes = results.spec, results.spec.protocol, results.notes()
    sentences = []
    if not protocol.raw_features:
        scaled = "divided by one number" if protocol.neighbours else "scaled to unit length"
        sentences.append(f"Features are centred on {_CENTRES[spec.centre_on]}, and then {scaled}.")
        raw = distinct(one.method.label for one in results.specs if one.traits.takes_raw_features)
        sentences += [f"For {with_and(raw)} they stay as they are stored."] if raw else []
    if protocol.database_codes == "rehashed" and not protocol.updates:
        sentences.append("At each checkpoint, the hash function encodes the whole database anew.")
    sentences.append("A seed fixes the queries and the stream for all methods alike.")
    if "precision_h2" in results.scores("map", "precision_h2"):
        sentences.append(_ABOUT_RADIUS)
    settings = map(as_note, [*notes.conditions, *notes.changes])
    return [*sentences, *(note for note in settings if note.scope == Scope.EXPERIMENT)]


def _methods(results: Results, all_runs: Results) -> list[str]:
    methods = results.by_method()
    focus = methods.pop(str(results.focus), None)
    baselines = [runs.method_label for runs in methods.values() if not runs.is_reference]
    references = [runs.method_label for runs in methods.values() if runs.is_reference]
    sentences = []
    if focus and baselines:
        sentences.append(f"{focus.method_label} is compared with {with_and(baselines)}.")
    if references:
        sentences.append(f"Search without hashing is shown by {with_and(references)}.")
    sentences += distinct(
        [*captions.mark_notes(results), *map(captions.method_note, results.specs)]
    )
    datasets: dict[str, list[str]] = {}
    for runs in all_runs.by_dataset():
        for text, labels in subjects_by_text(captions.warning_notes(runs), Scope.METHOD).items():
            whose = "" if text.startswith(tuple(labels)) else f", for {with_and(labels)}"
            clause = f"{whose}, {lower_first(text, labels)}"
            datasets.setdefault(clause, []).append(runs.spec.dataset.label)
    sentences += [f"On {with_and(labels)}{clause}" for clause, labels in datasets.items()]
    return sentences


def _tuning(results: Results, all_runs: Results) -> list[str]:
    if not any(spec.method.trials for spec in results.specs):
        return ["No method was tuned: each has its default parameters."]
    sentences = [
        captions.who_was_tuned(results),
        "Tuning starts from a method's default parameters, changes one at a time to a neighbouring"
        " value, and keeps the best. Its validation queries are apart from all test queries.",
    ]
    if any(spec.method.trials and spec.method.is_tuned_elsewhere for spec in all_runs.specs):
        sentences.append("Parameters that were tuned on the usual stream also serve the others.")
    return sentences


def _notes_of(content: Content) -> list[Note]:
    return list(map(as_note, notes_with_key(content)))


def _streams(outputs: list[Content], of_each: list[list[Note]]) -> list[Sentence]:
    notes = [note for some in of_each for note in some if note.scope == Scope.STREAM]
    tables: list[Content] = [
        one for one in outputs if isinstance(one, Table) and {*one.notes} & {*notes}
    ]
    sentences = (
        [Sentence(", the same methods meet other streams.", tables, "In ")] if tables else []
    )
    return sentences + list(map(Sentence, distinct(notes)))


def _how_to_read(outputs: list[Content], of_each: list[list[Note]]) -> list[Sentence]:
    """Return the general notes. Those that the same outputs have follow one reference to them."""
    having: dict[str, list[int]] = {}
    for place, notes in enumerate(of_each):
        for note in notes:
            if note.scope == Scope.REPORT:
                having.setdefault(note, []).append(place)
    sentences = []
    for places in dict.fromkeys(map(tuple, having.values())):
        first, *others = (text for text in having if tuple(having[text]) == places)
        sentences.append(Sentence(f", {lower_first(first)}", [outputs[i] for i in places], "In "))
        sentences += map(Sentence, others)
    return sentences
