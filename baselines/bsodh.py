"""Balanced Similarity for Online Discrete Hashing (Lin, Ji, Liu, Sun, Wu and Wu, AAAI 2019).

The similarity S of new to stored items is k·η_s within a class and −k·η_d between classes. It
depends on labels alone, so sums by class stand in for S and for the stored codes Bₑ, and memory
does not grow with the stream.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from splh_bench.hashing.maths.algebra import (
    factor_ridge,
    share_a_class,
    solve_factored,
    sums_by_class,
    sweep_bits,
    with_rows,
)
from splh_bench.hashing.maths.label_sets import number_sets
from splh_bench.hashing.parameters import Auto, NonNegative, Positive

from .balancing import ChunkedHasher, relative_shares


def sign_with_zero(values: np.ndarray) -> np.ndarray:
    """sgn(0) = +1, also where a sum that is zero in theory has picked up rounding error."""
    return np.where(values > -1e-7, 1.0, -1.0)


def factor_gram(X: np.ndarray, ridge: float) -> np.ndarray:
    """Cholesky's factor of the smaller of the two Gram matrices, plus ridge·I."""
    return factor_ridge(X @ X.T if len(X) < X.shape[1] else X.T @ X, ridge)


def fit_projection(X: np.ndarray, B: np.ndarray, factor: np.ndarray) -> np.ndarray:
    """W = (XᵀX + ridge·I)⁻¹XᵀB, given `factor_gram` of X."""
    if len(X) < X.shape[1]:
        return X.T @ solve_factored(factor, B)
    return solve_factored(factor, X.T @ B)


@dataclass(eq=False, kw_only=True)
class BSODH(ChunkedHasher):
    """Learn codes for each chunk against all stored ones, then regress W onto them.

    Parameters
    ----------
    lam, sigma : λ and σ; W is a ridge regression with penalty λ/σ.
    eta_s, eta_d : weights of similar and of dissimilar pairs. With "auto", η_d is η_s/6, as the
        authors have it, and less in proportion for a class with under a tenth of the stored items.
        With multi-hot labels, it keeps the authors' balance between both kinds of pair.
    n_t : samples in a chunk; "auto" is `longest_chunk`, or half of a stream that is too short
        for two of those. The first chunk is only stored.
    """

    lam: Positive = 0.9
    sigma: Positive = 0.8
    eta_s: NonNegative = 1.2
    eta_d: NonNegative | Auto = "auto"

    version: ClassVar[int] = 2
    shares_work: ClassVar[bool] = True
    is_extended_here: ClassVar[bool] = True

    def _start(self) -> None:
        super()._start()
        k = self.n_bits
        self.counts_ = np.zeros(0)
        self.code_sums_ = np.zeros((0, k))
        self.first_codes_ = np.zeros((0, k))
        self.code_gram_ = np.zeros((k, k))
        self.last_X_, self.last_codes_ = np.zeros((0, self.n_features_in_)), np.zeros((0, k))

    def _update(self, X: np.ndarray, y: np.ndarray) -> None:
        self._learn_groups(X, y, len(self.classes_))

    def _update_multi_hot(self, X: np.ndarray, y: np.ndarray) -> None:
        """Each set of labels is a class, and two are similar if they share a label."""
        known = getattr(self, "sets_", np.eye(len(self.counts_), dtype=bool))
        self.sets_, numbers = number_sets(known, y)
        self._learn_groups(X, numbers, len(self.sets_))

    def _learn_groups(self, X: np.ndarray, y: np.ndarray, n_groups: int) -> None:
        is_first_chunk = not self.counts_.size
        self.counts_, self.code_sums_, self.first_codes_ = (
            with_rows(array, n_groups)
            for array in (self.counts_, self.code_sums_, self.first_codes_)
        )
        scores = X @ self.W_
        B = sign_with_zero(scores) if is_first_chunk else self._new_codes(scores, y)
        self._store(B, y)
        if len(X) < len(self.last_X_):
            # W forgets earlier chunks, so a short last one is filled up from the one before.
            X = np.concatenate([self.last_X_[len(X) :], X])
            B = np.concatenate([self.last_codes_[len(B) :], B])
        self.last_X_, self.last_codes_ = X.copy(), B.astype(X.dtype)
        if not is_first_chunk:
            factor = self._shared(factor_gram, X, self.lam / self.sigma)
            self.W_ = fit_projection(X, self.last_codes_, factor)

    def _times_similarity(self, sums: np.ndarray) -> np.ndarray:
        """For each class, its row of S times the codes whose sums by class are given."""
        near, n_similar = sums, self.counts_
        if self._has_seen_multi_hot:
            is_similar = share_a_class(self.sets_, self.sets_).astype(float)
            near, n_similar = is_similar @ sums, is_similar @ self.counts_
        eta_d = self._dissimilar_weight(n_similar)
        return self.n_bits * (self.eta_s * near - eta_d * (sums.sum(axis=0) - near))

    def _dissimilar_weight(self, n_similar: np.ndarray) -> float | np.ndarray:
        """η_d. Where dissimilar pairs outweigh the similar ones, all classes flee to one code."""
        if self.eta_d != "auto":
            return self.eta_d
        shares = relative_shares(n_similar, self.counts_.sum())
        if self._has_seen_multi_hot:  # most pairs may be similar, and would pull all to one code
            return self.eta_s / 6 * shares * 9 / np.maximum(10 - shares, 1)
        return self.eta_s / 6 * np.minimum(shares, 1)

    def _new_codes(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Bₛ: from its class's first stored code, one sweep on P = k·S·Bₑ + XW."""
        B = np.where(self.counts_[y, None] > 0, self.first_codes_[y], sign_with_zero(scores))
        P = self.n_bits * self._times_similarity(self.code_sums_)[y] + scores
        return sweep_bits(B, P, self.code_gram_)

    def _store(self, B: np.ndarray, y: np.ndarray) -> None:
        """Bₑ = sgn(SᵀBₛ), which is one code for each class; then Bₛ joins it."""
        new_sums = sums_by_class(B, y, len(self.counts_))
        codes = sign_with_zero(self._times_similarity(new_sums))
        old_sums = self.counts_[:, None] * codes
        self.code_sums_ = old_sums + new_sums
        self.code_gram_ = codes.T @ old_sums + B.T @ B
        classes, first_rows = np.unique(y, return_index=True)
        is_new = self.counts_[classes] == 0
        codes[classes[is_new]] = B[first_rows[is_new]]
        self.first_codes_ = codes
        self.counts_ += np.bincount(y, minlength=len(self.counts_))
