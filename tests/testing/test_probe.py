import sys
from pathlib import Path

import chess
import pytest
import trio

from arbiter.engines import builtin
from arbiter.engines.spec import EngineSpec
from arbiter.testing.probe import positions
from arbiter.testing.probe.runner import probe
from tests.support.needs import program

pytestmark = pytest.mark.soak

FAULTY = str(Path(__file__).with_name("faulty_engine.py"))


def probed(command, protocol=None, *patterns, patience_s=10):
    results = []
    spec = EngineSpec(name="engine", command=tuple(command), protocol=protocol)
    trio.run(lambda: probe(spec, results.append, patterns=patterns, patience_s=patience_s))
    return {result.name: result for result in results}


def faulty(protocol, fault, *patterns, patience_s=10):
    return probed([sys.executable, FAULTY, protocol, fault], protocol, *patterns, patience_s=patience_s)


def breaches(results):
    return {name: (each.findings, each.details) for name, each in results.items() if each.status == "breach"}


def test_stockfish_has_no_breach():
    results = probed([program("stockfish")])
    assert breaches(results) == {}
    assert {result.group for result in results.values()} == {"uci"}
    assert [name for name, result in results.items() if result.status == "skipped"] == ["variants"]  # It has none.


@pytest.mark.parametrize("protocol", ["uci", "xboard"])
@pytest.mark.parametrize(
    "command",
    [builtin.command("search"), (sys.executable, "-c", "from arbiter.cli.engine import main; exit(main())")],
    ids=["built-in", "arbiter-engine"],
)
def test_our_engines_have_no_breach(command, protocol, monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    for variable in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(variable, str(tmp_path))
    results = probed(command, protocol)
    assert breaches(results) == {}
    assert results["end of input"].status == "passed"


@pytest.mark.parametrize(
    ("command", "check", "words"),
    [
        (["toga2"], "go nodes", "at nodes 3000"),
        (["glaurung"], "isready during a search", "`readyok` during the search"),
        (["gnuchess", "--uci"], "quit", "SIGSEGV"),
    ],
)
def test_known_faults_of_debians_engines(command, check, words):
    patience_s = 1 if command == ["glaurung"] else 10  # Only its wait runs out.
    result = probed([program(command[0]), *command[1:]], "uci", check, patience_s=patience_s)[check]
    assert result.status == "breach"
    assert words in result.findings[0].message
    assert any(" > " in line for line in result.details)


@pytest.mark.parametrize(
    ("protocol", "fault", "check", "status", "words"),
    [
        ("uci", "no-name", "handshake", "breach", "`id name`"),
        ("uci", "bad-spin", "options", "breach", "from 1 to 8"),
        ("uci", "bad-type", "options", "breach", "type int"),
        ("uci", "idle-move", "stop while idle", "breach", "to be ignored"),
        ("uci", "illegal", "start position", "breach", "a1a1 is not legal"),
        ("uci", "bad-ponder", "start position", "risk", "to ponder on"),
        ("uci", "impatient", "go infinite", "breach", "unasked"),
        ("uci", "two-moves", "ponder miss", "breach", "exactly one"),
        ("uci", "slow", "go movetime", "risk", "at best in 3 tries"),
        ("uci", "no-fen", "FEN and Black", "breach", "is not legal"),
        ("uci", "king-takes-rook", "castling", "breach", "castling is e1g1"),
        ("uci", "no-promotion-letter", "promotion", "breach", "a7a8 is not legal"),
        ("uci", "no-en-passant", "en passant", "breach", "is not legal"),
        ("uci", "bad-pv", "legal PVs", "breach", "a1a1 is not legal"),
        ("uci", "no-960-castling", "Chess960", "breach", "castling is"),
        ("uci", "bad-status", "quit during", "risk", "status 7"),
        ("xboard", "two-pongs", "ping", "breach", "twice"),
        ("xboard", "all-illegal", "unknown command", "risk", "expected `Error"),
        ("xboard", "no-force", "force mode", "breach", "in force mode"),
        ("xboard", "false-claim", "plays Black", "breach", "claimed `1-0"),
        ("xboard", "no-promotion-letter", "promotion", "breach", "must become"),
        ("xboard", "no-undo", "undo", "breach", "expected a legal move"),
    ],
)
def test_a_wrong_answer_is_found(protocol, fault, check, status, words):
    result = next(iter(faulty(protocol, fault, check).values()))
    assert (result.status, words in result.findings[0].message) == (status, True), result


@pytest.mark.parametrize(
    ("protocol", "fault", "check", "status", "words"),
    [
        ("uci", "no-stop", "stop right after", "breach", "expected `bestmove`"),
        ("uci", "no-ponderhit", "ponderhit", "breach", "expected `bestmove`"),
        ("uci", "no-quit", "quit during", "breach", "still ran"),
        ("uci", "stays", "end of input", "risk", "still ran"),
        ("xboard", "takes-anything", "illegal move", "breach", "`Illegal move: e2e5`"),
    ],
)
def test_a_missing_answer_is_found(protocol, fault, check, status, words):
    (result,) = faulty(protocol, fault, check, patience_s=0.5).values()
    assert (result.status, words in result.findings[0].message) == (status, True), result


def test_a_failed_handshake_ends_the_probe():
    results = faulty("uci", "no-uciok", patience_s=0.1)
    assert [(name, result.status) for name, result in results.items()] == [("handshake", "breach")]


def test_a_crash_shows_its_cause_and_spoils_no_later_check():
    results = faulty("uci", "crash-on-depth", "go depth", "go mate")
    assert [result.status for result in results.values()] == ["breach", "passed"]
    assert "exited with status 1" in results["go depth"].findings[0].message
    assert results["go depth"].details[-1] == "stderr: the depth broke me"


def test_a_flood_is_no_breach():
    assert faulty("uci", "flood", "start position")["start position"].status == "passed"


def test_the_positions_force_what_they_are_for():
    def moves(setup):
        return list(setup.board().legal_moves)

    assert {move.promotion is None for move in moves(positions.MUST_PROMOTE)} == {False}
    for setup in (positions.MUST_TAKE_EN_PASSANT, positions.EN_PASSANT_IN_FEN):
        assert moves(setup) == [chess.Move.from_uci("e5d6")]
    for setup in (*positions.CASTLED, positions.PROMOTED, positions.TAKEN_EN_PASSANT, positions.CHESS960[1]):
        assert setup.start().is_valid()
        assert setup.board().is_check()
    for setup in (positions.SHOULD_CASTLE, positions.CHESS960[2]):
        assert [san for san in map(setup.board().san, moves(setup)) if san.endswith("#")] == ["O-O#"]
    board = positions.long_game().board()
    assert (len(board.move_stack), board.is_game_over(claim_draw=True)) == (300, False)
