import io

import chess
import chess.pgn
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from arbiter.config.tables.output import Output
from arbiter.formats.pgn.writer import render
from arbiter.play.record import GameRecord, MoveRecord, PlayerRecord, ScoreRecord, SearchRecord
from arbiter.play.spec import GameKey, Opening
from arbiter.rules.outcome import Ending, Outcome
from arbiter.rules.timecontrol import TimeControl, parse_stages
from tests.support.replay import assert_replays, read_games

TIME = TimeControl(stages=parse_stages(("40/5400+30", "1800+30")))
MATE = GameRecord(
    key=GameKey(0, 0, 1, 0),
    number=3,
    white=PlayerRecord("A", TIME),
    black=PlayerRecord("B", TIME),
    opening=Opening(moves=("f2f3",)),
    moves=[
        MoveRecord("f2f3", "f3"),
        MoveRecord(
            "e7e5", "e5", 123_456_789, 5_429_900_000_000, SearchRecord(ScoreRecord(45), 3, nodes=70, pv="e7e5 g2g4")
        ),
        MoveRecord("g2g4", "g4", 2_000_000_000, 61_000_000_000),
        MoveRecord("d8h4", "Qh4#", 0, 1_000_000, SearchRecord(ScoreRecord(0, 1), 9)),
    ],
    outcome=Outcome(Ending.CHECKMATE, False),
    final_fen="",
    started_ms=1_700_000_000_500,
    duration_ns=2_200_000_000,
)


def test_export_format():
    assert render(MATE, Output(event="Test")) == (
        '[Event "Test"]\n[Site "?"]\n[Date "2023.11.14"]\n[Round "1.3"]\n[White "A"]\n[Black "B"]\n[Result "0-1"]\n'
        '[Ending "checkmate"]\n[GameDuration "2.200"]\n[GameId "1.1.2.1"]\n[GameStartTime "2023-11-14T22:13:20.500Z"]\n'
        '[PlyCount "4"]\n[Termination "normal"]\n[TimeControl "40/5400+30:1800+30"]\n\n'
        "1. f3 {book} e5 {+0.45/3 0.123s} 2. g4 {2.000s} Qh4#\n{+M1/9 0.000s, Black mates} 0-1\n\n"
    )


def test_commands_are_from_whites_side_and_python_chess_reads_them():
    (game,) = read_games(render(MATE, Output(comments="commands")))
    nodes = list(game.mainline())[1:]
    assert [node.eval() and str(node.eval().white()) for node in nodes] == ["-45", None, "#-1"]
    assert [node.clock() for node in nodes] == [5429.9, 61, 0.001]
    assert [node.emt() for node in nodes] == [0.123, 2, 0]


def test_blacks_move_is_numbered_after_a_comment_except_in_the_cutechess_style():
    assert "1. f3 {book} 1... e5 {" in render(MATE, Output(comments="commands"))
    assert "1. f3 {book} e5 {" in render(MATE, Output())


def test_details_and_no_comments():
    assert '{+0.45/3 0.123s, n=70, pv="e7e5 g2g4"}' in render(MATE, Output(details=("pv", "nodes")))
    assert render(MATE, Output(comments="none")).endswith("\n1. f3 e5 2. g4 Qh4# {Black mates} 0-1\n\n")


def test_a_position_with_black_to_move():
    fen = "8/8/4k3/8/4P3/4K3/8/8 b - - 0 31"
    moves = [MoveRecord("e6e5", "Ke5"), MoveRecord("e3d3", "Kd3")]
    record = replace(MATE, opening=Opening(fen), moves=moves, outcome=Outcome(Ending.MOVE_LIMIT))
    text = render(record, Output(comments="none"))
    assert f'[FEN "{fen}"]' in text
    assert '[SetUp "1"]' in text
    assert "\n31... Ke5 32. Kd3 " in text


def test_odds_and_limits_have_their_tags():
    tags = read_games(render(replace(MATE, black=PlayerRecord("B", TimeControl(nodes=500))), Output()))[0].headers
    assert (tags["TimeControl"], tags["BlackTimeControl"], tags["BlackLimits"]) == ("?", "-", "500 nodes")


@pytest.mark.parametrize(("name", "written"), [('say "hi"', r"say \"hi\""), ("end\\", "end\\\\"), ("a\nb", "a b")])
def test_tag_values_are_escaped(name, written):
    assert f'[White "{written}"]\n' in render(replace(MATE, white=PlayerRecord(name, TIME)), Output())


NASTY = st.lists(st.sampled_from(["}", "{", "\n", "\r", " ", " %", '[Event "x"]', "[%eval 9]", "\x1b[2J", "1-0", ";"]))


@given(NASTY.map("".join) | st.text(), st.sampled_from(["cutechess", "commands"]))
def test_an_engines_text_stays_inside_its_comment(text, style):
    move = MoveRecord("f2f3", "f3", 1, 1, SearchRecord(pv=text * 3), lines=(text,))
    record = replace(MATE, opening=Opening(), moves=[move], outcome=Outcome(Ending.ILLEGAL_MOVE, True, False, text))
    pgn = render(record, Output(comments=style, details=("pv",)))
    (game,) = read_games(pgn)
    assert_replays(game)
    assert game.end().eval() is None
    assert "\x1b" not in pgn
    assert not any(line.startswith(("[", "%")) for line in pgn.partition("\n\n")[2].splitlines())
    assert chess.pgn.read_headers(io.StringIO(pgn))["Result"] == "1-0"


def test_lines_are_at_most_79_wide():
    moves = [replace(move, spent_ns=1, info=SearchRecord(ScoreRecord(1), pv="e2e4 " * 60)) for move in MATE.moves]
    lines = render(replace(MATE, moves=moves), Output(details=("pv",))).splitlines()
    assert max(map(len, lines)) in range(70, 80)


def test_a_chess960_game_from_the_standard_start_has_a_fen():
    assert "[FEN " not in render(MATE, Output())
    text = render(replace(MATE, variant="chess960"), Output())
    assert f'[FEN "{chess.STARTING_FEN}"]\n' in text
    assert '[SetUp "1"]\n' in text
