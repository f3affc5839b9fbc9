"""Warnings about the games that were left out or are doubtful."""

from collections import Counter

from arbiter.formats.pgn.results import PgnResult
from arbiter.reports.game_files import GameFile
from arbiter.rules.variant import variant_spelled

_WARNINGS = {
    "unnamed": "Left out, as neither player is named",
    "half-named": "Left out, as a player is not named",
    "same-name": "Left out, as White and Black have the same name",
    "unfinished": "Left out, as they have no result",
    "conflicting-result": "Scored by the Result tag, though the moves end with another result",
    "unreadable-result": "Not scored, as the Result tag is not 1-0, 0-1, 1/2-1/2 or *",
}


class Oddities:
    """Counts the games of each kind, and remembers where the first is."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._first_places: dict[str, str] = {}

    def add(self, kind: str, file: GameFile, game: PgnResult) -> None:
        self._counts[kind] += 1
        if kind not in self._first_places:
            self._first_places[kind] = file.place(game)

    def forget(self, kind: str) -> None:
        del self._counts[kind]

    def warnings(self) -> tuple[str, ...]:
        return tuple(
            f"{_WARNINGS[kind]}: {count} of the games, first at {self._first_places[kind]}."
            for kind, count in self._counts.items()
        )


def variant_name(tag: str) -> str:
    """Give one name for all spellings of a Variant tag. A variant that we do not play keeps its own."""
    known = variant_spelled(tag)
    return known.name if known else tag.strip().lower()
