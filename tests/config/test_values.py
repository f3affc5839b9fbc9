"""Values as people type them."""

from operator import attrgetter

import pytest


@pytest.mark.parametrize(
    ("key", "typed", "meant"),
    [
        ("match.format", '"Round Robin"', "round-robin"),
        ("match.format", '" round_robin "', "round-robin"),
        ("rules.variant", '"Chess 960"', "chess960"),
        ("match.games", '"100"', 100),
        ("match.games", "100.0", 100),
        ("time.nodes", "1e6", 10**6),
        ("time.nodes", '"1,000,000"', 10**6),
        ("time.nodes", '"20\u00a0000"', 20_000),
        ("time.move_time", '"0,1"', 0.1),
        ("time.move_time", '"0,125"', 0.125),
        ("time.move_time", "2", 2.0),
        ("time.control", "60", "60"),
        ("time.control", "inf", "inf"),
        ("time.control", "01:30:00", "01:30:00"),
        ("time.control", '["40/60", 30]', ("40/60", "30")),
        ("sprt.elo0", '"\N{MINUS SIGN}1,75"', -1.75),
        ("log.traffic", '"Yes"', True),
        ("log.traffic", "1", True),
        ("rules.first_move_increment", '"off"', False),
        ("output.details", '"Nodes"', ("nodes",)),
        ("name", "1.10", "1.10"),
        ("name", "2030-01-02", "2030-01-02"),
    ],
)
def test_is_read_as_meant(load, key, typed, meant):
    value = attrgetter(key)(load(f"{key} = {typed}"))
    assert (value, type(value)) == (meant, type(meant))


@pytest.mark.parametrize(
    ("key", "typed", "cause"),
    [
        ("match.format", '"gaunlet"', 'did you mean "gauntlet"?'),
        ("log.format", '"xml"', 'expected "text" or "json"'),
        ("match.games", "0", "at least 1"),
        ("match.games", "2.5", "whole number"),
        ("match.games", "true", "whole number"),
        ("match.games", '"1,000"', "decimal or thousands"),
        ("match.games", "1.000", "decimal or thousands"),
        ("match.seed", "9" * 200, "too large"),
        ("time.move_time", '"1,500"', "decimal or thousands"),
        ("time.move_time", '"100ms"', "without a unit"),
        ("time.move_time", "nan", "finite"),
        ("time.move_time", '"nan"', "expected a number"),
        ("deadlines.start", "inf", "finite"),
        ("deadlines.start", "0", "above 0"),
        ("time.control", '"blitz"', '"10+0.1"'),
        ("time.delay", "2", "add a control"),
        ("time", '"10+0.1"', "write [time], and control = ..."),
        ("log.traffic", '"maybe"', "true or false"),
        ("output.pgn", "false", "expected text"),
        ("output.pgn", '""', "empty"),
        ("output.pgn", r'"C:\new\tour.pgn"', "single quotes"),
        ("output.event", r'"a\nb"', "line break"),
        ("name", '"' + "x" * 201 + '"', "the limit is 200"),
    ],
)
def test_is_refused_with_the_cause(refusal, key, typed, cause):
    message = refusal(f"{key} = {typed}")
    assert message.startswith(f"duel.toml:1: {key}: ")
    assert cause in message


def test_options_keep_their_types_and_variables_become_text(load):
    player = load(
        '[[players]]\nbuiltin = "search"\nprotocol = "UCI"\ninit = "debug on"\n'
        'options = { A = 1, B = "1", C = true, D = 0.5 }\nenv = { N = 4, V = 1.10, T = true }'
    ).players[0]
    assert [(type(value), value) for value in player.options.values()] == [
        (int, 1),
        (str, "1"),
        (bool, 1),
        (float, 0.5),
    ]
    assert player.env == {"N": "4", "V": "1.10", "T": "true"}
    assert (player.protocol, player.init) == ("uci", ("debug on",))


@pytest.mark.parametrize("escape", [r"\n", r"\r", r"\u0000", r"\u001b", r"\u2028"])
@pytest.mark.parametrize(
    "line",
    ['name = "a?b"', 'options.A = "a?b"', 'options."a?b" = 1', 'env.A = "a?b"', 'env."a?b" = ""', 'init = ["a?b"]'],
)
def test_text_cannot_add_a_line_to_a_protocol_or_to_the_message(refusal, line, escape):
    message = refusal('[[players]]\nbuiltin = "search"\n' + line.replace("?", escape))
    assert message.startswith("duel.toml:3: players.0.")
    assert message.isprintable()


def test_an_option_must_be_finite(refusal):
    assert "players.0.options.A: expected a finite" in refusal('[[players]]\nbuiltin = "search"\noptions.A = nan')


def test_a_delay_may_take_its_control_from_the_other_table(load, refusal):
    config = load('time.control = "60"', "players.0.time.delay=2")
    assert config.time.overridden_by(config.players[0].time).time_control().delay_ns == 2 * 10**9
    assert load("time.delay = 2", "players.*.time.control=60").time.delay == 2
    assert "players.0.time.delay: " in refusal("time.nodes = 5", "players.0.time.delay=2")


def test_odds_without_a_clock_drop_the_common_delay(load):
    config = load('time = { control = "60", delay = 2 }', 'players.0.time={ control = "inf", depth = 3 }')
    assert str(config.time.overridden_by(config.players[0].time).time_control()) == "depth 3"
