"""Round lengths for the parts of a stream, so that chunks and checkpoints end together."""

import math


def round_tenth(length: int) -> int:
    """Return the number of the series 1, 2, 5, 10, 20, … that is nearest to a tenth of `length`."""
    power = 10 ** max(len(str(length)) - 2, 0)
    series = (power * factor for factor in (1, 2, 5, 10))
    return min(series, key=lambda number: abs(math.log(10 * number / max(length, 1))))
