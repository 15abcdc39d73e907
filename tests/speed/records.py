"""What many stored records cost a command that needs none of them."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest import mock

from splh_bench.records.record_format import from_line
from splh_bench.records.store import write_record
from tests.helpers import record_files
from tests.speed.measure import command

N_RECORDS = 20_000


def many_records():
    """A run on digits, beside no other records and beside 20,000 synthetic ones"""
    with tempfile.TemporaryDirectory() as folder:
        few, many = Path(folder, "few"), Path(folder, "many")

        def one_run(results_dir, seed):
            keys = "dataset=digits", "curve=false", f"seed={seed}", f"results_dir={results_dir}"
            return command(*keys)

        one_run(few, 0)
        record = from_line(record_files(few)[0].read_bytes())
        with mock.patch.object(os, "fsync"):
            for seed in range(10, 10 + N_RECORDS):
                write_record(replace(record, spec=replace(record.spec, seed=seed)), many)
        for work, seeds in (("a finished run", [0, 0, 0]), ("a new run", [1, 2, 3])):
            pairs = [(one_run(few, seed), one_run(many, seed)) for seed in seeds]
            (before, memory), (after, more_memory) = map(min, zip(*pairs, strict=True))
            cost = f"{after - before:+.2f} s {(more_memory - memory) / 1e6:+.0f} MB"
            print(f"  {work:<44}{before:9.3f} s{after:9.3f} s  {cost}")
