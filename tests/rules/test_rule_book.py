"""Each rule that concerns one game, on the state machine alone."""

import chess
import pytest
from chess import BLACK, WHITE

from arbiter.rules import actions as do
from arbiter.rules.actions import Effect, RefusalReason
from arbiter.rules.game import CLAIM_GRACE_NS, Game
from arbiter.rules.outcome import Ending
from arbiter.rules.read_only_game import PlayerRules
from arbiter.rules.ruleset import RuleSet
from arbiter.rules.timecontrol import TimeControl, parse_stages

pytestmark = pytest.mark.usefixtures("each_board")

S = 1_000_000_000
SHUFFLE = "Nf3 Nf6 Ng1 Ng8 "
CASTLES = "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1"


class Table:
    """A game with its clock of the world."""

    def __init__(self, fen=None, moves="", control="inf", *, person=True, time=None, book=(), **rules):
        terms = PlayerRules(TimeControl(stages=parse_stages(control), **time or {}), person)
        self.game, self.now_ns = Game(RuleSet(**rules), terms, terms, fen, book), 0
        self.game.start_turn(0)
        self.play(moves)

    def act(self, side, action, after_s=0):
        self.now_ns += round(after_s * S)
        effect = self.game.apply(action, side, self.now_ns)
        if effect is Effect.MOVED and self.game.outcome is None:
            self.game.start_turn(self.now_ns)
        return effect

    def move(self, token, after_s=0):
        return self.act(self.game.board.turn, do.Move(token), after_s)

    def play(self, moves):
        for token in moves.split():
            assert self.move(token) is Effect.MOVED, token

    def left_s(self, side):
        return self.game.time_left_ns(side, self.now_ns) / S

    @property
    def end(self):
        outcome = self.game.outcome
        return outcome and (outcome.ending, outcome.result)


@pytest.mark.parametrize(
    ("fen", "token", "reason"),
    [
        (None, "a1a3", "the rook on a1 cannot go to a3"),
        (None, "g1e2", "the knight on g1 cannot go to e2"),
        (None, "e4e5", "there is no piece on e4"),
        (None, "e7e5", "is the opponent's"),
        (None, "e2i9", "not a move"),
        (None, "0000", "may not pass"),
        (None, "--", "not a move"),
        (None, "Qh5", "no piece can make that move"),
        ("4k3/4r3/8/8/8/8/4B3/4K3 w - - 0 1", "e2d3", "leave the king in check"),
        ("4k3/3r4/8/8/8/8/8/4K3 w - - 0 1", "Kd1", "leave the king in check"),
        ("4k3/8/8/8/8/8/4K3/R6R w - - 0 1", "Rd1", "more than one piece"),
    ],
)
def test_rules_1_and_2_an_illegal_move_is_refused_with_its_reason(fen, token, reason):
    table = Table(fen, control="60")
    refusal = table.move(token, after_s=5)
    assert refusal.reason is RefusalReason.ILLEGAL_MOVE
    assert reason in refusal.message
    assert (table.game.plies, table.left_s(WHITE)) == ([], 55)


def test_rule_2_an_engine_loses_by_an_illegal_move():
    table = Table(person=False)
    table.move("a1a3")
    assert table.end == (Ending.ILLEGAL_MOVE, "0-1")


@pytest.mark.parametrize("token", ["e1g1", "e1h1", "O-O", "0-0", "o-o", "OO"])
def test_rule_3_castling_in_any_notation(token):
    table = Table(CASTLES, token)
    assert (table.game.plies[0].uci, table.game.plies[0].san) == ("e1g1", "O-O")


@pytest.mark.parametrize("token", ["b1a1", "b1c1", "O-O-O"])
def test_rule_3_chess960_tells_castling_from_a_king_move(token):
    table = Table("4k3/8/8/8/8/8/8/RK6 w A - 0 1", token, variant="chess960")
    assert table.game.plies[0].san == ("Kc1" if token == "b1c1" else "O-O-O")


@pytest.mark.parametrize(
    ("fen", "moves", "reason"),
    [
        (CASTLES, "Ke2 Ke7 Ke1 Ke8", "have not moved"),
        (CASTLES, "Rh2 Ke7 Rh1 Ke8", "have not moved"),
        ("4k3/8/8/8/8/8/8/4KB1R w K - 0 1", "", "empty squares"),
        ("k3r3/8/8/8/8/8/8/4K2R w K - 0 1", "", "out of check"),
        ("k4r2/8/8/8/8/8/8/4K2R w K - 0 1", "", "through or into check"),
        ("k5r1/8/8/8/8/8/8/4K2R w K - 0 1", "", "through or into check"),
    ],
)
def test_rule_3_castling_is_refused(fen, moves, reason):
    assert reason in Table(fen, moves).move("e1g1").message


def test_rule_4_the_double_step_and_en_passant():
    assert Table(moves="e3 a6").move("e3e5").reason is RefusalReason.ILLEGAL_MOVE
    assert Table(moves="Nf3 a6").move("f2f4").reason is RefusalReason.ILLEGAL_MOVE
    assert Table(moves="e4 a6 e5 d5 e5d6").game.board.position().piece_at(chess.D5) is None
    assert Table(moves="e4 a6 e5 d5 a3 a5").move("e5d6").reason is RefusalReason.ILLEGAL_MOVE


@pytest.mark.parametrize("letter", "qrbnQ")
def test_rule_5_promotion(letter):
    table = Table("8/P5pk/8/8/8/8/8/RQBNK3 b - - 0 1", "g6")
    assert "must become" in table.move("a7a8").message
    assert "must become" in table.move("a8").message
    assert table.move("a7a8k").reason is RefusalReason.ILLEGAL_MOVE
    table.play("a7a8" + letter)
    assert table.game.board.position().piece_at(chess.A8).symbol() == letter.upper()


def test_rule_6_white_moves_first():
    assert Table().act(BLACK, do.Move("e5")).reason is RefusalReason.NOT_YOUR_TURN


def test_rule_7_checkmate_wins_even_on_the_fiftieth_move():
    assert Table(moves="f3 e5 g4 Qh4").end == (Ending.CHECKMATE, "0-1")
    assert Table("k7/8/1K6/8/8/8/8/7R w - - 99 90", "Rh8").end == (Ending.CHECKMATE, "1-0")


@pytest.mark.parametrize(("side", "result"), [(WHITE, "0-1"), (BLACK, "1-0")])
def test_rule_8_resigning_at_any_time(side, result):
    table = Table()
    table.act(side, do.Resign())
    assert table.end == (Ending.RESIGNATION, result)
    assert table.move("e4").reason is RefusalReason.GAME_OVER


def test_rule_9_the_flag_falls_just_after_the_last_nanosecond():
    table = Table(control="60")
    assert table.act(BLACK, do.TimePasses(), 60) is Effect.NOTHING
    table.act(BLACK, do.TimePasses(), 1e-9)
    assert (table.end, table.left_s(WHITE)) == ((Ending.TIME, "0-1"), 0)


def test_rule_9_the_next_period_cannot_rescue_the_control_move():
    table = Table(moves="e4 e5", control="2/1+5", first_move_increment=False)
    table.move("Nf3", after_s=6.5)
    assert (table.end, len(table.game.plies)) == ((Ending.TIME, "0-1"), 2)


@pytest.mark.parametrize(
    ("flag_fall", "fen", "result"),
    [
        ("loss", "8/8/3rk3/8/8/2K5/8/8 b - - 0 1", "1-0"),
        ("fide", "8/8/3rk3/8/8/2K5/8/8 b - - 0 1", "1/2-1/2"),
        ("fide", "8/8/8/4k3/4p3/4N3/4K3/8 b - - 0 1", "1-0"),
        ("fide", "8/8/8/4k3/4q3/4N3/4K3/8 b - - 0 1", "1/2-1/2"),
        ("lone-king", "8/8/3rk3/8/8/2K5/8/8 b - - 0 1", "1/2-1/2"),
        ("lone-king", "8/8/8/4k3/4q3/4N3/4K3/8 b - - 0 1", "1-0"),
    ],
)
def test_rule_9_against_a_side_that_cannot_mate(flag_fall, fen, result):
    table = Table(fen, control="1", flag_fall=flag_fall)
    table.act(WHITE, do.TimePasses(), 2)
    assert table.end == (Ending.TIME, result)


def test_rule_8_under_fide_a_resignation_to_a_bare_king_is_a_draw():
    table = Table("8/8/3rk3/8/8/2K5/8/8 b - - 0 1", flag_fall="fide")
    table.act(BLACK, do.Resign())
    assert table.game.outcome.reason == "Draw: Black resigns, but White cannot mate"


def test_rule_10_stalemate():
    assert Table("k7/8/8/8/8/8/1Q6/7K w - - 0 1", "Qb6").end == (Ending.STALEMATE, "1/2-1/2")


def test_rule_11_the_third_occurrence_and_not_a_ply_sooner():
    table = Table(moves=SHUFFLE + "Nf3 Nf6 Ng1")
    assert table.end is None
    table.play("Ng8")
    assert table.end == (Ending.REPETITION, "1/2-1/2")


@pytest.mark.parametrize(
    ("fen", "moves", "repeats"),
    [
        (CASTLES, "Rb1 Rb8 Ra1 Ra8 " * 2, False),
        ("4k3/8/8/8/3p4/8/4P3/4K3 w - - 0 1", "e4 " + "Kd8 Kd1 Ke8 Ke1 " * 2, False),
        ("4k3/8/8/8/p7/8/4P3/4K3 w - - 0 1", "e4 " + "Kd8 Kd1 Ke8 Ke1 " * 2, True),
        ("3k4/8/8/8/3p4/8/4P3/3R2K1 w - - 0 1", "e4 " + "Kd7 Kh1 Kd8 Kg1 " * 2, True),
    ],
    ids=["castling-rights", "legal-en-passant", "no-captor", "pinned-captor"],
)
def test_rule_11_possible_moves_tell_positions_apart(fen, moves, repeats):
    assert (Table(fen, moves).end is not None) == repeats


def test_rule_12_fifty_moves():
    fen = "4k3/p7/8/8/8/8/8/R3K3 w - - 98 80"
    assert Table(fen, "Rb1").end is None
    assert Table(fen, "Rb1 a6").end is None
    assert Table(fen, "Rb1 Kd8").end == (Ending.FIFTY_MOVES, "1/2-1/2")


def test_rules_11_and_12_under_fide_need_a_claim():
    table = Table(moves=SHUFFLE, draws="fide")
    assert table.act(WHITE, do.Claim()).reason is RefusalReason.UNFOUNDED_CLAIM
    table.play("Nf3 Nf6 Ng1")
    assert table.act(BLACK, do.Claim(move="Nh5")).reason is RefusalReason.UNFOUNDED_CLAIM
    table.act(BLACK, do.Claim(move="Ng8"))
    assert (table.end, len(table.game.plies)) == ((Ending.REPETITION, "1/2-1/2"), 8)
    assert Table(moves=SHUFFLE * 3, draws="fide").end is None
    assert Table(moves=SHUFFLE * 4, draws="fide").game.outcome.reason == "Draw by 5-fold repetition"
    assert Table("4k3/8/8/8/8/8/8/R3K3 w - - 149 99", "Rb1", draws="fide").end == (Ending.FIFTY_MOVES, "1/2-1/2")


def test_an_engines_claim_is_judged_against_the_position_before_the_reply():
    table = Table(moves=SHUFFLE * 2 + "e4", draws="fide", person=False)
    table.act(BLACK, do.Claim())
    assert table.end == (Ending.REPETITION, "1/2-1/2")


def test_an_engines_claim_with_no_move_behind_it_is_false():
    table = Table(person=False)
    assert table.act(WHITE, do.Claim()) is Effect.HELD
    table.act(WHITE, do.TimePasses(), CLAIM_GRACE_NS / S + 1)
    assert table.end == (Ending.FALSE_CLAIM, "0-1")


@pytest.mark.parametrize(
    ("fen", "ending"),
    [
        ("4k3/8/8/8/8/8/4r3/4K3 w - - 0 1", Ending.INSUFFICIENT_MATERIAL),
        ("4k3/8/8/8/8/8/4r3/B3K3 w - - 0 1", Ending.INSUFFICIENT_MATERIAL),
        ("4k3/8/8/8/8/8/4r3/N3K3 w - - 0 1", Ending.INSUFFICIENT_MATERIAL),
        ("4kb2/8/8/8/8/8/4r3/B3K3 w - - 0 1", Ending.INSUFFICIENT_MATERIAL),
        ("2b1k3/8/8/8/8/8/4r3/B3K3 w - - 0 1", None),
        ("1n2k3/8/8/8/8/8/4r3/N3K3 w - - 0 1", None),
        ("4k3/8/8/8/8/8/4r3/NN2K3 w - - 0 1", None),
        ("4k3/8/8/1p1p1p1p/1P1P1P1P/8/4r3/4K3 w - - 0 1", Ending.DEAD_POSITION),
        ("4k3/8/8/1p1p1p2/1P1P1P2/8/4r3/4K3 w - - 0 1", None),
    ],
)
def test_rule_13_dead_positions(fen, ending):
    assert Table(fen, "Kxe2").end == (ending and (ending, "1/2-1/2"))


def test_rule_14_an_offer_stands_until_it_is_answered():
    table = Table(moves="e4")
    assert table.act(BLACK, do.Accept()).reason is RefusalReason.NO_OFFER
    assert table.act(WHITE, do.Offer()) is Effect.OFFERED
    assert "cannot be withdrawn" in table.act(WHITE, do.Decline()).message
    assert table.act(WHITE, do.Accept()).reason is RefusalReason.NO_OFFER
    table.act(BLACK, do.Accept(), after_s=3600)
    assert table.end == (Ending.AGREEMENT, "1/2-1/2")


@pytest.mark.parametrize("answer", [do.Decline(), do.Move("e5")])
def test_rule_14_a_move_declines(answer):
    table = Table(moves="e4")
    table.act(WHITE, do.Offer())
    table.act(BLACK, answer)
    assert table.act(BLACK, do.Accept()).reason is RefusalReason.NO_OFFER


def test_rule_14_an_early_offer_is_held_and_a_declined_one_is_not_repeated():
    table = Table()
    assert table.act(WHITE, do.Offer()) is Effect.HELD
    assert table.act(BLACK, do.Accept()).reason is RefusalReason.NO_OFFER
    table.play("e4")
    assert table.act(BLACK, do.Decline()) is Effect.DECLINED
    assert table.act(WHITE, do.Offer()).reason is RefusalReason.ALREADY_OFFERED


@pytest.mark.parametrize(
    ("control", "first_move_increment", "before_s", "after_s"),
    [("60+2", True, 62, 63), ("60+2", False, 60, 61), ("0+5", True, 5, 9), ("0+5", False, 5, 9)],
)
def test_rule_15_the_increment(control, first_move_increment, before_s, after_s):
    table = Table(control=control, first_move_increment=first_move_increment, book=["e2e4", "e7e5"])
    assert table.left_s(WHITE) == before_s
    table.move("Nf3", after_s=1)
    assert (table.left_s(WHITE), table.left_s(BLACK)) == (after_s, before_s)


def test_stages_follow_each_other_and_the_last_repeats():
    table, seen = Table(control=("2/100", "1/50+3")), []
    for white, black in (("a3", "a6"), ("b3", "b6"), ("c3", "c6")):
        table.move(white, after_s=10)
        table.move(black)
        seen.append((table.left_s(WHITE), table.game.clocks[WHITE].moves_to_go))
    assert seen == [(90, 1), (133, 1), (176, 1)]


def test_a_delay_is_spent_first_and_never_saved():
    table = Table(control="10", time={"delay_ns": 3 * S})
    table.move("e4", after_s=2)
    table.move("e5", after_s=13)
    assert (table.left_s(WHITE), table.left_s(BLACK), table.end) == (10, 0, None)


def test_time_a_move_is_fresh_for_each_move():
    table = Table(time={"move_time_ns": S // 10})
    for token in ("e4", "e5", "Nf3"):
        assert table.move(token, after_s=0.09) is Effect.MOVED
    table.move("Nc6", after_s=0.11)
    assert table.end == (Ending.TIME, "1-0")


def test_an_overrun_inside_the_margin_leaves_no_debt():
    table = Table(control="1+0.01", time={"margin_ns": S})
    table.move("e4", after_s=1.9)
    assert (table.end, table.left_s(WHITE)) == (None, 0.01)


def test_rule_17_a_move_is_provisional_until_done():
    table = Table(control="60", allow_undo=True)
    assert table.act(WHITE, do.Confirm()).reason is RefusalReason.NO_PROVISIONAL_MOVE
    assert table.move("e4", after_s=1) is Effect.PROVISIONAL
    assert table.act(BLACK, do.Move("e5"), 1).reason is RefusalReason.NOT_YOUR_TURN
    assert table.act(BLACK, do.TakeBack()).reason is RefusalReason.NO_PROVISIONAL_MOVE
    assert table.move("d4").reason is RefusalReason.UNCONFIRMED_MOVE
    assert table.act(WHITE, do.TakeBack(), 1) is Effect.TAKEN_BACK
    table.move("d4")
    assert table.act(WHITE, do.Confirm(), 1) is Effect.MOVED
    assert ([ply.san for ply in table.game.plies], table.left_s(WHITE)) == (["d4"], 56)


def test_rule_17_a_fallen_flag_beats_an_unconfirmed_mate():
    table = Table("k7/8/1K6/8/8/8/8/7R w - - 0 1", control="5", allow_undo=True)
    table.move("Rh8")
    table.act(WHITE, do.Confirm(), 6)
    assert table.end == (Ending.TIME, "0-1")


def test_rule_17_engines_confirm_at_once_and_the_default_has_no_undo():
    assert Table(person=False, allow_undo=True).move("e4") is Effect.MOVED
    assert Table(moves="e4").act(WHITE, do.TakeBack()).reason is RefusalReason.UNDO_NOT_ALLOWED
