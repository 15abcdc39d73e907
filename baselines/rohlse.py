"""ROHLSE (Li, Shu, Yu and Wu, "Robust Online Hashing with Label Semantic Enhancement", 2024).

The labels L are split into a low-rank part Y = MZ, which both views' kernel features Φ predict, and
a sparse error E. The codes follow G, which is L − E with unit rows.

The released code fits its kernel to the whole stream before that arrives, and thresholds each bit
at its mean over the batch that is being encoded. Here the kernel is fitted to the chunks that hold
the first `n_anchors` pairs, and the threshold is 0.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from splh_bench.baselines.learned_codes import LearnedCodes, padded, whitened
from splh_bench.hashing.anchors import Kernel, gaussian_features, mean_squared_distance
from splh_bench.hashing.learner import Views
from splh_bench.hashing.linear_form import LinearForm
from splh_bench.hashing.maths.algebra import factor_ridge, solve_factored
from splh_bench.hashing.parameters import Count, CountOrZero, NonNegative, Positive

_GROWTH, _LARGEST_PENALTY = 1.21, 1e6


def centred_features(
    X: np.ndarray, anchors: np.ndarray, scale: float, mean: np.ndarray
) -> np.ndarray:
    return gaussian_features(X, anchors, scale) - mean


def principal_components(X: np.ndarray, count: int) -> np.ndarray:
    """Return X times its top directions, each signed so that its largest entry is positive."""
    centred, d = X - X.mean(axis=0), X.shape[1]
    top = max(d - count, 0), d - 1
    directions = linalg.eigh(centred.T @ centred, subset_by_index=top)[1][:, ::-1]
    largest = directions[np.abs(directions).argmax(axis=0), np.arange(directions.shape[1])]
    return padded(X @ (directions * np.sign(largest)), (len(X), count))


def shrink_singular_values(matrix: np.ndarray, amount: float) -> np.ndarray:
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    return left * np.maximum(values - amount, 0) @ right


def shrink_entries(matrix: np.ndarray, amount: float) -> np.ndarray:
    return np.sign(matrix) * np.maximum(np.abs(matrix) - amount, 0)


def _unit_rows(matrix: np.ndarray) -> np.ndarray:
    return matrix / (np.linalg.norm(matrix, axis=1, keepdims=True) + 1e-8)


@dataclass(eq=False, kw_only=True)
class ROHLSE(LearnedCodes):
    """Meant for noisy labels. The defaults are its authors' for MIRFlickr.

    Parameters
    ----------
    alpha, beta : weights of Y's rank, and of the error beside it.
    gamma, mu, phi : weights of Y's self-expression, of its prediction and of quantisation.
    lam : ridge on the maps from Φ.
    n_anchors : of each view's Gaussian kernel. 0 takes the features as they are.
    rounds : of the updates on each chunk.
    mended : count a chunk once in the sums, where the released code counts it once a round.
    """

    alpha: NonNegative = 1.0
    beta: NonNegative = 0.1
    gamma: NonNegative = 1.0
    mu: Positive = 0.1
    lam: Positive = 0.01
    phi: NonNegative = 0.001
    n_anchors: CountOrZero = 1000
    rounds: Count = 10
    mended: bool = False

    def _start(self) -> None:
        super()._start()
        self.kernels_: list[Kernel] = []

    def _chunk_size(self) -> int:
        """The first chunks wait until there are enough pairs for the anchors."""
        n_t = super()._chunk_size()
        return n_t * (1 if self.kernels_ else max(-(-self.n_anchors // n_t), 1))

    def _update(self, views: Views, y: np.ndarray) -> None:
        if not self.kernels_:
            self.kernels_ = [self._fit_kernel(X) for X in views]
        n_t = super()._chunk_size()
        for start in range(0, len(y), n_t):
            rows = slice(start, start + n_t)
            pairs = zip(views, self.kernels_, strict=True)
            features = [centred_features(X[rows], *kernel).astype(float) for X, kernel in pairs]
            self._learn_chunk(features, y[rows].astype(float))

    def _fit_kernel(self, X: np.ndarray) -> Kernel:
        anchors = X[self.rng_.permutation(len(X))[: self.n_anchors]]
        scale = 2 * mean_squared_distance(X, anchors)
        return anchors, scale, gaussian_features(X, anchors, scale).mean(axis=0)

    def _learn_chunk(self, features: Views, L: np.ndarray) -> None:
        k, counts_once = self.n_bits, self.mended or not self.codes_
        self._keep(**{f"XtX{view}": Phi.T @ Phi for view, Phi in enumerate(features)})
        grams = [self.sums_[f"XtX{view}"].copy() for view in range(self.n_views)]
        factors = [factor_ridge(gram, self.lam / self.mu) for gram in grams]

        def predicted(Y: np.ndarray) -> np.ndarray:
            """Return Σ ΦₘQₘ, for the maps Qₘ that are fitted to the sums and this chunk's Y."""
            total = np.zeros_like(Y)
            for view, Phi in enumerate(features):
                total += Phi @ solve_factored(factors[view], self._total(f"C{view}", Phi.T @ Y))
            return total

        V = np.mean([principal_components(Phi, k) for Phi in features], axis=0)
        split, G, prediction = _LabelSplit(L), _unit_rows(L), predicted(L)
        for _ in range(self.rounds):
            K = self._total("K", G.T @ V)
            B = np.where(self.phi * V + k * G @ K >= 0, 1.0, -1.0)
            split.step(prediction, self)
            prediction = predicted(split.Y)
            if not counts_once:
                self._keep_sums(G.T @ V, features, split.Y)
            G = _unit_rows(L - split.E)
            V = whitened(k * G @ (G.T @ B) + self.phi * B)
        if counts_once:
            self._keep_sums(G.T @ V, features, split.Y)
        self._keep(**{f"XtB{view}": Phi.T @ B for view, Phi in enumerate(features)})
        self.codes_.append(B.astype(np.int8))

    def _keep_sums(self, K: np.ndarray, features: Views, Y: np.ndarray) -> None:
        self._keep(K=K, **{f"C{view}": Phi.T @ Y for view, Phi in enumerate(features)})

    def _finish(self) -> None:
        self._fit_views(self.lam)

    def _linear_form(self, view: int) -> LinearForm:
        return LinearForm(self.W_[view], None, centred_features, self.kernels_[view])


class _LabelSplit:
    """The augmented Lagrangian for L = Y + E and Y = N, with multipliers F₁, F₂ and penalty ρ."""

    def __init__(self, L: np.ndarray) -> None:
        self.L, self.rho = L, 1.0
        self.M = self.N = self.Y = principal_components(L, L.shape[1])
        self.E = self.F1 = self.F2 = np.zeros_like(L)

    def step(self, prediction: np.ndarray, weights: ROHLSE) -> None:
        L, M, rho, gamma = self.L, self.M, self.rho, weights.gamma
        r = rho + 2 * weights.mu + gamma
        T = weights.mu * prediction + (rho * (L - self.E + self.N) + self.F1 - self.F2) / 2
        Z = linalg.pinv(r * M.T @ M) @ (M.T @ (T + gamma * M))
        self.M = T @ Z.T @ linalg.pinv(r * Z @ Z.T + gamma * (np.eye(len(Z)) - Z))
        self.Y = self.M @ Z
        self.N = shrink_singular_values(self.Y + self.F2 / rho, weights.alpha / rho)
        self.E = shrink_entries(L - self.Y + self.F1 / rho, weights.alpha * weights.beta / rho)
        self.F1 = self.F1 + rho * (L - self.Y - self.E)
        self.F2 = self.F2 + rho * (self.Y - self.N)
        self.rho = min(_GROWTH * rho, _LARGEST_PENALTY)
