"""Small pieces of algebra that several methods use."""

from functools import cache
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import get_lapack_funcs

from splh_bench.compiled import kernel


def sign(values: np.ndarray) -> np.ndarray:
    """+1 above zero, −1 otherwise."""
    return 2 * (values > 0).astype(values.dtype) - 1


def moved(X: np.ndarray, origin: np.ndarray | None) -> np.ndarray:
    """Return the rows less the origin, or as they are if there is none."""
    return X if origin is None else X - origin


def unit_rows_of(matrix: np.ndarray) -> np.ndarray:
    """Return the rows at unit length. A row of zeros stays so."""
    lengths = np.sqrt(np.vecdot(matrix, matrix))[:, None]
    return matrix / np.where(lengths > 0, lengths, 1)


def share_a_class(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return which pairs of rows (n, m) share a class, given two indicator matrices."""
    return _any_of_rows(np.ascontiguousarray(first, bool), np.ascontiguousarray(second.T, bool))


@kernel
def _any_of_rows(chosen: np.ndarray, rows: np.ndarray) -> np.ndarray:
    found = np.zeros((len(chosen), rows.shape[1]), dtype=np.bool_)
    for i in range(len(chosen)):
        for row in range(len(rows)):
            if chosen[i, row]:
                for j in range(rows.shape[1]):
                    found[i, j] |= rows[row, j]
    return found


def consecutive_similarity(y: np.ndarray) -> np.ndarray:
    """Return whether each row of an indicator matrix shares a class with the row after it."""
    return np.append((y[:-1] & y[1:]).any(axis=1), False)


def sums_by_class(values: np.ndarray, y: np.ndarray, n_classes: int) -> np.ndarray:
    """The sum of each class's rows, (n_classes, columns)."""
    ones = np.ones(len(y), dtype=values.dtype)
    return sparse.csr_array((ones, (y, np.arange(len(y)))), shape=(n_classes, len(y))) @ values


def with_rows(array: np.ndarray, n_rows: int) -> np.ndarray:
    """Return `array` with rows of zeros added for the classes that have just appeared."""
    added = np.zeros((n_rows - len(array), *array.shape[1:]), dtype=array.dtype)
    return np.concatenate([array, added])


def solve_ridge(gram: np.ndarray, ridge: float, right_side: np.ndarray) -> np.ndarray:
    """(gram + ridge·I)⁻¹ right_side by Cholesky's method, overwriting the symmetric `gram`."""
    return solve_factored(factor_ridge(gram, ridge), right_side)


def factor_ridge(gram: np.ndarray, ridge: float) -> np.ndarray:
    gram.flat[:: len(gram) + 1] += ridge
    # LAPACK directly: on SPLH's small systems scipy.linalg's checks cost more than solving.
    factor, info = _lapack("potrf", gram.dtype)(gram.T, lower=True, clean=False, overwrite_a=True)
    if info:
        raise np.linalg.LinAlgError("the system is not positive definite")
    return factor


def solve_factored(factor: np.ndarray, right_side: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(_lapack("potrs", factor.dtype)(factor, right_side, lower=True)[0])


@cache
def _lapack(name: str, dtype: np.dtype) -> Any:
    return get_lapack_funcs(name, dtype=dtype)


def fit_ridge(X: np.ndarray, targets: np.ndarray, ridge: float) -> np.ndarray:
    """(XᵀX + ridge·I)⁻¹Xᵀ·targets, through the smaller of the two Gram matrices."""
    if len(X) < X.shape[1]:
        return X.T @ solve_ridge(X @ X.T, ridge, targets)
    return solve_ridge(X.T @ X, ridge, X.T @ targets)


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
