"""Against a real SLURM without accounting: `make test-slurm`."""

import os
import shlex
import signal
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

from splh_bench.runs.launchers.slurm_queue import cause_of
from tests.commands.processes import finish, start, wait_until
from tests.helpers import COMMAND, TESTS, read_csv, record_files

pytestmark = pytest.mark.slurm


@pytest.fixture
def name(tmp_path):
    """The name of this test's jobs."""
    yield tmp_path.name
    subprocess.run(["scancel", f"--name={tmp_path.name}"], check=True)


@pytest.fixture
def spare_node():
    """The node `spare`, for this test alone. It is brought back if the test takes it down."""
    folder = Path(os.environ["SLURM_CONF"]).parent
    with FileLock(folder / "spare.lock"):
        wait_until(lambda: state_of_spare() == "idle")
        yield folder / "slurmd-spare.pid"
        if state_of_spare().startswith("down"):
            subprocess.run(["slurmd", "-N", "spare"], check=True)
            subprocess.run(["scontrol", "update", "NodeName=spare", "State=resume"], check=False)


def state_of_spare():
    command = ["sinfo", "--noheader", "--partition=urgent", "--format=%t"]
    return subprocess.check_output(command, text=True).strip()


def update(*words):
    subprocess.run(["scontrol", "update", *words], check=True)


def stalled(seed):
    """Wait until the run with this seed stalls, and return its process's number."""
    file = Path(f"stalled-{seed}")
    wait_until(lambda: file.exists() and file.read_text())
    return int(file.read_text())


def sweep(name, *words, partition="cpu"):
    folder = f"--config-dir={TESTS}/commands/troubled"
    cluster = "launcher=slurm", f"launcher.slurm_partition={partition}", f"launcher.name={name}"
    return start(folder, "-m", "dataset=digits", "method=troubled", *cluster, *words)


def queue(name, states="PENDING,RUNNING", form="%i"):
    command = ["squeue", "-hr", f"--name={name}", f"--states={states}", f"--format={form}"]
    return subprocess.check_output(command, text=True).split()


def ask(*troubles):
    for trouble in troubles:
        Path(trouble).touch()


def test_jobs_that_slurm_ends_are_failed_runs_with_the_reason(name):
    ask("stall-1", "hoard-2")
    command = sweep(name, "seed=0,1,2", "launcher.mem_gb=0.9")
    stalled(1)
    update(f"JobId={queue(name, 'all', '%F')[0]}_1", "EndTime=now+5")
    error = finish(command, status=1)
    assert "Warning" not in error
    timed_out, hoarded = (line for line in error.splitlines() if line.startswith("Failed"))
    assert "seed 1" in timed_out
    assert "ran out of time" in timed_out
    assert "ran out of memory" in hoarded
    assert len(record_files()) == 1


def test_a_cancelled_job_is_a_failed_run_whether_or_not_it_had_started(name):
    ask("stall-0")
    words = "seed=0,1,2", "launcher.slurm_array_parallelism=1", "launcher.result_wait_s=3"
    command = sweep(name, *words)
    wait_until(Path("stalled-0").exists)
    (running,), (pending, _) = queue(name, "RUNNING"), sorted(queue(name, "PENDING"))
    subprocess.run(["scancel", pending, running], check=True)
    error = finish(command, status=1)
    assert error.count("was cancelled") == 2
    assert "sacct" not in error
    assert [run["seed"] for run in read_csv("outputs/runs.csv")] == ["2"]


@pytest.mark.parametrize("requeues", [True, False])
def test_a_node_goes_down_in_mid_sweep(name, spare_node, requeues):
    ask("stall-0")
    options = [] if requeues else ["+launcher.slurm_additional_parameters={no-requeue:true}"]
    command = sweep(name, "seed=0,1", *options, partition="both")
    process = stalled(0)
    assert "spare" in queue(name, form="%N")
    Path("stall-0").unlink()
    # The controller would mark a silent node as down too, after some minutes.
    os.kill(int(spare_node.read_text()), signal.SIGKILL)
    update("NodeName=spare", "State=down", "Reason=test")
    os.kill(process, signal.SIGKILL)
    if requeues:
        wait_until(lambda: queue(name, "PENDING"))
        update(f"JobId={queue(name, 'PENDING')[0]}", "StartTime=now")  # not in two minutes
    error = finish(command, status=0 if requeues else 1)
    assert ("was on a node that failed" in error) == (not requeues)
    assert "cancelled" not in error
    seeds = sorted(run["seed"] for run in read_csv("outputs/runs.csv"))
    assert seeds == (["0", "1"] if requeues else ["1"])


def test_a_preempted_job_is_called_so_also_once_the_queue_has_forgotten_it(name, spare_node):
    ask("stall-0")
    command = sweep(name, "seed=0", partition="both")
    stalled(0)
    subprocess.run(["sbatch", "--partition=urgent", "--mem=10", "--wrap=true"], check=True)
    assert "was preempted" in finish(command, status=1)
    (log,) = Path("outputs/submitit").glob("*_log.err")
    assert cause_of(None, log.read_text()) == "PREEMPTED"


def test_ctrl_c_cancels_the_commands_own_jobs_and_none_is_submitted_twice(name):
    ask("stall-0", "stall-1")
    first = sweep(name, "seed=0,1")
    wait_until(Path("stalled-0").exists)
    second = sweep(name, "seed=0,1", "hydra.hydra_logging.handlers.console.stream=ext://sys.stderr")
    assert any("Waiting for 2 runs" in line for line in second.stderr)
    os.killpg(second.pid, signal.SIGINT)
    finish(second, status=130)
    assert len(queue(name)) == len(queue(name, "all")) == 2
    os.killpg(first.pid, signal.SIGINT)
    finish(first, status=130)
    assert not queue(name)


def test_the_limits_hold_across_arrays_and_a_killed_command_resumes(name, cli):
    words = "seed=0,1,2", "launcher.max_array_size=2", "launcher.slurm_array_parallelism=1"
    first = sweep(name, *words)
    wait_until(lambda: queue(name))
    wait_until(lambda: len(list(Path("outputs").glob("submitit/queued/[!.]*"))) == 2)
    first.kill()
    first.communicate()
    second, loads = sweep(name, *words), []
    wait_until(lambda: loads.append(queue(name, form="%T")) or second.poll() is not None)
    finish(second)
    assert max(map(len, loads)) == 2
    assert max(load.count("RUNNING") for load in loads) == 1
    assert len(queue(name, "all")) == 3
    on_slurm = [run["map"] for run in read_csv("outputs/runs.csv")]
    folder = f"--config-dir={TESTS}/commands/troubled"
    cli(folder, "-m dataset=digits method=troubled seed=0,1,2 jobs=1 results_dir=here")
    assert on_slurm == [run["map"] for run in read_csv("here/runs.csv")]


def test_the_clusters_refusal_is_one_error(name):
    assert "invalid partition" in finish(sweep(name, partition="none"), status=2)


def test_hydras_own_submitit_launcher(name, cli):
    words = "-m", "dataset=digits", "seed=0,1"
    finish(start(*words, "hydra/launcher=submitit_slurm", f"hydra.launcher.name={name}"))
    assert len(queue(name, "all")) == len(record_files()) == 2
    assert list(Path("outputs/sweeps").glob("*.pdf"))
    assert "Runs to do: 0" in cli(words).err


def test_a_sweep_that_is_started_inside_a_job_does_not_pass_on_its_resources(name):
    words = "-m dataset=digits method=lsh seed=0,1 launcher=slurm launcher.mem_gb=1"
    script = shlex.join([*COMMAND, *words.split(), f"launcher.name={name}"])
    resources = "--mem-per-cpu=1500", "--ntasks=2", "--cpus-per-task=2"
    sbatch = ["sbatch", "--wait", *resources, "--output=outer.log", f"--wrap={script}"]
    ended = subprocess.run(sbatch, env=os.environ | {"SBATCH_JOB_NAME": f"{name}-kept"})
    assert ended.returncode == 0, Path("outer.log").read_text()
    assert len(record_files()) == 2
    assert len(queue(f"{name}-kept", "all")) == 3
