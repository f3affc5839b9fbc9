"""Rule 18: finding one winner among level players."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from msgspec import Struct

from arbiter.config.tables.match import Decider, Match, TieBreak
from arbiter.tournament.schedules.stages import Stage, with_colours
from arbiter.tournament.standings import Crosstable, split_by


class Contest(Struct):
    """Players who are level, where one must win."""

    contenders: list[int]
    decided_by: Decider | None = None

    @property
    def undecided(self) -> bool:
        return len(self.contenders) > 1


class PlayOffs:
    """Narrows contests by the config's methods. Its stages are numbered after the format's last round."""

    def __init__(self, match: Match, scores: Crosstable, tiebreaks: Sequence[TieBreak], rounds: int) -> None:
        self._match = match
        self._scores = scores
        self._tiebreaks = tiebreaks
        self._next_stage = rounds

    def decide(self, contests: list[Contest]) -> Iterator[Stage]:
        """A contest may stay undecided: no method is tried for ever."""
        for method in self._match.deciders:
            contests = [contest for contest in contests if contest.undecided]
            if method == "tiebreaks":
                for contest in contests:
                    rows = self._scores.table([contest.contenders], self._tiebreaks)
                    contest.contenders = [row.player for row in rows if row.rank == 1]
            elif method == "extra-games":
                yield from self._extra_games(contests)
            else:
                yield from self._armageddon(contests)
            for contest in contests:
                if not contest.undecided:
                    contest.decided_by = method

    def _extra_games(self, contests: list[Contest]) -> Iterator[Stage]:
        for _ in range(self._match.extra_pairs):
            contests = [contest for contest in contests if contest.undecided]
            if not contests:
                return
            stage = self._stage([two for contest in contests for two in combinations(contest.contenders, 2)])
            yield stage
            for contest in contests:
                contest.contenders = split_by(contest.contenders, stage.scores.points)[0]

    def _armageddon(self, contests: list[Contest]) -> Iterator[Stage]:
        """More than two players knock each other out; of an odd number, the first listed waits."""
        while meetings := [two for contest in contests for two in _from_the_bottom(contest.contenders)]:
            stage = self._stage(meetings, armageddon=True)
            yield stage
            beaten = {one for two in meetings for one, other in (two, two[::-1]) if stage.scores.points(other)}
            if not beaten:
                return
            for contest in contests:
                contest.contenders = [player for player in contest.contenders if player not in beaten]

    def _stage(self, meetings: list[tuple[int, int]], *, armageddon: bool = False) -> Stage:
        index = self._next_stage
        self._next_stage += 1
        pairings = [with_colours(self._match, index, *two) for two in meetings]
        return Stage(
            index,
            len(pairings),
            pairings.__getitem__,
            games=1 if armageddon else 2,
            scores=Crosstable(),
            first_pair=self._match.games,  # So that runs of different lengths share no play-off key.
            armageddon=armageddon,
            playoff=True,
        )


def _from_the_bottom(players: list[int]) -> Iterator[tuple[int, int]]:
    return zip(players[::-2], players[-2::-2], strict=False)
