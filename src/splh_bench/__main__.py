"""`python -m splh_bench` is `splh-bench`."""

import sys

from splh_bench.cli import main

if __name__ == "__main__":
    sys.exit(main())
