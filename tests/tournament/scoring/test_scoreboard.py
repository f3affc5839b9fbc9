import random

from arbiter.config.tables.sprt import Sprt
from arbiter.play.spec import GameKey
from arbiter.rules.outcome import Ending
from arbiter.store.summary import GameSummary
from arbiter.tournament.scoring.scoreboard import Scoreboard

RESULTS = {"W": ("1-0", "0-1"), "D": ("1/2-1/2", "1/2-1/2"), "L": ("0-1", "1-0"), "*": ("*", "*")}


def match(letters, stage=0):
    """dev's games. It has Black first."""
    for index, letter in enumerate(letters):
        pair, leg = divmod(index, 2)
        white, black = ("dev", "base") if leg else ("base", "dev")
        key = GameKey(stage, 0, pair, leg)
        result = RESULTS[letter][1 - leg]
        yield GameSummary(
            key=key, number=index + 1, white=white, black=black, result=result, ending=Ending.ADJUDICATION
        )


def scored(games, sprt=None):
    scoreboard = Scoreboard(["dev", "base"], sprt)
    for game in games:
        scoreboard.add(game)
    return scoreboard


def test_counts_are_the_first_players():
    scoreboard = scored(match("WWWDWLDDDLW"))
    assert scoreboard.wdl == (5, 4, 2)
    assert scoreboard.pentanomial == (0, 1, 2, 1, 1)  # The odd game has no pair.
    assert scoreboard.sprt is None


def test_a_game_without_a_result_voids_its_pair_and_blocks_nothing():
    scoreboard = scored(match("W*WD**DD"), Sprt())
    assert (scoreboard.games, scoreboard.wdl, scoreboard.pentanomial) == (8, (2, 3, 0), (0, 0, 1, 1, 0))
    assert scoreboard.sprt.pairs == 2


def test_half_a_pair_holds_back_the_test():
    games = list(match("W" * 20))
    scoreboard = scored(games[:4] + games[5:], Sprt())
    assert (scoreboard.sprt.pairs, sum(scoreboard.pentanomial)) == (2, 9)
    scoreboard.add(games[4])
    assert scoreboard.sprt.pairs == 10


def test_play_offs_are_no_part_of_the_test():
    assert scored([*match("WWWW", stage=1), *match("DD")], Sprt()).sprt.pairs == 1


def test_the_verdict_is_that_of_the_first_crossing_in_any_order():
    dice = random.Random(1)
    games = list(match(dice.choices("WDL", (5, 4, 1), k=200) + ["L"] * 400))
    status = scored(games[:200], Sprt(0, 50)).sprt
    assert status.verdict == "H1"
    assert scored(games[: 2 * status.pairs - 1], Sprt(0, 50)).sprt.verdict is None
    for _ in range(10):
        dice.shuffle(games)
        assert scored(games, Sprt(0, 50)).sprt == status
