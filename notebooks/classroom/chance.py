"""How much of a result could be luck."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist, fmean, stdev
from typing import NamedTuple


class Estimate(NamedTuple):
    """An average, and the half-width of its 95% confidence interval."""

    mean: float
    margin: float

    def __repr__(self) -> str:
        return f"{self.mean:.3f} ± {self.margin:.3f}"


def estimate(samples: Sequence[float]) -> Estimate:
    """Average many independent samples."""
    return Estimate(fmean(samples), 1.96 * stdev(samples) / sqrt(len(samples)))


def p_value(chi_squared: float, cards: int = 52) -> float:
    """How often a fair shuffle's card-by-place table scores at least this much.

    A shuffle fills each row and column exactly once, so the score is not the textbook
    one: it is cards / (cards - 1) times a chi-squared variable with (cards - 1) ** 2
    degrees of freedom. The cube root of that is very nearly normal (Wilson-Hilferty).
    """
    variance = 2 / (9 * (cards - 1) ** 2)
    root = (chi_squared / (cards * (cards - 1))) ** (1 / 3)
    return 1 - NormalDist(1 - variance, sqrt(variance)).cdf(root)
