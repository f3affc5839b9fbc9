"""The log-likelihood ratio of Michel Van den Bergh's generalized SPRT, with the conventions of fishtest.

A hypothesis fixes only the Elo difference, and not the chance of each score. So for each hypothesis we fit the
distribution of scores that makes the observed counts likeliest, among those with that Elo difference. The ratio then
compares the likelihoods of the two fits. Every chance in a fit is positive, so the ratio is always finite.
"""

from collections.abc import Sequence
from math import log, sqrt
from operator import mul, sub, truediv
from typing import Literal

from arbiter.stats.elo import expected_score
from arbiter.stats.sample import NELO_PER_DEVIATION, Sample, mean_and_variance

_PASSES = 10
_SETTLED = 1e-9
_WIDE_ELO = 1000  # Beyond this, a hypothesis needs the slower fits that keep very small chances exact.
_WIDE_PASSES = 200


def log_likelihood_ratio(
    counts: Sequence[int], elo0: float, elo1: float, model: Literal["normalized", "logistic"]
) -> float:
    """Compute the ratio of H1 against H0, from counts as `Sample.of` takes them. Without games it is 0."""
    if not any(counts):
        return 0.0
    sample = Sample.of(counts)
    fit = _fit_logistic
    if model == "normalized":
        fit = _fit_normalized if max(abs(elo0), abs(elo1)) <= _WIDE_ELO else _fit_wide
    ratios = map(truediv, fit(sample, elo1), fit(sample, elo0))
    return sample.size * sum(map(mul, sample.shares, map(log, ratios)))


def _fit_logistic(sample: Sample, elo: float) -> list[float]:
    """Fit the likeliest distribution with the mean score that `elo` predicts."""
    if abs(elo) > _WIDE_ELO:
        # A mean near 1 has lost its digits, so the fit is made from the weaker player's side.
        step = 1 if elo < 0 else -1
        return _fit_low_mean(sample.scores, sample.shares[::step], expected_score(-abs(elo)))[::step]
    mean = expected_score(elo)
    return _tilt(sample.shares, [score - mean for score in sample.scores])


def _fit_low_mean(scores: Sequence[float], shares: Sequence[float], mean: float) -> list[float]:
    """Fit as `_tilt` does, for a mean so near 0 that Newton's steps would be lost in rounding. It bisects on y."""
    gaps = [score - mean for score in scores]
    if sum(map(mul, shares, gaps)) <= 0:
        return _tilt(shares, gaps)
    low, high = 0.0, 1 - 1e-16
    for _ in range(120):
        y = (low + high) / 2
        fit = [share / (y + (1 - y) * score / mean) for score, share in zip(scores, shares, strict=True)]
        low, high = (y, high) if sum(map(mul, fit, gaps)) < 0 else (low, y)
    return fit


def _fit_normalized(sample: Sample, elo: float) -> list[float]:
    """Fit the likeliest distribution whose mean lies as many standard deviations from 1/2 as `elo` says.

    That constraint is not linear, so each pass fits its tangent at the last fit.
    """
    if elo == 0:
        return _fit_logistic(sample, 0)
    scores = sample.scores
    half_lead = sqrt(sample.games_each) * elo / NELO_PER_DEVIATION / 2
    fit = [1 / len(scores)] * len(scores)
    passes = 0
    while passes < _PASSES:
        gaps = _tangent(scores, fit, half_lead)
        if not min(gaps) < 0 < max(gaps):
            # Beyond some 230 Elo, no distribution meets the tangent. Move halfway to the side that must win.
            fit = [share / 2 for share in fit]
            fit[-1 if elo > 0 else 0] += 0.5
            continue
        previous, fit = fit, _tilt(sample.shares, gaps)
        if max(map(abs, map(sub, fit, previous))) < _SETTLED:
            break
        passes += 1
    return fit


def _fit_wide(sample: Sample, elo: float) -> list[float]:
    """Fit as `_fit_normalized` does, for a hypothesis of any size.

    A lead of many deviations needs nearly all the chance on one score of the leading side. Each such score has its own
    local maximum, so the passes start from each in turn, and go on until even the smallest chance has settled.
    """
    if elo == 0:
        return _fit_logistic(sample, 0)
    scores = sample.scores
    half_lead = sqrt(sample.games_each) * elo / NELO_PER_DEVIATION / 2
    fits = []
    for peak in (index for index, score in enumerate(scores) if (score - 0.5) * elo > 0):
        fit = [1 / len(scores)] * len(scores)
        while sum(map(mul, fit, _tangent(scores, fit, half_lead))) * elo < 0:  # The lead of the fit is too small.
            fit = [share / 2 for share in fit]
            fit[peak] += 0.5
        for _ in range(_WIDE_PASSES):
            previous, fit = fit, _tilt(sample.shares, _tangent(scores, fit, half_lead))
            if max(abs(ratio - 1) for ratio in map(truediv, fit, previous)) < _SETTLED:
                break
        fits.append(fit)
    return max(fits, key=lambda fit: sum(map(mul, sample.shares, map(log, fit))))


def _tangent(scores: Sequence[float], fit: Sequence[float], half_lead: float) -> list[float]:
    """Give the gaps that must average 0 for a distribution near `fit` to lead by twice `half_lead` deviations."""
    mean, variance = mean_and_variance(scores, fit)
    slope = half_lead / sqrt(variance)
    return [score - 0.5 - slope * (variance + (score - mean) * (score - mean)) for score in scores]


def _tilt(shares: Sequence[float], gaps: Sequence[float]) -> list[float]:
    """Fit the likeliest distribution under which the gaps, which have both signs, average 0.

    It is share / (1 + x gap) for the one x that makes it so. With an empty bin, x lies within rounding of a pole, so
    the unknown here is y, the denominator at that pole. The sum of y share gap / (1 + x gap) is convex in y, negative
    at 0 and not at 1: from 1, Newton's steps fall to its root and cannot overshoot.
    """
    pole = min(gaps) if sum(map(mul, shares, gaps)) > 0 else max(gaps)
    terms = [(shares[index], gap / pole, 1 - gap / pole) for index, gap in enumerate(gaps)]
    y = 1.0
    while True:
        curve = slope = 0.0
        for share, ratio, rest in terms:
            denominator = rest + y * ratio
            weight = share * ratio / (denominator * denominator)
            curve += weight * ratio
            slope -= weight * rest
        # This is Newton's step, arranged so that no digits cancel. The slope is positive, except through rounding.
        previous, y = y, y * y * curve / slope if slope > 0 else y
        if y > previous * (1 - 1e-9):
            y = min(y, previous)
            return [share / (rest + y * ratio) for share, ratio, rest in terms]
