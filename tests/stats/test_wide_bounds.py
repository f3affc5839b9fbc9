import math
import random

import pytest

from arbiter.config.tables.sprt import MAX_ELO
from arbiter.stats.llr import log_likelihood_ratio

BOUNDS = [(-1500, -500), (0, 1001), (1000, 1001), (2000, 7000), (-MAX_ELO, MAX_ELO), (-MAX_ELO, -9000), (5, MAX_ELO)]


def best_likelihood(counts, elo):
    """Search all distributions of single games with this normalized Elo: the mean fixes the variance, and so all."""
    lead = abs(elo) * math.log(10) / 800
    losses, draws, wins = counts if elo > 0 else counts[::-1]

    def likelihood(above_half):
        decisive = 4 * above_half**2 * (1 + 1 / lead**2)
        chances = decisive / 2 - above_half, 1 - decisive, decisive / 2 + above_half
        if min(chances) <= 0:
            return -math.inf
        return sum(n * math.log(p) for n, p in zip((losses, draws, wins), chances, strict=True))

    low, high = 0.5 / (1 + 1 / lead**2), 0.5 / math.sqrt(1 + 1 / lead**2)
    for _ in range(100):
        one, other = low + (high - low) / 3, high - (high - low) / 3
        low, high = (one, high) if likelihood(one) < likelihood(other) else (low, other)
    return likelihood(low)


@pytest.mark.parametrize("bounds", [bounds for bounds in BOUNDS if 0 not in bounds])
@pytest.mark.parametrize("counts", [(290, 5, 1), (1, 1, 5000), (30, 40, 30), (2, 90, 8)])
def test_the_normalized_ratio_is_that_of_a_direct_search(counts, bounds):
    expected = best_likelihood(counts, bounds[1]) - best_likelihood(counts, bounds[0])
    assert log_likelihood_ratio(counts, *bounds, "normalized") == pytest.approx(expected, rel=1e-5, abs=1e-4)


@pytest.mark.parametrize("bounds", [bounds for bounds in BOUNDS if bounds[0]])
def test_without_draws_the_logistic_ratio_is_the_binomial_one(bounds):
    def likelihood(elo):
        return -600 * math.log1p(10 ** (-elo / 400)) - 500 * math.log1p(10 ** (elo / 400))

    expected = likelihood(bounds[1]) - likelihood(bounds[0])
    assert log_likelihood_ratio((500, 0, 600), *bounds, "logistic") == pytest.approx(expected, rel=1e-4, abs=0.01)


def test_steady_pairs_of_a_win_and_a_draw_are_a_wide_lead():
    assert log_likelihood_ratio((0, 0, 1, 500, 1), 500, 2000, "normalized") > 3
    assert log_likelihood_ratio((0, 0, 100, 300, 100), 500, 2000, "normalized") < -3


@pytest.mark.parametrize("model", ["normalized", "logistic"])
@pytest.mark.parametrize("bounds", BOUNDS)
def test_any_counts_have_a_finite_ratio_that_mirrors(model, bounds):
    dice = random.Random(1)
    for _ in range(60):
        counts = dice.choices([0, 0, 1, 7, 300, 10**6, 10**12], k=dice.choice([3, 5]))
        ratio = log_likelihood_ratio(counts, *bounds, model)
        assert math.isfinite(ratio)
        mirrored = log_likelihood_ratio(counts[::-1], -bounds[0], -bounds[1], model)
        assert ratio == pytest.approx(mirrored, rel=1e-5, abs=1e-3 + sum(counts) * 1e-9), counts
