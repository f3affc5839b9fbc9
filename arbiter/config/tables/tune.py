"""The `[tune]` table."""

import math
from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import field

from arbiter.config.tables.table import ConfigTable, Mistake, doc, path_doc

MOST_PARAMETERS = 10_000
_LARGEST = 10**15  # A float holds every whole number up to this.
_SMALLEST = 1e-15  # The square of a smaller perturbation could round to zero.
_OVERLAP_PAIRS = 64

UpdateRule = Literal["openbench", "fishtest", "weather-factory"]


class TunedParameter(ConfigTable, frozen=True):
    """One option of the engine that is tuned."""

    start: Annotated[float, doc("The value to begin with.", ge=-_LARGEST, le=_LARGEST)]
    min: Annotated[float, doc("The least value.", ge=-_LARGEST, le=_LARGEST)]
    max: Annotated[float, doc("The greatest value.", ge=-_LARGEST, le=_LARGEST)]
    type: Annotated[Literal["int", "float"], doc("An int is rounded when it is sent to the engine.")] = "int"
    c_end: (
        Annotated[
            float,
            doc(
                "The last perturbation, or weather-factory's step; by default a twentieth of the range.",
                ge=_SMALLEST,
                le=_LARGEST,
            ),
        ]
        | None
    ) = None
    r_end: Annotated[float, doc("The last learning rate. weather-factory has none.", ge=0, le=_LARGEST)] = 0.002

    @property
    def perturbation(self) -> float:
        return self.c_end or max((self.max - self.min) / 20, _SMALLEST)

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and the greatest value that the engine may be sent."""
        return (self.min, self.max) if self.type == "float" else (math.ceil(self.min), math.floor(self.max))

    def mistakes(self) -> Iterator[Mistake]:
        if self.max < self.min:
            yield Mistake("max", f"it is {self.max:g}, which is below min, {self.min:g}")
        elif not self.min <= self.start <= self.max:
            yield Mistake("start", f"it is {self.start:g}, and must be from {self.min:g} to {self.max:g}")
        elif self.bounds[0] > self.bounds[1]:
            yield Mistake("max", f"no whole number lies from {self.min:g} to {self.max:g}", depends_on=("type",))


class Tune(ConfigTable, frozen=True):
    """Tunes the options of the one player by SPSA, over match.games games."""

    parameters: (
        Annotated[str, path_doc("OpenBench's, fishtest's or weather-factory's file, or a table by option name.")]
        | dict[str, TunedParameter]
    )
    rule: Annotated[UpdateRule | None, doc("Whose update rule to use; by default the file's, or OpenBench's.")] = None
    pairs: (
        Annotated[int, doc("Pairs of games in an iteration; by default 8, and fishtest's 1.", ge=1, le=10**6)] | None
    ) = None
    overlap: (
        Annotated[int, doc("Iterations that may be under way at once; by default 128 games' worth.", ge=1, le=4096)]
        | None
    ) = None
    alpha: Annotated[float, doc("How fast the steps shrink; by default 0.602.", ge=0, le=2)] | None = None
    gamma: Annotated[float, doc("How fast the perturbations shrink; by default 0.101.", ge=0, le=2)] | None = None
    a_ratio: Annotated[float, doc("A, as a share of the iterations; by default 0.1.", ge=0, le=100)] | None = None
    a: Annotated[float, doc("weather-factory: scales the steps; by default 1.", gt=0, le=_LARGEST)] | None = None
    c: (
        Annotated[float, doc("weather-factory: scales the perturbations; by default 1.", ge=_SMALLEST, le=_LARGEST)]
        | None
    ) = None
    a_games: Annotated[float, doc("weather-factory: A, in games; by default 100,000.", ge=0, le=_LARGEST)] | None = (
        field(default=None, name="A")
    )

    @property
    def by_name(self) -> dict[str, TunedParameter]:
        """The parameters of a loaded config, whose file has been read."""
        assert not isinstance(self.parameters, str)
        return self.parameters

    @property
    def iteration_pairs(self) -> int:
        return self.pairs or (1 if self.rule == "fishtest" else 8)

    @property
    def iterations_at_once(self) -> int:
        # With two or more, the next iteration can start while the last game of this one goes on.
        return self.overlap or max(2, -(-_OVERLAP_PAIRS // self.iteration_pairs))

    @property
    def constants(self) -> dict[str, float]:
        """The constants that the rule has, by their keys. Each tool has its own defaults."""
        given = {"alpha": self.alpha, "gamma": self.gamma, "a_ratio": self.a_ratio}
        given |= {"a": self.a, "c": self.c, "A": self.a_games}
        defaults = {"alpha": 0.602, "gamma": 0.101, "a_ratio": 0.1}
        if self.rule == "weather-factory":
            defaults = {"alpha": 0.601, "gamma": 0.102, "a": 1.0, "c": 1.0, "A": 100_000.0}
        return {key: default if (value := given[key]) is None else value for key, default in defaults.items()}
