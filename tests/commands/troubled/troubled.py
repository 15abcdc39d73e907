"""A method that gets into trouble on request: a file named after the trouble and a seed."""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

from splh_bench.baselines.hcoh import HCOH


@dataclass(eq=False, kw_only=True)
class Troubled(HCOH):
    def _update(self, X, y):
        if Path(f"raise-{self.random_state}").exists():
            raise RuntimeError("asked to fail")
        if Path(f"die-{self.random_state}").exists():
            os.kill(os.getpid(), signal.SIGKILL)
        while Path(f"hang-{self.random_state}").exists():
            Path(f"waiting-{os.getpid()}").touch()
            time.sleep(0.05)
        super()._update(X, y)
