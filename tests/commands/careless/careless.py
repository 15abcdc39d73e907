"""Methods with the habits of real code, and bad methods that a protocol ought to expose."""

from dataclasses import dataclass

import numpy as np

from splh_bench import LinearForm, OnlineHasher

SHOWN = []
"""The features that any `Watcher` has been given, unless the module has been imported anew."""


@dataclass(eq=False, kw_only=True)
class Careful(OnlineHasher):
    """A ridge regression onto random codewords, from running sums."""

    def _start(self):
        super()._start()
        self.words_ = self.rng_.choice([-1.0, 1.0], (20, self.n_bits))
        self.gram_, self.sums_ = np.eye(self.n_features_in_), np.zeros(self.W_.shape)

    def _chunk_size(self):
        return 70  # so that samples wait at every checkpoint

    def _update(self, X, y):
        self.gram_ += X.T @ X
        self.sums_ += X.T @ self.words_[y]
        self.W_[:] = np.linalg.solve(self.gram_, self.sums_)
        self._report(loss=np.mean((X @ self.W_ - self.words_[y]) ** 2), size=np.abs(self.W_).mean())


@dataclass(eq=False, kw_only=True)
class Closures(Careful):
    def _start(self):
        super()._start()
        weights = self.W_
        self.steps_ = {"learn": lambda X, y: Careful._update(self, X, y)}
        self.forward_ = lambda X: X @ weights

    def _update(self, X, y):
        self.steps_["learn"](X, y)

    def _project(self, X):
        return self.forward_(X)


class Compiled:
    """Like a compiled function, it is not copied."""

    def __init__(self, function):
        self.function = function

    def __deepcopy__(self, memo):
        return self


@dataclass(eq=False, kw_only=True)
class Uncopied(Careful):
    def _start(self):
        super()._start()
        self.forward_ = Compiled(lambda X: X @ self.W_)

    def _chunk_size(self):
        return 50

    def _project(self, X):
        return self.forward_.function(X)


def doubled_in_place(X):
    X *= 2
    X[:, :5] = 0
    return X


@dataclass(eq=False, kw_only=True)
class InPlace(Careful):
    copies: bool = False

    def _linear_form(self):
        if self.copies:
            return LinearForm(self.W_, None, lambda X: doubled_in_place(X.copy()))
        return LinearForm(self.W_, None, doubled_in_place)


@dataclass(eq=False, kw_only=True)
class Watcher(Careful):
    """It learns from all that it was ever shown, and writes down what that was."""

    def _update(self, X, y):
        with open(f"shown-{self.random_state}", "ab") as file:  # noqa: PTH123
            file.write(X.tobytes())
        SHOWN.append(len(X))
        assert sum(SHOWN) <= self.n_samples_seen_ + 70 * 6  # a checkpoint learns what waits
        super()._update(X, y)


@dataclass(eq=False, kw_only=True)
class TwoBits(Careful):
    def transform(self, X):
        return super().transform(X) & (np.arange(self.n_bits) < 2)


@dataclass(eq=False, kw_only=True)
class Scrambler(Careful):
    """Each of its hash functions has its bits in another order and sign."""

    def _finish(self):
        rng = np.random.default_rng(self.n_samples_seen_)
        self.W_ = rng.permutation(self.W_ * rng.choice([-1, 1], self.n_bits), axis=1)


@dataclass(eq=False, kw_only=True)
class Forgetter(Careful):
    def _update(self, X, y):
        self.gram_, self.sums_ = np.eye(len(self.gram_)), 0 * self.sums_
        super()._update(X, y)


@dataclass(eq=False, kw_only=True)
class Memoriser(Careful):
    """A sample that it has seen gets its label's codeword. So does a query, by a classifier."""

    def _start(self):
        super()._start()
        self.seen_ = {}

    def _update(self, X, y):
        super()._update(X, y)
        self.seen_ |= dict(zip((row.tobytes() for row in X), y.tolist(), strict=True))

    def _project(self, X):
        values = X @ self.W_
        for i, row in enumerate(X):
            if row.tobytes() in self.seen_:
                values[i] = self.words_[self.seen_[row.tobytes()]]
        return values


@dataclass(eq=False, kw_only=True)
class Voter(Careful):
    """It gives every item the codeword of the nearest class that it knows."""

    def _project(self, X):
        words = self.words_[: len(self.classes_)]
        return words[(X @ self.W_ @ words.T).argmax(axis=1)]


@dataclass(eq=False, kw_only=True)
class Idle(OnlineHasher):
    rate: float = 1.0

    def _update(self, X, y):
        pass
