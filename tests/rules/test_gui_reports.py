"""What the rule book makes of what a GUI said, or failed to say."""

import pytest
from chess import BLACK, WHITE

from arbiter.rules.actions import Effect, GuiResult, GuiSilent
from arbiter.rules.game import Game
from arbiter.rules.outcome import Ending
from arbiter.rules.read_only_game import PlayerRules
from arbiter.rules.ruleset import RuleSet

S = 1_000_000_000


def game_after(moves):
    """White is a person, and Black an engine."""
    game = Game(RuleSet(), PlayerRules(person=True), PlayerRules(), book=moves.split())
    game.start_turn(0)
    return game


@pytest.mark.parametrize(
    ("moves", "side", "ends"),
    [
        ("e4 g5 d4 f6", WHITE, True),
        ("e4 g5 d4 f6", BLACK, False),
        ("e4 e5", WHITE, False),
        ("Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1", BLACK, True),
    ],
)
def test_silence_costs_the_result_only_with_an_ending_move_at_hand(moves, side, ends):
    game = game_after(moves)
    assert game.apply(GuiSilent(), side, S) is (Effect.ENDED if ends else Effect.NOTHING)
    assert (game.outcome and game.outcome.result) == ("*" if ends else None)


@pytest.mark.parametrize(
    ("moves", "report", "result", "ending"),
    [
        ("", GuiResult(result="0-1", on_time=True), "0-1", Ending.TIME),
        ("", GuiResult(result="0-1"), "0-1", Ending.RESIGNATION),
        ("", GuiResult(result="1-0", on_time=True, time_left_ns=0), "*", Ending.ABORTED),
        ("e4", GuiResult(result="1-0", on_time=True, time_left_ns=S // 4), "1-0", Ending.TIME),
        ("e4", GuiResult(result="1-0", on_time=True, time_left_ns=S), "*", Ending.ABORTED),
        ("e4", GuiResult(result="1-0", on_time=True), "*", Ending.ABORTED),
        ("e4", GuiResult(result="1-0", time_left_ns=0), "*", Ending.ABORTED),
        ("e4", GuiResult(result="1/2-1/2"), "*", Ending.ABORTED),
        ("e4", GuiResult(result="2-0"), "*", Ending.ABORTED),
    ],
)
def test_a_guis_result_counts_only_if_the_rules_bear_it_out(moves, report, result, ending):
    game = game_after(moves)
    assert game.apply(report, WHITE, S) is Effect.ENDED
    assert (game.outcome.result, game.outcome.ending) == (result, ending)
