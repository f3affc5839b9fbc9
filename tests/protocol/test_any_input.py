"""No input makes a parser raise, take long, or write a second line."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arbiter.protocol.options import Option
from arbiter.protocol.search import Info, Score, merge_reports
from arbiter.protocol.text import MAX_LINE_BYTES, LineSplitter, one_line
from arbiter.protocol.uci import commands as uci_commands
from arbiter.protocol.uci import info
from arbiter.protocol.uci import replies as uci_replies
from arbiter.protocol.xboard import commands as xboard_commands
from arbiter.protocol.xboard import features, thinking
from arbiter.protocol.xboard import replies as xboard_replies

PARSERS = [
    uci_commands.parse, uci_replies.parse, info.parse_info, xboard_commands.parse, xboard_replies.parse,
    features.parse_features, features.parse_option, thinking.parse_thinking, one_line,
]  # fmt: skip
STARTS = [
    "", "info ", "info pv ", "info score ", "go ", "go searchmoves ", "position fen ", "bestmove ", "setoption ",
    "setoption name ", "option name ", "option name a type spin ", "option name a type combo ", "feature ", "level ",
    "level 0 ", "level 0 1:", "st ", "ping ", "result ", "move ", "1 ", "1 2 3 4 ", "Illegal move ", "Error ", "1-0 ",
    "a -spin ", "a -combo ",
]  # fmt: skip
PIECES = [
    " ", "\t", "\r", "1", "1 ", "1.", "-", "a", "a ", "a=", 'a="', "(", "{", "\ufeff", "\x00", "²", "*", "///",
    " -spin", " -spinx", " type ", " type spinx", " value", " var", " min", " default", " string", " cp ", " mate ",
    " moves",
]  # fmt: skip
LINES = st.builds(
    lambda start, rest: start.encode() + b"".join(rest),
    st.sampled_from(STARTS),
    st.lists(st.sampled_from([piece.encode() for piece in [*PIECES, "9" * 5000]]) | st.binary(max_size=6)),
)


@settings(max_examples=1000)
@given(LINES | st.binary())
def test_no_bytes_make_a_parser_raise(data):
    lines = LineSplitter().feed(data + b"\n")
    for line in lines:
        for parser in PARSERS:
            message = parser(line)
            if hasattr(message, "line"):
                assert "\n" not in message.line()
    assert isinstance(merge_reports(map(info.parse_info, lines)), Info | None)


def cpu_seconds(function, *arguments):
    started = time.process_time()
    function(*arguments)
    return time.process_time() - started


@pytest.mark.parametrize("start", STARTS)
def test_no_parser_is_quadratic_on_the_longest_line(start):
    """Linear work on such a line takes under a tenth of a second of CPU, and quadratic work takes minutes."""

    def line(piece, size):
        return start + piece * (size // len(piece)) + "!"

    for parser in PARSERS:
        worst = max(PIECES, key=lambda piece: cpu_seconds(parser, line(piece, 4096)))
        assert cpu_seconds(parser, line(worst, MAX_LINE_BYTES)) < 3, (parser, worst)


def test_the_longest_line_may_arrive_byte_by_byte():
    splitter = LineSplitter()
    for _ in range(MAX_LINE_BYTES):
        splitter.feed(b"x")
    assert splitter.feed(b"\n") == ["x" * MAX_LINE_BYTES]


def test_foreign_text_stays_on_its_line():
    text = "a\r\nquit\x1b"
    messages = [
        uci_commands.SetOption(text, text),
        uci_replies.Id("name", text),
        xboard_commands.Text("name", text),
        xboard_commands.SetOption(text, text),
        xboard_commands.Result("*", text),
        xboard_replies.Claim("*", text),
        xboard_replies.IllegalMove(text, text),
        xboard_replies.Error(text, text),
        xboard_replies.Tell("telluser", text),
        features.Features((("myname", text),)),
    ]
    report = Info(Score(1), pv=text, string=text)
    lines = [message.line() for message in messages]
    lines += [info.info_line(report), thinking.thinking_line(report), uci_replies.option_line(Option(text, "button"))]
    assert [line for line in lines if not line.isprintable()] == []
