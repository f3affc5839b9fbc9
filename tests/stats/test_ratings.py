import itertools
import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbiter.stats.elo import estimate, expected_score
from arbiter.stats.ratings import EXACT_INTERVALS_UP_TO, HeadToHead, rate


def test_two_players_get_the_elo_and_interval_of_their_match():
    ratings, match = rate([HeadToHead(0, 1, 300, 500, 200)]), estimate((200, 500, 300))
    assert ratings[0].elo - ratings[1].elo == pytest.approx(match.elo)
    assert ratings[0].elo95 + ratings[1].elo95 == pytest.approx(match.elo95, rel=0.01)


def test_ratings_predict_each_players_points():
    pairings = [
        HeadToHead(0, 1, 7, 2, 1),
        HeadToHead(1, 2, 30, 0, 3),
        HeadToHead(0, 2, 4, 0, 0),
        HeadToHead(3, 2, 1, 1, 5),
    ]
    ratings = rate(pairings)
    surplus = [0] * 4
    for met in pairings:
        points = met.wins + met.draws / 2 - met.games * expected_score(ratings[met.first].elo - ratings[met.second].elo)
        surplus[met.first] += points
        surplus[met.second] -= points
    assert surplus == pytest.approx([0] * 4, abs=1e-6)


def test_perfect_scores_are_finite_and_in_order():
    ratings = rate([HeadToHead(0, 1, 10, 0, 0), HeadToHead(1, 2, 10, 0, 0)])
    gap = 400 * math.log10(10.375 / 0.375)
    assert [ratings[player].elo for player in range(3)] == pytest.approx([gap, 0, -gap], abs=1e-3)


def test_players_who_never_met_are_rated_in_groups():
    ratings = rate([HeadToHead(0, 2, 3, 0, 1), HeadToHead(1, 3, 0, 2, 0), HeadToHead(0, 4, 0, 0, 0)])
    assert {player: rating.group for player, rating in ratings.items()} == {0: 1, 2: 1, 1: 2, 3: 2}
    assert ratings[0].elo == pytest.approx(200 * math.log10(3))
    assert ratings[1].elo == 0 < ratings[1].elo95


def test_a_large_field_gets_intervals_near_the_exact_ones():
    def field(size):
        return rate(
            [HeadToHead(one, (one + step) % size, 2, 1, 2) for one in range(size) for step in (1, 3, 9, 20, 33)]
        )

    assert field(EXACT_INTERVALS_UP_TO + 1)[0].elo95 == pytest.approx(field(EXACT_INTERVALS_UP_TO)[0].elo95, rel=0.1)


def test_intervals_hold_the_truth_95_times_in_100():
    dice, truth, hits = random.Random(1), (-60, -10, 20, 50), 0
    for _ in range(200):
        pairings = []
        for first, second in itertools.combinations(range(4), 2):
            win = expected_score(truth[first] - truth[second]) - 0.3
            games = dice.choices("wdl", (win, 0.6, 0.4 - win), k=60)
            pairings.append(HeadToHead(first, second, *map(games.count, "wdl")))
        hits += sum(abs(rating.elo - truth[player]) <= rating.elo95 for player, rating in rate(pairings).items())
    assert hits / 800 == pytest.approx(0.95, abs=0.02)


COUNT = st.sampled_from([0, 0, 0, 1, 5, 10**9])


@given(st.dictionaries(st.sampled_from(list(itertools.combinations(range(7), 2))), st.tuples(COUNT, COUNT, COUNT)))
def test_any_results_give_finite_ratings(results):
    ratings = rate([HeadToHead(*players, *counts) for players, counts in results.items()]).values()
    assert all(abs(rating.elo) < 30_000 and 0 < rating.elo95 < 30_000 for rating in ratings)
    assert sum(rating.elo for rating in ratings) == pytest.approx(0, abs=1e-6)
