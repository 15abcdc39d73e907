import argparse
import sys

from threadpoolctl import threadpool_limits

from splh_bench.errors import InputError
from splh_bench.runs.machine import provenance
from tests.speed import full_size, records, scaling, scoring, training

QUICK = {
    "scoring": scoring.full_map,
    "search": scoring.top_1000,
    "training": training.all_methods,
    "scaling": scaling.cores_and_size,
    "records": records.many_records,
}
FULL_SIZE = {
    "memory": full_size.memory,
    "mat": full_size.authors_layouts,
    "experiments": full_size.experiments,
}

parser = argparse.ArgumentParser("bench", description="Time each job beside its baseline.")
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(QUICK | FULL_SIZE)}")
parts = parser.parse_args().parts or list(QUICK)
if unknown := set(parts) - set(QUICK | FULL_SIZE):
    parser.error(f"no such part: {', '.join(unknown)}")

print("{cpu}; {blas}; {versions}".format(**provenance()))
try:
    with threadpool_limits(1):
        for part in parts:
            print(f"\n{(QUICK | FULL_SIZE)[part].__doc__}", flush=True)
            (QUICK | FULL_SIZE)[part]()
except InputError as error:
    sys.exit(f"Error: {error}")
