"""What one machine's SLURM cannot show: late files, forgotten jobs, and a second cluster.

SLURM's commands are scripts here, and the launcher's clock moves only when it sleeps.
"""

import os
import pickle
from pathlib import Path
from types import SimpleNamespace

import pytest

from splh_bench.errors import InputError
from splh_bench.runs.launchers import slurm
from splh_bench.runs.launchers.slurm_queue import START_OF_RUN, cause_of
from tests.helpers import write

# The queue of each cluster is a file. This machine's own is `here`.
PROGRAMS = {
    "sbatch": "echo Submitted batch job 7",
    "srun": "",
    "scancel": 'echo "$@" > cancelled',
    "squeue": """[ -n "$SQUEUE_PARTITION" ] && exit
case $1 in --clusters=other) echo CLUSTER: other; cat other;; *) cat here;; esac""",
}
RESULT, LOG, RECORD = "7_0_result.pkl", "7_0_log.err", Path("record.json")
STOPPED = "slurmstepd: error: *** JOB 7 ON node CANCELLED AT 2024-01-01T00:00:00{} ***\n"


class Simulation:
    """One job, around which `events` happen: functions, by the second at which each is called."""

    def __init__(self):
        self.now, self.events = 0, {}

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds
        assert self.now < 1000
        for second in [second for second in self.events if second <= self.now]:
            self.events.pop(second)()

    def problem(self, events, **settings):
        self.events = events
        spec, request = SimpleNamespace(identity=str), SimpleNamespace(curve=False)
        job = SimpleNamespace(results_dir=Path(), spec=spec, request=request, code={}, save=[])
        ((_, problem),) = slurm.Cluster({"max_array_size": 10, **settings})([job])
        return problem and problem.reason


@pytest.fixture
def simulation(monkeypatch):
    for name, script in PROGRAMS.items():
        write({f"bin/{name}": f"#!/bin/sh\n{script}"})
        Path("bin", name).chmod(0o755)
    write({"here": "", "other": ""})
    monkeypatch.setenv("PATH", str(Path("bin").resolve()), prepend=os.pathsep)
    monkeypatch.setattr(slurm, "time", simulation := Simulation())
    return simulation


def queue_says(state, cluster="here"):
    return lambda: write({cluster: f"7 {state}" if state else ""})


def result_shows(folder="submitit"):
    content = pickle.dumps(("success", slurm.NodeResult(None, [RECORD])))
    return lambda: Path(folder, RESULT).write_bytes(content)


@pytest.mark.parametrize("state", ["COMPLETED", None])
def test_a_result_and_a_record_that_show_late_are_waited_for(simulation, state):
    assert simulation.problem({0: queue_says(state), 30: result_shows(), 60: RECORD.touch}) is None
    assert 60 <= simulation.now < 90


@pytest.mark.parametrize(
    ("state", "reason"),
    [("COMPLETED", "its result did not appear here"), (None, "If it went to another cluster")],
)
def test_the_wait_for_a_result_has_an_end(simulation, state, reason):
    assert reason in simulation.problem({0: queue_says(state)}, result_wait_s=20)
    assert 20 <= simulation.now < 30


@pytest.mark.parametrize(
    ("state", "reason"), [("PENDING", "cancelled before it started"), ("RUNNING", "left the queue")]
)
def test_a_job_that_vanishes_is_called_cancelled_only_if_it_had_not_run(simulation, state, reason):
    assert reason in simulation.problem({0: queue_says(state), 10: queue_says(None)})


def test_a_log_that_shows_late_still_gives_the_reason(simulation):
    events = {0: queue_says("FAILED"), 30: lambda: write({f"submitit/{LOG}": "oom-kill event"})}
    assert "ran out of memory" in simulation.problem(events)


def test_a_known_ending_is_reported_at_once(simulation):
    assert "was on a node that failed" in simulation.problem({0: queue_says("NODE_FAIL")})
    assert simulation.now == 1


@pytest.mark.parametrize("chosen_by", ["option", "SBATCH_CLUSTERS", "SLURM_CLUSTERS"])
def test_a_job_is_watched_on_the_cluster_that_it_was_sent_to(simulation, monkeypatch, chosen_by):
    settings = {"slurm_additional_parameters": {"clusters": "other"}}
    if chosen_by != "option":
        settings = {}
        monkeypatch.setenv(chosen_by, "other")
    events = {0: queue_says("RUNNING", "other"), 1: queue_says("CANCELLED", "here")}
    events |= {300: queue_says("TIMEOUT", "other")}
    assert "ran out of time" in simulation.problem(events, **settings)


def test_ctrl_c_cancels_on_the_other_cluster(simulation):
    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        simulation.problem({0: interrupt}, slurm_additional_parameters={"clusters": "other"})
    assert Path("cancelled").read_text() == "--clusters=other 7\n"


@pytest.mark.parametrize("clusters", ["one,two", "all"])
def test_several_clusters_are_refused(simulation, clusters):
    with pytest.raises(InputError, match="Name one cluster"):
        simulation.problem({}, slurm_additional_parameters={"clusters": clusters})


def test_a_users_filter_for_squeue_hides_no_job(simulation, monkeypatch):
    monkeypatch.setenv("SQUEUE_PARTITION", "gpu")
    events = {0: queue_says("RUNNING"), 300: queue_says("TIMEOUT")}
    assert "ran out of time" in simulation.problem(events)


@pytest.mark.parametrize(
    ("state", "log", "cause"),
    [
        (None, STOPPED.format(""), "CANCELLED"),
        (None, STOPPED.format(" DUE TO TIME LIMIT"), "TIMEOUT"),
        (None, STOPPED.format(" DUE TO PREEMPTION"), "PREEMPTED"),
        (None, STOPPED.format(" DUE TO NODE FAILURE, SEE SLURMCTLD LOG FOR DETAILS"), "NODE_FAIL"),
        (None, "srun: error: Node failure on spare", "NODE_FAIL"),
        (None, STOPPED.format(" DUE TO JOB REQUEUE"), None),
        ("NODE_FAIL", STOPPED.format(""), "NODE_FAIL"),
        ("PREEMPTED", STOPPED.format(""), "PREEMPTED"),
        ("CANCELLED", "Exceeded job memory limit\n" + STOPPED.format(""), "OUT_OF_MEMORY"),
        ("CANCELLED", STOPPED.format(" DUE TO PREEMPTION"), "CANCELLED"),
        ("FAILED", STOPPED.format(" DUE TO PREEMPTION") + START_OF_RUN, "FAILED"),
    ],
)
def test_the_cause_of_an_ending(state, log, cause):
    assert cause_of(state, log) == cause
