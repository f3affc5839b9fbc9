"""Mistakes name file, line, key and fix."""

import codecs
import contextlib
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbiter.config.load import config_from, load_config
from arbiter.config.parsing.document import Document, parse_document
from arbiter.config.parsing.locate import key_lines
from arbiter.config.parsing.problems import ConfigError
from arbiter.config.tables.model import Config
from arbiter.config.tables.player import PlayerTable
from arbiter.config.tables.time import Time
from arbiter.config.write import config_to_toml

PLAIN = '[[players]]\nname = "Zoë"\nbuiltin = "search"\n[[players]]\nbuiltin = "random"\n'


def test_all_mistakes_come_at_once_in_the_order_of_the_file(refusal):
    text = """\
[[players]]
comand = "x"

[[players]]
command = "./absent"
protocol = "winboard"

[time]
control = "fast"
nodes = -1
games = 10
"""
    lines = refusal(text).split("\n")
    assert lines[0] == "6 mistakes"
    assert lines[1:4] == [
        'duel.toml:2: players.0.comand: unknown key; did you mean "command"?',
        "duel.toml:5: players.1.command: absent does not exist",
        'duel.toml:6: players.1.protocol: unknown value "winboard"; did you mean "xboard"?',
    ]
    assert lines[4].startswith('duel.toml:9: time.control: cannot read "fast"')
    assert lines[5] == "duel.toml:10: time.nodes: it must be at least 1, not -1"
    assert lines[6].startswith("duel.toml:11: time.games: unknown key here; it belongs in [match]")


@pytest.mark.parametrize(
    ("text", "line", "fix"),
    [
        ('[players]\nbuiltin = "search"', 1, "write [[players]]"),
        ('[players]\nname = "a"\n[players]\nname = "b"', 3, "write [[players]]"),
        ('players = ["a", "b"]', 1, "expected a table"),
        ('[[players]]\nbuiltin = "search"', 1, "two players"),
        ('[[engines]]\ncommand = "a"', 1, 'did you mean "players"?'),
        (PLAIN + "[[players]]\n", 6, "a player needs one"),
        (PLAIN + 'name = "Zoë"', 6, 'players.0 is "Zoë" too'),
        (PLAIN + "Hash = 16", 6, 'options = { "Hash" = ... }'),
        (PLAIN + 'time = "5+0.1"', 6, "time = { control = ... }"),
        (PLAIN + 'env = { "A=B" = "1" }', 6, 'cannot hold "="'),
        (PLAIN + "[[time]]\nnodes = 1", 6, "write [time], in single"),
        (PLAIN + "[Time]", 6, 'did you mean "time"?'),
        (PLAIN + '[time]\ntc = "1"', 7, 'did you mean "control"?'),
        (PLAIN + "[time]\nmove-time = 1", 7, 'did you mean "move_time"?'),
        (PLAIN + '[log]\nname = "x"', 7, "belongs above the first [table]"),
        ("concurency = 2\n" + PLAIN, 1, 'did you mean "concurrency" in [match]?'),
        ("[time]\ncontrol = 10+0.1 # fast", 2, 'text needs quotes: control = "10+0.1"'),
        ("name = dev", 1, 'name = "dev"'),
        ('\ncommand = "C:\\Users\\me\\sf.exe"', 2, "single quotes: 'C:\\Users\\me\\sf.exe'"),
        ('dir = "C:\\engines\\"\n', 1, "single quotes: 'C:\\engines\\'"),
        ("name = \u201cdev\u201d", 1, "curly quotes"),
        ("name\u00a0= 1", 1, "U+00A0"),
        ("delay = 0,5", 1, "write the number as 0.5"),
        ("delay = .5", 1, "write the number as 0.5"),
        ("nodes = 1,000,000", 1, "write 1000000"),
        ("ponder = True", 1, "write true"),
        ("name =", 1, "the value is missing"),
        ('name = "dev', 1, "closing quote"),
        ('name = "dev",', 1, 'remove the ","'),
        ("name: dev", 1, "equals sign"),
        ("; note", 1, "starts with #"),
        ("```toml", 1, "Markdown"),
        ("Skill Level = 3", 1, 'needs quotes: "Skill Level"'),
        ("options = { Skill Level = 3 }", 1, 'needs quotes: "Skill Level"'),
        ("games = 1\ngames = 2\n", 2, "set twice"),
        ("[time]\n[time]", 2, "already defined"),
        ("[[players]", 1, "brackets"),
    ],
)
def test_names_line_and_fix(refusal, text, line, fix):
    messages = refusal(text, players="").split("\n")
    assert any(each.startswith(f"duel.toml:{line}: ") and fix in each for each in messages), messages


def test_a_mistake_has_no_echo(refusal):
    refused = refusal('[match]\nformat = "swis"\nrounds = 1')
    assert refused == 'duel.toml:2: match.format: unknown value "swis"; did you mean "swiss"?'


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ('[sprt]\nelo0 = "low"\nelo1 = -1', "sprt.elo0"),
        ('[sprt]\npairs = "never"\nmodel = "bayesian"', "sprt.pairs"),
        ('[match]\ngames = "six"\norder = { like = "cutechess", encounter_games = 3 }', "match.games"),
        ('[match]\nformat = "knokout"\nextra_pairs = 2', "match.format"),
        ('[cluster]\nworkers = 1\nreference_nps = "fast"\nreference_player = "a"', "cluster.reference_nps"),
        ('[openings]\norder = "randm"\nshuffle_like = "cutechess"', "openings.order"),
    ],
)
def test_an_invalid_key_causes_no_complaint_about_the_keys_that_depend_on_it(refusal, text, key):
    (line,) = refusal(text).split("\n")
    assert f": {key}: " in line


def test_several_syntax_errors_come_at_once(refusal):
    assert refusal("name = dev\n[time]\ndelay = 0,5\n").startswith("2 mistakes\nduel.toml:1: name: ")


def test_lines_are_found_past_strings_comments_and_inline_tables():
    text = (
        'a = """\n[x]\n""" # [y]\n[[p]]\n[[p]]\n"b.c" = [\n 1.5,\n {d.e = \'#\'},\n]\n[p.q]\nr = 1979-05-27 07:32:00\n'
    )
    assert tomllib.loads(text)["p"][1]["b.c"][1] == {"d": {"e": "#"}}
    lines = key_lines(text)
    assert [lines[key] for key in [("a",), ("p", 1), ("p", 1, "b.c", 1, "d", "e"), ("p", 1, "q", "r")]] == [1, 5, 8, 11]
    assert ("x",) not in lines


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + PLAIN.encode(),
        PLAIN.replace("\n", "\r\n").encode("utf-16"),
        PLAIN.encode("utf-16-be"),
        PLAIN.replace("\n", "\r\n").encode("cp1252"),
    ],
)
def test_files_saved_on_windows(folder, content):
    (folder / "a.toml").write_bytes(content)
    assert load_config(folder / "a.toml").players[0].name == "Zoë"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"#" * (2**20 + 1), "larger than 1 MiB"),
        (b"a = " + b"[" * 5000, "nested too deeply"),
        (b"a = " + b"1" * 5000, "too long"),
        (b'[Event "?"]\n', "looks like PGN"),
        (b'{"players": []}', "looks like JSON"),
        (b"SQLite format 3\0", "binary file"),
        (b"", "write a [[players]] table"),
    ],
    ids=range(7),
)
def test_files_that_are_no_config(folder, content, cause):
    (folder / "a.toml").write_bytes(content)
    with pytest.raises(ConfigError) as raised:
        load_config(folder / "a.toml")
    assert cause in str(raised.value)


def test_files_that_cannot_be_read(folder):
    (folder / "duel.toml").touch()
    with pytest.raises(ConfigError, match=r'no such file; did you mean ".*duel\.toml"'):
        load_config(folder / "duel.tom")
    with pytest.raises(ConfigError, match="is a folder"):
        load_config(folder)


def test_a_flood_of_mistakes_is_cut_short(refusal):
    lines = refusal("".join(f"k{index} = 1\n" for index in range(2000))).split("\n")
    assert (len(lines), lines[-1]) == (52, "and 1950 more")


NOWHERE = {"folder": Path("absent").absolute(), "source": "test"}
PIECES = [*"[]{}=,.\"'\\#\n 1*", "players", "time", "name", "command", "options", "[[players]]\n", " = ", "nan", '"a"']
SOUP = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=12).map("".join)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | SOUP,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(Time.__struct_fields__), inner),
    max_leaves=4,
)


@given(SOUP, st.lists(SOUP, max_size=2))
def test_any_text_loads_or_is_refused_in_words(text, overrides):
    for arguments in ((PLAIN + text, ()), (PLAIN, overrides), (PLAIN, [f"players.{each}=1" for each in overrides])):
        try:
            assert config_from(parse_document(arguments[0], **NOWHERE), arguments[1]).players
        except ConfigError as error:
            message = str(error)
            assert message.replace("\n", "").isprintable()


@given(st.sampled_from(Config.__struct_fields__), st.sampled_from(PlayerTable.__struct_fields__), VALUES)
def test_any_data_is_refused_or_survives_a_round_trip(key, player_key, value):
    player = {"builtin": "random"}
    for data in (
        {"players": [player, player], key: value},
        {"players": [player, {**player, player_key: value}]},
        {"players": [player, {"command": value}]},
    ):
        config = None
        with contextlib.suppress(ConfigError):
            config = config_from(Document(data=data, **NOWHERE))
        assert config is None or config_from(parse_document(config_to_toml(config), **NOWHERE)) == config
