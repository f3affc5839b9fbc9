"""Elo differences and the likelihood of superiority, from counts."""

from collections.abc import Sequence
from math import erf, log10, sqrt

from msgspec import Struct

from arbiter.stats.sample import NELO_PER_DEVIATION, Sample, mean_and_variance

Z_95 = 1.959963984540054
HIGHEST_SCORE = 0.999


class Estimate(Struct, frozen=True, kw_only=True):
    """An Elo difference with its 95% interval. A field whose name ends in 95 is half the width of an interval."""

    elo: float
    elo_lo: float
    elo_hi: float
    elo95: float
    nelo: float
    nelo95: float
    los: float


def expected_score(elo: float) -> float:
    return 1 / (1 + 10 ** (-elo / 400))


def elo_of(score: float) -> float:
    """Invert `expected_score`. The result stops at about 1200 Elo either way, so that a perfect score is finite."""
    score = min(max(score, 0.001), HIGHEST_SCORE)
    return 400 * log10(score / (1 - score))


def estimate(counts: Sequence[int]) -> Estimate | None:
    """Estimate Elo from counts as `Sample.of` takes them. Returns None if there are no games."""
    if not any(counts):
        return None
    sample = Sample.of(counts)
    mean, variance = mean_and_variance(sample.scores, sample.shares)
    error = sqrt(variance / sample.size)
    low, high = elo_of(mean - Z_95 * error), elo_of(mean + Z_95 * error)
    return Estimate(
        elo=elo_of(mean),
        elo_lo=low,
        elo_hi=high,
        elo95=(high - low) / 2,
        nelo=NELO_PER_DEVIATION * (mean - 0.5) / sqrt(sample.games_each * variance),
        nelo95=NELO_PER_DEVIATION * Z_95 / sqrt(sample.games_each * sample.size),
        los=(1 + erf((mean - 0.5) / (error * sqrt(2)))) / 2,
    )
