import chess
import pytest


@pytest.fixture
def engine(start):
    return start()


def moves_in(lines):
    return [line.split()[1] for line in lines if line.startswith("bestmove")]


def search(engine, *lines):
    engine.send(*lines)
    return engine.until("bestmove")


def test_handshake(engine):
    lines = engine.ready("uci")
    assert (lines[0], lines[-1]) == ("id name Chess Arbiter search", "uciok")
    assert "option name Seed type spin default 0 min 0 max 2147483647" in lines


def test_commands_that_need_no_answer_get_none(engine):
    lines = "stop", "ponderhit", "debug on", "register later", "ucinewgame", "setoption name Hash value 1", "what", ""
    assert engine.ready(*lines) == []


def test_a_bad_seed_is_reported(engine):
    (line,) = engine.ready("setoption name seed value -1")
    assert line.startswith("info string Seed must be")


@pytest.mark.parametrize("kind", ["random", "search"])
@pytest.mark.parametrize(
    ("go", "release"),
    [
        ("infinite", "stop"),
        ("ponder depth 1", "ponderhit"),
        ("ponder wtime 700 btime 700", "ponderhit"),
        ("ponder", "stop"),
    ],
)
def test_an_open_search_answers_isready_and_moves_once_when_released(start, kind, go, release):
    engine = start(kind)
    engine.send("position fen 6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", f"go {go}")
    assert moves_in(engine.until("info depth 1") + engine.ready() + engine.ready()) == []
    search(engine, release)
    assert engine.ready("stop") == []


def test_isready_does_not_end_a_search_and_stop_does(engine):
    assert moves_in(engine.ready("go movetime 600000") + engine.ready()) == []
    assert len(moves_in(search(engine, "stop"))) == 1


def test_each_go_in_one_write_gets_its_move(engine):
    engine.send("go infinite", "stop", "go depth 2", "position startpos moves e2e4", "go depth 1")
    assert [moves_in(engine.until("bestmove"))[0][1] in "12" for _ in range(3)] == [True, True, False]


def test_every_limit_ends_in_a_legal_move(engine):
    for limit in (
        "", "depth 0", "nodes 0", "mate 1", "mate -1", "movetime 0", "movetime 20", "wtime 0 btime 0",
        "wtime -2 btime -2 winc 600000", "wtime 700 btime 9999999 movestogo 1", "wtime 9999999 btime 1 depth 1",
    ):  # fmt: skip
        assert chess.Board().parse_uci(*moves_in(search(engine, f"go {limit}")))


def test_depth_and_nodes_are_reported_as_given(engine):
    assert search(engine, "go depth 3")[-2].startswith("info depth 3 ")
    assert " nodes 300 " in search(engine, "go nodes 300")[-2]


def test_searchmoves(engine):
    assert moves_in(search(engine, "go depth 2 searchmoves e2e5 h2h4")) == ["h2h4"]


@pytest.mark.parametrize(
    ("position", "info"),
    [
        ("startpos moves f2f3 e7e5 g2g4 d8h4", "info depth 0 score mate 0"),
        ("fen 7k/5Q2/6K1/8/8/8/8/8 b - - 0 1", "info depth 0 score cp 0"),
        ("startpos moves e2e5", "info string position refused"),
        ("startpos moves 0000", "info string position refused"),
        ("fen 8/8/8/8/8/8/8/8 w - - 0 1", "info string position refused"),
        ("fen nonsense", "info string position refused"),
    ],
)
def test_no_move_is_invented(engine, position, info):
    said, answer = search(engine, f"position {position}", "go depth 1")
    assert said.startswith(info)
    assert answer == "bestmove 0000"
    assert moves_in(search(engine, "position startpos", "go depth 1 searchmoves e2e4")) == ["e2e4"]


@pytest.mark.parametrize(("chess960", "written"), [("false", "e1g1"), ("true", "e1h1")])
def test_castling_is_read_in_any_notation_and_written_in_the_agreed_one(engine, chess960, written):
    engine.send(f"setoption name UCI_Chess960 value {chess960}", "position fen 4k3/8/8/8/8/8/8/4K2R w K - 0 1")
    for token in ("e1g1", "e1h1", "O-O"):
        assert moves_in(search(engine, f"go depth 1 searchmoves {token}")) == [written]
