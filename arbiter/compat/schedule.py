"""What the schedules of cutechess-cli and fastchess share."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from msgspec import Struct

from arbiter.config.tables.match import Match, Order
from arbiter.play.spec import GameKey
from arbiter.rules.outcome import Result
from arbiter.tournament.schedule import ScheduledGame, Tie
from arbiter.tournament.standings import DEFAULT_TIEBREAKS, Crosstable, Standing


class Meeting(Struct):
    """Two players, with the colours of their next game."""

    index: int
    white: int
    black: int
    started: int = 0

    def swap(self) -> None:
        self.white, self.black = self.black, self.white


class PeerSchedule(ABC):
    def __init__(self, match: Match, order: Order, player_count: int) -> None:
        self.match, self.order = match, order
        self.players = range(player_count)
        self.scores = Crosstable(player_count)
        self.total = self.started = self.recorded = 0
        self.already_played: Callable[[int], bool] | None = None  # By number: games to pass over, with no store.
        self._last_meeting: Meeting | None = None
        self._opening, self._opening_uses, self._opening_round = -1, 0, 0

    @abstractmethod
    def next_game(self) -> ScheduledGame | None: ...

    @abstractmethod
    def round_of(self, key: GameKey, number: int) -> int:
        """What the peer writes in a game's Round tag."""

    @abstractmethod
    def levels(self) -> list[list[int]]:
        """The players in groups of equals, the best first."""

    @property
    def finished(self) -> bool:
        return self.recorded == self.total

    @property
    def winner(self) -> int | None:
        leaders = [row.player for row in self.standings() if row.rank == 1]
        return leaders[0] if self.finished and len(leaders) == 1 else None

    def record(self, fixture: ScheduledGame, result: Result) -> None:
        self.scores.add(fixture.white, fixture.black, result)
        self.recorded += 1

    def standings(self) -> list[Standing]:
        return self.scores.table(self.levels(), self.match.tiebreaks or DEFAULT_TIEBREAKS)

    def bracket(self) -> list[list[Tie]]:
        return []

    def _next_key(self, meeting: Meeting, stage: int) -> GameKey:
        self.started += 1
        meeting.started += 1
        return GameKey(stage, meeting.index, *divmod(meeting.started - 1, 2))

    def _cutechess_fixture(self, meeting: Meeting, stage: int = 0) -> ScheduledGame:
        """Two players take up their colours where they left off, however long ago that was."""
        order, key = self.order, self._next_key(meeting, stage)
        new_players, self._last_meeting = meeting is not self._last_meeting, meeting
        if new_players and order.reverse:
            meeting.swap()
        this_round = self.round_of(key, self.started)
        if order.opening_games == "round":
            spent = this_round != self._opening_round
        else:
            spent = new_players or self._opening_uses == order.opening_games
        if spent:
            self._opening, self._opening_uses, self._opening_round = self._opening + 1, 0, this_round
        self._opening_uses += 1
        fixture = ScheduledGame(key, self.started, meeting.white, meeting.black, self._opening)
        if order.swap:
            meeting.swap()
        return fixture
