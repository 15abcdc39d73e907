"""Every sentence that tells a reader how an output's runs were made, and what to beware of.

An output passes its own `explanation` to `table_notes` or `figure_notes`, which add the rest. To
add a sentence to all captions, add it to one of the topics of `notes_of`. Its scope then decides
where it is printed: see `notes.py`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from splh_bench.data.description import DatasetInfo
from splh_bench.records.collapsed_runs import fewest_codes, learned_nothing
from splh_bench.records.record import strengths_of
from splh_bench.report.model.run_group import RunGroup
from splh_bench.report.model.table import BETTER, WORSE, Cell
from splh_bench.report.notes import Note, Scope, subjects_by_text
from splh_bench.report.text import distinct, with_and
from splh_bench.specs import RunSpec

BANDS = Note(
    "Points are means over seeds. Bands or bars span one standard deviation on each side.",
    Scope.REPORT,
)
NO_MEANING = Note(
    "A reference has no binary codes and no hash function, so some scores have no meaning for it.",
    Scope.METHOD,
)
ABOUT_CONTROLS = Note(
    "A control is no published method: this project made it of known parts, as a yardstick.",
    Scope.METHOD,
)
ABOUT_FORGETTING = Note(
    "Forgetting is the mAP that a task's queries have lost by the end of the stream, in the"
    " database as it was after their own task. A method that learns nothing forgets nothing.",
    Scope.REPORT,
)
OUTDATED = "Some of the records were made by another version of the code."
_NOT_COMPARABLE = "Scores on stand-in or synthetic data are not comparable with published ones."
_DATABASE_CODES = {
    "frozen": "Each item keeps the code that it got on arrival, before its label was learned.",
    "own": "The methods supply the database's codes.",
}
_SHORT_DATABASE_CODES = {"frozen": "frozen codes", "own": "own codes"}
_UPDATES = {
    "never": "The database is never encoded anew.",
    "trigger": "The database is encoded anew when the mutual information rises.",
}


@dataclass(frozen=True)
class Notes:
    """Sentences by topic. An output leaves out a topic by emptying its field."""

    missing: list[str]
    """Which datasets are not available."""
    changes: list[str]
    """Where the user departed from the experiment's settings."""
    conditions: list[str]
    """How the stream and the scoring of all the runs depart from the usual ones."""
    data: list[str]
    kinds_of_method: list[str]
    """What the words after a method's label mean, such as "(offline)"."""
    methods: list[str]
    """The `note` of each method's YAML file."""
    tuning: list[str]
    records: list[str]
    """Whether the records are outdated, or were timed on a busy machine."""

    def sentences(self) -> list[str]:
        return [
            *self.missing,
            *self.changes,
            *self.conditions,
            *self.data,
            *self.kinds_of_method,
            *self.methods,
            *self.tuning,
            *self.records,
        ]


def notes_of(runs: RunGroup) -> Notes:
    specs, missing = runs.specs, f"Not available: {', '.join(runs.missing)}."
    datasets = dict.fromkeys(spec.dataset for spec in specs)
    return Notes(
        missing=[Note(missing, Scope.EXPERIMENT)] if runs.missing else [],
        changes=_change_notes(runs.changes),
        conditions=[*_of_the_experiment(shared_conditions(specs)), *_changed_tags(runs)],
        data=distinct(note for dataset in datasets for note in dataset_notes(dataset)),
        kinds_of_method=distinct(mark_notes(runs)),
        methods=distinct(map(method_note, specs)),
        tuning=_tuning_notes(runs),
        records=_record_notes(runs),
    )


def _of_the_experiment(texts: list[str]) -> list[str]:
    return [Note(text, Scope.EXPERIMENT) for text in texts]


def method_note(spec: RunSpec) -> Note:
    """Return the `note` of the method's YAML file, which may be empty."""
    method = spec.method
    return Note(method.note, Scope.METHOD, method.label, method.short_note if method.note else "")


def mark_notes(runs: RunGroup) -> Iterator[Note]:
    """Yield what each word after a method's label means, such as "(offline)"."""
    for spec in {(spec.method.name, *spec.traits.marks): spec for spec in runs.specs}.values():
        for text in spec.traits.marks.values():
            yield Note(text, Scope.METHOD, spec.method.label)


def warning_notes(runs: RunGroup) -> Iterator[Note]:
    """Yield the warnings that were recorded with the runs. A subject is a method."""
    warned = runs.where(lambda outcome: outcome.record and outcome.record.cautions)
    for group in warned.by_method().values():
        for text in group.cautions:
            yield Note(text, Scope.METHOD, group.method_label)


def dataset_notes(dataset: DatasetInfo) -> Iterator[Note]:
    """Yield what the dataset is, and the warnings about its content."""
    if dataset.kind in ("stand-in", "look-alike", "synthetic"):
        yield Note(_NOT_COMPARABLE, Scope.DATASET, dataset.title, _NOT_COMPARABLE)
    label = f"{dataset.label} is not the authors' own data." if dataset.kind == "rebuilt" else ""
    yield Note(dataset.about or label, Scope.DATASET, dataset.title, label)
    for text in dataset.cautions.splitlines():
        yield Note(f"Warning on {dataset.label}: {text}", Scope.DATASET, dataset.title)


def table_notes(
    runs: RunGroup,
    rows: list[list[Cell]],
    explanation: Sequence[str] = (),
    protocol_of: RunGroup | None = None,
) -> list[str]:
    """Return the protocol of `protocol_of`, the explanation, and the notes that no cell carries."""
    notes, in_cells = notes_of(runs), {cell.method_note for row in rows for cell in row}
    rest = replace(notes, methods=[note for note in notes.methods if note not in in_cells])
    protocol = protocol_notes(protocol_of) if protocol_of else []
    return distinct([*protocol, *explanation, *rest.sentences()])


def figure_notes(runs: RunGroup, explanation: Sequence[str]) -> list[str]:
    problems = [outcome.problem for outcome in runs.outcomes if outcome.problem]
    reasons = distinct(f"{p.reason}." for p in problems if p.status != "not run")
    for group in runs.by_method().values():
        if group.collapsed:
            label, how = group.method_label, describe_collapse(group)
            reasons.append(f"{label} is left out where it is {collapse_word(group)}: {how}.")
    warnings = [
        Note(f"{with_and(methods)}: {text}", Scope.METHOD)
        for text, methods in subjects_by_text(warning_notes(runs), Scope.METHOD).items()
    ]
    return [*explanation, *notes_of(runs).sentences(), *warnings, *reasons]


def figure_footer(runs: RunGroup) -> str:
    """Return what a figure says in the picture itself, which may be shown without its caption."""
    sentences = [f"Not available: {', '.join(runs.missing)}."] if runs.missing else []
    incomplete = distinct(
        f"{outcome.request.spec.method.label} ({outcome.problem.status})"
        for outcome in runs.outcomes
        if outcome.problem and outcome.problem.status != "impossible"
    )
    if incomplete:
        sentences.append(f"Incomplete: {', '.join(incomplete)}.")
    left_out = [group for group in runs.by_method().values() if group.collapsed]
    for word in distinct(map(collapse_word, left_out)):
        labels = [group.method_label for group in left_out if collapse_word(group) == word]
        sentences.append(f"Left out where {word}: {', '.join(labels)}.")
    if runs.is_outdated:
        sentences.append(OUTDATED)
    return " ".join(sentences)


def protocol_notes(runs: RunGroup) -> list[str]:
    """Return the seeds and the sizes, and any conditions that only some of the splits have."""
    notes, of_all = [f"{describe_seeds(runs).capitalize()}."], shared_conditions(runs.specs)
    groups = runs.by(lambda spec: (spec.dataset, spec.split.name, repr(spec.split.parameters)))
    for group in groups.values():
        own = [text for text in shared_conditions(group.specs) if text not in of_all]
        dataset, sizes = group.spec.dataset, describe_sizes(group)
        scope = Scope.DATASET if group.spec.split.name == "test" else Scope.EXPERIMENT
        note = Note(sizes, scope, dataset.title)
        if len(runs.by_dataset()) > 1:  # it names its dataset itself, so no list of notes takes it
            note = Note(f"{dataset.label}: {sizes}", scope)
        notes += [*_of_the_experiment(own), note]
    return distinct(notes)


def describe_seeds(runs: RunGroup) -> str:
    seeds = ", ".join(map(str, runs.seeds))
    return f"means over seeds {seeds}" if len(runs.seeds) > 1 else f"seed {seeds} alone"


def collapse_word(runs: RunGroup) -> str:
    return "untrained" if any(map(learned_nothing, runs.records)) else "collapsed"


def describe_collapse(runs: RunGroup) -> str:
    if untrained := sum(map(learned_nothing, runs.records)):
        which = f"{untrained} of {len(runs.records)} runs" if runs.records[1:] else "the run"
        return f"{which} learned nothing, and ended with the codes of the random start"
    most = max(fewest_codes(record) or 0 for record in runs.collapsed)
    codes = "only one distinct code" if most == 1 else f"at most {most:.0f} distinct codes"
    if len(runs.records) == 1:
        return f"the run ended with {codes}"
    return f"{len(runs.collapsed)} of {len(runs.records)} runs ended with {codes}"


def about_the_test(runs: RunGroup) -> list[str]:
    """Return what the marks of the tests against the focus method mean."""
    focus = runs.by_method().get(str(runs.focus))
    if not focus or len(runs.seeds) < 2:
        advice = "Nothing is tested: that needs a focus method and two or more seeds."
        return [Note(advice, Scope.COMMAND)]
    how = [
        "Marks come from a two-sided t-test paired by seed, at 5% with Holm's correction by column."
    ]
    if runs.collapsed:
        how.append("Collapsed runs are not tested.")
    marks = f"{BETTER} ({WORSE}): {focus.method_label} is significantly better (worse)."
    return [marks, *(Note(text, Scope.REPORT) for text in how)]


def _changed_tags(runs: RunGroup) -> list[str]:
    """Return what each corruption of multi-hot labels did to the samples."""
    notes: list[str] = []
    changed = runs.where(lambda o: o.record and "share_relabelled" in o.record.checkpoints[-1])
    for group in changed.by(lambda spec: (spec.dataset, *stream_words(spec))).values():
        ends = [record.checkpoints[-1] for record in group.records]
        relabelled, emptied = (
            fmean(end[name] for end in ends) for name in ("share_relabelled", "share_without_label")
        )
        words = stream_words(group.spec)
        text = (
            f"On {group.spec.dataset.label}, {relabelled:.0%} of the samples change with"
            f" {', '.join(words)}, and {emptied:.0%} have no label left."
        )
        notes.append(Note(text, Scope.STREAM, stream_heading(words)))
    return notes


def _record_notes(runs: RunGroup) -> list[str]:
    notes: list[str] = [OUTDATED] if runs.is_outdated else []
    if runs.was_busy:
        advice = (
            "Other work kept the machine busy. Repeat the command when it is idle, for clock times."
        )
        notes += ["Times are CPU time.", Note(advice, Scope.COMMAND)]
    reused = runs.where(lambda outcome: outcome.record and outcome.record.is_reused)
    if n_reused := len(reused.records):
        made_by = _releases_and_commits(reused)
        which = f"{n_reused:,} of the {len(runs.records):,} runs, of {_some_of(reused, runs)},"
        if n_reused == len(runs.records):
            which = "All runs"
        notes.append(Note(f"{which} are reused. They were made by {made_by}.", Scope.COMMAND))
    return notes


def _releases_and_commits(runs: RunGroup) -> str:
    commits: dict[str, set[str]] = {}
    for record in runs.records:
        release = f"splh-bench {record.provenance['versions']['splh-bench']}"
        commits.setdefault(release, set()).update(filter(None, [record.provenance["git_commit"]]))
    return with_and(
        [
            f"{release} at commit{'s' if len(some) > 1 else ''} {with_and(sorted(some))}"
            if some
            else release
            for release, some in sorted(commits.items())
        ]
    )


def _change_notes(changes: list[str]) -> list[str]:
    """Return the user's keys, and in words those about methods. `conditions` has the others."""
    notes = []
    for key, _, value in (change.partition("=") for change in changes):
        if key.startswith("method."):
            notes.append(f"The parameter {key.removeprefix('method.')} is {value}.")
        elif key == "anchors" and value != "None":
            kind = "plain features" if value == "0" else f"Gaussian features on {value} anchors"
            notes.append(f"Every method takes {kind}.")
    typed = [Note(f"With {' '.join(changes)}.", Scope.COMMAND)] if changes else []
    return [*typed, *_of_the_experiment(notes)]


def _tuning_notes(runs: RunGroup) -> list[str]:
    """Return which methods were tuned, for which stream, and whose tuning is out of date."""
    notes: list[str] = []
    if tuned := [spec for spec in runs.specs if spec.method.trials]:
        notes.append(who_was_tuned(runs))
    names = {spec.method.name for spec in tuned}
    without = distinct(
        ", ".join(stream_words(outcome.request.spec)[:1]) or outcome.request.variant
        for outcome in runs.outcomes
        if (method := outcome.request.spec.method).tuning_note and method.name in names
    )
    if without:
        notes.append(f"They are not used for {with_and([f'“{name}”' for name in without])}.")
    if elsewhere := distinct(s.method.label for s in tuned if s.method.is_tuned_elsewhere):
        is_all = len(elsewhere) == len({spec.method.label for spec in tuned})
        whose = "The parameters" if is_all else f"The parameters of {with_and(elsewhere)}"
        notes.append(f"{whose} are those for a shuffled, clean stream with a re-hashed database.")
    reasons = distinct(Note(spec.method.tuning_note, Scope.COMMAND) for spec in runs.specs)
    return [*_of_the_experiment(notes), *reasons]


def who_was_tuned(runs: RunGroup) -> str:
    most = max(spec.method.trials for spec in runs.specs)
    budget = f"up to {most} trials" if most > 1 else "one trial"
    tuned = runs.where(lambda outcome: outcome.request.spec.method.trials)
    text = f"parameters of {_some_of(tuned, runs)} were tuned on validation data, in {budget}."
    with_tuning, of_all = ({*some.frame["tuning"]} for some in (tuned, runs))
    is_swept = with_tuning != of_all and not any(runs.frame["variant"])
    return (
        f"With tuning={' or '.join(sorted(with_tuning))}, the {text}" if is_swept else f"The {text}"
    )


def _some_of(some: RunGroup, runs: RunGroup) -> str:
    """Return the labels of some of the methods, or name the others if that is much shorter."""
    methods, chosen = runs.by_method(), some.by_method()
    labels = [methods[name].method_label for name in chosen]
    others = [group.method_label for name, group in methods.items() if name not in chosen]
    if len(labels) <= len(others) + 2:
        return with_and(labels)
    return f"every method but {with_and(others)}" if others else "every method"


def conditions(spec: RunSpec) -> list[str]:
    """Return a sentence for each way in which the run departs from the usual protocol."""
    protocol = spec.protocol
    sentences = [spec.split.label, *(one.label for one in spec.corruptions_in_effect)]
    if strengths_of(spec)["label_noise"] and spec.split.create().is_ordered:
        sentences.append("A wrong label is one that has arrived.")
    if protocol.ranking == "asymmetric":
        sentences.append("Codes are ranked by their product with the query's real values.")
    if protocol.rerank:
        sentences.append(f"The first {protocol.rerank:,} items are sorted again by their features.")
    if protocol.validation:
        sentences.append("The queries are validation data.")
    if protocol.neighbours:
        sentences.append(
            f"The {protocol.neighbours:,} nearest by Euclidean distance are relevant, with ties."
        )
    if protocol.raw_features:
        sentences.append("The features are neither centred nor scaled.")
    sentences.append(_DATABASE_CODES.get(protocol.database_codes, ""))
    if protocol.freeze_every:
        sentences.append(f"They arrive in batches of {protocol.freeze_every:,}.")
    if isinstance(protocol.updates, int):
        sentences.append(f"The database is encoded anew every {protocol.updates:,} samples.")
    sentences.append(_UPDATES.get(str(protocol.updates), ""))
    if protocol.ties == "average":
        sentences.append("Scores are averaged over all orders of equally distant items.")
    if protocol.no_hit == "zero":
        sentences.append("A query that finds no relevant item counts as 0.")
    return [sentence for sentence in sentences if sentence]


def shared_conditions(specs: list[RunSpec]) -> list[str]:
    """Return the `conditions` that hold for all of these runs."""
    first, *others = {tuple(conditions(spec)): None for spec in specs} or [()]
    return [sentence for sentence in first if all(sentence in other for other in others)]


def describe_sizes(runs: RunGroup) -> str:
    """Return sentences on the queries, the stream and the mAP of runs that share them."""
    spec, protocol = runs.spec, runs.spec.protocol
    stream_lengths = {record.checkpoints[-1]["n_seen"] for record in runs.records}
    stream = protocol.describe_stream(stream_lengths)
    when = f"every {protocol.checkpoint_every:,}"
    if spec.split.create().has_tasks:
        when = "after each task"
    depth = f"the top {protocol.top_k:,}" if protocol.top_k else "the whole database"
    text = (
        f"Each run has {protocol.describe_queries(spec.dataset)} and a stream of {stream} samples,"
        f" with checkpoints {when}. mAP is over {depth}"
    )
    text += ", with ties in the database's order." if protocol.ties == "stable" else "."
    if protocol.no_hit == "drop" and (protocol.top_k or spec.dataset.multi_hot):
        text += " It leaves out a query that finds no relevant item."
    if spec.dataset.multi_hot and not protocol.neighbours:
        text += " An item is relevant if it shares a label with the query."
    if spec.split.create().n_folds > 1:
        folds = sorted({one.protocol.fold for one in runs.specs})
        text += f" The folds are {', '.join(map(str, folds))}."
    return text


def stream_words(spec: RunSpec) -> list[str]:
    """Return a few words for each thing that sets the run's stream apart, such as "5 tasks"."""
    words = [spec.split.heading, *(one.heading for one in spec.corruptions_in_effect)]
    words.append(_SHORT_DATABASE_CODES.get(spec.protocol.database_codes, ""))
    words.append("asymmetric ranking" if spec.protocol.ranking == "asymmetric" else "")
    words.append(f"top {spec.protocol.rerank:,} reranked" if spec.protocol.rerank else "")
    return [some for some in words if some]


def stream_heading(words: list[str]) -> str:
    text = ", ".join(words) or "Shuffled"
    return text[0].upper() + text[1:]
