import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbiter.protocol.options import Option
from arbiter.protocol.search import Info
from arbiter.protocol.uci.replies import BestMove, Id, Ok, PrefixedMove, Protection, option_line, parse


@pytest.mark.parametrize(
    "reply", [Id("name", "Toga II 3.0"), Id("author", "A, B"), Ok("uciok"), Ok("readyok"), BestMove("e7e8q", "a2a1n")]
)
def test_round_trip(reply):
    assert parse(reply.line()) == reply


@pytest.mark.parametrize(
    ("line", "reply"),
    [
        ("bestmove (none)", BestMove("(none)")),
        ("bestmove a1a1", BestMove("a1a1")),
        ("bestmove", BestMove("")),
        ("bestmove e7e6 \r", BestMove("e7e6")),
        ("bestmove e7e6\x00", BestMove("e7e6")),
        ("bestmove e7e6\ufffd", BestMove("e7e6")),
        ("bestmove e7e6 ponder", BestMove("e7e6")),
        ("bestmove\te7e6  ponder d2d4\x00", BestMove("e7e6", "d2d4")),
        ("id author A\ufffdB", Id("author", "A\ufffdB")),
        ("\ufeffid name Sharp", Id("name", "Sharp")),
        ("uciok \r", Ok("uciok")),
        ("info depth 3", Info(depth=3)),
        ("joho uciok", Ok("uciok")),
        ("> readyok\x00", Ok("readyok")),
        ("joho id name A", Id("name", "A")),
        ("a b option name C type button", Option("C", "button")),
        ("joho info depth 3", Info(depth=3)),
        ("joho bestmove e2e4 ponder e7e5", PrefixedMove(BestMove("e2e4", "e7e5"))),
        ("option type spin name A b min 1 default 2 max 3", Option("A b", "spin", "2", 1, 3)),
        ("option name A default 2 min 1 max 3 type Spin", Option("A", "spin", "2", 1, 3)),
        ("option name A type filename default a.bin", Option("A", "string", "a.bin")),
        ("option name A type combo var x var y default y", Option("A", "combo", "y", choices=("x", "y"))),
        ("registration error", Protection("registration")),
        ("copyprotection error", Protection("copyprotection")),
    ],
)
def test_lenient_reading(line, reply):
    assert parse(line) == reply


@pytest.mark.parametrize(
    "line",
    [
        "",
        "Stockfish 15.1 by the Stockfish developers (see AUTHORS file)",
        "Unknown command: stop",
        "No such option: Hsah",
        "registration checking",
        "copyprotection ok",
        "# bestmove e2e4",
        "Unknown command: bestmove e2e4",
        "the bestmove e2e4 has changed",
        "sending readyok soon",
        "more info at depth 3",
        "option name Hash",
        "option name Hash type colour",
    ],
)
def test_noise(line):
    assert parse(line) is None


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("Contempt type spin default 24 min -100 max 100", Option("Contempt", "spin", "24", -100, 100)),
        ("Number of Threads type spin max 8 min 1 default 1 ", Option("Number of Threads", "spin", "1", 1, 8)),
        ("Level type spin default 3", Option("Level", "spin", "3")),
        ("OwnBook type check default True", Option("OwnBook", "check", "true")),
        ("Clear Hash type button", Option("Clear Hash", "button")),
        ("Debug Log File type string default ", Option("Debug Log File", "string")),
        ("SyzygyPath type string default <empty>", Option("SyzygyPath", "string")),
        ("Note type string default min type spin", Option("Note", "string", "min type spin")),
        ("Book type type combo default A b var A b var C", Option("Book type", "combo", "A b", choices=("A b", "C"))),
        (
            "Style type combo default default var default var min var max",
            Option("Style", "combo", "default", choices=("default", "min", "max")),
        ),
        ("A=B - C type button", Option("A=B - C", "button")),
    ],
)
def test_options(text, option):
    assert parse(f"option name {text}") == option


WORDS = st.lists(st.sampled_from(["Hash", "a=b", "-spin", "min", "default", "é"]), min_size=1).map(" ".join)
NUMBER = st.integers(-(10**9), 10**9)


@given(
    st.builds(Option, WORDS, st.just("button"))
    | st.builds(Option, WORDS, st.just("check"), st.sampled_from(["true", "false"]))
    | st.builds(Option, WORDS, st.just("string"), st.just("") | WORDS)
    | st.builds(Option, WORDS, st.just("spin"), NUMBER.map(str), NUMBER, NUMBER)
    | st.builds(Option, WORDS, st.just("combo"), st.just("") | WORDS, choices=st.lists(WORDS).map(tuple))
)
def test_option_round_trip(option):
    assert parse(option_line(option)) == option
