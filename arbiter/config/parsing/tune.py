"""Completes a config that has `[tune]`: reads its parameter file, and makes two sides of its one player."""

from collections.abc import Iterator

from msgspec.structs import replace

from arbiter.config.parameter_files import read_parameter_file
from arbiter.config.parsing.problems import Problem, shown
from arbiter.config.tables.model import Config
from arbiter.config.tables.player import MAX_NAME_LENGTH
from arbiter.config.tables.tune import MOST_PARAMETERS, Tune


def resolve_tune(config: Config, tune: Tune, problems: list[Problem], *, has_length: bool) -> Config:
    """Return the completed config, and append what is wrong with it to `problems`. Its players must have names."""
    if isinstance(tune.parameters, str):
        try:
            file = read_parameter_file(tune.parameters)
        except ValueError as error:
            problems.append(Problem(("tune", "parameters"), str(error)))
        else:
            unset = {key: value for key, value in file.settings.items() if getattr(tune, key) is None}
            tune = replace(tune, parameters=file.parameters, rule=tune.rule or file.rule, **unset)
    if not isinstance(tune.parameters, str):
        problems += _tune_problems(tune)
    problems += _match_problems(config, has_length=has_length)
    players = config.players
    if len(players) == 1:
        players = tuple(replace(players[0], name=players[0].name[: MAX_NAME_LENGTH - 1] + sign) for sign in "+-")
    # A completed config has both sides, and may be loaded again.
    if len(players) != 2 or replace(players[0], name=players[1].name) != players[1]:
        problems.append(Problem(("players",), f"a tune has one player, and there are {len(players)}"))
    elif players[0].is_seat:
        problems.append(Problem(("players", 0), "a tune needs an engine that the arbiter starts, not a seat"))
    return replace(config, tune=tune, players=players)


def _tune_problems(tune: Tune) -> Iterator[Problem]:
    rule = tune.rule or "openbench"
    if not 1 <= len(tune.by_name) <= MOST_PARAMETERS:
        yield Problem(("tune", "parameters"), f"a tune takes 1 to {MOST_PARAMETERS:,}, and has {len(tune.by_name):,}")
    first_spelling: dict[str, str] = {}
    for name in tune.by_name:
        if (first := first_spelling.setdefault(" ".join(name.lower().split()), name)) != name:
            yield Problem(("tune", "parameters"), f"{shown(first)} and {shown(name)} are the same option; keep one")
    if rule != "openbench" and (floats := [name for name, each in tune.by_name.items() if each.type == "float"]):
        yield Problem(
            ("tune", "rule"), f'it has only whole numbers, and {shown(floats[0])} is a float; use "openbench"'
        )
    for key, value in (("a_ratio", tune.a_ratio), ("a", tune.a), ("c", tune.c), ("A", tune.a_games)):
        if value is not None and key not in tune.constants:
            yield Problem(("tune", key), f'the rule "{rule}" does not have it; remove it')


def _match_problems(config: Config, *, has_length: bool) -> Iterator[Problem]:
    match = config.match
    if not has_length:
        yield Problem(("match", "games"), "it is the length of the tune; set it, as games = 20000")
    elif match.games % 2:
        yield Problem(("match", "games"), "a tune plays pairs of games; make it even")
    decided = {"format": match.format != "round-robin", "order": match.order, "playoff": match.playoff}
    for key, is_set in (decided | {"repeat": not match.repeat}).items():
        if is_set:
            yield Problem(("match", key), "a tune has its own schedule; remove it")
    if config.sprt is not None:
        yield Problem(("sprt",), "a tune has no verdict; test its result with a config of its own")
