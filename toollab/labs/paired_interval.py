"""The interval for a paired difference that agrees with McNemar's exact test.

It is Fay and Lumbard's melded interval. The difference is (the share of cases on which two
variants differ) × (twice the share of those that the second wins, less one). Each share has an
exact bound that follows a beta distribution, and an edge is a quantile of their product.
"""

from bisect import bisect_left
from itertools import accumulate
from math import comb, exp, log, sqrt

TAIL = 0.025
SLICES_OF_WINS, SLICES_OF_DIFFERING, HALVINGS = 400, 60, 24


def chance_of_so_many(wins: int, losses: int) -> float:
    """How often fair coins would give at least this many wins."""
    flips = wins + losses
    return float(sum(comb(flips, k) for k in range(losses + 1)) / 2**flips)


def lower_edge(wins: int, losses: int, total: int) -> float:
    """It is above zero exactly when `chance_of_so_many` is under 2.5%."""
    differing, below_zero = wins + losses, chance_of_so_many(wins, losses)
    if below_zero < TAIL:
        shares = _Beta(differing, total - differing + 1, 0, 1, SLICES_OF_DIFFERING)
        won = _Beta(wins, losses + 1, 0.5, 1, SLICES_OF_WINS)
        low, high, wanted = 0.0, 1.0, (TAIL - below_zero) / (1 - below_zero)
    else:
        if not wins:  # then every case that differs may be a loss
            return -_Beta(differing + 1, total - differing, 0, 1, SLICES_OF_WINS).quantile(1 - TAIL)
        shares = _Beta(differing + 1, total - differing, 0, 1, SLICES_OF_DIFFERING)
        won = _Beta(wins, losses + 1, 0, 0.5, SLICES_OF_WINS)
        low, high, wanted = -1.0, 0.0, TAIL / below_zero
    for _ in range(HALVINGS):
        edge = (low + high) / 2
        below = sum(weight * won.below((edge / share + 1) / 2) for share, weight in shares.slices)
        low, high = (edge, high) if below < wanted else (low, edge)
    return (low + high) / 2


class _Beta:
    """The part of a beta distribution between two points, in slices whose weights add up to 1."""

    def __init__(self, a: int, b: int, start: float, end: float, count: int) -> None:
        mean, reach = a / (a + b), 9 * sqrt(a * b / (a + b + 1)) / (a + b)
        self._start = max(start, mean - reach)
        self._width = (min(end, mean + reach) - self._start) / count
        if not b:  # all of it is at 1
            self.slices, self._sums = [(1.0, 1.0)], [0.0, 1.0]
            return
        points = [self._start + (place + 0.5) * self._width for place in range(count)]
        logs = [(a - 1) * log(x) + (b - 1) * log(1 - x) for x in points]
        peak = max(logs)
        heights = [exp(one - peak) for one in logs]
        area = sum(heights)
        self.slices = [(x, height / area) for x, height in zip(points, heights, strict=True)]
        self._sums = [0.0, *accumulate(weight for _, weight in self.slices)]

    def below(self, x: float) -> float:
        place = (x - self._start) / self._width
        if not 0 < place < len(self.slices):
            return float(place > 0)
        return self._sums[int(place)] + place % 1 * self.slices[int(place)][1]

    def quantile(self, chance: float) -> float:
        place = bisect_left(self._sums, chance) - 1
        within = (chance - self._sums[place]) / self.slices[place][1]
        return self._start + (place + within) * self._width
