import io
import json
import sys

import chess
import pytest

from arbiter.cli.main import main

LOCKED = "4k3/8/8/p1p1p1p1/P1P1P1P1/8/8/4K3 w - - 0 1"
ROOK = "4k3/8/8/8/8/8/8/R3K3 w Q -"


@pytest.fixture
def run(tmp_path, capsys):
    def run(text, *flags, encoding="utf-8"):
        path = tmp_path / "positions.fen"
        path.write_bytes(text.encode(encoding))
        status = main(["unwinnable", str(path), *flags])
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_prints_two_characters_and_the_fen(run, encoding):
    text = f"# Réti\r\n{LOCKED}\r\n\r\n  {ROOK}\t"
    assert run(text, encoding=encoding) == (0, f"-- {LOCKED}\nW- {ROOK}\n", "")


def test_reads_standard_input(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(ROOK.encode()), encoding="utf-8"))
    assert main(["unwinnable", "-"]) == 0
    assert capsys.readouterr().out == f"W- {ROOK}\n"


def test_a_label_in_the_input_is_ignored(run):
    assert run(f"?B {ROOK}")[1] == f"W- {ROOK}\n"


def test_reads_epd_short_fens_and_chess960(run):
    lines = [f'{ROOK} bm Ra8+; id "x";', "4k3/8/8/8/8/8/8/R3K3 b", "4k3/8/8/8/8/8/8/RK6 w A - 0 1"]
    assert run("\n".join(lines))[1].splitlines() == [f"W- {line}" for line in lines]


def test_a_small_budget_leaves_question_marks(run):
    assert run(chess.STARTING_FEN, "--nodes", "1")[1] == f"?? {chess.STARTING_FEN}\n"


def test_json_holds_a_line_that_replays_to_mate(run):
    status, output, _ = run(f"\n{ROOK}", "--json")
    [result] = json.loads(output)
    board = chess.Board(result["fen"])
    for move in result["white"]["line"]:
        board.push_uci(move)
    assert board.outcome() == chess.Outcome(chess.Termination.CHECKMATE, chess.WHITE)
    assert (status, result["line_number"], result["label"], result["white"]["verdict"]) == (0, 2, "W-", "can")
    assert result["black"] == {"verdict": "cannot", "line": None}


@pytest.mark.parametrize(
    ("fen", "reason"),
    [
        ("nonsense", "expected at least the board and the side to move"),
        ("8/8/8 w - -", "8 rows"),
        ("8/8/8/8/8/8/8/4K3 w - -", "a king is missing"),
        ("4k3/8/8/8/8/8/8/K3K3 w - -", "more than one king"),
        ("P3k3/8/8/8/8/8/8/4K3 w - -", "first or last rank"),
        ("R3k3/8/8/8/8/8/8/4K3 w - -", "not to move is in check"),
        ("4k3/8/8/4P3/8/8/8/4K3 w - d6", "en passant"),
        ("4k3/8/8/8/8/8/8/4K3 w KQ -", "castling"),
        ("4k3/8/8/8/8/8/8/4K3 w - - -1 1", "move counters"),
        ("4k3/8/8/8/8/8/8/4K3 w - - 0 x", "move counters"),
        ("\x1b[2J w", "8 rows"),
    ],
)
def test_a_bad_fen_is_named_by_line_and_the_rest_are_answered(run, fen, reason):
    status, output, error = run(f"{LOCKED}\n{fen}\n{ROOK}\n")
    assert (status, output) == (2, f"-- {LOCKED}\nW- {ROOK}\n")
    assert "positions.fen, line 2" in error
    assert reason in error
    assert "\x1b" not in error


def test_a_file_of_something_else_gives_a_short_error(run):
    status, output, error = run("x\n" * 500, "--json")
    assert (status, json.loads(output)) == (2, [])
    assert error.splitlines()[20:] == ["  and 480 more"]


@pytest.mark.parametrize("nodes", ["0", "1000000000"])
def test_refuses_a_budget_out_of_range(run, nodes):
    status, _, error = run(ROOK, "--nodes", nodes)
    assert status == 2
    assert "--nodes must be from 1 to" in error


def test_names_a_missing_file(tmp_path, capsys):
    assert main(["unwinnable", str(tmp_path / "absent.fen")]) == 2
    assert "absent.fen" in capsys.readouterr().err
