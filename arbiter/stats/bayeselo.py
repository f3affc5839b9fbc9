"""Likelihood ratios under Rémi Coulom's BayesElo model, in the two forms that other match runners use."""

from collections.abc import Sequence
from math import log, log10

from arbiter.config.tables.sprt import MAX_ELO, Sprt
from arbiter.stats.elo import expected_score
from arbiter.stats.llr import log_likelihood_ratio
from arbiter.stats.sample import Sample


def ratio_under(test: Sprt, counts: Sequence[int]) -> float:
    """Compute the log-likelihood ratio under the test's model."""
    if test.model == "cutechess":
        return cutechess_ratio(counts, test.elo0, test.elo1)
    if test.model == "bayesian":
        return bayesian_ratio(counts, test.elo0, test.elo1)
    return log_likelihood_ratio(counts, test.elo0, test.elo1, test.model)


def cutechess_ratio(counts: Sequence[int], elo0: float, elo1: float) -> float:
    """Compute the ratio from (losses, draws, wins), each with half a game added, for bounds in logistic Elo."""
    filled = [count + 0.5 for count in counts]
    draw_elo = _draw_elo(filled[0] / sum(filled), filled[2] / sum(filled))
    scale = 4 * expected_score(draw_elo) * expected_score(-draw_elo)
    under_h0, under_h1 = _chances(elo0 / scale, draw_elo), _chances(elo1 / scale, draw_elo)
    return sum(count * log(one / zero) for count, zero, one in zip(filled, under_h0, under_h1, strict=True))


def bayesian_ratio(counts: Sequence[int], elo0: float, elo1: float) -> float:
    """Compute the ratio from (losses, draws, wins), for bounds in BayesElo. It is 0 without both a win and a loss."""
    if not counts[0] or not counts[2]:
        return 0.0
    lost, _, won = Sample.of(counts).shares

    def logistic(elo: float) -> float:
        loss, draw, win = _chances(elo, _draw_elo(lost, won))
        return 400 * log10((win + draw / 2) / (loss + draw / 2))

    return log_likelihood_ratio(counts, logistic(elo0), logistic(elo1), "logistic")


def _draw_elo(lost: float, won: float) -> float:
    return 200 * log10((1 - lost) / lost * (1 - won) / won)


def _chances(elo: float, draw_elo: float) -> tuple[float, float, float]:
    """Give the chances of a loss, a draw and a win. None of them is 0, however far apart the players are."""
    elo = min(max(elo, -MAX_ELO), MAX_ELO)
    loss, win = expected_score(-elo - draw_elo), expected_score(elo - draw_elo)
    # This is 1 - loss - win, in a form that keeps its digits when one of the two is nearly 1.
    draw = expected_score(draw_elo - abs(elo)) - min(loss, win)
    return loss, max(draw, 1e-300), win
