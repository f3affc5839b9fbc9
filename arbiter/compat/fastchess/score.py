"""The score as fastchess keeps it, inside the settings that it saves."""

from msgspec.structs import astuple

from arbiter.compat.fastchess.settings import Progress, Settings, Stats
from arbiter.errors import InputError

_GAMES = ("losses", "draws", "wins")
_PAIRS = {(0, 0): "ll", (0, 1): "ld", (1, 1): "dd", (0, 2): "wl", (1, 2): "wd", (2, 2): "ww"}


class Score:
    """With pair statistics, a game counts only once its pair is complete."""

    def __init__(self, settings: Settings) -> None:
        self._by_pairs = settings.report_penta
        names, saved = [engine.name for engine in settings.engines], dict(settings.stats)
        self._stats: dict[tuple[int, int], Stats] = {}
        for first, one in enumerate(names):
            for second, other in enumerate(names[first + 1 :], start=first + 1):
                turned = _turned(saved.pop(f"{other} vs {one}", Stats()))
                self._stats[first, second] = _total([saved.pop(f"{one} vs {other}", Stats()), turned])
        if strangers := [key for key, stats in saved.items() if any(astuple(stats))]:
            raise InputError(f"-config: the saved score is of {strangers[0]}; add stats=false to begin anew")
        settings.stats = {f"{names[first]} vs {names[second]}": each for (first, second), each in self._stats.items()}
        counted = sum(sum(game_counts(stats)) for stats in self._stats.values())
        progress = settings.progress
        if progress is None or progress.through + len(progress.later) - len(progress.half_pairs) != counted:
            progress = Progress(counted)  # fastchess saved it, or somebody has changed the score.
        self._progress = settings.progress = progress

    @property
    def games(self) -> int:
        """How many are played."""
        return self._progress.through + len(self._progress.later)

    def has(self, number: int) -> bool:
        return number <= self._progress.through or number in self._progress.later

    def add(self, number: int, white: int, black: int, white_half_points: int) -> bool:
        """Whether the statistics have changed."""
        progress = self._progress
        progress.later.add(number)
        while progress.through + 1 in progress.later:
            progress.through += 1
            progress.later.remove(progress.through)
        stats = self._stats[min(white, black), max(white, black)]
        scores = [white_half_points if white < black else 2 - white_half_points]
        if self._by_pairs:
            pair = (number + 1) // 2
            if pair not in progress.half_pairs:
                progress.half_pairs[pair] = scores[0]
                return False
            scores.append(progress.half_pairs.pop(pair))
            _count(stats, f"penta_{_PAIRS[min(scores), max(scores)]}")
        for score in scores:
            _count(stats, _GAMES[score])
        return True

    def between(self, first: int, second: int) -> Stats:
        """`first` is the one listed earlier."""
        return self._stats[first, second]

    def overall(self, player: int) -> Stats:
        return _total(
            [each if two[0] == player else _turned(each) for two, each in self._stats.items() if player in two]
        )

    def counts(self, stats: Stats) -> list[int]:
        """Those on which the statistics rest, worst first."""
        if not self._by_pairs:
            return game_counts(stats)
        return [stats.penta_ll, stats.penta_ld, stats.penta_wl + stats.penta_dd, stats.penta_wd, stats.penta_ww]


def game_counts(stats: Stats) -> list[int]:
    return [stats.losses, stats.draws, stats.wins]


def _count(stats: Stats, name: str) -> None:
    setattr(stats, name, getattr(stats, name) + 1)


def _total(all_stats: list[Stats]) -> Stats:
    return Stats(*map(sum, zip(*map(astuple, all_stats), strict=True)))


def _turned(stats: Stats) -> Stats:
    """From the opponent's side."""
    wins, losses, draws, ww, wd, wl, dd, ld, ll = astuple(stats)
    return Stats(losses, wins, draws, ll, ld, wl, dd, wd, ww)
