import math
import random

import pytest

from arbiter.config.tables.sprt import Sprt
from arbiter.stats.sprt import SequentialTest, judge

RUNS = 400


def pair_shares(elo, model):
    """A distribution of pair scores that is exactly `elo` strong."""
    low, high = -5, 5
    for _ in range(60):
        lean = (low + high) / 2
        weights = [weight * math.exp(lean * score) for score, weight in enumerate((5, 24, 42, 24, 5))]
        shares = [weight / sum(weights) for weight in weights]
        mean = sum(share * score / 4 for score, share in enumerate(shares))
        variance = sum(share * (score / 4 - mean) ** 2 for score, share in enumerate(shares))
        normalized = 800 / math.log(10) * (mean - 0.5) / math.sqrt(2 * variance)
        strength = normalized if model == "normalized" else 400 * math.log10(mean / (1 - mean))
        low, high = (lean, high) if strength < elo else (low, lean)
    return shares


def run(test, shares, dice):
    sequence, pair = SequentialTest(test), 0
    while not sequence.status.verdict:
        sequence.add(pair, dice.choices(range(5), shares)[0])
        pair += 1
    return sequence.status.verdict


@pytest.mark.parametrize(
    "test",
    [Sprt(0, 50, 0.05, 0.15, "normalized"), Sprt(0, 30, 0.15, 0.05, "logistic")],
    ids=lambda test: test.model,
)
@pytest.mark.parametrize("truth", ["H0", "H1"])
def test_error_rates_are_near_alpha_and_beta(test, truth):
    elo, promised = (test.elo0, test.alpha) if truth == "H0" else (test.elo1, test.beta)
    dice, shares = random.Random(1), pair_shares(elo, test.model)
    rate = sum(run(test, shares, dice) != truth for _ in range(RUNS)) / RUNS
    assert rate == pytest.approx(promised, abs=2.5 * math.sqrt(promised * (1 - promised) / RUNS))


def test_bounds_are_walds():
    status = judge(Sprt(alpha=0.05, beta=0.1), [0] * 5)
    assert (status.lower, status.upper) == pytest.approx((math.log(0.1 / 0.95), math.log(0.9 / 0.05)))
    assert (status.llr, status.pairs, status.verdict) == (0, 0, None)


def test_nothing_counts_past_a_missing_pair():
    sequence = SequentialTest(Sprt(0, 100))
    for pair in range(1, 100):
        sequence.add(pair, 4)
    assert sequence.status.pairs == 0
    sequence.add(0, None)
    assert sequence.status.verdict == "H1"
    assert sequence.status == judge(Sprt(0, 100), [0, 0, 0, 0, sequence.status.pairs])
    assert judge(Sprt(0, 100), [0, 0, 0, 0, sequence.status.pairs - 1]).verdict is None


@pytest.mark.parametrize("elo1", [5, 2])
def test_hypotheses_must_be_in_order(elo1):
    assert [mistake.key for mistake in Sprt(elo0=5, elo1=elo1).mistakes()] == ["elo1"]
    assert not list(Sprt(elo0=-5, elo1=elo1).mistakes())
