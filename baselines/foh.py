"""Fast Online Hashing with Multi-Label Projection (Jia et al., AAAI 2023).

It is BSODH with a projection P from labels to codes. Stored items with the same labels and code
stay alike under every update, so each such group is kept once, with its size.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from splh_bench.hashing.maths.algebra import solve_ridge, sums_by_class, sweep_bits
from splh_bench.hashing.maths.label_sets import distinct_rows, number_sets
from splh_bench.hashing.parameters import Auto, NonNegative, Positive

from .balancing import ChunkedHasher, relative_shares
from .bsodh import factor_gram, fit_projection, sign_with_zero


@dataclass(eq=False, kw_only=True)
class FOH(ChunkedHasher):
    """Learn each chunk's codes against the stored ones and the labels; encode with the mean W.

    Parameters
    ----------
    lam, sigma : λ and σ; W is a ridge regression with penalty λ/σ.
    eta_s, eta_d : the similarity of single labels that agree, and less that of disjoint ones.
        With "auto", a class's similar pairs weigh as much in all as they do with the authors' 1.6
        among ten equal classes, and η_d is η_s/8, or less for a class under a tenth of the items.
    theta, mu, tau : the weights of new and of stored items in fitting P, and its ridge.
    n_t : samples in a chunk; "auto" is `longest_chunk`, or a third of a stream that is too short
        for three of those. The first chunk is only stored.
    mended : draw stored codes towards PL, where the released code pushes them away.
    """

    lam: Positive = 0.6
    sigma: Positive = 0.8
    eta_s: NonNegative | Auto = "auto"
    eta_d: NonNegative | Auto = "auto"
    theta: NonNegative = 1.2
    mu: NonNegative = 0.5
    tau: Positive = 0.6
    mended: bool = False

    learns_multi_hot: ClassVar[bool] = True
    fewest_chunks: ClassVar[int] = 3

    def _start(self) -> None:
        super()._start()  # W_ is the sum of every W so far, which encodes as their mean does
        self.W_last_ = self.W_.copy()
        self.P_ = np.empty((0, self.n_bits))
        self.sets_ = np.empty((0, 0), dtype=bool)
        self.group_sets_ = np.empty(0, dtype=int)
        self.group_sizes_: np.ndarray = np.empty(0)
        self.group_codes_ = np.empty((0, self.n_bits))

    def _update(self, X: np.ndarray, y: np.ndarray) -> None:
        n_new = max(y.shape[1] - len(self.P_), 0)
        self.P_ = np.vstack(
            [self.P_, self.rng_.standard_normal((n_new, self.n_bits)) / self.n_bits**0.5]
        )
        self.sets_, sets = number_sets(self.sets_, y)
        scores = (X @ self.W_last_).astype(float)
        B = sign_with_zero(scores)
        if self.group_sets_.size:
            S, L = self._similarity(), self.sets_.astype(float)
            from_labels = L @ self.P_[: y.shape[1]]
            B = self._new_codes(B, sets, S, self.sigma * scores + self.theta * from_labels[sets])
            self._update_stored_codes(B, sets, S, from_labels)
            self._update_label_projection(B, sets, L)
            factor = factor_gram(X, self.lam / self.sigma)
            self.W_last_ = fit_projection(X, B.astype(X.dtype), factor)
            self.W_ = self.W_ + self.W_last_
        self._store(B, sets)

    def _similarity(self) -> np.ndarray:
        """Between sets of labels: the mean of the shares that they have in common, or −η_d."""
        L = self.sets_.astype(float)
        shares = L @ L.T / np.maximum(L.sum(axis=1), 1)
        eta_s, eta_d = self._pair_weights(shares > 0, is_multi_hot=L.sum(axis=1).max() > 1)
        return np.where(shares > 0, eta_s * (shares + shares.T) / 2, -eta_d)

    def _pair_weights(
        self, is_similar: np.ndarray, is_multi_hot: bool
    ) -> tuple[float | np.ndarray, float | np.ndarray]:
        """η_s and η_d, each a number, or a column with a row for each set of labels."""
        sizes = np.bincount(self.group_sets_, self.group_sizes_, len(self.sets_))
        shares = relative_shares(is_similar @ sizes, sizes.sum())
        eta_s: float | np.ndarray
        if is_multi_hot:  # the authors' code has no η_s for these
            eta_s = np.maximum(1 / shares, 1) if self.eta_s == "auto" else 1
        else:
            eta_s = 1.6 / shares if self.eta_s == "auto" else self.eta_s
        return eta_s, eta_s / 8 * np.minimum(shares, 1) if self.eta_d == "auto" else self.eta_d

    def _stored_sums(self) -> np.ndarray:
        weighted = self.group_sizes_[:, None] * self.group_codes_
        return sums_by_class(weighted, self.group_sets_, len(self.sets_))

    def _new_codes(
        self, B: np.ndarray, sets: np.ndarray, S: np.ndarray, pull: np.ndarray
    ) -> np.ndarray:
        """Step 1: from the first stored code of the same labels, one sweep on k·S·Bₑ + `pull`."""
        stored, firsts = np.unique(self.group_sets_, return_index=True)
        is_known = sets < len(stored)
        B[is_known] = self.group_codes_[firsts[sets[is_known]]]
        coupling = self.group_codes_.T @ (self.group_sizes_[:, None] * self.group_codes_)
        return sweep_bits(B, self.n_bits * (S @ self._stored_sums())[sets] + pull, coupling)

    def _update_stored_codes(
        self, B: np.ndarray, sets: np.ndarray, S: np.ndarray, from_labels: np.ndarray
    ) -> None:
        """Step 2: Bₑ ← sgn(2k·SᵀBₛ ∓ 2μ·LₑP − BₑBₛᵀBₛ)."""
        by_set = 2 * self.n_bits * S @ sums_by_class(B, sets, len(S))
        by_set += (2 if self.mended else -2) * self.mu * from_labels
        self.group_codes_ = sign_with_zero(by_set[self.group_sets_] - self.group_codes_ @ (B.T @ B))

    def _update_label_projection(self, B: np.ndarray, sets: np.ndarray, L: np.ndarray) -> None:
        """Step 3: a ridge regression from the labels to the stored and the new codes."""
        weights = self.mu * np.bincount(self.group_sets_, self.group_sizes_, len(L))
        weights += self.theta * np.bincount(sets, minlength=len(L))
        sums = self.mu * self._stored_sums() + self.theta * sums_by_class(B, sets, len(L))
        self.P_ = solve_ridge(L.T @ (weights[:, None] * L), self.tau, L.T @ sums)

    def _store(self, B: np.ndarray, sets: np.ndarray) -> None:
        codes, sets = np.vstack([self.group_codes_, B]), np.concatenate([self.group_sets_, sets])
        firsts, groups = distinct_rows(np.c_[sets, np.packbits(codes > 0, axis=1)])
        self.group_sizes_ = np.bincount(
            groups, np.concatenate([self.group_sizes_, np.ones(len(B))])
        )
        self.group_codes_, self.group_sets_ = codes[firsts], sets[firsts]
