"""Small pieces of algebra that several methods use."""

import numpy as np
from scipy import sparse
from scipy.linalg import get_lapack_funcs

from splh_bench.compiled import kernel


def sign(values: np.ndarray) -> np.ndarray:
    """+1 above zero, −1 otherwise."""
    return 2 * (values > 0).astype(values.dtype) - 1


def share_a_class(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For indicator matrices (n, classes) and (m, classes), which n × m pairs are similar."""
    return first.astype(np.float32) @ second.T.astype(np.float32) > 0


def consecutive_similarity(y: np.ndarray) -> np.ndarray:
    """For each row of an indicator matrix, whether it shares a class with the row after it."""
    return np.append((y[:-1] & y[1:]).any(axis=1), False)


def sums_by_class(values: np.ndarray, y: np.ndarray, n_classes: int) -> np.ndarray:
    """The sum of each class's rows, (n_classes, columns)."""
    ones = np.ones(len(y), dtype=values.dtype)
    return sparse.csr_array((ones, (y, np.arange(len(y)))), shape=(n_classes, len(y))) @ values


def with_rows(array: np.ndarray, n_rows: int) -> np.ndarray:
    """`array`, with rows of zeros added for the classes that have just appeared."""
    added = np.zeros((n_rows - len(array), *array.shape[1:]), dtype=array.dtype)
    return np.concatenate([array, added])


def solve_ridge(gram: np.ndarray, ridge: float, right_side: np.ndarray) -> np.ndarray:
    """(gram + ridge·I)⁻¹ right_side by Cholesky's method, overwriting the symmetric `gram`."""
    gram.flat[:: len(gram) + 1] += ridge
    # LAPACK directly: on SPLH's small systems scipy.linalg.solve's checks cost more than solving.
    posv = get_lapack_funcs("posv", (gram,))
    _, solution, info = posv(gram.T, right_side, lower=True, overwrite_a=True)
    if info:
        raise np.linalg.LinAlgError("the system is not positive definite")
    return np.ascontiguousarray(solution)


def sweep_bits(B: np.ndarray, P: np.ndarray, coupling: np.ndarray) -> np.ndarray:
    """One pass of discrete coordinate descent over the ±1 codes `B` (n, k).

    In order, bit i becomes sgn(Pᵢ − Σ_{j≠i} couplingᵢⱼ Bⱼ), for a symmetric `coupling`.
    """
    return _flip_in_order(B.copy(), P, B @ coupling, coupling)


@kernel
def _flip_in_order(
    B: np.ndarray, P: np.ndarray, coupled: np.ndarray, coupling: np.ndarray
) -> np.ndarray:
    n, k = B.shape
    for row in range(n):
        for i in range(k):
            pull = P[row, i] - (coupled[row, i] - B[row, i] * coupling[i, i])
            if (pull >= 0) != (B[row, i] > 0):
                B[row, i] = -B[row, i]
                change = 2 * B[row, i]
                for j in range(k):
                    coupled[row, j] += change * coupling[i, j]
    return B
