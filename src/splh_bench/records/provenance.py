"""Where, with what, and under how much load a run was made."""

import json
import platform
import subprocess
import time
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import psutil
from llvmlite import binding
from threadpoolctl import threadpool_info

from splh_bench.fingerprint import digest

_PACKAGES = ("splh-bench", "numpy", "scipy", "numba", "scikit-learn", "faiss-cpu")
_BUSY_SHARE = 0.25
_SHORTEST_WATCH_SECONDS = 0.15  # the system counts busy time in ticks of 10 ms


@cache
def provenance() -> dict[str, Any]:
    """Versions and hardware. `machine` tells computers apart without naming them."""
    cpu = f"{platform.machine()} {binding.get_host_cpu_name()}, {psutil.cpu_count()} cores"
    libraries = [library for library in threadpool_info() if library["user_api"] == "blas"]
    return {
        "versions": {
            "python": platform.python_version(),
            **{name: metadata.version(name) for name in _PACKAGES},
        },
        "git_commit": _git_commit(),
        "cpu": cpu,
        "blas": ", ".join(
            sorted({f"{blas['internal_api']} {blas['version']}" for blas in libraries})
        ),
        "blas_threads": 1,
        "machine": digest([platform.node(), cpu]),
    }


def _git_commit() -> str | None:
    checkout = Path(__file__).parents[3]
    if (checkout / ".git").exists() and (checkout / "src" / "splh_bench").exists():
        command = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
        try:
            return (
                subprocess.run(command, cwd=checkout, capture_output=True, text=True).stdout.strip()
                or None
            )
        except FileNotFoundError:
            return None
    origin = json.loads(metadata.distribution("splh-bench").read_text("direct_url.json") or "{}")
    return origin.get("vcs_info", {}).get("commit_id")


def is_idle() -> bool:
    return not LoadWatch().was_busy()


class LoadWatch:
    """Measures what the rest of the machine does from its creation on."""

    def __init__(self) -> None:
        self._start = self._clocks()

    @staticmethod
    def _clocks() -> tuple[float, float, float]:
        times = psutil.cpu_times()
        busy = times.user + times.system + getattr(times, "nice", 0)
        return time.perf_counter(), time.process_time(), busy

    def was_busy(self) -> bool:
        """Whether others used a quarter of the cores, or this process was kept waiting as much."""
        while time.perf_counter() < self._start[0] + _SHORTEST_WATCH_SECONDS:
            pass  # sleeping would count as being kept waiting
        wall, own, busy = (
            now - then for now, then in zip(self._clocks(), self._start, strict=True)
        )
        disturbance = max((busy - own) / (psutil.cpu_count() or 1), wall - own)
        return disturbance > _BUSY_SHARE * wall
