"""Gives each player the keys of `[each]` that it does not set itself."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from arbiter.config.parsing.document import Document
from arbiter.config.parsing.limits import MAX_ITEMS
from arbiter.config.parsing.problems import Key, Problem, shown
from arbiter.config.tables.player import ENGINE_KEYS, PROCESS_KEYS

# The keys of a group take each other's place, so a table that sets one of them takes no default for any.
_PLAYER_ALTERNATIVES = (("command", "builtin", "git", "engine", "human", "member", "remote"), ("dir", "temp_dir"))
_ALTERNATIVES: dict[str | int, tuple[tuple[str, ...], ...]] = {
    "each": _PLAYER_ALTERNATIVES,
    "time": (("control", "move_time"),),
}


def is_decided(table: Mapping[str, Any], table_name: str | int, key: str) -> bool:
    """Tell if the table sets this key, or one that takes its place."""
    if table.get(key) is not None:
        return True
    if table_name == "options":  # Engines ignore the case of an option's name.
        return str(key).lower() in (str(name).lower() for name in table)
    groups = (group for group in _ALTERNATIVES.get(table_name, ()) if key in group)
    return any(table.get(other) not in (None, False) for group in groups for other in group)


def apply_each(document: Document) -> Document:
    """Return the document with the defaults in its players, and without the table `each`. Raises ConfigError."""
    data = dict(document.data)
    each, players = data.pop("each", None), data.get("players")
    if each is not None and not isinstance(each, Mapping):
        raise document.error([Problem(("each",), f"it is one table, not {shown(each)}; write [each]")])
    if not each or not isinstance(players, list | tuple):
        return replace(document, data=data)
    if each.get("name") is not None:
        raise document.error([Problem(("each", "name"), "players cannot share a name; remove it")])
    # Each of a player's options is compared with each default, so both count.
    if _size(each) * sum(map(_size, players)) > 10 * MAX_ITEMS or _size(each) * len(players) > MAX_ITEMS:
        raise document.error([Problem(("each",), "it has too many keys for so many players and keys of theirs")])
    inherited: dict[Key, Key] = {}
    data["players"] = [
        _filled(player, _applicable(each, player), ("players", index), ("each",), inherited)
        if isinstance(player, Mapping)
        else player
        for index, player in enumerate(players)
    ]
    return replace(document, data=data, inherited=inherited)


def _applicable(each: Mapping[str, Any], player: Mapping[str, Any]) -> Mapping[str, Any]:
    """Leave out the defaults that mean nothing for a seat."""
    is_person = player.get("human") or player.get("member")
    unusable = (*PROCESS_KEYS, *ENGINE_KEYS) if is_person else PROCESS_KEYS if player.get("remote") else ()
    return {name: value for name, value in each.items() if name not in unusable}


def _filled(
    own: Mapping[str, Any], defaults: Mapping[str, Any], key: Key, defaults_key: Key, inherited: dict[Key, Key]
) -> dict[str, Any]:
    table = dict(own)
    for name, value in defaults.items():
        if not is_decided(own, defaults_key[-1], name):
            table[name], inherited[(*key, name)] = value, (*defaults_key, name)
        elif isinstance(own.get(name), Mapping) and isinstance(value, Mapping):
            table[name] = _filled(own[name], value, (*key, name), (*defaults_key, name), inherited)
    return table


def _size(value: object) -> int:
    return 1 + sum(map(_size, value.values())) if isinstance(value, Mapping) else 1
