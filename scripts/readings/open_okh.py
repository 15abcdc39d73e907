"""OKH with a switch for each point of its update that we could not check."""

import math
from dataclasses import dataclass

import numpy as np

from splh_bench.baselines.okh import OKH
from splh_bench.compiled import kernel
from splh_bench.hashing.anchors import WIDTH_SAMPLES, gaussian_features
from splh_bench.hashing.maths.algebra import consecutive_similarity


def kernel_features(X: np.ndarray) -> np.ndarray:
    """OKH's own, with their constant. The authors' code shows them, so all readings share them."""
    model = OKH().fit(X[:WIDTH_SAMPLES], np.zeros(WIDTH_SAMPLES, dtype=int))
    features = gaussian_features(X, model.anchors_, model.scale_)
    return np.hstack([features, np.ones((len(X), 1), dtype=X.dtype)])


@kernel
def _learn_pairs(
    rows: np.ndarray,
    X: np.ndarray,
    similar: np.ndarray,
    margins: tuple[float, float],
    rounds_up: bool,
    weakest: bool,
    by_smaller: bool,
    power: float,
    gap: float,
    C: float,
    capped: bool,
) -> None:
    for i in range(0, len(X) - 1, 2):
        u, v = np.dot(rows, X[i]), np.dot(rows, X[i + 1])
        differs = (u > 0) != (v > 0)
        R = differs.sum() - margins[0] if similar[i] else margins[1] - differs.sum()
        n_bits = math.ceil(R) if rounds_up else math.floor(R)
        if n_bits <= 0:
            continue
        offending = np.flatnonzero(differs == similar[i])
        sizes = np.abs(u[offending]), np.abs(v[offending])
        cost = np.minimum(*sizes) if by_smaller else np.maximum(*sizes)
        chosen = offending[np.argsort(cost if weakest else -cost)[:n_bits]]
        loss, squared_norm = R**power, 0.0
        for j in chosen:
            x = X[i] if abs(u[j]) <= abs(v[j]) else X[i + 1]
            loss += gap * min(abs(u[j]), abs(v[j]))
            squared_norm += gap**2 * np.dot(x, x)
        size = min(C, loss / squared_norm) if capped else loss / (squared_norm + 0.5 / C)
        for j in chosen:
            x, score = (X[i], u[j]) if abs(u[j]) <= abs(v[j]) else (X[i + 1], v[j])
            rows[j] += np.float32(-size * gap if score > 0 else size * gap) * x


@dataclass(eq=False, kw_only=True)
class OpenOKH(OKH):
    """It takes `kernel_features`. Table II's C and α stay as they are."""

    similar_within: str = "0"
    dissimilar_beyond: str = "αk"
    bits_flipped: str = "⌈R⌉"
    flips: str = "weakest"
    strength: str = "smaller"
    loss: str = "√R"
    codes: str = "±1"
    step: str = "PA-I"

    def _start(self) -> None:
        self.W_ = np.asfortranarray(self._random_projection(self.n_features_in_))

    def _update(self, X: np.ndarray, y: np.ndarray) -> None:
        distances = {"0": 0.0, "αk": self.alpha * self.n_bits}
        distances["(1−α)k"] = self.n_bits - distances["αk"]
        _learn_pairs(
            self.W_.T,
            X,
            consecutive_similarity(y),
            (distances[self.similar_within], distances[self.dissimilar_beyond]),
            {"⌈R⌉": True, "⌊R⌋": False}[self.bits_flipped],
            {"weakest": True, "strongest": False}[self.flips],
            {"smaller": True, "larger": False}[self.strength],
            {"√R": 0.5, "R": 1.0}[self.loss],
            {"±1": 2.0, "0/1": 1.0}[self.codes],
            self.C,
            {"PA-I": True, "PA-II": False}[self.step],
        )

    def _project(self, X: np.ndarray) -> np.ndarray:
        return X @ self.W_
