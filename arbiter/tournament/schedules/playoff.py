"""Finding one winner among level players, by tie-break scores, extra games or Armageddon (rule 18)."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from msgspec import Struct

from arbiter.config.tables.match import Decider, Match, TieBreak
from arbiter.tournament.schedules.stages import Stage, with_colours
from arbiter.tournament.scoring.standings import Crosstable, split_by


class TiedGroup(Struct):
    """Players who are level, of whom one must win. Each method of deciding removes some from `players`."""

    players: list[int]
    decided_by: Decider | None = None

    @property
    def undecided(self) -> bool:
        return len(self.players) > 1


class PlayOffs:
    """Narrows tied groups by the config's methods. Its stages are numbered after the format's last round."""

    def __init__(self, match: Match, scores: Crosstable, tiebreaks: Sequence[TieBreak], rounds: int) -> None:
        self._match = match
        self._scores = scores
        self._tiebreaks = tiebreaks
        self._next_stage = rounds

    def decide(self, groups: list[TiedGroup]) -> Iterator[Stage]:
        """Yield the stages that narrow the groups. A group may stay undecided, as no method is tried for ever."""
        for method in self._match.deciders:
            groups = [group for group in groups if group.undecided]
            if method == "tiebreaks":
                for group in groups:
                    rows = self._scores.table([group.players], self._tiebreaks)
                    group.players = [row.player for row in rows if row.rank == 1]
            elif method == "extra-games":
                yield from self._extra_games(groups)
            else:
                yield from self._armageddon(groups)
            for group in groups:
                if not group.undecided:
                    group.decided_by = method

    def _extra_games(self, groups: list[TiedGroup]) -> Iterator[Stage]:
        for _ in range(self._match.extra_pairs):
            groups = [group for group in groups if group.undecided]
            if not groups:
                return
            stage = self._stage([two for group in groups for two in combinations(group.players, 2)])
            yield stage
            for group in groups:
                group.players = split_by(group.players, stage.scores.points)[0]

    def _armageddon(self, groups: list[TiedGroup]) -> Iterator[Stage]:
        """Yield Armageddon games until one player is left. Among an odd number, the first listed sits a game out."""
        while opponents := [two for group in groups for two in _from_the_bottom(group.players)]:
            stage = self._stage(opponents, armageddon=True)
            yield stage
            beaten = {one for two in opponents for one, other in (two, two[::-1]) if stage.scores.points(other)}
            if not beaten:
                return
            for group in groups:
                group.players = [player for player in group.players if player not in beaten]

    def _stage(self, opponents: list[tuple[int, int]], *, armageddon: bool = False) -> Stage:
        index = self._next_stage
        self._next_stage += 1
        pairings = [with_colours(self._match, index, *two) for two in opponents]
        return Stage(
            index=index,
            pairing_count=len(pairings),
            pairing=pairings.__getitem__,
            games=1 if armageddon else 2,
            scores=Crosstable(),
            first_pair=self._match.games,  # Runs of different lengths must not share the key of a play-off game.
            armageddon=armageddon,
            playoff=True,
        )


def _from_the_bottom(players: list[int]) -> Iterator[tuple[int, int]]:
    return zip(players[::-2], players[-2::-2], strict=False)
