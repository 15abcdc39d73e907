"""The global random generators of Python, NumPy and PyTorch, from which a plug-in may draw."""
# ruff: noqa: NPY002

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

_GLOBAL_SEED = 3  # keeps these draws apart from those of a split or a method with the same seed


@contextmanager
def seeded_generators(*seeds: int) -> Iterator[None]:
    """Seed the generators for the block, and afterwards put back the states that they had."""
    torch = sys.modules.get("torch")
    python_state, numpy_state = random.getstate(), np.random.get_state()
    torch_state = torch.get_rng_state() if torch else None
    seed = int(np.random.SeedSequence([_GLOBAL_SEED, *seeds]).generate_state(1)[0])
    random.seed(seed)
    np.random.seed(seed)
    if torch:
        torch.manual_seed(seed)
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
        if torch:
            torch.set_rng_state(torch_state)
