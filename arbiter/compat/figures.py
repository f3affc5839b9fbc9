"""Tallies, and Elo as the peers print it: unregularised, so that it may be `inf` or `nan`."""

from collections.abc import Sequence
from math import copysign, erf, inf, log10, nan, sqrt

from msgspec import Struct

from arbiter.stats.elo import Z_95
from arbiter.stats.sample import NELO_PER_DEVIATION

HALF_POINTS = {"1-0": 2, "1/2-1/2": 1, "0-1": 0}  # White's.


class Figures(Struct, frozen=True):
    score: float
    elo: float
    elo_margin: float
    nelo: float
    nelo_margin: float
    los: float


def figures(counts: Sequence[int], z: float = Z_95) -> Figures:
    """From (losses, draws, wins), or from the five counts of pairs."""
    size, top = sum(counts), len(counts) - 1
    if not size:
        return Figures(nan, nan, nan, nan, nan, nan)
    score = sum(place * count for place, count in enumerate(counts)) / (top * size)
    variance = sum(count * (place / top - score) ** 2 for place, count in enumerate(counts)) / size
    error, deviation = sqrt(variance / size), sqrt(variance * top / 2)
    return Figures(
        score,
        _elo(score),
        (_elo(score + z * error) - _elo(score - z * error)) / 2,
        NELO_PER_DEVIATION * ratio(score - 0.5, deviation),
        NELO_PER_DEVIATION * ratio(z * error, deviation),
        (1 + erf(ratio(score - 0.5, error * sqrt(2)))) / 2,
    )


def ratio(part: float, whole: float) -> float:
    """Division as C does it."""
    return part / whole if whole else copysign(inf, part) if part else nan


def _elo(score: float) -> float:
    if 0 < score < 1:
        return -400 * log10(1 / score - 1)
    return -inf if score == 0 else inf if score == 1 else nan
