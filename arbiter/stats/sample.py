"""Counts of results as a sample of scores."""

from collections.abc import Sequence
from math import log
from operator import mul

from msgspec import Struct

EMPTY_BIN = 0.001  # This stands for a count of 0, as in fishtest, so that no variance or likelihood is 0.
NELO_PER_DEVIATION = 800 / log(10)

_SCORES = {3: (0.0, 0.5, 1.0), 5: (0.0, 0.25, 0.5, 0.75, 1.0)}


class Sample(Struct, frozen=True):
    scores: Sequence[float]
    shares: Sequence[float]  # These are the frequencies of the scores. All are positive, and their sum is 1.
    size: float
    games_each: int

    @classmethod
    def of(cls, counts: Sequence[float]) -> "Sample":
        """Make a sample from (losses, draws, wins), or from the numbers of pairs that scored 0, 0.5, 1, 1.5 and 2."""
        filled = [count or EMPTY_BIN for count in counts]
        size = sum(filled)
        return cls(_SCORES[len(counts)], [count / size for count in filled], size, len(counts) // 2)


def mean_and_variance(scores: Sequence[float], shares: Sequence[float]) -> tuple[float, float]:
    mean = sum(map(mul, scores, shares))
    variance = 0.0
    for index, score in enumerate(scores):
        variance += shares[index] * (score - mean) * (score - mean)
    return mean, variance
