import random
from statistics import median

import pytest

from arbiter.config.tables.sprt import Sprt
from arbiter.stats.sprt import judge
from arbiter.stats.sprt_length import games_to_verdict

EVEN, BETTER, FAR_BETTER = (5, 20, 50, 20, 5), (4, 18, 50, 22, 6), (1, 8, 40, 36, 15)


def estimate(test, counts):
    return games_to_verdict(test, judge(test, counts), counts)


@pytest.mark.parametrize(
    ("test", "weights"),
    [
        (Sprt(elo1=30), EVEN),
        (Sprt(elo1=30), BETTER),
        (Sprt(elo1=10), FAR_BETTER),
        (Sprt(elo1=20, model="logistic"), BETTER),
        (Sprt(elo1=30, model="bayesian", pairs=False), (30, 35, 35)),
    ],
)
def test_an_early_estimate_is_within_a_factor_of_two_of_what_follows(test, weights):
    lots, ratios, games_each = random.Random(1), [], 2 if test.pairs else 1
    while len(ratios) < 25:
        counts, promised = [0] * len(weights), None
        while not judge(test, counts).verdict:
            for kind in lots.choices(range(len(weights)), weights, k=10):
                counts[kind] += 1
            if sum(counts) == 50:
                promised = estimate(test, counts)
        if promised:
            ratios.append(promised / (games_each * (sum(counts) - 50)))
    assert 0.5 < median(ratios) < 2


@pytest.mark.parametrize("model", ["normalized", "logistic"])
@pytest.mark.parametrize("counts", [(0, 0, 50, 0, 0), (0, 0, 0, 0, 11), (11, 0, 0, 0, 0), (0, 0, 10, 1, 0)])
def test_results_that_are_all_alike_give_a_count_or_none(model, counts):
    games = estimate(Sprt(model=model), counts)
    assert games is None or games >= 0


def test_there_is_no_estimate_at_first_and_nothing_is_left_after_the_verdict():
    assert estimate(Sprt(), (1, 2, 3, 2, 1)) is None
    assert estimate(Sprt(), (10, 80, 400, 360, 150)) == 0
