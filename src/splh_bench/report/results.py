"""What a table or figure is drawn from: some runs, with the sentences that describe them."""

from dataclasses import dataclass

from splh_bench.report import captions
from splh_bench.report.model.estimates import Metric, final
from splh_bench.report.model.run_group import RunGroup


@dataclass(frozen=True)
class Results(RunGroup):
    """An experiment's outcomes, or some of them."""

    def notes(self) -> captions.Notes:
        """Return what a reader of any output of these runs has to know, by topic."""
        return captions.notes_of(self)

    def caveats(self) -> list[str]:
        """Return the sentences of `notes`, on every topic."""
        return self.notes().sentences()

    def describe_seeds(self) -> str:
        """Return a phrase such as "means over seeds 0, 1, 2"."""
        return captions.describe_seeds(self)

    def describe_sizes(self) -> str:
        """Return sentences on the queries, the stream and the mAP of runs that share them."""
        return captions.describe_sizes(self)

    def protocol_notes(self) -> list[str]:
        """Return the seeds and the sizes, and any conditions that only some of the splits have."""
        return captions.protocol_notes(self)

    def describe_collapse(self) -> str:
        """Return a phrase such as "2 of 3 runs ended with only one distinct code"."""
        return captions.describe_collapse(self)


def training_time(runs: RunGroup) -> Metric:
    """Return the metric of training time: by the clock, or CPU time if any run was slowed."""
    name = "train_cpu_seconds" if runs.was_busy else "train_seconds"
    # Records without a CPU time are from an idle machine, where the two agree.
    return lambda record: record.checkpoints[-1].get(name, final("train_seconds")(record))
