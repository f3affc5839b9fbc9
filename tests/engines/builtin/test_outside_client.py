"""python-chess drives the engine, in both protocols."""

import chess
import chess.engine
import pytest
from chess.engine import Limit, SimpleEngine

from arbiter.engines.builtin import command

pytestmark = pytest.mark.soak


@pytest.fixture(params=[SimpleEngine.popen_uci, SimpleEngine.popen_xboard], ids=["uci", "xboard"])
def launch(request):
    return lambda kind: request.param(list(command(kind)), timeout=30)


@pytest.mark.parametrize("chess960", [False, True])
def test_search_mates_random(launch, chess960):
    board = chess.Board.from_chess960_pos(77) if chess960 else chess.Board()
    with launch("search") as white, launch("random") as black:
        assert white.id["name"] == "Chess Arbiter search"
        while not board.is_game_over():
            board.push((white if board.turn else black).play(board, Limit(depth=2)).move)
    assert board.result() == "1-0"


@pytest.mark.parametrize("kind", ["random", "search"])
@pytest.mark.parametrize("limit", [Limit(depth=2), Limit(nodes=150)], ids=["depth", "nodes"])
def test_moves_depend_on_the_seed_and_not_on_earlier_games_or_pondering(launch, kind, limit):
    def opening(engine, seed, ponder=False):
        engine.configure({"Seed": seed})
        board, game = chess.Board(), object()
        for _ in range(10):
            board.push(engine.play(board, limit, game=game, ponder=ponder).move)
        return board.move_stack

    with launch(kind) as used, launch(kind) as fresh:
        other = opening(used, 2**31 - 1)
        assert opening(used, 5, ponder=True) == opening(fresh, 5) != other


@pytest.mark.parametrize(
    "limit",
    [
        Limit(time=0.05),
        Limit(white_clock=1, black_clock=1, white_inc=0.01, black_inc=0.01),
        Limit(white_clock=1, black_clock=1, remaining_moves=10),
    ],
)
def test_timed_moves_with_black_to_move(launch, limit):
    board = chess.Board("8/8/4k3/8/4P3/4K3/8/8 b - - 0 1")
    with launch("search") as engine:
        assert engine.play(board, limit).move in board.legal_moves


def test_analysis_finds_a_mate(launch):
    board = chess.Board("7k/8/8/8/8/8/R7/1R2K3 w - - 0 1")
    with launch("search") as engine:
        info = engine.analyse(board, Limit(depth=3))
    assert info["score"].white() == chess.engine.Mate(2)
    assert board.variation_san(info["pv"]).endswith("#")
