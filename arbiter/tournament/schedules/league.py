"""The base of the formats that are won on points, and the two whose pairings are fixed: round robin and gauntlet."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from functools import cached_property

from msgspec.structs import replace

from arbiter.config.tables.match import Match
from arbiter.errors import InputError
from arbiter.tournament.schedules.playoff import PlayOffs, TiedGroup
from arbiter.tournament.schedules.stages import Pairing, Stage, StagedSchedule
from arbiter.tournament.scoring.standings import Standing, split_by
from arbiter.tournament.seeded_hash import seeded_number


class League(StagedSchedule):
    """Plays its rounds, and then a play-off if first place is shared."""

    _leaders: frozenset[int] = frozenset()  # These players hold first place after the play-off; until then it is empty.

    @abstractmethod
    def rounds(self) -> Iterator[Stage]: ...

    def levels(self) -> list[list[int]]:
        return split_by(self.players, self.scores.points)

    def stages(self) -> Iterator[Stage]:
        played = 0
        for stage in self.rounds():
            played += 1
            yield stage
        first_place = TiedGroup(self.levels()[0])
        yield from PlayOffs(self.match, self.scores, self.tiebreaks, played).decide([first_place])
        self._leaders = frozenset(first_place.players)
        self.winner = None if first_place.undecided else first_place.players[0]
        self.decided_by = first_place.decided_by

    def standings(self) -> list[Standing]:
        rows = self.scores.table(self.levels(), self.tiebreaks)
        # The play-off decides first place, and tie-break scores order the other players.
        ranked = [replace(row, rank=1) for row in rows if row.player in self._leaders]
        ranks: dict[int, int] = {}
        for row in rows:
            if row.player not in self._leaders:
                ranked.append(replace(row, rank=ranks.setdefault(row.rank, len(ranked) + 1)))
        return ranked


class FixedLeague(League):
    """A league whose games are all known at the start, and so make one stage."""

    def __init__(self, match: Match, player_count: int, pairings: Mapping[int, Pairing] | None = None) -> None:
        """An amended run gives its `pairings`, by number. They differ from the drawn ones in numbers and colours."""
        self._given = pairings or {}
        super().__init__(match, player_count)

    @abstractmethod
    def opponents(self, pairing: int) -> tuple[int, int]: ...

    def rounds(self) -> Iterator[Stage]:
        yield Stage(
            index=0,
            pairing_count=self.pairing_total(),
            pairing=self._given.__getitem__ if self._given else self.drawn_pairing,
            pairing_numbers=sorted(self._given),
            games=self.match.games,
            scores=self.scores,
        )

    @cached_property
    def _drawn_numbers(self) -> dict[int, int]:
        order = sorted(self.players, key=lambda player: seeded_number(self.match.seed, "number", player))
        return {player: number for number, player in enumerate(order)}

    def drawn_pairing(self, pairing: int) -> Pairing:
        first, second = sorted(self.opponents(pairing))
        if self.match.first_white == "listed":
            return first, second
        # Players draw numbers by lot. The parity of their difference gives each as many Whites as Blacks, within one.
        lead = self._drawn_numbers[second] - self._drawn_numbers[first]
        return (first, second) if (lead > 0) == (lead % 2 == 1) else (second, first)


class RoundRobin(FixedLeague):
    def pairing_total(self) -> int:
        return len(self.players) * (len(self.players) - 1) // 2

    def opponents(self, pairing: int) -> tuple[int, int]:
        """Pair by the circle method, in which nobody plays again before the others have had their turn."""
        count = len(self.players)
        odd = count % 2
        circle = count - 1 + odd
        turn, table = divmod(pairing, count // 2)
        table += odd  # At table 0 is the player outside the circle; with an odd count there is none.
        if table == 0:
            return turn, circle
        return (turn + table) % circle, (turn - table) % circle


class Gauntlet(FixedLeague):
    def pairing_total(self) -> int:
        challengers, count = self.match.challengers, len(self.players)
        if challengers >= count:
            raise InputError(f"match.challengers: {challengers} of {count} players leaves them no opponent; lower it")
        return challengers * (count - challengers)

    def opponents(self, pairing: int) -> tuple[int, int]:
        opponent, challenger = divmod(pairing, self.match.challengers)
        return challenger, self.match.challengers + opponent

    def levels(self) -> list[list[int]]:
        # Challengers play more games than the others, so points alone would flatter them.
        return split_by(self.players, self.scores.share)
