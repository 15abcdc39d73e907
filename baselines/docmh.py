"""DOCMH (Kang et al., "Discrete Online Cross-Modal Hashing with Consistency Preservation", 2024).

The labels are replaced by Y = LMᵀ, their image in the space of both views' features. U is Y scaled.
Both have the rank of L, so they are kept as products and never formed.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from splh_bench.baselines.learned_codes import LearnedCodes, whitened
from splh_bench.hashing.learner import Views
from splh_bench.hashing.linear_form import LinearForm
from splh_bench.hashing.maths.algebra import factor_ridge, solve_factored
from splh_bench.hashing.maths.rotation import random_rotation
from splh_bench.hashing.parameters import Count, NonNegative, Positive

_LEAST_LENGTH = 1e-7
_NEW_SHARE = 0.7  # of a threshold, which the latest chunk decides


@dataclass(eq=False, kw_only=True)
class DOCMH(LearnedCodes):
    """The codes follow the labels' similarity and both views' hash functions.

    Parameters
    ----------
    alpha, beta, xi : weights of the label term, the similarity term and the hash functions' fit.
    gamma : ridge on every map.
    eta : weight of reconstructing the features from the labels.
    rounds : of the updates on each chunk.
    mended : scale U's rows and not its columns, take the rotation that is optimal, and give the
        bias one sign throughout. The released code does none of these.
    """

    alpha: Positive = 1e-4
    beta: NonNegative = 10.0
    gamma: Positive = 10.0
    eta: Positive = 0.1
    xi: Positive = 0.5
    rounds: Count = 5
    mended: bool = False

    def _start(self) -> None:
        super()._start()
        self.thresholds_ = np.zeros((self.n_views, self.n_bits))

    def _update(self, views: Views, y: np.ndarray) -> None:
        L, k, X = y.astype(float), self.n_bits, np.hstack(views, dtype=float)
        self._keep(XtX=X.T @ X, LtL=L.T @ L, XtL=X.T @ L)
        M = self._label_map()
        U_left, U_right = self._scaled(L, M)
        self._keep(YtY=M @ (L.T @ L) @ M.T)
        of_labels = factor_ridge(self.sums_["YtY"].copy(), self.gamma / self.alpha)
        columns = slice(0, self.view_sizes_[0]), slice(self.view_sizes_[0], None)
        of_views = [
            factor_ridge(self.sums_["XtX"][own, own].copy(), self.gamma / self.xi)
            for own in columns
        ]
        B, R = self._random_start(len(L))
        biases, right_sides = np.zeros((self.n_views, k)), {}
        for _ in range(self.rounds):
            G = solve_factored(of_labels, self._total("YtB", M @ (L.T @ B)))
            similar_B = 2 * U_left @ (U_right @ U_right.T @ (U_left.T @ B)) - B.sum(axis=0)
            V = whitened(B @ R + self.beta * k * similar_B)
            fitted = np.zeros_like(B)
            for view, own in enumerate(columns):
                right_sides[view] = self._right_side(X[:, own], B, biases[view])
                total = self._total(f"XtB{view}", right_sides[view])
                self.W_[view] = solve_factored(of_views[view], total)
                projected = X[:, own] @ self.W_[view]
                biases[view] = self.xi * (projected - B).mean(axis=0)
                fitted += projected - biases[view]
            UtV = U_right.T @ (U_left.T @ V)
            similar_V = 2 * U_left @ (U_right @ self._total("UtV", UtV))
            similar_V -= self._total("sum_V", V.sum(axis=0))
            label_term = self.alpha * L @ (M.T @ G)
            B = np.sign(V @ R.T + label_term + self.beta * k * similar_V + self.xi * fitted)
            R = self._rotation(V.T @ B, R, L.shape[1])
        self._keep(YtB=M @ (L.T @ B), UtV=UtV, sum_V=V.sum(axis=0))
        for view, own in enumerate(columns):
            self._keep(**{f"XtB{view}": self._right_side(X[:, own], B, biases[view])})
        share = _NEW_SHARE if self.codes_ else 1.0
        self.thresholds_ = share * biases + (1 - share) * self.thresholds_
        self.codes_.append(B.astype(np.int8))

    def _label_map(self) -> np.ndarray:
        """Return the M (features, classes) for which {XᵀX}M + ηM({LᵀL} + γI) = (1 + η){XᵀL}."""
        of_features, P = linalg.eigh(self.sums_["XtX"], driver="evd", check_finite=False)
        of_labels, Q = np.linalg.eigh(self.sums_["LtL"])
        scales = of_features[:, None] + self.eta * (of_labels + self.gamma)
        return (1 + self.eta) * P @ (P.T @ self.sums_["XtL"] @ Q / scales) @ Q.T

    def _scaled(self, L: np.ndarray, M: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return two factors of U: Y with columns of unit length, or with such rows if mended."""
        if self.mended:
            lengths = np.sqrt(np.vecdot(L @ (M.T @ M), L).clip(min=_LEAST_LENGTH**2))
            return L / lengths[:, None], M.T
        return L, M.T / np.sqrt(np.vecdot(M @ (L.T @ L), M).clip(min=_LEAST_LENGTH**2))

    def _right_side(self, X: np.ndarray, B: np.ndarray, bias: np.ndarray) -> np.ndarray:
        return X.T @ (B + bias if self.mended else B - bias)

    def _rotation(self, VtB: np.ndarray, R: np.ndarray, n_classes: int) -> np.ndarray:
        A, _, Ct = np.linalg.svd(VtB)
        if self.mended:
            return (A @ Ct).T
        if n_classes == self.n_bits:
            return R
        return A @ Ct if n_classes > self.n_bits else A.T @ Ct.T

    def _random_start(self, n: int) -> tuple[np.ndarray, np.ndarray]:
        return self._random_codes(n), random_rotation(self.n_bits, self.rng_)

    def _linear_form(self, view: int) -> LinearForm:
        weights, offset = self.W_[view], -self.thresholds_[view]
        return LinearForm(weights.astype(self.dtype_), offset.astype(self.dtype_))
