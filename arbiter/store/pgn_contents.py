"""Finding a run's games in a PGN file, which other runs may share and which people may have edited.

A stored game is known by its GameId and GameStartTime, which stay when players are renamed or comments are stripped.
If those tags were stripped too, it is known by the tags that every PGN has.

A game that the store lacks is the run's own if it has the run's RunId. Games from before that tag existed have only
the event and the players' names to go by. A game that was set aside is known as a stored one is.
"""

import re
from collections.abc import Iterable
from functools import cached_property

from msgspec import Struct

from arbiter.formats.pgn.scan import PgnEntry, read_tags
from arbiter.formats.pgn.writer import date_text, start_time_text
from arbiter.play.record import GameRecord
from arbiter.play.spec import GameKey
from arbiter.protocol.text import one_line
from arbiter.store.database import GameOrigin
from arbiter.store.run_id import is_among, pairing_part
from arbiter.store.set_aside import AmendableStore
from arbiter.store.summary import GameSummary

_GAME_ID = re.compile(r"(\d{1,9})\.(\d{1,9})\.(\d{1,9})\.(\d{1,9})")
_ROUND = re.compile(r"\d{1,9}\.(\d{1,18})")


class RunTags(Struct, frozen=True, kw_only=True):
    """What the tags of a run's games may say. A run that was renamed has more than one id and event."""

    ids: frozenset[str]
    events: frozenset[str]
    players: frozenset[str]
    player_digests: dict[str, str] = {}
    always_has_id: bool = False  # If True, the run never wrote a game without a RunId.


class PgnContents:
    """What a PGN file holds of one run. Games at fault are listed by their Round tags."""

    def __init__(self, store: AmendableStore, run: RunTags, entries: Iterable[PgnEntry], last_id: int) -> None:
        """Read the entries. The games up to `last_id` are known to stand before them."""
        self.present: set[int] = set()  # These are the ids of the stored games that the entries hold whole.
        self.repeated: list[str] = []
        self.unstored: list[str] = []  # These games are the run's, but the store lacks them.
        self.damaged: list[str] = []  # These stored games stop short of their results, and other games follow.
        self.has_set_aside = False
        self.torn = b""  # This is the last game of the file, if it stops short of its result.
        self.torn_round: str | None = None  # It is set if that game is a stored one.
        self._store, self._run, self._last_id = store, run, last_id
        self._similar: list[str] = []  # These games have no RunId, but have the run's event and players.
        self._has_similar_run = False
        for entry in entries:
            if entry.tags or entry.moves:
                self._add(entry)
        if not (self._has_similar_run or run.always_has_id):
            self.unstored += self._similar

    def _add(self, entry: PgnEntry) -> None:
        if self.torn_round is not None:
            self.damaged.append(self.torn_round)
        self.torn, self.torn_round = b"" if entry.has_result else entry.tags + entry.moves, None
        tags = _tags_of(entry)
        label = one_line(tags.get("Round", "?"))[:20]
        origin, is_same = self._stored_game(tags)
        if origin is None or not is_same:
            if self.set_aside_game(entry) is not None:
                self.has_set_aside = True
            elif self._has_our_id(tags):
                self.unstored.append(label)
            elif entry.has_result and "RunId" not in tags and self._has_our_names(tags):
                self._similar.append(label)
                # The store has another game in this one's place, so a second run has had the same names.
                self._has_similar_run |= origin is not None
        elif not entry.has_result:
            self.torn_round = label
        elif origin.id <= self._last_id or origin.id in self.present:
            self.repeated.append(label)
        else:
            self.present.add(origin.id)

    def is_counted(self, entry: PgnEntry) -> bool:
        """Tell whether an entry is one of the stored games that count."""
        return self._stored_game(_tags_of(entry))[1]

    def set_aside_game(self, entry: PgnEntry) -> GameRecord | None:
        """Find the set-aside game that an entry holds, if it holds one."""
        if not self._store.is_amended:
            return None
        tags = _tags_of(entry)
        if (key := _key_of(tags)) is not None:
            for game in self._store.set_aside_with_key(key):
                is_same_run = tags.get("RunId", game.run_id) == game.run_id
                if is_same_run and tags["GameStartTime"] == start_time_text(game.started_ms):
                    return game
        elif place := _ROUND.fullmatch(tags.get("Round", "")):
            for game in self._store.set_aside_with_number(int(place[1])):
                is_same_run = tags["RunId"] == game.run_id if "RunId" in tags else self._has_our_names(tags)
                if is_same_run and _says(tags, game.started_ms, game.white.name, game.black.name, game.outcome.result):
                    return game
        return None

    def _stored_game(self, tags: dict[str, str]) -> tuple[GameOrigin | None, bool]:
        """Find the stored game with this game's place in the schedule, and tell whether the two are the same game."""
        if (key := _key_of(tags)) is not None:
            origin = self._store.origin(key)
            # Two runs that share the file may start a game in the same millisecond.
            if origin is None or tags.get("RunId", origin.run_id) != origin.run_id:
                return origin, False
            return origin, tags["GameStartTime"] == start_time_text(origin.started_ms)
        if "RunId" not in tags and not self._has_our_names(tags):
            return None, False
        game = self._by_round.get(tags.get("Round", ""))
        if game is None or (origin := self._store.origin(game.key)) is None:
            return None, False
        # A game from before an amendment has an id that is no longer the run's.
        if tags.get("RunId", origin.run_id) != origin.run_id and not self._has_our_id(tags):
            return None, False
        return origin, _says(tags, origin.started_ms, game.white, game.black, game.result)

    def _has_our_id(self, tags: dict[str, str]) -> bool:
        if is_among(run_id := tags.get("RunId", ""), self._run.ids):
            return True
        pairing = pairing_part(self._run.player_digests, tags.get("White", ""), tags.get("Black", ""))
        return bool(pairing) and run_id.endswith(pairing)

    def _has_our_names(self, tags: dict[str, str]) -> bool:
        return (
            tags.get("Event") in self._run.events
            and {tags.get("White"), tags.get("Black")} <= self._run.players
            and _ROUND.fullmatch(tags.get("Round", "")) is not None
        )

    @cached_property
    def _by_round(self) -> dict[str, GameSummary]:
        return {f"{game.key.stage + 1}.{game.number}": game for game in self._store.summaries()}


def _tags_of(entry: PgnEntry) -> dict[str, str]:
    return {name: value for name, value, _ in read_tags(entry.tags.decode("utf-8", "replace"))[0]}


def _key_of(tags: dict[str, str]) -> GameKey | None:
    """Give the key of a game that still has both tags by which it is known."""
    game_id = _GAME_ID.fullmatch(tags.get("GameId", "")) if "GameStartTime" in tags else None
    return GameKey(*(int(part) - 1 for part in game_id.groups())) if game_id else None


def _says(tags: dict[str, str], started_ms: int, white: str, black: str, result: str) -> bool:
    written = date_text(started_ms), one_line(white), one_line(black), result
    return written == tuple(tags.get(name) for name in ("Date", "White", "Black", "Result"))
