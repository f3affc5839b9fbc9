"""Counting results: wins, draws, losses and pairs, from one player's point of view."""

from msgspec import Struct

from arbiter.rules.outcome import Result

_WHITE_HALF_POINTS = {"1-0": 2, "1/2-1/2": 1, "0-1": 0}


def half_points(result: Result, *, as_white: bool = True) -> int | None:
    """Return 2 for a win, 1 for a draw and 0 for a loss, or None for a game without a result."""
    points = _WHITE_HALF_POINTS.get(result)
    return points if points is None or as_white else 2 - points


class Tally(Struct):
    """One player's results, against one opponent or against all.

    Games and pairs are counted apart, because a game is known before the other game of its pair.
    """

    wins: int = 0
    draws: int = 0
    losses: int = 0
    pairs: tuple[int, ...] = (0, 0, 0, 0, 0)  # The pairs in which the player scored 0, 0.5, 1, 1.5 and 2.
    double_draws: int = 0  # The pairs of two draws. The other pairs that scored 1 are a win and a loss.

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def points(self) -> float:
        return self.wins + self.draws / 2

    @property
    def wdl(self) -> tuple[int, int, int]:
        return self.wins, self.draws, self.losses

    def add(self, score: int | None) -> None:
        """Count a game, given its `half_points`. A game without a result counts for nothing."""
        self.wins += score == 2
        self.draws += score == 1
        self.losses += score == 0

    def add_pair(self, one: int | None, other: int | None) -> int | None:
        """Count two games as a pair, given their `half_points`. Return the sum, or None if either has no result."""
        if one is None or other is None:
            return None
        self.pairs = tuple(count + (total == one + other) for total, count in enumerate(self.pairs))
        self.double_draws += one == other == 1
        return one + other

    def flipped(self) -> "Tally":
        """Return the same games as the opponent sees them."""
        return Tally(self.losses, self.draws, self.wins, pairs=self.pairs[::-1], double_draws=self.double_draws)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            wins=self.wins + other.wins,
            draws=self.draws + other.draws,
            losses=self.losses + other.losses,
            pairs=tuple(ours + theirs for ours, theirs in zip(self.pairs, other.pairs, strict=True)),
            double_draws=self.double_draws + other.double_draws,
        )
