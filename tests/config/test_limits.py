"""Configs that are too large or too deep are refused before the costly work."""

import io
import tomllib
from itertools import combinations

import pytest

from arbiter.config.parsing.document import Document
from arbiter.config.parsing.limits import load_toml
from arbiter.config.parsing.problems import ConfigError
from arbiter.config.tables.player import name_in_pgn
from arbiter.formats.pgn.results import read_results
from arbiter.formats.pgn.writer import tag_lines

KEY = ".".join("a" * 20_000)
DEEP = "nested too deeply; the limit is 20 levels"
TEXTS = {
    "dotted key": (f"{KEY} = 1", DEEP),
    "quoted parts": (" . ".join(['"a"', "'='"] * 10_000) + " = 1", DEEP),
    "header": (f"[{KEY}]", DEEP),
    "list header": (f"[[{KEY}]]", DEEP),
    "inline key": (f"x = {{ {KEY} = 1 }}", DEEP),
    "after quotes": (f'x = ["""a"""", \'\'\'"\'\'\'\', "\\\\", {{ {KEY} = 1 }}]', DEEP),
    "lists": ("x = " + "[\n" * 300 + "]" * 300, DEEP),
    "tables": ("x = " + "{a=" * 300 + "1" + "}" * 300, DEEP),
    "decimal": ("x = " + "9" * 5000, "the limit is 1000 characters"),
    "hexadecimal": ("name = 0x" + "f" * 500_000, "the limit is 1000 characters"),
    "values": ("x = [" + "1," * 200_001 + "]", "more than 200,000 keys and values"),
}


@pytest.mark.parametrize("kind", TEXTS)
def test_text_past_a_limit_never_reaches_the_parser(refusal, monkeypatch, kind):
    text, message = TEXTS[kind]
    monkeypatch.delattr(tomllib, "loads")
    assert message in refusal(text)


def test_a_long_key_cannot_hide_behind_a_mistake(refusal):
    assert f"duel.toml:2: it is {DEEP}" in refusal(f"name = a '''\n{KEY} = 1")


def test_dots_and_brackets_in_text_and_numbers_are_no_nesting():
    noise = "a.[{" * 50
    text = f"# {noise}\na = '{noise}'\nb = \"\\\"{noise}\"\nc = '''\n'{noise}'''\nd = [{'1.5, ' * 50}]"
    assert load_toml(text) == tomllib.loads(text)


def test_data_that_was_never_text_has_the_same_limits(folder):
    endless = {}
    endless["a"] = [endless]
    with pytest.raises(ConfigError, match=DEEP):
        Document(data=endless, folder=folder, source="data")


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ([f"{KEY}=1"], "the limit is 1000 characters"),
        ([f"{KEY[:99]}=1"], DEEP),
        ([f"x={{ {KEY} = 1 }}"], DEEP),
        ([f"{KEY[:29]}={'[' * 15}{']' * 15}"], DEEP),
        (["match.games=2"] * 1001, "the limit is 1000 overrides"),
        ([f"x=[{'0,' * 1000}]", f"x.*=[{'0,' * 1000}]", "x.*.*=1"], "over 2,000,000 keys and characters"),
        ([f"time.control={['40/60'] * 21}"], "it has 21 stages, and the limit is 20"),
        (["output.match_lines=a{99999999999999999999}"], "is not a regular expression"),
        (["output.match_lines=(?a)(?u)a"], "is not a regular expression"),
        ([f"output.match_lines={'(' * 499}{')' * 499}"], "is not a regular expression"),
        ([f"output.match_lines={['a'] * 101}"], "the limit is 100 patterns"),
    ],
)
def test_values_past_a_limit(refusal, overrides, message):
    assert message in refusal("", *overrides)


def test_a_thousand_overrides_are_taken(load):
    config = load("", *(f"players.*.options.Weight{index}={index}" for index in range(1000)))
    assert len(config.players[1].options) == 1000


@pytest.mark.parametrize(
    "names",
    [
        ("a b", "a\x9bb", "a\x9b\x80b", "a\u202eb", "a\u2066b", "a\xa0b"),
        ("\xe9", "e\u0301", "\xe9\x9b"),
        ("?", "\x9b"),
    ],
)
def test_names_that_the_pgn_merges_are_refused(refusal, names):
    for name in names:
        pgn = tag_lines([("White", name), ("Black", "x"), ("Result", "1-0")]) + "\n1. e4 1-0\n"
        (game,) = read_results(io.BufferedReader(io.BytesIO(pgn.encode())), "games.pgn")
        assert game.white == name_in_pgn(name) == names[0]
    for one, other in combinations(names, 2):
        message = refusal("", f'players.0.name="{one}"', f'players.1.name="{other}"')
        assert f'players.0 is "{names[0]}" in the PGN too; rename one' in message


def test_too_many_players_are_refused_before_any_is_checked(refusal):
    message = refusal('[[players]]\nbuiltin = "none"\n' * 9_999)  # The fixture adds two.
    assert message.endswith("players: there may be 10,000 at most, and there are 10,001")
    assert "none" not in message
