"""Plays a knockout as cutechess-cli does.

A tie ends as soon as it is decided, and a level one goes on until somebody leads. So the number of games is not known
in advance, and a round begins only when every game of the round before has its result.
"""

from arbiter.compat.cutechess.schedule import CutechessSchedule
from arbiter.compat.schedule import PeerPairing
from arbiter.config.tables.match import Match, Order
from arbiter.errors import InputError
from arbiter.play.spec import GameKey
from arbiter.rules.outcome import Result
from arbiter.tournament.schedule import ScheduledGame, Tie
from arbiter.tournament.scoring.standings import split_by


class CutechessKnockout(CutechessSchedule):
    def __init__(self, match: Match, order: Order, player_count: int) -> None:
        super().__init__(match, order, player_count)
        seeds = order.seeding or tuple(self.players)
        if sorted(seeds) != list(self.players):
            raise InputError(f"match.order.seeding: it must name each of 0 to {player_count - 1} once")
        self.total = (player_count - 1) * match.games
        self._rounds: list[list[tuple[int, int | None]]] = []
        # Both of these are keyed by a tie's round and its place in that round.
        self._pairings: dict[tuple[int, int], PeerPairing] = {}
        self._finished: dict[tuple[int, int], int] = {}  # This counts the finished games.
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
                return self._start_game(self._pairings[stage, place], stage)
        if self.started > self.recorded or len(self._rounds[stage]) == 1:
            return None
        self._begin_round([tie.winner for tie in self.bracket()[stage]])
        return self.next_game()

    def record(self, game: ScheduledGame, result: Result) -> None:
        super().record(game, result)
        self._finished[game.key.stage, game.key.pairing] += 1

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
            assert first is not None  # A bye always has the second place of its tie.
            ties.append((first, second))
            if second is not None:
                self._pairings[stage, place], self._finished[stage, place] = PeerPairing(place, first, second), 0
        self._rounds.append(ties)

    def _tie(self, stage: int, place: int) -> Tie:
        first, second = self._rounds[stage][place]
        if second is None:
            return Tie(first, None, winner=first, decided_by="bye")
        points = self.scores.score(first, second)
        if self._needs_a_game(stage, place) or self._pairings[stage, place].started > self._finished[stage, place]:
            return Tie(first, second, points)
        return Tie(first, second, points, first if points[0] >= points[1] else second, "games")

    def _needs_a_game(self, stage: int, place: int) -> bool:
        """Return whether a tie would be undecided even if its leader won every game that is under way."""
        pairing = self._pairings.get((stage, place))
        if pairing is None:
            return False
        behind, ahead = sorted(self.scores.score(pairing.white, pairing.black))
        ahead += pairing.started - self._finished[stage, place]
        if 2 * ahead <= self.match.games or ahead == behind:
            return True
        # Where the colours are meant to be even, a lead of one point must survive the return game.
        return self.match.games % 2 == 0 and ahead - behind <= 1 and pairing.started % 2 == 1


def _places(player_count: int) -> list[int]:
    """Return the seeds from the top of the bracket to the bottom. Seeds past the last player are byes."""
    rounds = (player_count - 1).bit_length()
    # Each seed's place is its number with the bits in reverse order.
    seeds = [int(f"{place:0{rounds}b}"[::-1], 2) for place in range(2**rounds)]
    for best, bye in enumerate(range(player_count, 2**rounds)):  # The byes go to the best seeds.
        here, there = seeds.index(bye), seeds.index(best) + 1
        seeds[here], seeds[there] = seeds[there], seeds[here]
    return seeds
