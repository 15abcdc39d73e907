"""A control for cross-modal methods: random codewords, and a ridge regression for each view."""

from dataclasses import dataclass

import numpy as np

from splh_bench.baselines.learned_codes import LearnedCodes
from splh_bench.hashing.learner import Views
from splh_bench.hashing.maths.codewords import add_random_codewords
from splh_bench.hashing.parameters import Positive


@dataclass(eq=False, kw_only=True)
class CodewordRidge(LearnedCodes):
    """A pair's code is its class's random codeword, or the majority of its labels' codewords.

    A method that does not beat it gains nothing from how it learns its codes. `xi` is the ridge.
    """

    xi: Positive = 1.0

    def _start(self) -> None:
        super()._start()
        self.codewords_ = np.empty((0, self.n_bits))

    def _update(self, views: Views, y: np.ndarray) -> None:
        self.codewords_ = add_random_codewords(self.codewords_, y.shape[1], self.rng_)
        self._store(views, np.sign(y @ self.codewords_))

    def _finish(self) -> None:
        self._fit_views(self.xi)
