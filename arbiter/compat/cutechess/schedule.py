"""The schedules of cutechess-cli and fastchess: their order of games, colours and openings."""

from collections.abc import Iterator
from itertools import combinations

from arbiter.compat.cutechess.knockout import PeerKnockout
from arbiter.compat.schedule import Meeting, PeerSchedule
from arbiter.config.tables.match import Match, Order
from arbiter.errors import InputError
from arbiter.play.spec import GameKey
from arbiter.tournament.schedule import ScheduledGame
from arbiter.tournament.standings import split_by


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

    def next_game(self) -> ScheduledGame | None:
        while self.started < self.total:
            fixture = self._fixture()
            if self.already_played is None or not self.already_played(fixture.number):
                return fixture
        return None

    def _fixture(self) -> ScheduledGame:
        order = self.order
        encounter = self.started // order.encounter_games
        meeting = self._meetings[encounter % len(self._meetings)]
        if order.like == "cutechess":
            return self._cutechess_fixture(meeting)
        key = self._next_key(meeting, 0)
        turned = (order.swap and self.started % 2 == 0) != order.reverse
        white, black = (meeting.black, meeting.white) if turned else (meeting.white, meeting.black)
        return ScheduledGame(key, self.started, white, black, encounter)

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
    return (PeerKnockout if match.format == "knockout" else PeerLeague)(match, order, player_count)
