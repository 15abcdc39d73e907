"""Sample-by-sample updates at the speed of matrix products.

Many methods change W by x·stepᵀ after each sample x. Sample i of a block then projects to

    W₀ᵀxᵢ + Σ_{j<i} (xᵢ·xⱼ) stepⱼ,

so the steps follow from X W₀ and X Xᵀ alone, and W is written once a block. The result is
that of the plain loop, up to rounding.
"""

from collections.abc import Callable

import numpy as np

BLOCK = 32  # even, so that no pair of samples straddles two blocks


def step_through(
    W: np.ndarray, X: np.ndarray, targets: np.ndarray, rule: Callable[..., None], *settings: float
) -> np.ndarray:
    """Update `W` in place for each row of `X` in turn, and return the steps (n, bits).

    `rule(scores, gram, targets, steps, *settings)` fills the zeroed `steps` of one block in
    order, so that `scores[i] + gram[i] @ steps` is always the projection of its sample i.
    """
    steps = np.zeros((len(X), W.shape[1]), dtype=W.dtype)
    settings = tuple(float(setting) for setting in settings)
    for start in range(0, len(X), BLOCK):
        rows = slice(start, start + BLOCK)
        block = X[rows]
        rule(block @ W, block @ block.T, targets[rows], steps[rows], *settings)
        W += block.T @ steps[rows]
    return steps
