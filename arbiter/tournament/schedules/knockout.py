"""Single elimination, seeded in the order of the config."""

from collections.abc import Iterator

from msgspec.structs import replace

from arbiter.config.tables.match import Match
from arbiter.tournament.schedule import Tie
from arbiter.tournament.schedules.playoff import PlayOffs, TiedGroup
from arbiter.tournament.schedules.stages import Stage, StagedSchedule, with_colours
from arbiter.tournament.scoring.standings import Standing, split_by


def seeding(rounds: int) -> list[int]:
    """Return the seeds from the top of the bracket to the bottom, placed so that the best meet last: 0, 3, 1, 2."""
    seeds = [0]
    for _ in range(rounds):
        seeds = [each for seed in seeds for each in (seed, 2 * len(seeds) - 1 - seed)]
    return seeds


class Knockout(StagedSchedule):
    def __init__(self, match: Match, player_count: int) -> None:
        self._rounds: list[list[Tie]] = []
        super().__init__(match, player_count)

    def pairing_total(self) -> int:
        return len(self.players) - 1

    def stages(self) -> Iterator[Stage]:
        rounds = (len(self.players) - 1).bit_length()
        playoffs = PlayOffs(self.match, self.scores, self.tiebreaks, rounds)
        field = seeding(rounds)
        for index in range(rounds):
            ties = [self._tie(*sorted(field[place : place + 2])) for place in range(0, len(field), 2)]
            self._rounds.append(ties)
            opponents = {place: (tie.first, tie.second) for place, tie in enumerate(ties) if tie.second is not None}
            pairings = [with_colours(self.match, index, *two) for two in opponents.values()]
            yield self.main_stage(index, pairings)
            groups = {place: self._tied_group(*two) for place, two in opponents.items()}
            self._settle(ties, {place: group for place, group in groups.items() if not group.undecided})
            yield from playoffs.decide(list(groups.values()))
            self._settle(ties, groups)
            field = [tie.winner for tie in ties if tie.winner is not None]
        self.winner = field[0]

    def _tie(self, first: int, second: int) -> Tie:
        if second in self.players:
            return Tie(first, second)
        self.scores.add_bye(first, points=0)
        return Tie(first, None, winner=first, decided_by="bye")

    def _tied_group(self, first: int, second: int) -> TiedGroup:
        points = dict(zip((first, second), self.scores.score(first, second), strict=True))
        return TiedGroup(split_by(points, points.__getitem__)[0])

    @staticmethod
    def _settle(ties: list[Tie], groups: dict[int, TiedGroup]) -> None:
        for place, group in groups.items():
            # Somebody has to go on, so where all else fails it is the better seed.
            method = "seed" if group.undecided else group.decided_by or "games"
            ties[place] = replace(ties[place], winner=min(group.players), decided_by=method)

    def bracket(self) -> list[list[Tie]]:
        return [
            [
                tie if tie.second is None else replace(tie, points=self.scores.score(tie.first, tie.second))
                for tie in ties
            ]
            for ties in self._rounds
        ]

    def standings(self) -> list[Standing]:
        """Rank the players by the round that they reached. Those who went out in the same round share a rank."""
        went_out = {
            player: index
            for index, ties in enumerate(self._rounds)
            for tie in ties
            for player in (tie.first, tie.second)
            if tie.winner not in (None, player)
        }
        levels = split_by(self.players, lambda player: went_out.get(player, len(self._rounds)))
        return self.scores.table(levels, self.tiebreaks if "tiebreaks" in self.match.deciders else (), separate=False)
