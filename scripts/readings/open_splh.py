"""SPLH with a switch for each point that the paper leaves open."""

from dataclasses import dataclass

import numpy as np

from splh_bench.hashing.algebra import share_a_class, sign
from splh_bench.hashing.splh import REFERENCE_BITS, SPLH, pair_gradient
from splh_bench.hashing.splh_literal import update_codes, update_linkage, update_map


@dataclass(eq=False, kw_only=True)
class OpenSPLH(SPLH):
    """Table III's parameters stay as they are. `eta` is the step at 32 bits."""

    start_W: str = "unit columns"
    labels: str = "signs"
    start_B: str = "labels"
    start_V: str = "labels"
    order: str = "in turn"
    pairs: str = "each once"
    residual: str = "Eq. 7"
    weights: str = "Eq. 8"
    eta_falls_as: float = 1.0

    def _start(self) -> None:
        super()._start()
        self.W_ *= {"unit columns": 1, "normal": self.n_features_in_**0.5}[self.start_W]
        self.V_ = self.rng_.standard_normal((self.n_t, self.r))
        self.B_ = sign(self.rng_.standard_normal((self.n_t, self.n_bits)))

    def _update(self, X: np.ndarray, y: np.ndarray) -> None:
        if n_new := y.shape[1] - len(self.C_):
            self.C_ = np.vstack([self.C_, self.rng_.standard_normal((n_new, self.r))])
        self.n_chunks_ += 1
        if self.n_chunks_ == 1:
            return
        F = np.tanh(X @ self.W_)
        gradient = np.zeros_like(F)
        if self.lambda1:
            B = self._link({"signs": 2.0 * y - 1, "indicators": 1.0 * y}[self.labels], F)
            gradient += {"Eq. 8": self.lambda1, "Eq. 24": 1}[self.weights] * (F - B)
        if self.lambda2:
            gradient += self.lambda2 * self._by_pairs(X, F, share_a_class(y, y))
        step = self.eta * (REFERENCE_BITS / self.n_bits) ** self.eta_falls_as
        self.W_ -= X.T @ (step * gradient * (1 - F * F))

    def _link(self, L: np.ndarray, F: np.ndarray) -> np.ndarray:
        U, LC = self.U_, L @ self.C_
        V = {"labels": LC, "carried": self.V_[: len(L)]}[self.start_V]
        start = {"labels": LC @ U.T, "hash": F, "carried": self.B_[: len(L)]}[self.start_B]
        self.B_ = B = update_codes(sign(start).astype(float), LC, U, V, F)
        self.C_ = update_map(L, B @ U, V, self.sigma)
        if self.order == "in turn":  # otherwise at once, as the superscripts of Eqs. 17–19 have it
            LC = L @ self.C_
        self.U_ = update_map(B, LC, V, self.sigma)
        self.V_ = update_linkage(LC, B @ (self.U_ if self.order == "in turn" else U))
        return B

    def _by_pairs(self, X: np.ndarray, F: np.ndarray, similar: np.ndarray) -> np.ndarray:
        weights = self._pair_weights(similar).astype(F.dtype)
        if self.residual == "Eq. 7":
            return pair_gradient(F, similar, weights)
        targets = np.where(similar, self.n_bits, -self.n_bits).astype(F.dtype)
        residuals = X @ X.T - {"Eq. 27": 0, "Eq. 27 with k": targets}[self.residual]
        return ((weights + weights.T) * residuals) @ F

    def _pair_weights(self, similar: np.ndarray) -> np.ndarray:
        """How often each ordered pair stands in the batches of Eq. 5."""
        once = np.triu(np.ones_like(similar), 1)
        match self.pairs:
            case "each once":
                return once
            case "both ways":
                return np.ones_like(similar)
            case "as many of each kind":
                share = (once & similar).sum() / max((once & ~similar).sum(), 1)
                return once & (similar | (self.rng_.random(similar.shape) < share))
            case "one of each kind":
                tickets, chosen = 1 + self.rng_.random(similar.shape), np.zeros_like(similar)
                for kind in (similar, ~similar):
                    chosen[np.arange(len(kind)), (tickets * kind).argmax(axis=1)] = True
                return chosen
            case "neighbours":
                return np.eye(len(similar), k=1, dtype=bool)
        raise ValueError(f"Unknown pairs: {self.pairs}")
