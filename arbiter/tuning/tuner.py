"""The state of a tune, which follows from its config, its seed and its results alone.

Waiting for each iteration to end would leave processors idle. Starting the next one from whatever results are in, as
OpenBench does, would make the tune depend on which games happened to finish first. So a fixed number of iterations
overlap: iteration `i` is played with the values that hold the results of exactly the first `i + 1 - overlap`, and
results are applied in order, whenever they arrive. That is OpenBench with `overlap` workers that report in turn.

Nothing of this is stored. A resumed run, or a report, gives a new tuner the stored results.
"""

import heapq
import struct
from collections import Counter
from hashlib import shake_128

from arbiter.config.tables.tune import Tune
from arbiter.tuning.report import ParameterReport, TuneReport
from arbiter.tuning.rules import Spsa, Values

# A report goes to every open page each second, so the more parameters it has, the fewer points it has of each.
_COURSE_VALUES, _FEWEST_POINTS, _MOST_POINTS = 16_000, 16, 200
_SHOWN = 3


class Tuner:
    """Pairs and iterations count from 0."""

    def __init__(self, tune: Tune, games: int, seed: int) -> None:
        self.names = tuple(tune.by_name)
        self._tune, self._games, self._seed, self._spsa = tune, games, seed, Spsa(tune, games)
        self._pairs, self._overlap = tune.iteration_pairs, tune.iterations_at_once
        self._done = 0  # So many iterations have been applied.
        # These are the values after each number of iterations, for as long as an iteration may be played with them.
        self._values: dict[int, Values] = {0: [each.start for each in tune.by_name.values()]}
        self._sides: dict[int, tuple[tuple[float, ...], tuple[float, ...]]] = {}
        self._finished: Counter[int] = Counter()
        self._leads: Counter[int] = Counter()
        self._course, self._course_stride = [_brief(self._values[0])], 1
        self._most_points = max(_FEWEST_POINTS, min(_MOST_POINTS, _COURSE_VALUES // len(self.names)))
        self._chosen: list[int] = []
        self._chosen_at = 0

    @property
    def most_moved(self) -> list[tuple[str, float]]:
        """The few parameters that are furthest from their start, for a line of progress."""
        values = self._values[self._done]
        if len(self._course) != self._chosen_at:  # With many parameters, choosing anew for each game would be slow.
            rows = zip(values, self._tune.by_name.values(), strict=True)
            moves = [abs(value - each.start) / each.perturbation for value, each in rows]
            self._chosen = sorted(heapq.nlargest(_SHOWN, range(len(moves)), key=moves.__getitem__))
            self._chosen_at = len(self._course)
        return [(self.names[index], values[index]) for index in self._chosen]

    def may_start(self, pair: int) -> bool:
        return pair // self._pairs < self._done + self._overlap

    def sides(self, pair: int) -> tuple[tuple[float, ...], tuple[float, ...]]:
        """Return the plus side's and the minus side's values, for a pair that may start and is not finished."""
        iteration, count = pair // self._pairs, len(self.names)
        if iteration not in self._sides:
            known = self._known_to(iteration)
            numbers = struct.unpack(f">{2 * count}H", self._random_bytes("rounding", iteration, 4 * count))
            chances = [number / 2**16 for number in numbers]
            self._sides[iteration] = self._spsa.sides(
                self._values[known], known, self._signs(iteration), (chances[:count], chances[count:])
            )
        return self._sides[iteration]

    def record(self, pair: int, lead: int) -> None:
        """Take the result of one game: 1 if the plus side won, -1 if it lost, and otherwise 0."""
        self._finished[pair // self._pairs] += 1
        self._leads[pair // self._pairs] += lead
        while 0 < self._finished[self._done] == self._games_by(self._done + 1) - self._games_by(self._done):
            self._apply(self._done)

    def report(self) -> TuneReport:
        exact, course = self._values[self._done], self._course
        games = [self._games_by(point * self._course_stride) for point in range(len(course))]
        if self._done % self._course_stride:
            games, course = [*games, self._games_by(self._done)], [*course, _brief(exact)]
        rows = zip(self._tune.by_name.items(), self._spsa.nearest(exact), exact, zip(*course, strict=True), strict=True)
        return TuneReport(
            rule=self._tune.rule or "openbench",
            iterations=self._done,
            planned_iterations=self._spsa.iterations,
            course_games=tuple(games),
            parameters=tuple(
                ParameterReport(name, p.type, p.start, p.min, p.max, p.perturbation, p.r_end, value, unrounded, points)
                for (name, p), value, unrounded, points in rows
            ),
        )

    def _apply(self, iteration: int) -> None:
        values = self._values[iteration]
        if lead := self._leads.pop(iteration):
            values = self._spsa.step(values, self._known_to(iteration), self._signs(iteration), lead)
        self._done = iteration + 1
        self._values[self._done] = values
        self._values.pop(self._known_to(self._done) - 1, None)
        self._sides.pop(iteration, None)
        del self._finished[iteration]
        if self._done % self._course_stride == 0:
            self._course.append(_brief(values))
            if len(self._course) > self._most_points:
                self._course, self._course_stride = self._course[::2], 2 * self._course_stride

    def _known_to(self, iteration: int) -> int:
        """Return how many iterations' results go into the values that this one is played with."""
        return max(0, iteration + 1 - self._overlap)

    def _games_by(self, iterations: int) -> int:
        return min(self._games, 2 * self._pairs * iterations)

    def _signs(self, iteration: int) -> list[int]:
        return [1 if byte & 1 else -1 for byte in self._random_bytes("signs", iteration, len(self.names))]

    def _random_bytes(self, purpose: str, iteration: int, count: int) -> bytes:
        """Stored tunes depend on these bytes, so they come from a fixed hash and not from `random`."""
        return shake_128(f"{self._seed}:{purpose}:{iteration}".encode()).digest(count)


def _brief(values: Values) -> Values:
    """Round to the digits that a plot can show."""
    return [float(f"{value:.6g}") for value in values]
