import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbiter.protocol.options import Option
from arbiter.protocol.xboard.features import Features, option_text, parse_features, parse_option


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("ping=1 myname=Fairy-Stockfish done=1\r", [("ping", "1"), ("myname", "Fairy-Stockfish"), ("done", "1")]),
        ('myname="Sjaak II 1.4.1" sjef=1', [("myname", "Sjaak II 1.4.1"), ("sjef", "1")]),
        ("sigint=1 done=0 sigint=0", [("sigint", "1"), ("done", "0"), ("sigint", "0")]),
        ('option="a done=1 -string x=y" egt=""', [("option", "a done=1 -string x=y"), ("egt", "")]),
        ('myname="never closed', [("myname", "never closed")]),
        ("myname=Two Words san=0", [("myname", "Two"), ("san", "0")]),
        ('ping = 1 myname ="A b" egt= done= 1', [("ping", "1"), ("myname", "A b"), ("egt", ""), ("done", "1")]),
        ('ping=1,myname="A"variants=normal,atomic', [("ping", "1"), ("myname", "A"), ("variants", "normal,atomic")]),
        ("", []),
    ],
)
def test_reading(text, pairs):
    assert parse_features(f"feature {text}") == Features(tuple(pairs))


def test_a_quote_cannot_end_a_value():
    assert parse_features(Features((("myname", 'a" done=1'),)).line()).pairs == (("myname", "a' done=1"),)


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("Contempt -spin 24 -100 100", Option("Contempt", "spin", "24", -100, 100)),
        ("Randomizer (0-50) -slider 0 0 50", Option("Randomizer (0-50)", "spin", "0", 0, 50)),
        ("Multi-PV - margin=cp -spin 0", Option("Multi-PV - margin=cp", "spin", "0")),
        ("Resign -check 1", Option("Resign", "check", "true")),
        ("Mate -combo Off /// *For drops", Option("Mate", "combo", "For drops", choices=("Off", "For drops"))),
        ("Style -combo a /// b", Option("Style", "combo", "a", choices=("a", "b"))),
        ("Debug Log File -string ", Option("Debug Log File", "string")),
        ("Flags -string -check -x=1", Option("Flags", "string", "-check -x=1")),
        ("Ini -file my engine.ini", Option("Ini", "string", "my engine.ini")),
        ("Tables -path C:\\tb", Option("Tables", "string", "C:\\tb")),
        ("Resign\t-check\t2", Option("Resign", "check", "true")),
        ("Apply -save", Option("Apply", "button")),
        ("Defaults -reset", Option("Defaults", "button")),
        ("Name -spinner 1", None),
        ("-spin 1 2 3", None),
    ],
)
def test_options(text, option):
    assert parse_option(text) == option


WORDS = st.lists(st.sampled_from(["Hash", "done=1", "-", "Multi-PV", "-x", "é"]), min_size=1).map(" ".join)
NUMBER = st.integers(-(10**9), 10**9)


@given(
    st.builds(Option, WORDS, st.just("button"))
    | st.builds(Option, WORDS, st.just("check"), st.sampled_from(["true", "false"]))
    | st.builds(Option, WORDS, st.just("string"), st.just("") | WORDS)
    | st.builds(Option, WORDS, st.just("spin"), NUMBER.map(str), NUMBER, NUMBER)
    | st.builds(lambda name, a, b: Option(name, "combo", b, choices=(a, b)), WORDS, WORDS, WORDS)
)
def test_an_option_survives_a_feature_line(option):
    ((key, text),) = parse_features(Features((("option", option_text(option)),)).line()).pairs
    assert (key, parse_option(text)) == ("option", option)
