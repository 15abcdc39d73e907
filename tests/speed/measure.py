"""Timing, and the lines that the benchmark prints."""

import subprocess
import sys
import time
from functools import cache

from splh_bench import SPLH
from splh_bench.planning.grid import plan
from splh_bench.planning.workspace import Workspace
from splh_bench.unit_length import unit_rows
from tests.helpers import COMMAND, composer

_ENOUGH_SECONDS, _MOST_REPEATS = 2.0, 15

# A process inherits its parent's peak memory, so the parent must be a small one.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def fastest(work, at_least=1, enough=_ENOUGH_SECONDS):
    """The least time and the result. Quick work is repeated, which also leaves out compiling."""
    times = []
    while len(times) < at_least or (len(times) < _MOST_REPEATS and sum(times) < enough):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def command(*arguments, environment=None):
    """Run splh-bench. Return its seconds, and the peak resident bytes of its largest process."""
    words = [sys.executable, "-c", _MEASURE, *COMMAND, *arguments]
    ended = subprocess.run(words, env=environment, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    seconds, peak = map(float, ended.stdout.split())
    return seconds, peak * (1 if sys.platform == "darwin" else 1024)


def verdict(value, at_least=None, at_most=None):
    if at_least:
        return f"target ≥ {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
    return f"target ≤ {at_most:g}: {'met' if value <= at_most else 'MISSED'}" if at_most else ""


def show(work, first, second, **target):
    """Two times, and the second over the first."""
    ratio = second / first
    print(
        f"  {work:<44}{first:9.3f} s{second:9.3f} s{ratio:8.2f}×  {verdict(ratio, **target)}",
        flush=True,
    )


def dataset(name):
    """The default run on it, and its arrays."""
    with Workspace(composer(), {}) as workspace:
        (spec,) = plan(workspace, name, {})
        return spec, workspace.datasets.arrays[spec.dataset]


def stream_of(name):
    spec, data = dataset(name)
    rows = spec.rows(data).stream
    return unit_rows(data.array("features"), rows, data.array("mean")), data.array("labels")[rows]


@cache
def mnist():
    """Features and labels of the stream, the queries and the database, by the protocol."""
    spec, data = dataset("mnist")
    split = spec.rows(data)
    return [
        (unit_rows(data.array("features"), rows, data.array("mean")), data.array("labels")[rows])
        for rows in (split.stream, split.queries, split.database)
    ]


def mnist_task(encode):
    _, (queries, query_labels), (database, database_labels) = mnist()
    return encode(queries), encode(database), query_labels, database_labels


def splh_task(bits):
    return mnist_task(SPLH(bits, random_state=0).fit(*mnist()[0]).transform)
