import random

import chess
import chess.variant
import pytest

from arbiter.formats.notation import BadEntry, read_position
from arbiter.rules import actions
from arbiter.rules.board import Variation
from arbiter.rules.game import Game
from arbiter.rules.notation import IllegalMove
from arbiter.rules.outcome import Ending
from arbiter.rules.read_only_game import PlayerRules
from arbiter.rules.ruleset import RuleSet
from arbiter.rules.variant import VARIANTS, variant_of, variant_spelled

OWN_RULES = [name for name, variant in VARIANTS.items() if variant.own_rules]
START = chess.STARTING_BOARD_FEN


def game_of(variant, fen=None, moves="", **rules):
    return Game(RuleSet(variant=variant, **rules), PlayerRules(), PlayerRules(), fen, moves.split())


def test_every_variant_of_python_chess_is_known_by_each_of_its_names():
    for kind in chess.variant.VARIANTS[1:]:
        for alias in (*kind.aliases, kind.uci_variant):
            variant = variant_spelled(alias)
            assert type(variant.position()) is kind
            assert variant_of(variant.position()) is variant


@pytest.mark.parametrize("name", OWN_RULES)
def test_a_random_game_ends_as_python_chess_says(name):
    game, position, chance = game_of(name), VARIANTS[name].position(), random.Random(name)
    while game.outcome is None:
        assert not position.is_game_over()
        move = chance.choice(list(position.legal_moves))
        game.start_turn(0)
        game.apply(actions.Move(chance.choice((move.uci(), position.san(move)))), position.turn, 0)
        position.push(move)
    assert game.board.fen() == position.fen()
    assert game.outcome.result == position.result(claim_draw=True)


@pytest.mark.parametrize(
    ("name", "fen", "token", "reason"),
    [
        ("standard", None, "N@f3", "only in crazyhouse"),
        ("standard", "4k3/P7/8/8/8/8/8/4K3 w - - 0 1", "a7a8k", "bishop or knight"),
        ("crazyhouse", None, "N@f3", "no knight in the pocket"),
        ("crazyhouse", "4k3/8/8/8/8/8/8/4K3[P] w - - 0 1", "@a8", "first or last rank"),
        ("crazyhouse", "4k3/8/8/8/8/8/8/4K3[P] w - - 0 1", "P@e8", "empty square"),
        ("crazyhouse", "4k3/8/8/8/8/8/8/r3K3[P] w - - 0 1", "p@e4", "in check"),
        ("antichess", "4k3/P7/8/8/8/8/8/4K3 w - - 0 1", "a8", "knight or king"),
        ("giveaway", "4k3/7p/8/8/8/8/8/4K2R w K - 0 1", "O-O", "must be made"),
        ("giveaway", "4k3/7p/8/8/8/8/8/4K2R w K - 0 1", "e1g1", "must be made"),
        ("atomic", "4k3/8/8/8/8/8/3n4/3QK3 w - - 0 1", "Qxd2", "explode"),
        ("racingkings", "8/8/8/8/8/k7/7R/7K w - - 0 1", "Rh3", "may give check"),
    ],
)
def test_an_illegal_move_has_its_reason(name, fen, token, reason):
    with pytest.raises(IllegalMove, match=reason):
        VARIANTS[name].board(fen).play(token)


@pytest.mark.parametrize("token", ["a7a8k", "a7a8K", "a8=K", "a8K"])
def test_a_pawn_becomes_a_king_in_antichess(token):
    assert VARIANTS["antichess"].board("4k3/P7/8/8/8/8/8/8 w - - 0 1").play(token) == ("a7a8k", "a8=K")


def test_repetition_counts_checks_and_pockets():
    checks = game_of("3check", "4k3/8/8/8/8/8/8/R3K3 w - - 3+3 0 1", "Ra8 Ke7 Ra1 Ke8 " * 2)
    assert (checks.outcome, checks.board.occurrences) == (None, 1)
    # The pieces stand as they did, but the knight has changed hands.
    pockets = game_of("crazyhouse", "4k3/8/8/8/8/8/8/4K3[NQ] w - - 0 1", "N@d8 Kxd8 Kd1 Kd7 Ke1 Ke8")
    assert pockets.board.occurrences == 1
    # Here it comes back, across two captures.
    there_and_back = "N@d8 Kxd8 Kd1 N@e1 Kxe1 Ke8 "
    again = game_of("crazyhouse", "4k3/8/8/8/8/8/8/4K3[NQ] w - - 0 1", there_and_back * 2)
    assert again.outcome.ending is Ending.REPETITION


def test_crazyhouse_alone_has_no_fifty_move_rule():
    fen = "4k3/8/8/8/8/8/8/R3K3 w - - 99 80"
    assert game_of("atomic", fen.replace("R", "Q"), "Qa2").outcome.ending is Ending.FIFTY_MOVES
    game = game_of("crazyhouse", fen, "Ra2")
    assert (game.outcome, game.claimable()) == (None, None)


@pytest.mark.parametrize("flag_fall", ["fide", "lone-king"])
@pytest.mark.parametrize(
    ("name", "result"), [("3check", "1/2-1/2"), ("atomic", "1/2-1/2"), ("kingofthehill", "0-1"), ("antichess", "0-1")]
)
def test_a_fallen_flag_asks_the_variant_whether_a_lone_king_can_win(name, result, flag_fall):
    game = game_of(name, "4k3/8/8/8/8/8/8/Q3K3 w - - 0 1", flag_fall=flag_fall)
    game.apply(actions.Forfeit(Ending.TIME), chess.WHITE, 0)
    assert game.outcome.result == result


def test_a_dead_position_of_chess_is_played_on():
    fen = "4k3/8/8/p1p1p1p1/P1P1P1P1/8/8/4K3 w - - 0 1"
    assert game_of("standard", fen).outcome.ending is Ending.DEAD_POSITION
    assert game_of("crazyhouse", fen.replace(" ", "[Q] ", 1)).outcome is None


@pytest.mark.parametrize(
    ("name", "text", "fen"),
    [
        ("crazyhouse", f"{START} w KQkq -", f"{START}[] w KQkq - 0 1"),
        ("crazyhouse", f"{START}[-] w KQkq - 0 1", f"{START}[] w KQkq - 0 1"),
        ("crazyhouse", f"{START}/ w KQkq - 0 1", f"{START}[] w KQkq - 0 1"),
        ("crazyhouse", "4k3/8/8/8/8/8/8/Q~3K3/pN b - - 3 9", "4k3/8/8/8/8/8/8/Q~3K3[Np] b - - 3 9"),
        ("3check", f"{START} w KQkq - 0 1", f"{START} w KQkq - 3+3 0 1"),
        ("3check", f"{START} w KQkq - 2+1 4 5", f"{START} w KQkq - 2+1 4 5"),
        ("3check", f"{START} w KQkq - 4 5 +1+2", f"{START} w KQkq - 2+1 4 5"),
        ("3check", f'{START} w KQkq - 2+1 id "a";', f"{START} w KQkq - 2+1 0 1"),
        ("3check", f"{START} w KQkq - +1+2;", f"{START} w KQkq - 2+1 0 1"),
    ],
)
def test_a_fen_is_read_in_each_dialect(name, text, fen):
    assert read_position(text, VARIANTS[name])[0] == fen


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("standard", f"{START}[] w KQkq - 0 1", 'set variant = "crazyhouse"'),
        ("atomic", f"{START} w KQkq - 3+3 0 1", 'set variant = "3check"'),
        ("standard", "8/8/8/8/8/8/8/R3K3 w - - 0 1", "a king is missing$"),
        ("crazyhouse", f"{START}[x] w KQkq - 0 1", "is not a FEN"),
        ("3check", f"{START} w KQkq - 5+5 0 1", "not a legal position"),
        ("racingkings", chess.STARTING_FEN, "not a legal position"),
    ],
)
def test_a_fen_of_another_variant_is_refused(name, text, message):
    with pytest.raises(BadEntry, match=message):
        read_position(text, VARIANTS[name])


@pytest.mark.parametrize(
    ("name", "fen", "line", "mate", "fault"),
    [
        ("crazyhouse", "6k1/5ppp/8/8/8/8/8/4K3[R] w - - 0 1", "R@a8", 1, None),
        ("crazyhouse", "6k1/5ppp/8/8/8/8/8/4K3[R] w - - 0 1", "R@a7 N@f8", None, ("illegal-pv", "N@f8")),
        ("kingofthehill", "7k/8/8/8/8/4K3/8/8 w - - 0 1", "e3e4", 1, None),
        ("kingofthehill", "7k/8/8/8/8/4K3/8/8 w - - 0 1", "e3e2", 1, ("mate-pv-without-mate", "")),
        ("kingofthehill", "7k/8/8/8/8/4K3/8/8 w - - 0 1", "e3e4 h8h7", None, ("pv-after-variant-end", "h8h7")),
        ("antichess", "8/8/8/8/8/1r6/8/R7 w - - 0 1", "a1a3 b3a3", 1, None),
    ],
)
def test_variations_are_walked_by_the_variants_rules(name, fen, line, mate, fault):
    board = VARIANTS[name].board(fen)
    board.play(line.split()[0])
    before = board.fen()
    assert board.variation_faults([Variation(line.split(), mate)]).get(0) == fault
    assert board.fen() == before
