"""cutechess-cli's knockout: a tie ends once it is decided, and a level one goes on until it is not."""

from arbiter.compat.schedule import Meeting, PeerSchedule
from arbiter.config.tables.match import Match, Order
from arbiter.errors import InputError
from arbiter.play.spec import GameKey
from arbiter.rules.outcome import Result
from arbiter.tournament.schedule import ScheduledGame, Tie
from arbiter.tournament.standings import split_by


class PeerKnockout(PeerSchedule):
    def __init__(self, match: Match, order: Order, player_count: int) -> None:
        super().__init__(match, order, player_count)
        seeds = order.seeding or tuple(self.players)
        if sorted(seeds) != list(self.players):
            raise InputError(f"match.order.seeding: it must name each of 0 to {player_count - 1} once")
        self.total = (player_count - 1) * match.games
        self._rounds: list[list[tuple[int, int | None]]] = []
        self._meetings: dict[tuple[int, int], Meeting] = {}  # By round and place.
        self._results: dict[tuple[int, int], int] = {}  # How many are in.
        field = [seeds[seed] if seed < player_count else None for seed in _places(player_count)]
        self._begin_round(field)

    @property
    def finished(self) -> bool:
        return len(self._rounds[-1]) == 1 and self._tie(len(self._rounds) - 1, 0).winner is not None

    def next_game(self) -> ScheduledGame | None:
        stage = len(self._rounds) - 1
        for place in range(len(self._rounds[stage])):
            if self._needs_a_game(stage, place):
                self.total = max(self.total, self.started + 1)
                return self._cutechess_fixture(self._meetings[stage, place], stage)
        if self.started > self.recorded or len(self._rounds[stage]) == 1:
            return None
        self._begin_round([tie.winner for tie in self.bracket()[stage]])
        return self.next_game()

    def record(self, fixture: ScheduledGame, result: Result) -> None:
        super().record(fixture, result)
        self._results[fixture.key.stage, fixture.key.pairing] += 1

    def round_of(self, key: GameKey, number: int) -> int:
        return key.stage + 1

    def bracket(self) -> list[list[Tie]]:
        return [[self._tie(stage, place) for place in range(len(ties))] for stage, ties in enumerate(self._rounds)]

    def levels(self) -> list[list[int]]:
        winners = [tie.winner for ties in self.bracket() for tie in ties]
        return split_by(self.players, winners.count)

    def _begin_round(self, field: list[int | None]) -> None:
        stage, ties = len(self._rounds), []
        for place, (first, second) in enumerate(zip(field[::2], field[1::2], strict=True)):
            assert first is not None  # Byes are fewer than half of the places.
            ties.append((first, second))
            if second is not None:
                self._meetings[stage, place], self._results[stage, place] = Meeting(place, first, second), 0
        self._rounds.append(ties)

    def _tie(self, stage: int, place: int) -> Tie:
        first, second = self._rounds[stage][place]
        if second is None:
            return Tie(first, None, winner=first, decided_by="bye")
        points = self._points(first, second)
        if self._needs_a_game(stage, place) or self._meetings[stage, place].started > self._results[stage, place]:
            return Tie(first, second, points)
        return Tie(first, second, points, first if points[0] >= points[1] else second, "games")

    def _points(self, first: int, second: int) -> tuple[float, float]:
        return self.scores.between(first, second).points, self.scores.between(second, first).points

    def _needs_a_game(self, stage: int, place: int) -> bool:
        """Even if the leader wins all that is under way."""
        meeting = self._meetings.get((stage, place))
        if meeting is None:
            return False
        behind, ahead = sorted(self._points(meeting.white, meeting.black))
        ahead += meeting.started - self._results[stage, place]
        if 2 * ahead <= self.match.games or ahead == behind:
            return True
        # Where the colours are meant to be even, a lead of one point must survive the return game.
        return self.match.games % 2 == 0 and ahead - behind <= 1 and meeting.started % 2 == 1


def _places(player_count: int) -> list[int]:
    """The seeds from the top of the bracket to the bottom; those past the last player are byes."""
    rounds = (player_count - 1).bit_length()
    # Each seed's place is its number with the bits in reverse order.
    seeds = [int(f"{place:0{rounds}b}"[::-1], 2) for place in range(2**rounds)]
    for best, bye in enumerate(range(player_count, 2**rounds)):  # The byes go to the best seeds.
        here, there = seeds.index(bye), seeds.index(best) + 1
        seeds[here], seeds[there] = seeds[there], seeds[here]
    return seeds
