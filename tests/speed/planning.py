"""Commands that train nothing, beside a release that composed a config for each run."""

import os
import subprocess
import tempfile
from pathlib import Path

from tests.helpers import ROOT
from tests.speed.measure import command, show

EARLIER = "7090bf0"


def _earlier_release(folder):
    """Unpack that commit from the clone's history. Return the environment that runs it."""
    parts = "src", "conf", "baselines", "results/records"
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", EARLIER, *parts])
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    for name in ("conf", "baselines"):
        (folder / name).rename(folder / "src" / "splh_bench" / name)
    return os.environ | {"PYTHONPATH": str(folder / "src")}


def from_records():
    """Commands that train nothing: today's code, the release at 7090bf0, the ratio"""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        releases = {ROOT: None, folder: _earlier_release(folder)}

        def redraw(experiment):
            for root, environment in releases.items():
                with tempfile.TemporaryDirectory() as empty:
                    keys = f"reuse={root / 'results'}", f"results_dir={empty}", "train=false"
                    yield command(f"experiment={experiment}", *keys, environment=environment)[0]

        list(redraw("table6"))  # compiles the modules of both
        show("the leaderboard", *redraw("leaderboard"), at_least=2.5)
        show("the whole report", *redraw("all"), at_least=2)
        helps = (
            min(command("--help", environment=environment)[0] for _ in range(5))
            for environment in releases.values()
        )
        show("--help", *helps, at_least=2)
