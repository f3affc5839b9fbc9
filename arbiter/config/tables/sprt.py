"""The `[sprt]` table."""

from collections.abc import Iterator
from typing import Annotated, Literal

from arbiter.config.tables.table import ConfigTable, Mistake, doc

MAX_ELO = 100_000  # Not far beyond this, the weaker player's expected score is too small for a float.
SPRT_GAMES = 1_000_000  # This is the default of `match.games` with an SPRT, which is meant to go on to its verdict.

Model = Literal["normalized", "logistic", "bayesian", "cutechess"]


class Sprt(ConfigTable, frozen=True):
    """A sequential test of the first player against the second."""

    elo0: Annotated[float, doc("The Elo difference under H0.", ge=-MAX_ELO, le=MAX_ELO)] = 0.0
    elo1: Annotated[float, doc("The Elo difference under H1.", ge=-MAX_ELO, le=MAX_ELO)] = 5.0
    alpha: Annotated[float, doc("The chance of accepting H1 when H0 holds.", gt=0, lt=0.5)] = 0.05
    beta: Annotated[float, doc("The chance of accepting H0 when H1 holds.", gt=0, lt=0.5)] = 0.05
    model: Annotated[Model, doc("The unit of elo0 and elo1. cutechess: logistic, with that program's ratio.")] = (
        "normalized"
    )
    pairs: Annotated[bool, doc("Judge pairs of games. If false, wins, draws and losses.")] = True

    def mistakes(self) -> Iterator[Mistake]:
        if self.elo1 <= self.elo0:
            yield Mistake(
                "elo1",
                f"it is {self.elo1:g}, and must be greater than elo0, which is {self.elo0:g}",
                depends_on=("elo0",),
            )
        if self.pairs and self.model in ("bayesian", "cutechess"):
            yield Mistake("model", "it rests on single games; add pairs = false", depends_on=("pairs",))
