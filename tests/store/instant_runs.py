"""Runs whose games take no time, so that a test can change their files between any two games."""

import itertools
import re
from contextlib import suppress

import trio
from msgspec.structs import replace

from arbiter.config.load import load_config
from arbiter.errors import first_cause
from arbiter.store.database import Store
from arbiter.tournament.run import open_run
from tests.formats.test_pgn_writer import MATE
from tests.support.matches import write_config

FOREIGN = b'[Event "Mine"]\n[White "me"]\n\n1. e4 {good} *\n'
_start_times = itertools.count(MATE.started_ms)


class Stop(Exception):
    """A test raises this to end a run early."""


class InstantHost:
    capacity = 1

    def __init__(self, before_game):
        self._before_game = before_game

    async def play(self, spec, _on_event):
        self._before_game(spec.number)
        white, black = (replace(MATE.white, name=player.name) for player in (spec.white, spec.black))
        facts = {"key": spec.key, "number": spec.number, "white": white, "black": black}
        opening = spec.opening if spec.opening.moves else MATE.opening
        return replace(MATE, **facts, opening=opening, started_ms=next(_start_times))


def instant_config(folder, games=6, names=("Ann", "Bob")):
    output = {"store": "match.sqlite", "pgn": "match.pgn"}
    players = [{"name": name, "builtin": "random"} for name in names]
    return write_config(folder, *players, match={"games": games}, output=output)


def play(path, *overrides, before_game=lambda number: None, fresh=False):
    """Play the missing games, and tell whether the run is finished. `before_game` is given each game's number."""
    with suppress(Stop), open_run(load_config(path, overrides), fresh=fresh) as run:
        try:
            trio.run(run.play, InstantHost(before_game))
        except BaseExceptionGroup as group:
            raise first_cause(group) from None
        return run.finished
    return False


def before(number, action):
    return lambda now: action() if now == number else None


def stop():
    raise Stop


def games_in(pgn):
    """The tags of each game that is the arbiter's, whole or not. This shares no code with the product's scanner."""
    games = [dict(re.findall(r'\[(\w+) "(.*)"\]', text)) for text in pgn.read_text().split("[Event ")]
    return [tags for tags in games if "GameStartTime" in tags]


def assert_each_game_once(pgn, store, count, shared=False):
    with Store.read(store) as opened:
        records = list(opened.records())
    assert sorted(record.number for record in records) == list(range(1, count + 1))
    games = [tags for tags in games_in(pgn) if not shared or tags.get("RunId") == records[0].run_id]
    assert sorted((tags["GameId"], tags["Round"]) for tags in games) == sorted(
        (str(record.key), f"1.{record.number}") for record in records
    )
