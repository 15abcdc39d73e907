"""DOCH (Zhan, Wang, Sun, Wu, Luo and Xu, "Discrete Online Cross-Modal Hashing", 2022)."""

from dataclasses import dataclass

import numpy as np

from splh_bench.baselines.learned_codes import LearnedCodes, padded
from splh_bench.baselines.likelihood_sweep import sweep
from splh_bench.hashing.learner import Views
from splh_bench.hashing.maths.algebra import share_a_class
from splh_bench.hashing.parameters import Auto, Count, NonNegative, Positive

_ALPHA_BY_BITS = {8: 0.45, 16: 0.35, 32: 0.25, 64: 0.15, 128: 0.1}
_SWEEPS = 3


@dataclass(eq=False, kw_only=True)
class DOCH(LearnedCodes):
    """A chunk's codes are set against a sample of every earlier chunk, and predict the labels.

    It keeps all codes and labels, and a chunk costs more the later it comes.

    Parameters
    ----------
    alpha : scale of the inner products. "auto" takes the authors' value for the code length, and
        interpolates between their lengths.
    theta : weight of the label term.
    n_compared : how many pairs of each earlier chunk a sweep draws.
    rounds : of three sweeps each.
    """

    alpha: Positive | Auto = "auto"
    theta: NonNegative = 0.1
    n_compared: Count = 50
    rounds: Count = 7

    def _start(self) -> None:
        super()._start()
        self.labels_: list[np.ndarray] = []

    def _update(self, views: Views, y: np.ndarray) -> None:
        L, alpha = y.astype(float), self._alpha()
        B, P = self._random_start(*L.shape)
        for _ in range(self.rounds):
            label_term = 2 * self.theta * L @ P.T, 2 * self.theta * P @ P.T
            for _ in range(_SWEEPS):
                anchors, their_labels = self._draw_anchors(B, y)
                B = sweep(B, anchors, share_a_class(y, their_labels), alpha, label_term)
            P = np.linalg.lstsq(self._total("BtB", B.T @ B), self._total("BtL", B.T @ L))[0]
        self._keep(BtB=B.T @ B, BtL=B.T @ L)
        self._store(views, B)
        self.labels_.append(y.copy())

    def _finish(self) -> None:
        self._fit_views(ridge=0)

    def _alpha(self) -> float:
        if self.alpha != "auto":
            return float(self.alpha)
        lengths, values = zip(*_ALPHA_BY_BITS.items(), strict=True)
        return float(np.interp(np.log2(self.n_bits), np.log2(lengths), values))

    def _random_start(self, n: int, n_classes: int) -> tuple[np.ndarray, np.ndarray]:
        return self._random_codes(n), self.rng_.standard_normal((self.n_bits, n_classes))

    def _draw_positions(self, size: int) -> np.ndarray:
        return self.rng_.choice(size, min(self.n_compared, size), replace=False)

    def _draw_anchors(self, B: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return codes and labels from every earlier chunk. The first chunk draws its own."""
        codes, labels = self.codes_ or [B], self.labels_ or [y]
        # Chunks of one length share their positions. The end of a task leaves a shorter one.
        at = {size: self._draw_positions(size) for size in dict.fromkeys(map(len, codes))}
        drawn = [chunk[at[len(chunk)]] for chunk in labels]
        anchors = np.concatenate([chunk[at[len(chunk)]] for chunk in codes]).astype(float)
        return anchors, np.concatenate([padded(one, (len(one), y.shape[1])) for one in drawn])
