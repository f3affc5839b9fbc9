"""How many more games an SPRT is likely to need.

The log-likelihood ratio is a random walk between two bounds. Measure time so that the walk's variance grows by 1 in a
unit. Its drift is then -1/2 under H0 and +1/2 under H1, and Wald's formula gives the expected time to a bound. The
size of a step comes from the results so far. So does the drift, but an early one is mostly noise, and taken at face
value it would promise a verdict far too soon. It is therefore drawn toward 0, unless it stands out from the noise.
"""

from collections.abc import Sequence
from math import ceil, exp, expm1

from arbiter.config.tables.sprt import Sprt
from arbiter.stats.bayeselo import ratio_under
from arbiter.stats.sprt import SprtStatus

_FEWEST_GAMES = 20
_NOISE = 4  # A ratio counts as noise up to two standard deviations, and this is their square.


def games_to_verdict(test: Sprt, status: SprtStatus, counts: Sequence[int]) -> int | None:
    """Estimate the games that are still needed, from counts as `judge` takes them. None means that it is too early."""
    if status.verdict:
        return 0
    samples, games_each, llr = sum(counts), 2 if test.pairs else 1, status.llr
    if samples * games_each < _FEWEST_GAMES:
        return None
    variance = _step_variance(test, counts)
    if variance < 1e-18:  # All results were alike, so the ratio moves in a straight line, if at all.
        bound = status.upper if llr > 0 else status.lower
        return ceil(games_each * samples * (bound / llr - 1)) if llr else None
    elapsed = samples * variance
    drift = llr * max(1 / (elapsed + 1), (1 - _NOISE * elapsed / llr**2) / elapsed) if llr else 0
    return ceil(games_each * _time_to_bound(drift, status.upper - llr, llr - status.lower) / variance)


def _step_variance(test: Sprt, counts: Sequence[int]) -> float:
    """Find the variance of the change that one more result makes to the ratio. This works for every model."""
    seen = [kind for kind, count in enumerate(counts) if count]
    ratios = {kind: ratio_under(test, [count + (each == kind) for each, count in enumerate(counts)]) for kind in seen}
    mean = sum(counts[kind] * ratios[kind] for kind in seen) / sum(counts)
    return sum(counts[kind] * (ratios[kind] - mean) ** 2 for kind in seen) / sum(counts)


def _time_to_bound(drift: float, above: float, below: float) -> float:
    """Give the expected time until a walk with a variance of 1 meets the bound so far above, or the one below."""
    if abs(drift) < 1e-6:
        return above * below
    if drift < 0:  # The mirrored walk keeps the exponents negative, so that they cannot overflow.
        drift, above, below = -drift, below, above
    ends_below = exp(-2 * drift * below) * expm1(-2 * drift * above) / expm1(-2 * drift * (above + below))
    return (above - ends_below * (above + below)) / drift
