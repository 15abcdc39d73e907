"""Features from images; the same as `splh-bench extract`."""

import sys

from splh_bench.cli import main

if __name__ == "__main__":
    sys.exit(main(["extract", *sys.argv[1:]]))
