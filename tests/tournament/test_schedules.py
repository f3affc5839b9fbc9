import random
from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest

from arbiter.config.load import load_config
from arbiter.config.tables.match import Armageddon, Match
from arbiter.config.tables.time import Time
from arbiter.errors import InputError
from arbiter.tournament.openings import open_book
from arbiter.tournament.schedule import Tie, replay
from arbiter.tournament.schedules import armageddon_times, can_extend, make_schedule
from arbiter.tournament.seeded_hash import seeded_number, shuffled

FORMATS = ["round-robin", "gauntlet", "knockout", "swiss"]
EVERYTHING = ("tiebreaks", "extra-games", "armageddon")
DRAW = "1/2-1/2"


def drawn(scheduled):
    return DRAW


def first_listed_wins(scheduled):
    return "1-0" if scheduled.white < scheduled.black else "0-1"


def by_chance(scheduled):
    return random.Random(str(scheduled.key)).choice(["1-0", "0-1", DRAW, DRAW, "*"])


def play(players, judge=drawn, disorder=None, **keys):
    """The finished schedule and its scheduled_games. With `disorder`, results come back in a random order."""
    schedule = make_schedule(Match(**keys), players)
    scheduled_games = []
    while batch := list(iter(schedule.next_game, None)):
        scheduled_games += batch
        if disorder:
            disorder.shuffle(batch)
        for scheduled in batch:
            assert not schedule.finished
            schedule.record(scheduled, judge(scheduled))
    assert schedule.finished
    assert [scheduled.number for scheduled in scheduled_games] == list(range(1, schedule.total + 1))
    assert len({scheduled.key for scheduled in scheduled_games}) == len(scheduled_games)
    return schedule, scheduled_games


def meetings(scheduled_games):
    return Counter(tuple(sorted((scheduled.white, scheduled.black))) for scheduled in scheduled_games)


def colour_balances(scheduled_games):
    balances = Counter(scheduled.white for scheduled in scheduled_games)
    balances.subtract(scheduled.black for scheduled in scheduled_games)
    return set(balances.values())


@pytest.mark.parametrize("players", range(2, 10))
def test_a_single_round_robin_is_complete_and_balances_colours(players):
    _, scheduled_games = play(players, games=1, seed=players)
    assert meetings(scheduled_games) == Counter(combinations(range(players), 2))
    assert colour_balances(scheduled_games) <= {-1, 0, 1}


@pytest.mark.parametrize("format", ["round-robin", "gauntlet"])
def test_every_pairing_plays_the_same_openings_with_both_colours_pair_by_pair(format):
    _, scheduled_games = play(4, format=format, games=6)
    for one, other in zip(scheduled_games[::2], scheduled_games[1::2], strict=True):
        assert (one.white, one.black, one.opening, one.key.leg) == (other.black, other.white, other.opening, 0)
    per_pair = len(scheduled_games) // 3
    assert [scheduled.opening for scheduled in scheduled_games] == [0] * per_pair + [1] * per_pair + [2] * per_pair
    assert set(meetings(scheduled_games[:per_pair]).values()) == {2}


def test_without_repeat_each_game_takes_the_next_opening():
    assert [scheduled.opening for scheduled in play(2, games=4, repeat=False)[1]] == [0, 1, 2, 3]


@pytest.mark.parametrize("format", FORMATS)
def test_rule_6_colours_are_drawn_from_the_seed(format):
    def first_whites(**keys):
        return [make_schedule(Match(format=format, seed=seed, **keys), 2).next_game().white for seed in range(60)]

    assert 15 < sum(first_whites()) < 45
    assert set(first_whites(first_white="listed")) == {0}


def test_lots_never_change_as_stored_runs_depend_on_them():
    assert seeded_number(1, "number", 0) == 8662604977535742402
    assert [shuffled(index, 8, 1, "openings") for index in range(8)] == [5, 7, 3, 1, 0, 6, 2, 4]
    _, scheduled_games = play(5, by_chance, format="swiss", games=1, seed=1)
    assert [(scheduled.white, scheduled.black) for scheduled in scheduled_games] == [
        (0, 2),
        (3, 1),
        (1, 0),
        (2, 4),
        (1, 2),
        (4, 3),
    ]
    assert [(scheduled.white, scheduled.black) for scheduled in play(4, games=1, seed=1)[1]] == [
        (3, 0),
        (1, 2),
        (1, 3),
        (0, 2),
        (2, 3),
        (0, 1),
    ]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("players", [2, 3, 6, 7])
def test_nothing_depends_on_the_order_of_results_and_replay_rebuilds_it(format, players):
    keys = {"format": format, "games": 3, "playoff": EVERYTHING, "seed": 5}
    schedule, scheduled_games = play(players, by_chance, **keys)
    other, other_fixtures = play(players, by_chance, random.Random(1), **keys)
    rebuilt = make_schedule(Match(**keys), players)
    replay(rebuilt, {scheduled.key: by_chance(scheduled) for scheduled in scheduled_games}.get)
    assert scheduled_games == other_fixtures
    for each in (other, rebuilt):
        assert each.standings() == schedule.standings()
        assert (each.winner, each.bracket()) == (schedule.winner, schedule.bracket())


@pytest.mark.parametrize("format", ["round-robin", "gauntlet"])
def test_a_longer_run_holds_the_games_of_a_shorter_one(format):
    def games(count):
        return {(game.key, game.white, game.black, game.opening) for game in play(5, format=format, games=count)[1]}

    assert games(1) < games(2) < games(3) < games(6)
    assert can_extend(Match(format=format))
    assert not can_extend(Match(format=format, playoff=("armageddon",)))


@pytest.mark.parametrize("format", FORMATS)
def test_playoff_keys_are_not_those_of_a_longer_run(format):
    short, long = (play(4, format=format, games=games, playoff=EVERYTHING)[1] for games in (3, 4))
    playoff_keys = {scheduled.key for scheduled in short if scheduled.playoff}
    assert playoff_keys
    assert playoff_keys.isdisjoint(scheduled.key for scheduled in long)
    assert can_extend(Match(format=format)) == (format in ("round-robin", "gauntlet"))


def test_a_vast_schedule_starts_and_replays_without_being_built():
    schedule = make_schedule(Match(games=10**9), 1000)
    assert schedule.total == 499_500 * 10**9
    replay(schedule, lambda key: "1-0" if key.pairing in (0, 7) else None)
    assert sum(row.wins for row in schedule.standings()) == 4
    assert (schedule.finished, schedule.winner) == (False, None)


def test_a_gauntlet_is_ranked_by_share_of_points():
    schedule, scheduled_games = play(
        5,
        lambda game: "0-1" if game.black == 4 else "1-0",
        format="gauntlet",
        challengers=2,
        games=1,
        first_white="listed",
    )
    assert set(meetings(scheduled_games)) == {(one, other) for one in (0, 1) for other in (2, 3, 4)}
    assert schedule.winner == 4
    with pytest.raises(InputError, match="no opponent"):
        make_schedule(Match(format="gauntlet", challengers=2), 2)


def test_a_knockout_gives_byes_to_the_best_seeds():
    schedule, scheduled_games = play(5, first_listed_wins, format="knockout")
    assert [[(tie.first, tie.second) for tie in ties] for ties in schedule.bracket()] == [
        [(0, None), (3, 4), (1, None), (2, None)],
        [(0, 3), (1, 2)],
        [(0, 1)],
    ]
    assert schedule.bracket()[-1] == [Tie(0, 1, (2, 0), 0, "games")]
    assert [(row.rank, row.byes) for row in schedule.standings()] == [(1, 1), (2, 1), (3, 1), (3, 0), (5, 0)]
    assert [scheduled.opening for scheduled in scheduled_games] == [0, 0, 1, 1, 1, 1, 2, 2]


def test_rule_18_extra_games_stop_once_a_player_leads():
    def judge(game):
        return {"1-0": "0-1", "0-1": "1-0"}[first_listed_wins(game)] if game.number == 6 else DRAW

    schedule, scheduled_games = play(2, judge, format="knockout", extra_pairs=5)
    assert [scheduled.opening for scheduled in scheduled_games] == [0, 0, 1, 1, 2, 2]
    assert schedule.bracket() == [[Tie(0, 1, (1, 1), 1, "extra-games")]]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("players", [2, 5, 6])
def test_rule_18_a_drawn_armageddon_counts_for_black(format, players):
    schedule, scheduled_games = play(players, format=format, playoff=("extra-games", "armageddon"))
    assert scheduled_games[-1].armageddon
    assert schedule.winner == scheduled_games[-1].black == schedule.standings()[0].player
    assert [row.rank for row in schedule.standings()[:2]] == [1, 2]


def test_rule_18_tiebreak_scores_decide_first_place_only_if_the_config_says_so():
    def judge(game):  # 0 and 1 have two points each, and 1 beat 0.
        return {(0, 1): "0-1", (1, 2): DRAW, (1, 3): DRAW}.get((game.white, game.black), "1-0")

    assert play(4, judge, games=1, first_white="listed")[0].winner == 1
    schedule, _ = play(4, judge, games=1, first_white="listed", playoff=())
    assert (schedule.winner, [row.rank for row in schedule.standings()]) == (None, [1, 1, 3, 4])


@pytest.mark.parametrize("format", FORMATS)
def test_games_without_a_result_score_nothing_and_the_run_ends(format):
    schedule, _ = play(4, lambda game: "*", format=format, playoff=EVERYTHING)
    assert {(row.points, row.games) for row in schedule.standings()} == {(0, 0)}
    assert schedule.winner == (0 if format == "knockout" else None)
    assert {tie.decided_by for ties in schedule.bracket() for tie in ties} <= {"seed"}


@pytest.mark.parametrize(("players", "rounds"), [(5, 3), (8, 4), (13, 7), (51, 6)])
def test_a_swiss_has_no_rematch_no_second_bye_and_fair_colours(players, rounds):
    schedule, scheduled_games = play(players, by_chance, format="swiss", rounds=rounds, games=1)
    assert set(meetings(scheduled_games).values()) == {1}
    assert colour_balances(scheduled_games) <= {-2, -1, 0, 1, 2}
    assert sum(row.byes == 1 for row in schedule.standings()) == rounds * (players % 2)
    for stage in range(rounds):
        seated = {player for game in scheduled_games if game.key.stage == stage for player in (game.white, game.black)}
        assert len(seated) == players // 2 * 2


def test_a_swiss_pairs_top_half_with_bottom_half_and_then_like_scores():
    schedule, scheduled_games = play(8, first_listed_wins, format="swiss")
    assert list(meetings(scheduled_games))[:8] == [(0, 4), (1, 5), (2, 6), (3, 7), (0, 2), (1, 3), (4, 6), (5, 7)]
    assert (schedule.winner, schedule.standings()[0].points) == (0, 6)


def test_a_swiss_bye_goes_to_the_last_and_is_worth_winning_the_round():
    row = play(3, format="swiss", rounds=1)[0].standings()[0]
    assert (row.player, row.points, row.games, row.byes) == (2, 2, 0, 1)


def test_rule_16_only_armageddon_has_other_clocks():
    usual = Time(control="10+0.1").time_control()

    def clocks(control=usual, **keys):
        return tuple(map(str, armageddon_times(Match(armageddon=Armageddon(**keys)), control, control)))

    assert clocks() == ("10+0.1", "8+0.08")
    assert clocks(white=Time(control="300")) == ("300", "240")
    assert clocks(black=Time(control="7")) == ("10+0.1", "7")
    assert clocks(Time(nodes=1000).time_control()) == ("1000 nodes", "800 nodes")


@pytest.mark.parametrize(
    "keys",
    [{"rounds": 3}, {"challengers": 2}, {"extra_pairs": 2}, {"armageddon": Armageddon()}, {"tiebreaks": ("wins",) * 2}],
)
def test_a_key_that_would_do_nothing_is_a_mistake(keys):
    assert [mistake.key for mistake in Match(**keys).mistakes()] == list(keys)


@pytest.mark.parametrize("format", FORMATS)
def test_the_example_configs_load_with_their_books(format):
    config = load_config(Path(__file__).parents[2] / "configs" / f"{format}.toml")
    assert config.match.format == format
    with open_book(config.openings, config.rules.variant, config.match.seed) as book:
        book.check_all()
        assert book.size == 8
