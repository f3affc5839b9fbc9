"""Computes Elo as the peers print it. Unlike ours, their figures may be `inf` or `nan`."""

from collections.abc import Sequence
from math import copysign, erf, inf, log10, nan, sqrt

from msgspec import Struct

from arbiter.stats.elo import Z_95
from arbiter.stats.sample import NELO_PER_DEVIATION


class EloFigures(Struct, frozen=True, kw_only=True):
    elo: float
    elo_margin: float
    nelo: float
    nelo_margin: float
    los: float


def figures(counts: Sequence[int], z: float = Z_95) -> EloFigures:
    """Compute the figures from (losses, draws, wins), or from the five counts of pairs."""
    size, top = sum(counts), len(counts) - 1
    if not size:
        return EloFigures(elo=nan, elo_margin=nan, nelo=nan, nelo_margin=nan, los=nan)
    score = sum(place * count for place, count in enumerate(counts)) / (top * size)
    variance = sum(count * (place / top - score) ** 2 for place, count in enumerate(counts)) / size
    error, deviation = sqrt(variance / size), sqrt(variance * top / 2)
    return EloFigures(
        elo=_elo(score),
        elo_margin=(_elo(score + z * error) - _elo(score - z * error)) / 2,
        nelo=NELO_PER_DEVIATION * ratio(score - 0.5, deviation),
        nelo_margin=NELO_PER_DEVIATION * ratio(z * error, deviation),
        los=(1 + erf(ratio(score - 0.5, error * sqrt(2)))) / 2,
    )


def ratio(part: float, whole: float) -> float:
    """Divide as C does, giving `inf` or `nan` where Python would raise."""
    return part / whole if whole else copysign(inf, part) if part else nan


def _elo(score: float) -> float:
    if 0 < score < 1:
        return -400 * log10(1 / score - 1)
    return -inf if score == 0 else inf if score == 1 else nan
