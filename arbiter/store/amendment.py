"""What a store remembers of the changes to a tournament's field."""

from typing import Literal

from msgspec import Struct

AmendmentKind = Literal[
    "added", "withdrawn", "returned", "removed", "changed", "replayed", "forfeits", "challengers", "order", "play-off"
]


class Amendment(Struct, kw_only=True):
    """One change to a run that had begun. Its fields are keys of the JSON that users read."""

    kind: AmendmentKind
    player: str | None = None
    time: str = ""  # It is in UTC, as 2026-12-25T20:05:24Z.
    set_aside: int = 0  # So many games stopped counting.
    restored: int = 0  # So many games that had been set aside count again.
    changed: tuple[str, ...] = ()  # These are the player's keys that changed. Their values may be secret.
    message: str = ""


class Field(Struct, frozen=True, kw_only=True):
    """What an amended run needs beyond its config."""

    # These are White and Black of each pairing's first game. A pairing's place in the list is its number in the games'
    # keys, so the list only grows.
    pairings: list[tuple[str, str]]
    withdrawn: dict[str, dict[str, str]] = {}  # Each withdrawn player has its facts, which must hold when it returns.
    replaying: list[str] = []  # The latest amendments asked for these players' games again.
    games: int = 0  # This was `match.games` at the latest amendment.
