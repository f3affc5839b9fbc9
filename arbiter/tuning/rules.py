"""The arithmetic of SPSA, as OpenBench, fishtest and weather-factory do it. docs/reference/tuning.md has the formulas.

An iteration draws a sign for each parameter. The plus side plays with each value moved by `sign * perturbation`, and
the minus side with it moved the other way. Then each value moves by `sign * gain * (the plus side's wins - losses)`.
"""

import math
from collections.abc import Sequence

from arbiter.config.tables.tune import Tune

Values = Sequence[float]  # There is one for each parameter, in the config's order.

_LEAST_WHOLE_PERTURBATION = 0.5  # OpenBench keeps the two sides of an int a whole step apart.


class Spsa:
    """The update rule of one tune. In each method, `done` is the number of iterations whose results the values hold."""

    def __init__(self, tune: Tune, games: int) -> None:
        self._rule, self._pairs, self._constants = tune.rule or "openbench", tune.iteration_pairs, tune.constants
        parameters = list(tune.by_name.values())
        self.iterations = -(-games // (2 * self._pairs))  # The last one may be short.
        self._planned = games // 2 if self._rule == "fishtest" else self.iterations
        self._lows, self._highs = [each.min for each in parameters], [each.max for each in parameters]
        self._bounds, self._whole = [each.bounds for each in parameters], [each.type == "int" for each in parameters]
        self._c_ends = [each.perturbation for each in parameters]
        self._a_ends = [each.r_end * each.perturbation**2 for each in parameters]
        if self._rule == "weather-factory":
            self._a_ends = [step**2 for step in self._c_ends]
        least = _LEAST_WHOLE_PERTURBATION if self._rule == "openbench" else 0.0
        self._least = [least if whole else 0.0 for whole in self._whole]

    def sides(
        self, values: Values, done: int, signs: Sequence[int], chances: tuple[Values, Values]
    ) -> tuple[tuple[float, ...], tuple[float, ...]]:
        """Return the values that the plus side and the minus side play with.

        An int is rounded up or down by chance, so that it is right on average. `chances` has a number from 0 to 1 for
        each side and parameter. OpenBench uses the first side's for both, and weather-factory rounds to the nearest.
        """
        shifts = [sign * size for sign, size in zip(signs, self._perturbations(done), strict=True)]
        plus = [value + shift for value, shift in zip(values, shifts, strict=True)]
        minus = [value - shift for value, shift in zip(values, shifts, strict=True)]
        if self._rule == "weather-factory":
            return self.nearest(plus), self.nearest(minus)
        return self._by_chance(plus, chances[0]), self._by_chance(minus, chances[self._rule == "fishtest"])

    def step(self, values: Values, done: int, signs: Sequence[int], lead: int) -> Values:
        """Move the values by one iteration, in which the plus side had `lead` more wins than losses.

        `done` is the number that the iteration was given by `sides`, though the values may have moved since.
        """
        gain = self._scales(done)[1] * lead
        rows = zip(values, signs, self._a_ends, self._perturbations(done), self._lows, self._highs, strict=True)
        # Resuming does this for every iteration again, and `min` and `max` would take three times as long.
        return [
            low if (moved := value + sign * gain * a_end / size) < low else high if moved > high else moved
            for value, sign, a_end, size, low, high in rows
        ]

    def nearest(self, values: Values) -> tuple[float, ...]:
        """Return the values as an engine can take them, with each int rounded to the nearest."""
        return self._clipped([round(each) if whole else each for each, whole in zip(values, self._whole, strict=True)])

    def _by_chance(self, values: Values, chances: Values) -> tuple[float, ...]:
        rows = zip(values, chances, self._whole, strict=True)
        return self._clipped([math.floor(value + chance) if whole else value for value, chance, whole in rows])

    def _clipped(self, values: Values) -> tuple[float, ...]:
        rows = zip(values, self._bounds, strict=True)
        return tuple([low if value < low else high if value > high else value for value, (low, high) in rows])

    def _perturbations(self, done: int) -> Values:
        scale, rows = self._scales(done)[0], zip(self._c_ends, self._least, strict=True)
        return [size if (size := c_end * scale) > least else least for c_end, least in rows]

    def _scales(self, done: int) -> tuple[float, float]:
        """Return the factors that turn a parameter's last c and a into those of this iteration."""
        constants, planned = self._constants, self._planned
        alpha, gamma = constants["alpha"], constants["gamma"]
        if self._rule == "weather-factory":
            games = 2 * self._pairs * (done + 1)
            return constants["c"] / games**gamma, constants["a"] / (games + constants["A"]) ** alpha
        k, stability = done + 1, constants["a_ratio"] * planned
        if self._rule == "fishtest":  # It counts pairs, however many are played with the same values.
            k, stability = done * self._pairs + 1, int(stability)
        return (planned / k) ** gamma, ((stability + planned) / (stability + k)) ** alpha
