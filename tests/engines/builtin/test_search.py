import chess
import pytest

from arbiter.engines.builtin.evaluation import Evaluator
from arbiter.engines.builtin.limits import SearchLimits
from arbiter.engines.builtin.search import claim_in, random_lines, searched_lines
from arbiter.engines.engine_side.history import History
from arbiter.protocol.search import Score

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"


def best(game, limits, seed=0, lines=searched_lines):
    *_, line = lines(game, limits, seed, lambda: False)
    return line


def game_after(moves, fen=chess.STARTING_FEN):
    game = History.start(fen)
    for token in moves.split():
        game = game.after(token)
    return game


def play(game, players, seed):
    """Play to the end, checking each line on the way. `players` holds (lines, limits) by colour."""
    while claim_in(game) is None:
        lines, limits = players[game.board.turn]
        line = best(game, limits, seed, lines)
        board = game.board.copy(stack=False)
        for move in line.moves:
            assert board.is_legal(move)
            board.push(move)
        if line.score is not None and line.score.mate is not None:
            assert board.is_checkmate()
            assert len(line.moves) == (2 * line.score.mate - 1 if line.score.mate > 0 else -2 * line.score.mate)
        game = game.after(line.moves[0])
    return game.board


@pytest.mark.parametrize("limits", [SearchLimits(depth=1), SearchLimits(nodes=200)])
@pytest.mark.soak
def test_search_mates_random_in_games_that_differ_by_seed(limits):
    games = set()
    for seed in range(10):
        side = seed % 2 == 0
        board = play(History.start(), {side: (searched_lines, limits), not side: (random_lines, SearchLimits())}, seed)
        assert board.is_checkmate()
        assert board.turn != side
        games.add(tuple(board.move_stack))
    assert len(games) == 10


def test_seeds_vary_the_play_of_search_against_itself():
    def opening(seed):
        game = History.start()
        for _ in range(12):
            game = game.after(best(game, SearchLimits(depth=1), seed).moves[0])
        return game.board.fen()

    assert len({opening(seed) for seed in range(20)}) >= 18


@pytest.mark.parametrize(
    ("piece", "limits"),
    [
        ("Q", SearchLimits(depth=1)),
        ("R", SearchLimits(depth=1)),
        ("R", SearchLimits(nodes=200)),
        ("R", SearchLimits(depth=3)),
    ],
)
def test_it_mates_a_bare_king_that_defends_itself(piece, limits):
    players = {chess.WHITE: (searched_lines, limits), chess.BLACK: (searched_lines, SearchLimits(depth=2))}
    assert play(History.start(f"8/8/8/4k3/8/8/8/1{piece}2K3 w - - 0 1"), players, 0).is_checkmate()


@pytest.mark.parametrize(
    ("fen", "limits", "mate"),
    [
        ("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", SearchLimits(depth=1), 1),
        ("6k1/5ppp/8/8/8/8/8/R3K3 w - - 99 80", SearchLimits(depth=1), 1),
        ("7k/8/8/8/8/8/R7/1R2K3 w - - 0 1", SearchLimits(mate=2), 2),
        ("7k/R7/8/8/8/8/8/1R2K3 b - - 0 1", SearchLimits(depth=5), -1),
    ],
)
def test_mates_are_counted_in_moves(fen, limits, mate):
    assert best(History.start(fen), limits).score == Score(0, mate)


def test_it_does_not_take_a_defended_pawn_with_its_queen():
    assert best(History.start("4k3/8/4p3/3p4/8/8/8/3QK3 w - - 0 1"), SearchLimits(depth=1)).moves[0].uci() != "d1d5"


def test_the_losing_side_repeats():
    game = game_after("Qb2 Kg8 Qb1 Kh8 Qb2", "7k/6pp/8/8/8/8/8/1Q2K3 w - - 0 1")
    line = best(game, SearchLimits(depth=2))
    assert (line.moves[0].uci(), line.score) == ("h8g8", Score(0))


def test_the_winning_side_does_not_repeat():
    game = History.start("7k/6p1/7p/8/8/8/8/1R2K3 w - - 0 1")
    favourite = best(game, SearchLimits(depth=1)).moves[0]
    for move in (favourite, "Kg8", chess.Move(favourite.to_square, favourite.from_square), "Kh8"):
        game = game.after(move)
    assert best(game, SearchLimits(depth=1)).moves[0] != favourite


@pytest.mark.parametrize("nodes", [0, 1, 50, 500])
def test_a_node_limit_is_exact(nodes):
    game = History.start(KIWIPETE)
    line = best(game, SearchLimits(nodes=nodes))
    assert line.nodes == nodes
    assert game.board.is_legal(line.moves[0])
    assert game.board.fen() == KIWIPETE


@pytest.mark.parametrize(
    ("fen", "chess960"),
    [(KIWIPETE, False), (KIWIPETE.replace(" w ", " b "), True), ("1n2k3/P7/8/3pP3/8/8/8/4K3 w - d6 0 2", False)],
)
def test_the_gain_of_each_move_equals_a_recount(fen, chess960):
    board = chess.Board(fen, chess960=chess960)
    evaluator = Evaluator(board, seed=3)
    for move in list(board.legal_moves):
        expected = evaluator.balance_cp(board) + evaluator.gain_cp(board, move)
        board.push(move)
        assert -evaluator.balance_cp(board) == expected, move
        board.pop()
