"""How sure a small sample lets us be. All intervals are 95%.

SciPy would double the install, and has no interval that agrees with McNemar's exact test.
"""

from bisect import bisect_left
from dataclasses import dataclass, field
from itertools import accumulate
from math import comb, exp, log, sqrt

Z = 1.959964

TAIL = 0.025
SLICES_OF_WINS, SLICES_OF_DIFFERING, HALVINGS = 400, 60, 24


@dataclass(frozen=True)
class Rate:
    """`count` out of `total`, with its share as `value` and its 95% `interval`."""

    count: int
    total: int
    mixture: str = field(default="", compare=False)  # who replied, if it was not one model
    tasks: int | None = None  # how many different ones were tried, if each was tried many times
    left_out: str = field(default="", compare=False)  # what is in neither number

    @property
    def value(self) -> float:
        """The share, from 0 to 1, or NaN if there was nothing to count."""
        return self.count / self.total if self.total else float("nan")

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's interval, which stays honest near 0% and 100%."""
        if not self.total:
            return 0.0, 1.0
        size = self.tasks or self.total  # trying a task again says nothing of other tasks
        count = self.count * size / self.total
        centre = (count + Z**2 / 2) / (size + Z**2)
        reach = Z * sqrt(count * (1 - self.value) + Z**2 / 4) / (size + Z**2)
        return max(0.0, centre - reach), min(1.0, centre + reach)

    def __repr__(self) -> str:
        low, high = self.interval
        percent = f" = {self.value:.0%} ({low:.0%} to {high:.0%})" if self.total else ""
        mixed = f" [mixed replies: {self.mixture}]" if self.mixture else ""
        return f"{self.count}/{self.total}{percent}{mixed}{_beside(self.left_out)}"

    @property
    def fraction(self) -> str:
        """For a chart, whose caption explains the star."""
        return f"{self.count}/{self.total}{'*' if self.left_out else ''}"


@dataclass(frozen=True)
class Comparison:
    """Two variants on the same questions. Only the questions where they differ tell them apart."""

    first: str
    second: str
    only_first: int  # questions that the first got right and the second wrong
    only_second: int
    total: int
    left_out: str = field(default="", compare=False)
    cases: str = field(default="questions", compare=False)  # what was counted

    @property
    def difference(self) -> float:
        """The second's share of right answers, less the first's."""
        return (self.only_second - self.only_first) / self.total

    @property
    def interval(self) -> tuple[float, float]:
        """An exact interval for the difference. It leaves out zero only if p is under 0.05."""
        lost, gained = self.only_first, self.only_second
        return lower_edge(gained, lost, self.total), -lower_edge(lost, gained, self.total)

    @property
    def p_value(self) -> float:
        """McNemar's exact test: how often coin flips would split the differences this unevenly."""
        fewer, more = sorted((self.only_first, self.only_second))
        return min(1.0, 2 * chance_of_so_many(more, fewer))

    def __repr__(self) -> str:
        low, high = map(_points, self.interval)
        verdict = "unlikely to be chance" if self.p_value < 0.05 else "could be chance"
        digits = 5 if round(self.p_value, 3) == 0.05 else 3  # to show which side of the line
        p_value = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.{digits}f}"
        cases = self.cases.removesuffix("s") if self.total == 1 else self.cases
        return (
            f"From {self.first} to {self.second}, on {self.total} {cases}{_beside(self.left_out)}: "
            f"{self.only_second} fixed, {self.only_first} broken.\n"
            f"{100 * self.difference:+.0f} points ({low} to {high}), {p_value}: {verdict}."
        )


def _points(edge: float) -> str:
    """Rounding must not hide on which side of zero it is."""
    points = 100 * edge
    return f"{points:+.0f}" if abs(points) >= 1 else f"{points:+.1g}"


def _beside(left_out: str) -> str:
    return f" [left out: {left_out}]" if left_out else ""


def chance_of_so_many(wins: int, losses: int) -> float:
    """How often fair coins would give at least this many wins."""
    flips = wins + losses
    return float(sum(comb(flips, k) for k in range(losses + 1)) / 2**flips)


def lower_edge(wins: int, losses: int, total: int) -> float:
    """Of Fay and Lumbard's interval. It is above zero just when `chance_of_so_many` is under 2.5%.

    The difference is (the share of cases on which two variants differ) × (twice the share of those
    that the second wins, less one). Each share has an exact bound that follows a beta
    distribution, and an edge is a quantile of their product.
    """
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
