import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbiter.protocol.seat import (
    MAX_LINE_BYTES,
    Greeting,
    Refused,
    Seated,
    SeatLink,
    parse_answer,
    parse_greeting,
    parse_link,
)


def test_the_lines_are_as_documented():
    greeting = Greeting("s3cret", "gui", "xboard")
    assert greeting.line() == "arbiter-seat 1 role=gui protocol=xboard token=s3cret"
    assert parse_greeting(greeting.line() + " later=key\r") == greeting
    assert parse_answer("seated A B\r") == Seated("A B")
    assert parse_answer("refused 410 it is over") == Refused(410, "it is over")
    assert parse_answer("HTTP/1.1 400") is None


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("s3cret", 400),
        ("arbiter-seat 2 role=gui protocol=uci token=s3cret", 400),
        ("arbiter-seat 1 role=s3cret protocol=uci", 400),
        ("arbiter-seat 1 role=gui token=s3cret", 400),
        ("arbiter-seat 1 role=gui protocol=uci", 401),
    ],
)
def test_a_bad_greeting_is_refused_without_being_quoted(line, status):
    refusal = parse_greeting(line)
    assert (refusal.status, "s3cret" in refusal.line()) == (status, False)


@given(st.text(max_size=2000))
def test_any_text_stays_one_short_line(text):
    line = Refused(400, text).line()
    assert (len(line.splitlines()), len(line.encode()) < MAX_LINE_BYTES) == (1, True)
    assert isinstance(parse_greeting(text), Refused)


def test_links():
    link = SeatLink("::1", 7864, True, "s3cret")
    assert (link.url, parse_link(link.url)) == ("https://[::1]:7864/#seat=s3cret", link)
    assert parse_link("http://host/#seat=a").port == 80
    assert "s3cret" not in repr(link) + repr(Greeting("s3cret", "gui", "uci"))
    for text in ("", "http://host/", "ftp://host/#seat=a", "http://host:x/#seat=a", "http://host/#seat=a%0Ab"):
        assert parse_link(text) is None
