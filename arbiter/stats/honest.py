"""95% intervals that hold on few games, many draws and lopsided scores, where fishtest's are far too narrow.

fishtest takes the variance of the sample for the true one. A small sample often lacks the rare results, and so shows
too little variance, or none. Following Agresti and Coull, we therefore also look at a *padded* sample, which
has a few made-up results at both extremes. The honest interval spans the means of both samples, and the greater of
their margins on either side. The padding fades as the games grow, so with ample games it is fishtest's interval.
"""

from collections.abc import Sequence
from math import copysign, erf, inf, isfinite, sqrt

from msgspec import Struct

from arbiter.stats.elo import HIGHEST_SCORE, Z_95, elo_of
from arbiter.stats.sample import NELO_PER_DEVIATION, Sample, mean_and_variance

# Whether there is an interval must depend on the number of games alone. If it depended on their results, the intervals
# that are shown would be a biased choice, and would cover the truth less often than they claim.
FEWEST_GAMES = 10
RELIABLE_WIDTH = 0.9  # An interval is called reliable if it has this share of the honest one's width.

_PADDING = 2  # This many results are made up at each extreme.


class HonestEstimate(Struct, frozen=True, kw_only=True):
    """The ends of the 95% intervals, and the likelihood of superiority. An end that the games do not bound is None."""

    honest_elo_lo: float | None
    honest_elo_hi: float | None
    honest_nelo_lo: float | None
    honest_nelo_hi: float | None
    honest_los: float


def honest_estimate(counts: Sequence[int]) -> HonestEstimate | None:
    """Estimate from counts as `Sample.of` takes them. Returns None for fewer than `FEWEST_GAMES` games."""
    if sum(counts) * (len(counts) // 2) < FEWEST_GAMES:
        return None
    plain, padded = Sample.of(counts), Sample.of([counts[0] + _PADDING, *counts[1:-1], counts[-1] + _PADDING])
    means, errors, nelo_ends = [], [], list[float]()
    for sample in (plain, padded):
        mean, variance = mean_and_variance(sample.scores, sample.shares)
        means.append(mean)
        errors.append(sqrt(variance / sample.size))
        nelo_ends += _nelo_interval(sample, mean, sqrt(variance))
    if max(counts) == sum(counts) != counts[len(counts) // 2]:
        # All results are alike and not level, so the plain sample's deviation is only that of the 0.001 which stands
        # for a count of 0. Its nearer end would lie far on the wrong side of 0, so the padded sample alone gives it.
        del nelo_ends[0]
    error = max(errors)
    low, high = min(means) - Z_95 * error, max(means) + Z_95 * error
    return HonestEstimate(
        honest_elo_lo=elo_of(low) if low > 1 - HIGHEST_SCORE else None,
        honest_elo_hi=elo_of(high) if high < HIGHEST_SCORE else None,
        honest_nelo_lo=min(nelo_ends) if isfinite(min(nelo_ends)) else None,
        honest_nelo_hi=max(nelo_ends) if isfinite(max(nelo_ends)) else None,
        honest_los=(1 + erf((means[1] - 0.5) / (error * sqrt(2)))) / 2,
    )


def _nelo_interval(sample: Sample, mean: float, deviation: float) -> tuple[float, float]:
    """Give the ends of normalized Elo's interval, the nearer to 0 first, with the errors of the mean and deviation.

    fishtest allows only for the first, which is right for players who are nearly equal. By the delta method, a score
    that lies d deviations from the mean moves the estimate in proportion to d - lead (d² - 1) / 2.
    """
    lead, variance = (mean - 0.5) / deviation, 0.0
    for score, share in zip(sample.scores, sample.shares, strict=True):
        distance = (score - mean) / deviation
        variance += share * (distance - lead * (distance**2 - 1) / 2) ** 2
    least_margin = Z_95 / sqrt(sample.size)
    margin = least_margin * sqrt(max(variance, 1))
    # The margin beyond fishtest's is the share by which the deviation may be too great. The deviation is the divisor,
    # so that share stretches the end that lies away from 0, and without limit if the deviation may be 0.
    excess = (margin - least_margin) / abs(lead) if abs(lead) > 1e-9 else 0
    # That share is itself estimated, so it grows by the padding's share of the results that it rests on. If the
    # commonest result is not a level one, those are only the results that differ from it.
    commonest = max(sample.shares)
    is_level = sample.shares[len(sample.shares) // 2] == commonest
    excess += _PADDING / (sample.size * (1 if is_level else 1 - commonest))
    near, far = abs(lead) - margin, (abs(lead) + least_margin) / (1 - excess) if excess < 1 else inf
    scale = copysign(NELO_PER_DEVIATION / sqrt(sample.games_each), lead)
    return scale * near, scale * far
