import argparse
import sys

from threadpoolctl import threadpool_limits

from splh_bench.errors import InputError
from splh_bench.records.provenance import provenance
from tests.speed import (
    classes,
    commands,
    cross_modal,
    encoding,
    full_size,
    later,
    planning,
    records,
    scaling,
    scoring,
    training,
)

USUAL = {
    "scoring": scoring.full_map,
    "search": scoring.top_1000,
    "rankings": scoring.real_valued,
    "splh": training.splh,
    "rounds": training.splh_rounds,
    "training": training.baselines,
    "later": later.against_oracles,
    "long": training.long_codes,
    "open_ridge": training.open_ridge,
    "classes": classes.many_classes,
    "waiting": commands.waiting,
    "planning": planning.from_records,
    "table6": commands.table6,
    "table4": commands.table4,
    "fig3": commands.fig3,
    "encoding": encoding.one_pass,
    "cross_modal": cross_modal.against_oracles,
    "rohlse": cross_modal.rohlse_as_released,
    "scaling": scaling.cores_and_size,
    "records": records.many_records,
}
FULL_SIZE = {
    "memory": full_size.memory,
    "rankings_memory": full_size.rankings,
    "mat": full_size.authors_layouts,
    "fig4": commands.fig4,
    "nus_wide": cross_modal.at_full_size,
}
PARTS = USUAL | FULL_SIZE

parser = argparse.ArgumentParser("bench", description="Time each job beside its baseline.")
parser.add_argument(
    "words",
    nargs="*",
    help=f"any of {', '.join(PARTS)}; for tables and figures, also keys, such as seed=0",
)
words = parser.parse_args().words
keys, parts = [w for w in words if "=" in w], [w for w in words if "=" not in w] or list(USUAL)
if unknown := set(parts) - set(PARTS):
    parser.error(f"no such part: {', '.join(unknown)}")
if keys and not all(part.startswith(("table", "fig")) for part in parts):
    parser.error(f"only the tables and figures take {keys[0]}")

print("{cpu}; {blas}; {versions}".format(**provenance()))
try:
    with threadpool_limits(1):
        for part in parts:
            print(f"\n{PARTS[part].__doc__}", flush=True)
            PARTS[part](*keys)
except InputError as error:
    sys.exit(f"Error: {error}")
