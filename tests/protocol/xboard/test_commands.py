from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbiter.protocol.xboard.commands import (
    Bare,
    Level,
    MoveTime,
    Number,
    NumberWord,
    Result,
    SetOption,
    Text,
    UserMove,
    Word,
    parse,
)


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("level 40 5 0", Level(40, 300, 0)),
        ("level 0 0:02 0.05", Level(0, 2, 50)),
        ("level 0 100:30 10", Level(0, 6030, 10_000)),
        ("st 10", MoveTime(10_000)),
        ("st 0.1", MoveTime(100)),
        ("time -3", Number("time", -3)),
        ("usermove e7e8q", UserMove("e7e8q", prefixed=True)),
        ("option Clear Hash", SetOption("Clear Hash")),
        ("option Book File=a=b - c", SetOption("Book File", "a=b - c")),
        ("option Path=", SetOption("Path", "")),
        ("result 1/2-1/2 {Draw by repetition}", Result("1/2-1/2", "Draw by repetition")),
        ("setboard 8/8/8/8/8/8/8/8 w - - 0 1", Text("setboard", "8/8/8/8/8/8/8/8 w - - 0 1")),
    ],
)
def test_wire_form(line, command):
    assert command.line() == line
    assert parse(line) == command


@pytest.mark.parametrize("token", ["e2e4", "e7e8q", "e4", "Nbd7", "exd8=Q+", "Qh4#", "O-O", "O-O-O", "0-0", "@@@@"])
def test_bare_moves(token):
    assert parse(f"{token}\r") == UserMove(token)


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("level 0 1:5 0", Level(0, 65, 0)),
        ("level 40 0.5 0\r", Level(40, 30, 0)),
        ("level 40 25+5 0", Level(40, 1500, 0)),
        ("result 1-0 {?}", Result("1-0", "?")),
        ("result *", Result("*")),
        ("\ufeffxboard\r", Bare("xboard")),
        (" ping\t7 ", Number("ping", 7)),
    ],
)
def test_lenient_reading(line, command):
    assert parse(line) == command


@pytest.mark.parametrize("line", ["", "uci", "frobnicate", "ping", "time soon", "level 1 2", "st nan", "usermove"])
def test_not_commands(line):
    assert parse(line) is None


COUNT = st.integers(0, 10**8)


@given(
    st.builds(Bare, st.sampled_from(get_args(Word)))
    | st.builds(Number, st.sampled_from(get_args(NumberWord)), st.integers(-(10**15), 10**15))
    | st.builds(Level, COUNT, COUNT, COUNT)
    | st.builds(MoveTime, COUNT)
)
def test_round_trip(command):
    assert parse(command.line()) == command
