"""What a submitter's config may hold. All that is not named here is refused, so a new key is safe by default.

The policy is applied before the config is checked, since even the message of a failed check could tell a submitter
about a file outside the daemon's folder.
"""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from arbiter.config.parsing.problems import Key, Problem, either, shown
from arbiter.config.tables.daemon import ListedEngine

# A submitter may use these tables whole, and of the tables in `_KEYS` only the keys that are listed.
_OPEN_TABLES = ("name", "time", "rules", "sprt", "checks", "expect")
_KEYS = {
    "match": (
        "format", "games", "seed", "concurrency", "first_white", "repeat", "challengers", "rounds", "tiebreaks",
        "playoff", "extra_pairs", "armageddon", "default_time", "pairing",
    ),
    "openings": (
        "file", "format", "order", "start", "plies", "fen", "moves", "double_chess960", "random_plies",
        "max_score", "score_time",
    ),
    "adjudication": (
        "resign", "draw", "max_moves", "max_moves_from", "syzygy", "syzygy_pieces", "syzygy_fifty_moves",
        "syzygy_results", "syzygy_when",
    ),
    "output": ("comments", "details", "event", "site"),
}  # fmt: skip
_PLAYER_KEYS = ("name", "engine", "builtin", "human", "member", "remote", "options", "time", "withdrawn")
PATH_KEYS = (("openings", "file"), ("adjudication", "syzygy"))
MAX_PLAYERS = 256

_PLAIN = re.compile(r"[\w +-]{0,200}|[+-]?\d*\.\d+", re.ASCII)
_ADMIN_ONLY = "only an admin may set it"


def violations(data: Mapping[str, Any], engines: Mapping[str, ListedEngine], files: Path) -> Iterator[Problem]:
    """Find all that a submitter may not write in a config's raw data."""
    for name, value in data.items():
        if name == "players":
            players = value if isinstance(value, list) else []
            if len(players) > MAX_PLAYERS:
                yield Problem(("players",), f"a submitter may name up to {MAX_PLAYERS}")
            for index, player in enumerate(players[:MAX_PLAYERS]):
                if isinstance(player, Mapping):
                    yield from _of_player(player, ("players", index), engines, files)
        elif name in _KEYS:
            keys = value if isinstance(value, Mapping) else ()
            yield from (Problem((name, key), _ADMIN_ONLY) for key in keys if key not in _KEYS[name])
        elif name not in _OPEN_TABLES:
            yield Problem((name,), _ADMIN_ONLY)
    for name, key in PATH_KEYS:
        value = data[name].get(key) if isinstance(data.get(name), Mapping) else None
        for path in value if isinstance(value, list) else [value]:
            if path is not None and not is_inside(path, files):
                yield Problem((name, key), _outside(path))


def is_inside(path: object, files: Path) -> bool:
    """Whether a relative path stays in `files`. `:` and `;` are refused, as engines split a list of paths at them."""
    if not isinstance(path, str) or not re.fullmatch(r"[^\x00-\x1f:;~\\/][^\x00-\x1f:;\\]*", path):
        return False
    if any(part.strip() != part or part == ".." for part in path.split("/")):
        return False
    try:
        return Path(os.path.realpath(files / path)).is_relative_to(os.path.realpath(files))
    except (OSError, ValueError):
        return False


def _of_player(
    player: Mapping[str, Any], key: Key, engines: Mapping[str, ListedEngine], files: Path
) -> Iterator[Problem]:
    for name in player:
        if name == "command":
            choices = either([shown(each) for each in engines][:20])
            yield Problem((*key, name), f"only an admin may name a command; write engine = {choices}")
        elif name not in _PLAYER_KEYS:
            yield Problem((*key, name), _ADMIN_ONLY)
    options, listed = player.get("options"), engines.get(str(player.get("engine")))
    for name, value in options.items() if isinstance(options, Mapping) else ():
        place = (*key, "options", name)
        if listed is not None and takes_path(listed, name):
            if not is_inside(value, files):
                yield Problem(place, _outside(value))
        elif player.get("remote"):
            yield Problem(place, "only an admin may set the options of an engine on another machine")
        elif listed is not None and listed.command and _folded(name) not in map(_folded, listed.allow_options):
            allowed = [shown(each) for each in (*listed.allow_options, *listed.allow_paths)]
            yield Problem(place, f"a submitter may set {either(allowed) if allowed else 'no option of this engine'}")
        elif isinstance(value, str) and not _PLAIN.fullmatch(value):
            yield Problem(place, "a submitter may set it to a number, a truth value or plain words")


def takes_path(engine: ListedEngine, option: str) -> bool:
    return _folded(option) in map(_folded, engine.allow_paths)


def _folded(option: str) -> str:
    return " ".join(option.lower().split())


def _outside(path: object) -> str:
    return f"{shown(path)} is not in the daemon's folder `files`; write a path from there, with forward slashes"
