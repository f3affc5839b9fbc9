"""Finds the games of PGN files that repeat an earlier one, and tells copies from replays.

A *copy* is one game written twice, as when files that overlap are joined. A *replay* is another game with the same
moves, as engines play when nothing makes them vary. Only a tag that dates or names a single game proves a copy.
Between two files, the same date and round, with the same moves and comments, prove one too.
"""

from collections import Counter
from collections.abc import Iterator

from arbiter.formats.pgn.results import PgnResult
from arbiter.reports.game_files import GameFile
from arbiter.tournament.caution import Caution

MOST_REMEMBERED = 2_000_000  # A game takes about 150 bytes.

_HARMLESS_SHARE_OF_REPLAYS = 0.05
_STAMPS = ("gameid", "gamestarttime", "gameendtime", "utctime", "starttime", "endtime")
_OCCASION = ("event", "site", "date", "utcdate", "time", "round", "board", "timecontrol")
_MESSAGES = {
    "copied-games": "Left out, as they are already counted: copies with the same moves and the same time or GameId",
    "shared-games": "Left out, as an earlier file has them, with the same date, round, moves and comments",
    "identical-games": "Counted, though they may be copies, as no tag, move or comment tells them from earlier games",
    "replayed-games": "Counted, though they replay an earlier game's moves, which makes the figures look too certain",
}


class RepeatFinder:
    """Remembers hashes of the games that it has seen."""

    def __init__(self) -> None:
        self._plays: set[int] = set()
        self._records: set[int] = set()
        self._of_earlier_files: set[int] = set()
        self._games = 0
        self._counts: Counter[str] = Counter()
        self._first_places: dict[str, str] = {}

    def without_copies(self, file: GameFile) -> Iterator[PgnResult]:
        self._of_earlier_files |= self._records
        self._records = set()
        for game in file.games:
            if kind := self._repeat_kind(game):
                self._counts[kind] += 1
                if kind not in self._first_places:
                    self._first_places[kind] = file.place(game)
            if kind not in ("copied-games", "shared-games"):
                self._games += 1
                yield game

    def cautions(self) -> Iterator[Caution]:
        for kind, count in self._counts.items():
            if kind != "replayed-games" or count > _HARMLESS_SHARE_OF_REPLAYS * self._games:
                yield Caution(kind, f"{_MESSAGES[kind]}: {count} of the games, first at {self._first_places[kind]}.")
        if self._games > MOST_REMEMBERED:
            yield Caution("copies-unchecked", f"Only copies of the first {MOST_REMEMBERED:,} games were looked for.")

    def _repeat_kind(self, game: PgnResult) -> str | None:
        play = hash((game.white, game.black, game.result, game.tags.get("fen"), game.moves))
        stamps = tuple(map(game.tags.get, _STAMPS))
        # A stamped game is known even after a program has dropped its comments. In any other, they may be all that
        # tells a replay from a copy.
        is_stamped = any(stamps) and any(stamp and stamp.strip("?:.- ") for stamp in stamps)
        # Our own stamps are exact to the millisecond. They are enough, and a run's event may have been renamed.
        is_ours = is_stamped and "ending" in game.tags and all(stamps[:2])
        occasion = () if is_ours else tuple(map(game.tags.get, _OCCASION))
        record = hash((play, stamps, occasion, is_stamped or "".join(game.comments.split())))
        if record in self._of_earlier_files or record in self._records:
            if is_stamped:
                return "copied-games"
            is_dated = game.moves and game.round and game.tags.get("date", "").strip("?. ")
            return "shared-games" if is_dated and record in self._of_earlier_files else "identical-games"
        is_replay = bool(game.moves) and play in self._plays
        if self._games < MOST_REMEMBERED:
            self._records.add(record)
            self._plays.add(play)
        return "replayed-games" if is_replay else None
