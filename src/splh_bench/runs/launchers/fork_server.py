"""What the fork server imports, so that the processes which it starts need not. It does no run."""

import gc
from contextlib import suppress

from splh_bench.fingerprint import code_digest
from splh_bench.records.provenance import provenance
from splh_bench.runs.launchers import local  # noqa: F401
from splh_bench.runs.worker import load_scoring_kernels

with suppress(Exception):  # each run would meet the fault again, and report it
    provenance()
    code_digest("splh_bench.hashing.base")  # which every method imports; its files stay parsed
    load_scoring_kernels(top_k=None)
gc.freeze()  # a collection in a new process would otherwise copy all of the server's memory
