from arbiter.tournament.scoring.standings import Crosstable

DRAW = "1/2-1/2"


def table(*games):
    crosstable = Crosstable()
    for game in games:
        crosstable.add(*game)
    return crosstable


def order(rows):
    return [(row.rank, row.player) for row in rows]


def test_rule_18_a_draw_is_half_a_point_each_and_no_result_is_nothing():
    first, second = table((0, 1, DRAW), (0, 1, "0-1"), (1, 0, "*")).standings()
    assert (first.player, first.points, first.games, first.wins, first.draws, first.losses) == (1, 1.5, 2, 1, 1, 0)
    assert (second.player, second.points, second.games, second.wins, second.losses) == (0, 0.5, 2, 0, 1)


def test_each_tiebreak_score():
    # Points: 2, 2, 1.5, 0.5.
    games = table((0, 1, "0-1"), (0, 2, "1-0"), (0, 3, "1-0"), (1, 2, DRAW), (1, 3, DRAW), (2, 3, "1-0"))
    rows = games.standings(["direct-encounter", "sonneborn-berger", "buchholz", "wins"])
    assert order(rows) == [(1, 1), (2, 0), (3, 2), (4, 3)]
    assert rows[0].tiebreaks == {"direct-encounter": 1, "sonneborn-berger": 3, "buchholz": 4, "wins": 1}
    assert rows[1].tiebreaks == {"direct-encounter": 0, "sonneborn-berger": 2, "buchholz": 4, "wins": 2}
    assert order(games.standings(["wins", "direct-encounter"]))[:2] == [(1, 0), (2, 1)]
    assert order(games.standings(["buchholz"])) == [(1, 0), (1, 1), (3, 2), (4, 3)]


def test_direct_encounter_needs_all_to_have_met():
    games = table((0, 1, "1-0"), (1, 3, "1-0"), (2, 3, "1-0"))
    assert order(games.standings(["direct-encounter"])) == [(1, 0), (1, 1), (1, 2), (4, 3)]


def test_direct_encounter_is_applied_again_to_those_still_level():
    games = table((1, 0, "1-0"), (0, 2, "1-0"), (0, 3, "1-0"), (1, 2, "1-0"), (3, 1, "1-0"), (2, 3, "1-0"))
    assert order(games.table([[0, 1, 2, 3]], ["direct-encounter"])) == [(1, 1), (2, 0), (3, 2), (4, 3)]


def test_a_bye_counts_as_a_win_against_an_equal():
    games = table((0, 1, "1-0"))
    games.add_bye(0, points=1)
    row = games.standings(["buchholz", "wins"])[0]
    assert (row.points, row.games, row.byes, row.tiebreaks) == (2, 1, 1, {"buchholz": 2, "wins": 1})
