"""A Swiss by FIDE's rules: the Dutch system's pairings, and FIDE's tie-breaks.

This schedule never pairs a round by itself. It waits until `take_round` gives it the tables, which the run finds in a
thread and stores before their first game (tournament/fide_director.py). So a report or a resumed run pairs nothing
again, and another version of the pairing library cannot change a round that has begun.
"""

from collections.abc import Iterable, Iterator
from typing import Self

from arbiter.config.tables.match import Match
from arbiter.errors import InputError
from arbiter.play.record import GameRecord
from arbiter.play.spec import GameKey
from arbiter.rules.outcome import Ending, Result
from arbiter.store.database import Store
from arbiter.tournament.schedule import ScheduledGame
from arbiter.tournament.schedules.dutch_pairing import pair_dutch
from arbiter.tournament.schedules.league import League
from arbiter.tournament.schedules.stages import Pairing, Stage, with_colours
from arbiter.tournament.schedules.swiss import MOST_PLAYERS, Swiss, round_count
from arbiter.tournament.scoring.fide_table import FideTable

STORED_ROUNDS = "fide_rounds"
_MOST_ROUNDS = 99  # A TRF file has four columns for the points.


class FideSwiss(League):
    default_tiebreaks = Swiss.default_tiebreaks
    table_class = FideTable
    scores: FideTable

    def __init__(self, match: Match, player_count: int) -> None:
        self.round_count = round_count(match, player_count)
        self.first_is_white = with_colours(match, 0, 0, 1) == (0, 1)
        # These are the tables of each round that is paired. A round without tables has no legal pairing.
        self.paired: list[list[Pairing]] = []
        self.complete_rounds = 0
        self.unplayed: set[GameKey] = set()  # These games were won and lost without being played.
        super().__init__(match, player_count)

    def pairing_total(self) -> int:
        count = len(self.players)
        if count > MOST_PLAYERS:
            raise InputError(f"players: a FIDE Swiss takes at most {MOST_PLAYERS}, and there are {count}")
        if self.match.games != 1:
            raise InputError(
                f"match.games: FIDE's Dutch system has one game a round, not {self.match.games}; "
                "remove games, or remove pairing for a Swiss with several"
            )
        if self.round_count > (most := min(count - 1 + count % 2, _MOST_ROUNDS)):
            raise InputError(
                f"match.rounds: a FIDE Swiss of {count} players has at most {most}, since no two may meet again"
                if most < _MOST_ROUNDS
                else f"match.rounds: a FIDE Swiss has at most {most}"
            )
        return self.round_count * (count // 2)

    def rounds(self) -> Iterator[Stage]:
        for index in range(self.round_count):
            if not self.awaits_pairing:
                self._begin_round()
            yield Stage(
                index=index,
                pairing_count=len(self.players) // 2,
                pairing=lambda table: self.paired[self.complete_rounds][table],
                games=1,
                scores=self.scores,
            )
            if self.has_no_pairing:
                self.total = index * (len(self.players) // 2)
                return
            self.complete_rounds += 1

    @property
    def awaits_pairing(self) -> bool:
        return len(self.paired) == self.complete_rounds < self.round_count

    @property
    def has_no_pairing(self) -> bool:
        """Whether the rules allow no pairing for the present round, which ends the rounds."""
        return self.paired[self.complete_rounds :] == [[]]

    @property
    def in_round(self) -> bool:
        return len(self.paired) > self.complete_rounds and not self.has_no_pairing

    def find_round(self) -> list[Pairing]:
        """Pair the round that awaits it. This changes nothing, so a thread that runs it may be abandoned."""
        results = [self.scores.results[player] for player in self.players]
        return pair_dutch(results, rounds=self.round_count, first_is_white=self.first_is_white)

    def take_round(self, tables: list[Pairing]) -> None:
        self.paired.append(tables)
        self._begin_round()
        if not tables:
            self._begin_stage()

    def next_game(self) -> ScheduledGame | None:
        return None if self.awaits_pairing else super().next_game()

    def note_game(self, record: GameRecord) -> None:
        """Note whether a game was played at all. Call this before `record`.

        To FIDE a game is played once both have moved. An absent seat and an engine that dies both end it by disconnect.
        """
        own_moves = len(record.moves) - len(record.opening.moves)
        if record.outcome.ending is Ending.DISCONNECT and own_moves < 2:
            self.unplayed.add(record.key)

    def record(self, scheduled: ScheduledGame, result: Result) -> None:
        if not scheduled.playoff:
            self.scores.add_to_round(
                scheduled.white, scheduled.black, result, played=scheduled.key not in self.unplayed
            )
        super().record(scheduled, result)

    def recall(self, store: Store) -> None:
        """Give a fresh schedule the stored rounds, and tell it which of the stored games were not played."""
        keys = [game.key for game in store.summaries() if game.ending is Ending.DISCONNECT]
        for record in filter(None, map(store.record, keys)):
            self.note_game(record)
        self._know(store.get(STORED_ROUNDS, list[list[Pairing]]) or ())

    def restarted(self) -> Self:
        """Return a fresh schedule that knows all that `recall` would tell it."""
        fresh = type(self)(self.match, len(self.players))
        fresh.unplayed = set(self.unplayed)
        fresh._know(self.paired)
        return fresh

    def _begin_stage(self) -> None:
        super()._begin_stage()
        # A stored round without a pairing is yielded and then passed over, as it was when the run came upon it. So the
        # stages of a play-off keep their numbers.
        if self.has_no_pairing and self._stage is not None and not self._stage.playoff:
            super()._begin_stage()

    def _know(self, rounds: Iterable[list[Pairing]]) -> None:
        self.paired = list(rounds)
        if self.paired:
            self._begin_round()

    def _begin_round(self) -> None:
        if tables := self.paired[self.complete_rounds]:
            self.scores.rounds += 1
            for player in set(self.players).difference(*tables):
                self.scores.add_bye(player, points=1)
