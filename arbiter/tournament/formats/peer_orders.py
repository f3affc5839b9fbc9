"""The schedules of cutechess-cli and fastchess: their order of games, colours and openings."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from itertools import combinations

from msgspec import Struct

from arbiter.config.match import Match, Order
from arbiter.errors import InputError
from arbiter.play.spec import GameKey
from arbiter.rules.outcome import Result
from arbiter.tournament.schedule import Fixture, Tie
from arbiter.tournament.standings import DEFAULT_TIEBREAKS, Crosstable, Standing, split_by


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
    def next_fixture(self) -> Fixture | None: ...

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

    def record(self, fixture: Fixture, result: Result) -> None:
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

    def _cutechess_fixture(self, meeting: Meeting, stage: int = 0) -> Fixture:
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
        fixture = Fixture(key, self.started, meeting.white, meeting.black, self._opening)
        if order.swap:
            meeting.swap()
        return fixture


class PeerLeague(PeerSchedule):
    """One cycle of encounters, played again and again."""

    def __init__(self, match: Match, order: Order, player_count: int) -> None:
        super().__init__(match, order, player_count)
        if match.challengers >= player_count:
            raise InputError(f"match.challengers: {match.challengers} of {player_count} players leaves no opponent")
        rounds = list(_fastchess_cycle(match, player_count) if order.like == "fastchess" else self._cutechess_cycle())
        pairings = [(place, two) for place, pairings in enumerate(rounds) for two in pairings]
        self._meetings = [Meeting(index, *two) for index, (_, two) in enumerate(pairings)]
        self._rounds = [place for place, _ in pairings]
        self.total = len(pairings) * match.games

    def next_fixture(self) -> Fixture | None:
        while self.started < self.total:
            fixture = self._fixture()
            if self.already_played is None or not self.already_played(fixture.number):
                return fixture
        return None

    def _fixture(self) -> Fixture:
        order = self.order
        encounter = self.started // order.encounter_games
        meeting = self._meetings[encounter % len(self._meetings)]
        if order.like == "cutechess":
            return self._cutechess_fixture(meeting)
        key = self._next_key(meeting, 0)
        turned = (order.swap and self.started % 2 == 0) != order.reverse
        white, black = (meeting.black, meeting.white) if turned else (meeting.white, meeting.black)
        return Fixture(key, self.started, white, black, encounter)

    def round_of(self, key: GameKey, number: int) -> int:
        cycle, place = divmod((number - 1) // self.order.encounter_games, len(self._rounds))
        return cycle * (self._rounds[-1] + 1) + self._rounds[place] + 1

    def levels(self) -> list[list[int]]:
        return split_by(self.players, self.scores.share if self.match.format == "gauntlet" else self.scores.points)

    def _cutechess_cycle(self) -> Iterator[list[tuple[int, int]]]:
        count, challengers = len(self.players), self.match.challengers
        if self.match.format == "gauntlet":
            yield [(challenger, other) for challenger in range(challengers) for other in range(challengers, count)]
        elif self.match.format == "pyramid":
            yield from ([(newcomer, other) for other in range(newcomer)] for newcomer in range(1, count))
        else:
            circle = list(range(count + count % 2))  # With an odd count, the last is a bye.
            for _ in circle[1:]:
                tables = [(circle[table], circle[-1 - table]) for table in range(len(circle) // 2)]
                yield [two for two in tables if count not in two]
                circle.insert(1, circle.pop())


def _fastchess_cycle(match: Match, count: int) -> Iterator[list[tuple[int, int]]]:
    """Each encounter is a round. In a gauntlet, the challengers meet each other too."""
    hosts = match.challengers if match.format == "gauntlet" else count
    return ([two] for two in combinations(range(count), 2) if two[0] < hosts)


def peer_schedule(match: Match, order: Order, player_count: int) -> PeerSchedule:
    if match.format != "knockout":
        return PeerLeague(match, order, player_count)
    from arbiter.tournament.formats.peer_knockout import PeerKnockout

    return PeerKnockout(match, order, player_count)
