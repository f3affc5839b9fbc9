"""All statistics of a match between two players."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict, replace

from arbiter.config.tables.sprt import Model, Sprt
from arbiter.stats.bayeselo import ratio_under
from arbiter.stats.elo import estimate
from arbiter.stats.honest import RELIABLE_WIDTH, honest_estimate


class Statistics(Struct, frozen=True, kw_only=True):
    """The figures of a match, from the first player's side. What is not known, or not defined, is None."""

    kind: Literal["penta", "wdl"]  # This says whether the figures rest on pairs or on single games.
    p0: int | None = None  # This many pairs scored 0; p1 to p4 count those that scored 0.5 to 2.
    p1: int | None = None
    p2: int | None = None
    p3: int | None = None
    p4: int | None = None
    losses: int | None = None
    draws: int | None = None
    wins: int | None = None
    elo0: float | None = None
    elo1: float | None = None
    model: Model | None = None
    llr: float | None = None
    elo: float | None = None
    elo_lo: float | None = None
    elo_hi: float | None = None
    elo95: float | None = None
    nelo: float | None = None
    nelo95: float | None = None
    los: float | None = None
    reliable: bool = False  # This says whether the interval of Elo above is nearly as wide as the honest one below.
    honest_elo_lo: float | None = None  # An end is None if the games do not bound it.
    honest_elo_hi: float | None = None
    honest_nelo_lo: float | None = None
    honest_nelo_hi: float | None = None
    honest_los: float | None = None  # It is None if there are too few games for any honest figure.

    @property
    def counts(self) -> list[int]:
        """The counts on which the figures rest, the worst score first."""
        if self.kind == "penta":
            return [count or 0 for count in (self.p0, self.p1, self.p2, self.p3, self.p4)]
        return [count or 0 for count in (self.losses, self.draws, self.wins)]


def summarize(
    *, pentanomial: Sequence[int] | None = None, wdl: Sequence[int] | None = None, test: Sprt | None = None
) -> Statistics:
    """Work out the figures from the pairs if they are given, and else from (wins, draws, losses)."""
    if test is not None and not test.pairs:
        pentanomial = None
    summary = Statistics(kind="wdl" if pentanomial is None else "penta")
    if pentanomial is not None:
        summary = replace(summary, **{f"p{score}": count for score, count in enumerate(pentanomial)})
    if wdl is not None:
        summary = replace(summary, wins=wdl[0], draws=wdl[1], losses=wdl[2])
    if test is not None:
        llr = ratio_under(test, summary.counts)
        summary = replace(summary, elo0=test.elo0, elo1=test.elo1, model=test.model, llr=llr)
    if (figures := estimate(summary.counts)) is None:
        return summary
    return with_honest_estimate(replace(summary, **asdict(figures)))


def with_honest_estimate(summary: Statistics) -> Statistics:
    if summary.elo95 is None or (honest := honest_estimate(summary.counts)) is None:
        return summary
    low, high = honest.honest_elo_lo, honest.honest_elo_hi
    reliable = low is not None and high is not None and 2 * summary.elo95 >= RELIABLE_WIDTH * (high - low)
    return replace(summary, reliable=reliable, **asdict(honest))
