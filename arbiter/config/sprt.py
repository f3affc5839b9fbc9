"""`[sprt]`."""

from typing import Annotated, Literal

from arbiter.config.table import Table, doc


class Sprt(Table, frozen=True):
    """A sequential test of the first player against the second."""

    elo0: Annotated[float, doc("The Elo difference under H0.")] = 0.0
    elo1: Annotated[float, doc("The Elo difference under H1.")] = 5.0
    alpha: Annotated[float, doc("The chance of accepting H1 when H0 holds.", gt=0, lt=0.5)] = 0.05
    beta: Annotated[float, doc("The chance of accepting H0 when H1 holds.", gt=0, lt=0.5)] = 0.05
    model: Annotated[Literal["normalized", "logistic"], doc("The unit of elo0 and elo1.")] = "normalized"
