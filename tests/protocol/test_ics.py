"""The ICS parser and formatters."""

from datetime import UTC, datetime

import chess
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbiter.protocol.ics import framing, messages
from arbiter.protocol.ics.commands import Answered, IcsTerms, Match, Move, Plain, Request, Seek, Verb, parse
from arbiter.protocol.ics.framing import MAX_LINE_BYTES, LineReader
from arbiter.protocol.ics.style12 import GameHeader, PlayedMove, Position, Relation, style12
from tests.support.ics import sealed

GAME = GameHeader(7, "Ann", "Bob", IcsTerms(3, 2))
WORDS = [verb.name.lower() for verb in Verb] + ["$", "5", "0", "9" * 5000, "²", "w", "wild", "fr", "e2e4", "o-o", "-"]


def fields_after(fen, *moves, chess960=False):
    board = chess.Board(fen, chess960=chess960)
    for move in map(chess.Move.from_uci, moves):
        last = PlayedMove(move.uci(), board.san_and_push(move), 2814)
    position = Position(board.fen(shredder=chess960), 181_999, 180_000, last, True)
    return ["", *style12(GAME, position, Relation.TO_MOVE, ms=True).split()[1:]]


@given(st.lists(st.binary(max_size=600) | st.binary(max_size=40).map(lambda data: sealed(data) + b"\n")), st.booleans())
def test_no_bytes_make_the_parser_raise(pieces, block_mode):
    reader = LineReader()
    for line in (line for piece in pieces for line in reader.feed(piece)):
        assert line.isascii()
        assert line.isprintable()
        assert len(line) <= MAX_LINE_BYTES
        assert isinstance(parse(line, block_mode=block_mode), Request)


@given(st.lists(st.sampled_from(WORDS), max_size=6), st.booleans())
def test_no_order_of_known_words_makes_it_raise(words, block_mode):
    assert isinstance(parse(" ".join(words), block_mode=block_mode), Request)


@given(st.from_regex(r"[!-~]([ -~]{0,60}[!-~])?", fullmatch=True), st.integers(0, 49), st.integers(0, 100))
def test_a_sealed_line_reads_as_the_plain_one_wherever_it_is_cut(text, offset, cut):
    data, reader = sealed(b"TIMESTAMP|ann|Linux|") + b"\n" + sealed(text.encode(), offset=offset) + b"\n", LineReader()
    assert reader.feed(data[:cut]) + reader.feed(data[cut:]) == [text]


def test_line_ends_and_telnet_options_are_dropped():
    assert LineReader().feed(b"\xff\xfd\x01Ann\r\n\rwho\n\nrest") == ["Ann", "who", ""]


@pytest.mark.parametrize("end", [b"", b"\nwho\n"])
def test_nothing_is_read_from_a_long_line_on(end):
    reader = LineReader()
    assert reader.feed(b"games\n" + b"x" * (MAX_LINE_BYTES + 1) + end) == ["games"]
    assert reader.too_long
    assert reader.feed(b"\nwho\n") == []


@pytest.mark.parametrize(
    ("line", "command"),
    [
        *((move, Move(move)) for move in ("e2e4", "e2-e4", "e7e8=q", "Nbxd7+", "bxc3", "o-o-o", "0-0", "e8Q")),
        ("P/e2-e4", Move("e2-e4")),
        ("match Bob", Match("Bob", IcsTerms(5, 0))),
        ("match Bob 3 2 r b", Match("Bob", IcsTerms(3, 2, white=False, rated=True))),
        ("seek 15 5 u w m 0-9999", Seek(IcsTerms(15, 5, white=True))),
        ("seek untimed", Seek(IcsTerms(0, 0))),
        ("$iset ms 1", Plain(Verb.ISET, ("ms", "1"))),
        ("sough", Plain(Verb.SOUGHT)),
        ("OBS 3", Plain(Verb.OBSERVE, ("3",))),
        ("resig", Answered(('Command not found. Type "help".',))),
        ("tell Bob hello", Answered(("This server has no chat.",))),
        ("takeback 2", Answered(("A confirmed move cannot be taken back.",))),
        ("style 12", Answered()),
    ],
)
def test_commands(line, command):
    assert parse(line).command == command


@pytest.mark.parametrize("line", ["seek 1 2 3", "seek 3 0 crazyhouse", "seek 3 0 wild fr", "match", "match Bob -1"])
def test_terms_that_we_lack_get_one_line(line):
    assert len(parse(line).command.lines) == 1


def test_block_mode():
    assert parse("12 moves 3", block_mode=True) == Request(12, 77, Plain(Verb.MOVES, ("3",)))
    assert framing.block(12, 77, ["a", "b"]) == b"\n\r\x1512\x1677\x16a\n\rb\n\r\x17\n\rfics% "


def test_style_12():
    assert " ".join(fields_after(chess.STARTING_FEN, "e2e4")[1:]) == (
        "rnbqkbnr pppppppp -------- -------- ----P--- -------- PPPP-PPP RNBQKBNR B 4 1 1 1 1 0 7 Ann Bob 1 3 2 39 39 "
        "181999 180000 1 P/e2-e4 (0:02.814) e4 0 1 0"
    )
    seconds = style12(GAME, Position(chess.STARTING_FEN, 1999, -5), Relation.OBSERVING, ms=False, flipped=True)
    assert seconds.endswith("Ann Bob 0 3 2 39 39 1 0 1 none (0:00) none 1 0 0")


@pytest.mark.parametrize(
    ("fen", "move", "chess960", "long_move", "castling"),
    [
        ("r3k2r/1P6/8/8/8/8/8/R3K2R w KQkq - 0 1", "e1c1", False, "o-o-o", "0011"),
        ("r3k2r/1P6/8/8/8/8/8/R3K2R w KQkq - 0 1", "b7a8n", False, "P/b7-a8=N", "1110"),
        ("r3k2r/1P6/8/8/8/8/8/R3K2R w KQkq - 0 1", "h1h3", False, "R/h1-h3", "0111"),
        ("1rk1r3/8/8/8/8/8/8/1RK1R3 w EBeb - 0 1", "b1a1", True, "R/b1-a1", "1011"),
    ],
)
def test_long_moves_and_castling_rights(fen, move, chess960, long_move, castling):
    fields = fields_after(fen, move, chess960=chess960)
    assert (fields[27], fields[10], "".join(fields[11:15])) == (long_move, "-1", castling)


def test_a_move_list_from_a_position_with_black_to_move():
    moves = [PlayedMove("e8e7", "Ke7", 1000), PlayedMove("a1a7", "Ra7+", 3_601_000)]
    lines = messages.move_list(
        GAME, "4k3/8/8/8/8/8/8/R3K3 b - - 0 30", moves, datetime(2026, 3, 1, tzinfo=UTC), ms=False
    )
    assert lines[2] == "Ann (UNR) vs. Bob (UNR) --- Sun Mar  1, 00:00 UTC 2026"
    assert lines[5].split()[19] == "-4"
    assert [line.split() for line in lines[-3:-1]] == [
        ["30.", "...", "(0:00)", "Ke7", "(0:01)"],
        ["31.", "Ra7+", "(1:00:01)"],
    ]


@given(
    st.lists(st.text() | st.sampled_from(["\n\r<12> ", "{Game 1 (A vs. B) B resigns} 1-0", "\x17", "fics% ", "[G]"]))
)
def test_no_text_forges_a_line(pieces):
    text = "".join(pieces)
    name = messages.handle(text)
    assert name.isascii()
    assert name.isalpha()
    assert len(name) <= messages.LONGEST_HANDLE
    before, line, prompt = framing.output([messages.remark(text)]).decode("ascii").split("\n\r")
    assert (before, prompt) == ("", "fics% ")
    assert line.isprintable()
    assert not set(line) & set("<>{}[]%")
