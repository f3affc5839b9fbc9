import math
import random
from collections import Counter
from functools import cache
from itertools import combinations

import pytest

from arbiter.stats.honest import FEWEST_GAMES, honest_estimate
from arbiter.stats.ratings import HeadToHead, rate
from arbiter.stats.summary import summarize

LEAST_COVERAGE = 0.93
SIZES = [*range(1, 21), 25, 30, 40, 50, 70, 100, 140, 200]
estimated = cache(honest_estimate)


def game_chances(draws, won_share):
    return (1 - draws) * (1 - won_share), draws, (1 - draws) * won_share


def pair_chances(one, other):
    return [sum(one[i] * other[total - i] for i in range(3) if 0 <= total - i < 3) for total in range(5)]


def outcomes(size, chances, weight=1.0):
    """Every count of results with its exact chance. Those left out as too rare count as misses."""
    if len(chances) == 1:
        yield (size,), weight
        return
    p = chances[0] / (sum(chances) or 1)
    for count in range(size + 1):
        if (chance := weight * math.comb(size, count) * p**count * (1 - p) ** (size - count)) > 2e-6:
            yield from (((count, *rest), each) for rest, each in outcomes(size - count, chances[1:], chance))


def sampled(size, chances, runs=1500):
    dice, bins = random.Random(size), range(len(chances))
    for _ in range(runs):
        counts = Counter(dice.choices(bins, chances, k=size))
        yield tuple(counts[score] for score in bins), 1 / runs


def within(low, truth, high):
    return (low is None or low <= truth) and (high is None or truth <= high)


def coverage(chances, weighted_counts):
    """How often the intervals of Elo and of normalized Elo hold the truth."""
    scores = [score / (len(chances) - 1) for score in range(len(chances))]
    mean = sum(p * score for p, score in zip(chances, scores, strict=True))
    variance = sum(p * (score - mean) ** 2 for p, score in zip(chances, scores, strict=True))
    elo = 400 * math.log10(mean / (1 - mean))
    nelo = 800 / math.log(10) * (mean - 0.5) / math.sqrt(len(chances) // 2 * variance)
    of_elo = of_nelo = 0
    for counts, weight in weighted_counts:
        shown = estimated(counts)
        of_elo += weight * within(shown.honest_elo_lo, elo, shown.honest_elo_hi)
        of_nelo += weight * within(shown.honest_nelo_lo, nelo, shown.honest_nelo_hi)
    return of_elo, of_nelo


@pytest.mark.parametrize("draws", [0, 0.1, 0.5, 0.9])
def test_intervals_of_single_games_cover_the_truth(draws):
    for won_share in (0.02, 0.5, 0.6, 0.75, 0.9, 0.999):
        chances = game_chances(draws, won_share)
        for games in (size for size in SIZES if size >= FEWEST_GAMES):
            assert min(coverage(chances, outcomes(games, chances))) >= LEAST_COVERAGE, (won_share, games)


@pytest.mark.parametrize(
    "chances",
    [
        *(pair_chances(*[game_chances(draws, won)] * 2) for draws in (0, 0.5, 0.9) for won in (0.5, 0.8, 0.99)),
        pair_chances((0.01, 0.49, 0.5), (0.4, 0.59, 0.01)),  # The openings favour White.
        (0.01, 0, 0.9, 0, 0.09),  # Both games of a pair end alike.
        (0.4, 0, 0, 0, 0.6),
        (0.02, 0, 0, 0.98, 0),
        (0, 0, 0.25, 0.75, 0),
    ],
)
def test_intervals_of_pairs_cover_the_truth(chances):
    for pairs in (*range(FEWEST_GAMES // 2, 13), 16, 25, 50, 100, 200):
        exact = pairs <= 16 or 0 in chances
        weighted = outcomes(pairs, chances) if exact else sampled(pairs, chances)
        assert min(coverage(chances, weighted)) >= LEAST_COVERAGE, pairs


@pytest.mark.parametrize("counts", [(0, 0, 20), (0, 0, 1000), (0, 0, 0, 0, 20), (0, 0, 0, 50, 0)])
def test_a_clear_lead_with_all_results_alike_is_one_in_normalized_elo_too(counts):
    ahead, behind = honest_estimate(counts), honest_estimate(counts[::-1])
    assert min(ahead.honest_elo_lo, ahead.honest_nelo_lo) > 0
    assert behind.honest_nelo_hi == pytest.approx(-ahead.honest_nelo_lo)


@pytest.mark.parametrize("bins", [3, 5])
def test_only_the_number_of_games_decides_that_they_are_too_few(bins):
    for size in range(1, 12):
        shown = {estimated(counts) is not None for counts, _ in outcomes(size, [1] * bins)}
        assert shown == {size * (bins // 2) >= FEWEST_GAMES}


@pytest.mark.parametrize(
    "counts",
    [
        {"pentanomial": (120, 610, 1190, 702, 141)},
        {"pentanomial": (20, 2400, 5100, 2500, 30)},
        {"wdl": (716, 2163, 591)},
    ],
)
def test_ample_games_give_fishtests_figures(counts):
    figures = summarize(**counts)
    assert figures.reliable
    honest = figures.honest_elo_lo, figures.honest_elo_hi
    assert honest == pytest.approx((figures.elo_lo, figures.elo_hi), abs=0.01 * figures.elo95)
    honest = figures.honest_nelo_lo, figures.honest_nelo_hi
    ends = figures.nelo - figures.nelo95, figures.nelo + figures.nelo95
    assert honest == pytest.approx(ends, abs=0.01 * figures.nelo95)
    assert figures.honest_los == pytest.approx(figures.los, abs=1e-3)


@pytest.mark.parametrize("games", [1, 2, 6, 20, 100])
@pytest.mark.parametrize(
    ("elos", "drawishness"),
    [
        ((0, 0, 0), (0.9, 0.9, 0.9)),
        ((-30, 0, 30), (0.9, 0.9, 0.9)),
        ((-100, 0, 100), (0, 0, 0)),
        ((-400, 50, 350), (0.5, 0.5, 0.5)),
        ((0, 0, 0, 0), (0, 0.9, 0.9, 0.9)),  # One player never draws, in a field that nearly always does.
    ],
)
def test_intervals_of_ratings_cover_the_truth(elos, drawishness, games):
    dice, runs, covered = random.Random(games), 500, 0
    for _ in range(runs):
        pairings = []
        for one, other in combinations(range(len(elos)), 2):
            score = 1 / (1 + 10 ** ((elos[other] - elos[one]) / 400))
            draws = 2 * min(score, 1 - score) * min(drawishness[one], drawishness[other])
            results = dice.choices("wdl", (score - draws / 2, draws, 1 - score - draws / 2), k=games)
            pairings.append(HeadToHead(one, other, *map(results.count, "wdl")))
        first = rate(pairings)[0]
        covered += abs(first.elo - elos[0]) <= first.honest_elo95
    assert covered / runs >= LEAST_COVERAGE


def test_ample_games_hardly_widen_a_rating():
    for rating in rate([HeadToHead(one, other, 260, 500, 240) for one, other in combinations(range(3), 2)]).values():
        assert rating.reliable
        assert rating.honest_elo95 == pytest.approx(rating.elo95, rel=0.01)
