"""Wald's stopping rule on the log-likelihood ratio."""

from collections.abc import Sequence
from math import log
from typing import Literal

from msgspec import Struct

from arbiter.config.tables.sprt import Model, Sprt
from arbiter.stats.bayeselo import ratio_under

Verdict = Literal["H0", "H1"]


class SprtStatus(Struct, frozen=True, kw_only=True):
    elo0: float
    elo1: float
    model: Model
    alpha: float
    beta: float
    llr: float
    lower: float  # At or below this, H0 is accepted.
    upper: float  # At or above this, H1 is accepted.
    pairs: int | None  # The ratio rests on this many pairs, or on single games if this is None.
    verdict: Verdict | None


def judge(test: Sprt, counts: Sequence[int]) -> SprtStatus:
    """Say where the test stands on these counts, as `Sample.of` takes them."""
    llr = ratio_under(test, counts)
    lower = log(test.beta) - log(1 - test.alpha)
    upper = log(1 - test.beta) - log(test.alpha)
    verdict: Verdict | None = "H1" if llr >= upper else "H0" if llr <= lower else None
    pairs = sum(counts) if len(counts) == 5 else None
    settings = {name: getattr(test, name) for name in ("elo0", "elo1", "model", "alpha", "beta")}
    return SprtStatus(**settings, llr=llr, lower=lower, upper=upper, pairs=pairs, verdict=verdict)


class SequentialTest:
    """Judges pairs in the order of their numbers, whatever the order in which they finish.

    Short games finish first, and they are not a fair sample. The status stays as it was at the first crossing.
    """

    def __init__(self, test: Sprt) -> None:
        self._test = test
        self._counts = [0] * (5 if test.pairs else 3)
        self._next_pair = 0
        self._early: dict[int, int | None] = {}
        self.status = judge(test, self._counts)

    def add(self, pair: int, half_points: int | None) -> None:
        """Take pair 0, 1, 2... with its score from 0 to 4, or None if one of its games has no result.

        A test with `pairs = false` takes games in the same way, with scores from 0 to 2.
        """
        if self.status.verdict:
            return
        self._early[pair] = half_points
        while self._next_pair in self._early and not self.status.verdict:
            score = self._early.pop(self._next_pair)
            self._next_pair += 1
            if score is not None:
                self._counts[score] += 1
                self.status = judge(self._test, self._counts)
