"""Feeding a run's games to its SPRT, so that a broken engine decides nothing.

A streak is a series of forfeits that follow each other in the schedule, whichever player's they are. A long streak says
nothing about strength, so the test leaves all of it out. Whether a streak will be long is known only later. So the test
is copied when one begins, and is put back if it grows long. Until then, a verdict that falls within it is held back.

All of this follows from the games in the order of the schedule, so neither concurrency nor a resume changes it.
"""

from collections.abc import Iterable
from copy import deepcopy
from itertools import groupby

from arbiter.config.tables.sprt import Sprt
from arbiter.stats.sprt import SequentialTest

LONG_STREAK = 10


def in_long_streaks(forfeited: Iterable[int]) -> set[int]:
    """Given the places of all forfeited games in rising order, return those that `SprtFeed` leaves out."""
    # Within a streak, a game's place and its index among the forfeits rise together.
    groups = groupby(enumerate(forfeited), key=lambda each: each[1] - each[0])
    streaks = ([place for _, place in group] for _, group in groups)
    return {place for streak in streaks if len(streak) >= LONG_STREAK for place in streak}


class SprtFeed:
    def __init__(self, test: Sprt) -> None:
        self._on_pairs, self._test = test.pairs, SequentialTest(test)
        self.status = self._test.status
        self.left_out = 0  # The test has passed over this many games, which were in long streaks.
        self.alarms = 0  # This many games have completed a long streak or added to one, perhaps ahead of their turn.
        self._early: dict[int, tuple[int | None, bool]] = {}
        self._next_place = self._streak = 0
        self._first_leg: int | None = None
        self._before_streak: tuple[SequentialTest, int | None] = self._test, None

    @property
    def holds_back(self) -> bool:
        """Whether a verdict waits for the end of a streak."""
        return self._test.status.verdict != self.status.verdict

    def add(self, place: int, half_points: int | None, *, forfeited: bool) -> None:
        """Take game 0, 1, 2... of the schedule, in any order. Its score is None if it has no result."""
        if self.status.verdict:
            return
        self._early[place] = half_points, forfeited
        if forfeited and self._streak_around(place) >= LONG_STREAK:
            self.alarms += 1
        while self._next_place in self._early and not self.status.verdict:
            self._take(self._next_place, *self._early.pop(self._next_place))
            self._next_place += 1

    def _streak_around(self, place: int) -> int:
        """Count the known forfeits next to this one, and itself. The count is exact only up to a long streak."""
        first = last = place
        while place - first < LONG_STREAK and self._is_early_forfeit(first - 1):
            first -= 1
        while last - place < LONG_STREAK and self._is_early_forfeit(last + 1):
            last += 1
        return last - first + 1 + (self._streak if first == self._next_place else 0)

    def _is_early_forfeit(self, place: int) -> bool:
        return place in self._early and self._early[place][1]

    def _take(self, place: int, half_points: int | None, forfeited: bool) -> None:
        self._streak = self._streak + 1 if forfeited else 0
        if self._streak == 1:
            self._before_streak = deepcopy(self._test), self._first_leg
        elif self._streak == LONG_STREAK:
            self._test, self._first_leg = self._before_streak
            for earlier in range(place - LONG_STREAK + 1, place):
                self._leave_out(earlier)
        if self._streak >= LONG_STREAK:
            self._leave_out(place)
        else:
            self._feed(place, half_points)
        # A single forfeit is an ordinary game, and may decide the test.
        if self._streak < 2 or not self._test.status.verdict:
            self.status = self._test.status

    def _leave_out(self, place: int) -> None:
        self.left_out += 1
        self._feed(place, None)

    def _feed(self, place: int, half_points: int | None) -> None:
        pair, leg = divmod(place, 2)
        if not self._on_pairs:
            self._test.add(place, half_points)
        elif leg == 0:
            self._first_leg = half_points
        else:
            first = self._first_leg
            self._test.add(pair, None if first is None or half_points is None else first + half_points)
