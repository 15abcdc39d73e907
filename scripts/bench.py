"""The speed benchmark. It lives with the tests, whose oracles are its baselines."""

import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parents[1]))
    runpy.run_module("tests.speed", run_name="__main__")
