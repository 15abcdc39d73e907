"""splh-bench's launcher and sweeper. Hydra takes plug-ins from this namespace alone."""

from collections.abc import Sequence
from typing import Any

from hydra._internal.core_plugins import basic_sweeper
from hydra.core.utils import JobReturn
from hydra.plugins.launcher import Launcher
from hydra.plugins.sweeper import Sweeper


class ResumingLauncher(Launcher):
    """Hands splh-bench a whole batch of jobs, of which it does those that have no record."""

    def __init__(self, **_of_the_launcher_behind_it: Any) -> None:
        pass

    def setup(self, *, hydra_context: Any, task_function: Any, config: Any) -> None:
        self._run_batch = task_function

    def launch(
        self, job_overrides: Sequence[Sequence[str]], initial_job_idx: int
    ) -> Sequence[JobReturn]:
        return self._run_batch(job_overrides, initial_job_idx)


class GridSweeper(Sweeper):
    """Hydra's basic sweeper, without the tenth of a second that it takes to check each job.

    It holds one and does not extend it, since Hydra's search for plug-ins defines that class anew.
    """

    def __init__(self, **settings: Any) -> None:
        self._basic = basic_sweeper.BasicSweeper(**settings)
        vars(self._basic)["validate_batch_is_legal"] = lambda _: None  # the launcher checks each

    def setup(self, **context: Any) -> None:
        self._basic.setup(**context)

    def sweep(self, arguments: list[str]) -> Any:
        return self._basic.sweep(arguments)
