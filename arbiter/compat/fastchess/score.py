"""Keeps the score as fastchess does, so that it can be saved with the settings and resumed."""

from itertools import combinations

from arbiter.compat.fastchess.settings import PlayedGames, SavedTally, Settings
from arbiter.errors import InputError
from arbiter.rules.outcome import Result
from arbiter.tournament.scoring.tally import Tally, half_points


class FastchessScore:
    """Tallies each two engines' games, from the side of the one listed first, starting from the saved score.

    With pair statistics, a game counts only once its pair is complete.
    """

    def __init__(self, settings: Settings) -> None:
        self._by_pairs, self._names = settings.report_penta, [engine.name for engine in settings.engines]
        saved = {key: _tally(stats) for key, stats in settings.stats.items()}
        self.tallies = {
            (first, second): saved.pop(f"{one} vs {other}", Tally()) + saved.pop(f"{other} vs {one}", Tally()).flipped()
            for (first, one), (second, other) in combinations(enumerate(self._names), 2)
        }
        if unknown := [key for key, tally in saved.items() if tally != Tally()]:
            raise InputError(f"-config: the saved score is of {unknown[0]}; add stats=false to begin anew")
        counted, progress = sum(tally.games for tally in self.tallies.values()), settings.progress
        if progress is None or progress.through + len(progress.later) - len(progress.half_pairs) != counted:
            # fastchess saved the file, or somebody has changed its score, so only the number of games is known.
            progress = PlayedGames(counted)
        self._progress = settings.progress = progress

    @property
    def games(self) -> int:
        """The number of games played, with those whose pair is not complete."""
        return self._progress.through + len(self._progress.later)

    def has(self, number: int) -> bool:
        return number <= self._progress.through or number in self._progress.later

    def add(self, number: int, white: int, black: int, result: Result) -> bool:
        """Count a game, and return whether the tallies have changed."""
        progress = self._progress
        progress.later.add(number)
        while progress.through + 1 in progress.later:
            progress.through += 1
            progress.later.remove(progress.through)
        tally, score = self.tallies[min(white, black), max(white, black)], half_points(result, as_white=white < black)
        if self._by_pairs:
            pair = (number + 1) // 2
            if pair not in progress.half_pairs:
                progress.half_pairs[pair] = score
                return False
            tally.add(earlier := progress.half_pairs.pop(pair))
            tally.add_pair(earlier, score)
        tally.add(score)
        return True

    def overall(self, player: int) -> Tally:
        own = (each if two[0] == player else each.flipped() for two, each in self.tallies.items() if player in two)
        return sum(own, Tally())

    def counts(self, tally: Tally) -> list[int]:
        """Return the counts of pairs or of games on which the statistics rest, the worst result first."""
        return list(tally.pairs if self._by_pairs else tally.wdl[::-1])

    def stats(self) -> dict[str, SavedTally]:
        """Return the tallies as the settings file holds them."""
        names = self._names
        return {f"{names[one]} vs {names[other]}": _stats(tally) for (one, other), tally in self.tallies.items()}


def _tally(stats: SavedTally) -> Tally:
    pairs = (stats.penta_ll, stats.penta_ld, stats.penta_wl + stats.penta_dd, stats.penta_wd, stats.penta_ww)
    return Tally(wins=stats.wins, draws=stats.draws, losses=stats.losses, pairs=pairs, double_draws=stats.penta_dd)


def _stats(tally: Tally) -> SavedTally:
    (ll, ld, level, wd, ww), dd = tally.pairs, tally.double_draws
    pairs = {"penta_ww": ww, "penta_wd": wd, "penta_wl": level - dd, "penta_dd": dd, "penta_ld": ld, "penta_ll": ll}
    return SavedTally(wins=tally.wins, losses=tally.losses, draws=tally.draws, **pairs)
