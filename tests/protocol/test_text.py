import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbiter.protocol.text import LineSplitter, braced, integer, one_line


@given(st.text(st.characters(exclude_categories=())))
def test_one_line_can_neither_end_a_line_nor_steer_a_terminal(text):
    line = one_line(text)
    assert len(line.splitlines()) <= 1
    assert not {unicodedata.category(character) for character in line} & {"Cc", "Cs"}
    assert one_line(line) == line


def test_one_line_keeps_ordinary_text():
    assert one_line(" Jürgen\r\nquit\x1b[2J\u202e ") == "Jürgen quit [2J"


def test_a_comment_cannot_be_closed_from_inside():
    assert braced("a} 1-0 {b\n") == "{a) 1-0 (b}"


@pytest.mark.parametrize(("token", "value"), [("0", 0), ("-2", -2), ("+9997", 9997), ("9" * 18, 10**18 - 1)])
def test_integers(token, value):
    assert integer(token) == value


@pytest.mark.parametrize("token", ["", "-", "1.5", "1_000", "²", "٣", " 1", "1\n", "9" * 19, "9" * 5000])
def test_not_integers(token):
    assert integer(token) is None


@given(st.lists(st.binary(max_size=12) | st.sampled_from([b"\n", b"\r\n", b"\xc3", b"\xa9"])))
def test_lines_do_not_depend_on_how_the_stream_is_cut(chunks):
    splitter = LineSplitter()
    lines = [line for chunk in chunks for line in splitter.feed(chunk)]
    assert [*lines, splitter.rest()] == b"".join(chunks).decode("utf-8", "replace").split("\n")


def test_a_byte_that_is_not_utf8_keeps_its_line():
    assert LineSplitter().feed(b"id author A\xb7B\n") == ["id author A\ufffdB"]


def test_a_prompt_is_held_back():
    splitter = LineSplitter()
    assert splitter.feed(b"banner\nSjeng: ") == ["banner"]
    assert splitter.rest() == "Sjeng: "


def test_an_overlong_line_is_cut_and_the_next_is_whole():
    splitter = LineSplitter(max_line_bytes=10)
    for _ in range(100):
        assert splitter.feed(b"x" * 7) == []
    assert splitter.rest() == "x" * 10
    assert splitter.feed(b"xx\nuciok\n") == ["x" * 10, "uciok"]
