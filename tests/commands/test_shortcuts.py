"""Work that is spared never changes a result."""

import time
from dataclasses import dataclass

import numpy as np
import pytest

from splh_bench.runs.shared_work import SharedWork
from tests.helpers import read_csv


@dataclass(eq=False)
class Counted:
    calls: int = 0

    def doubled(self, array):
        self.calls += 1
        time.sleep(0.05)
        return 2 * array


def test_shared_work_goes_by_content_and_is_charged_in_full():
    counted = Counted()
    work, array = SharedWork(), np.arange(4.0)
    work.call(counted.doubled, array)
    start, again = work.clocks(), work.call(counted.doubled, array.copy())
    assert (work.clocks() - start)[0] >= 0.05
    assert (counted.calls, again.flags.writeable) == (1, False)
    for other in (array + 1, array.reshape(2, 2), array.view(np.int64)):
        assert (work.call(counted.doubled, other) == 2 * other).all()
    SharedWork().call(counted.doubled, array)
    assert counted.calls == 5


@pytest.mark.slow
def test_lengths_that_run_together_score_as_they_do_alone(cli):
    keys = "-m dataset=digits method=sketchhash,okh,bsodh jobs=1 curve=true"
    cli(keys, "bits=8,16")
    for bits in (8, 16):
        cli(keys, f"bits={bits} results_dir=alone")
    together, alone = (
        sorted(
            (r["method"], r["bits"], r["n_seen"], r["map"]) for r in read_csv(f"{name}/runs.csv")
        )
        for name in ("outputs", "alone")
    )
    assert together == alone
