import chess
import pytest

from arbiter.rules import actions
from arbiter.rules.game import Game
from arbiter.rules.outcome import Ending
from arbiter.rules.read_only_game import PlayerRules
from arbiter.rules.ruleset import RuleSet
from arbiter.rules.timecontrol import NS_PER_S as S
from arbiter.rules.timecontrol import TimeControl, parse_stages


def game_of(white, black, **more):
    return Game(RuleSet(), *(PlayerRules(TimeControl(stages=parse_stages(each), **more)) for each in (white, black)))


def move(game, action, seconds):
    game.start_turn(0)
    game.apply(action, game.board.turn, seconds * S)


def clocks(game, at_s=0):
    return [game.time_left_ns(side, at_s * S) / S for side in chess.COLORS]


@pytest.mark.parametrize("text", ["hg60", "HG 1:00", "*60", "hourglass 1min"])
def test_spellings(text):
    assert str(TimeControl(stages=parse_stages(text)).scaled(0.5)) == "hg30"


@pytest.mark.parametrize("control", ["hg60+1", "40/hg60", "hg40/60", ("40/60", "hg60")])
def test_an_hourglass_has_nothing_but_a_time(control):
    with pytest.raises(ValueError, match="an hourglass"):
        parse_stages(control)


def test_time_runs_over_until_a_flag_falls():
    game = game_of("hg60", "hg30")
    move(game, actions.Move("e4"), 10)
    assert clocks(game) == [50, 40]
    game.start_turn(0)
    assert clocks(game, 35) == [85, 5]
    move(game, actions.Move("e5"), 40)
    assert (clocks(game), game.outcome) == ([90, 0], None)
    move(game, actions.Move("Nf3"), 1)
    move(game, actions.Move("Nc6"), 2)
    assert (clocks(game), game.outcome.ending, game.outcome.winner) == ([90, 0], Ending.TIME, chess.WHITE)


def test_a_delay_and_an_overrun_give_nothing():
    game = game_of("hg10", "hg10", delay_ns=2 * S, margin_ns=5 * S)
    move(game, actions.Move("e4"), 3)
    assert clocks(game) == [9, 11]
    move(game, actions.Move("e5"), 17)
    assert clocks(game) == [20, 0]


def test_no_time_runs_to_or_from_an_ordinary_clock():
    game = game_of("hg60", "60")
    move(game, actions.Move("e4"), 10)
    move(game, actions.Move("e5"), 5)
    assert clocks(game) == [50, 55]


def test_an_own_book_move_is_free_but_counts_toward_the_period():
    game = game_of("2/60+1", "2/60+1")
    for uci in ("e2e4", "e7e5", "g1f3"):
        move(game, actions.BookMove(uci), 7)
    assert clocks(game) == [121, 61]
    assert [ply.spent_ns for ply in game.plies] == [None] * 3
