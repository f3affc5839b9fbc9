from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbiter.protocol.uci.commands import Bare, Go, Position, SetOption, Word, parse

FEN = "8/8/4k3/8/4P3/4K3/8/8 b - - 0 1"
WRITTEN = [
    ("register later", Bare("register")),
    ("setoption name Clear Hash", SetOption("Clear Hash")),
    ("setoption name Number of Threads value 2", SetOption("Number of Threads", "2")),
    ("setoption name Path value C:\\my  value x", SetOption("Path", "C:\\my  value x")),
    ("setoption name Path value", SetOption("Path", "")),
    ("position startpos", Position()),
    (f"position fen {FEN} moves e6e5", Position(FEN, ("e6e5",))),
    ("go", Go()),
    ("go wtime 0 btime 0", Go(0, 0)),
    ("go ponder wtime 1 btime 2 winc 3 binc 4 movestogo 5", Go(1, 2, 3, 4, 5, ponder=True)),
    ("go infinite searchmoves e2e4 d2d4", Go(infinite=True, searchmoves=("e2e4", "d2d4"))),
]


@pytest.mark.parametrize(("line", "command"), WRITTEN)
def test_wire_form(line, command):
    assert command.line() == line
    assert parse(line) == command


@pytest.mark.parametrize(
    ("line", "command"),
    [
        (" \tisready \r", Bare("isready")),
        ("\ufeffuci", Bare("uci")),
        ("debug on", Bare("debug")),
        ("go\twtime  5 btime -2\r", Go(5, -2)),
        ("go searchmoves e2e4 depth 3", Go(depth=3, searchmoves=("e2e4",))),
        ("go fast depth 3 nodes many", Go(depth=3)),
        ("position startpos moves", Position()),
        ("position startpos please moves e2e4", Position(None, ("e2e4",))),
        ("setoption  name  Move\tOverhead value 10 \r", SetOption("Move Overhead", "10")),
        ("setoption", None),
        ("position", None),
        ("xboard", None),
        ("", None),
    ],
)
def test_lenient_reading(line, command):
    assert parse(line) == command


def test_an_increment_or_moves_to_go_of_zero_is_not_sent():
    assert Go(5, 5, 0, 0, 0).line() == "go wtime 5 btime 5"


MOVES = st.lists(st.sampled_from(["e2e4", "e7e8q", "e1h1", "0000"])).map(tuple)
COUNT = st.integers(0, 10**15)
LIMIT = st.none() | COUNT


@given(
    st.builds(Bare, st.sampled_from(get_args(Word)))
    | st.builds(Position, st.sampled_from([None, FEN]), MOVES)
    | st.builds(
        Go, LIMIT, LIMIT, COUNT, COUNT, st.none() | st.integers(1, 99), *[LIMIT] * 4, *[st.booleans()] * 2, MOVES
    )
)
def test_round_trip(command):
    assert parse(command.line()) == command
