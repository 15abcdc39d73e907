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
        if self.n_samples_seen_ == 1000:
            if Path(f"hoard-{self.random_state}").exists():
                self.hoard_ = b"x" * 2**30
            if any(Path(f"{name}-{self.random_state}").exists() for name in ("hoard", "stall")):
                Path(f"stalled-{self.random_state}").write_text(str(os.getpid()))
                time.sleep(300)
            while Path(f"hang-{self.random_state}").exists():
                Path(f"waiting-{os.getpid()}").touch()
                time.sleep(0.05)
        super()._update(X, y)
