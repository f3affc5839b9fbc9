"""Maximum-likelihood ratings of many players: the Bradley-Terry model, in which a draw is half a win.

The players and their games form a graph. Ratings compare only within a connected group, so each group is fitted by
itself, with Newton's method. The matrix of each step is the graph's Laplacian, which is sparse for a large database, so
it is kept as a list of links and never inverted. Only differences of ratings matter, so each group's mean is held at 0.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import log, sqrt, tanh
from operator import mul, truediv

from msgspec import Struct

from arbiter.stats.elo import Z_95
from arbiter.stats.honest import RELIABLE_WIDTH

EXACT_INTERVALS_UP_TO = 100  # Larger groups get approximate intervals, as an exact one costs a linear solve.

_ELO_PER_LOGIT = 400 / log(10)

_Links = list[tuple[int, int, float]]  # A link is two players and their weight in the Laplacian.


class HeadToHead(Struct, frozen=True):
    """All games between two players, from the side of the first."""

    first: int
    second: int
    wins: float
    draws: float
    losses: float

    @property
    def games(self) -> float:
        return self.wins + self.draws + self.losses


class Rating(Struct, frozen=True):
    elo: float  # The group's mean is 0.
    elo95: float
    group: int  # Groups count from 1. No chain of games links two groups, so their ratings do not compare.
    honest_elo95: float = 0.0  # People are shown this half-width. The default is for reading an older report.
    reliable: bool = False  # This says whether `elo95` is nearly as wide as the honest half-width.


def rate(pairings: Sequence[HeadToHead]) -> dict[int, Rating]:
    """Rate each player who has a game."""
    involving: dict[int, list[HeadToHead]] = defaultdict(list)
    for met in pairings:
        if met.games:
            involving[met.first].append(met)
            involving[met.second].append(met)
    ratings = {}
    for number, group in enumerate(_groups(involving), 1):
        place = {player: index for index, player in enumerate(group)}
        bounded = _is_bounded(group, involving)
        inside = []
        for met in (met for player in group for met in involving[player] if met.first == player):
            # About one made-up draw for each player, spread over the opponents, keeps a perfect score finite.
            prior = 0 if bounded else (1 / len(involving[met.first]) + 1 / len(involving[met.second])) / 2
            inside.append(HeadToHead(place[met.first], place[met.second], met.wins, met.draws + prior, met.losses))
        strengths = _fit(inside, len(group))
        for player, strength, variances in zip(group, strengths, _variances(inside, strengths), strict=True):
            plain, honest = (Z_95 * sqrt(variance) * _ELO_PER_LOGIT for variance in (variances[0], max(variances)))
            ratings[player] = Rating(strength * _ELO_PER_LOGIT, plain, number, honest, plain >= RELIABLE_WIDTH * honest)
    return ratings


def _reach(start: int, involving: Mapping[int, list[HeadToHead]], direction: int = 0) -> set[int]:
    """Find who is linked to `start`: by any game (direction 0), by points taken (1), or by points given (-1)."""
    seen, todo = {start}, [start]
    while todo:
        player = todo.pop()
        for met in involving[player]:
            other, side = (met.second, direction) if met.first == player else (met.first, -direction)
            if other not in seen and (not side or met.draws or (met.wins if side > 0 else met.losses)):
                seen.add(other)
                todo.append(other)
    return seen


def _groups(involving: Mapping[int, list[HeadToHead]]) -> Iterator[list[int]]:
    placed: set[int] = set()
    for player in sorted(involving):
        if player not in placed:
            group = _reach(player, involving)
            placed |= group
            yield sorted(group)


def _is_bounded(group: list[int], involving: Mapping[int, list[HeadToHead]]) -> bool:
    """Tell if the likelihood has a maximum: it has, unless some players won all games against the rest (Zermelo)."""
    return all(len(_reach(group[0], involving, direction)) == len(group) for direction in (1, -1))


def _expected(met: HeadToHead, strengths: Sequence[float]) -> float:
    return min(max(0.5 + tanh((strengths[met.first] - strengths[met.second]) / 2) / 2, 1e-12), 1 - 1e-12)


def _information(pairings: Sequence[HeadToHead], strengths: Sequence[float]) -> _Links:
    return [(met.first, met.second, met.games * (p := _expected(met, strengths)) * (1 - p)) for met in pairings]


def _fit(pairings: Sequence[HeadToHead], players: int) -> list[float]:
    """Find the players' strengths, in logits, by Newton's method."""
    strengths = [0.0] * players
    for _ in range(200):
        surplus = [0.0] * players
        for met in pairings:
            points = met.wins + met.draws / 2 - met.games * _expected(met, strengths)
            surplus[met.first] += points
            surplus[met.second] -= points
        # A rough solution is enough, as the next step corrects what is left.
        step = _solve(_information(pairings, strengths), surplus, tolerance=0.03)
        widest = max(abs(step[met.first] - step[met.second]) for met in pairings)
        # A step that changes no difference by more than 1 is sure to raise the likelihood.
        strengths = [strength + change / max(widest, 1) for strength, change in zip(strengths, step, strict=True)]
        if widest < 1e-6:
            break
    return strengths


def _variances(pairings: Sequence[HeadToHead], strengths: Sequence[float]) -> list[tuple[float, float]]:
    """Give two variances of each strength: by the draw rate of the field, and by the scatter of each pairing."""
    players = len(strengths)
    links = _information(pairings, strengths)
    # The model knows no draws, and gives a game the variance p(1 - p). Each real draw takes 1/4 off that, which narrows
    # the intervals. One made-up decisive game keeps the variance above 0.
    modelled = sum(weight for _, _, weight in links)
    narrowing = (max(modelled - sum(met.draws for met in pairings) / 4, 0) + 0.25) / (modelled + 0.25)
    if narrowing < 1 and not any(met.draws >= 1 for met in pairings):
        narrowing = 1
    scatter = _scatter(pairings, strengths)
    if players > EXACT_INTERVALS_UP_TO:
        totals = zip(_diagonal(links, players), _diagonal(scatter, players), strict=True)
        return [(narrowing / weight, variance / weight**2) for weight, variance in totals]
    variances = []
    for player in range(players):
        # One more point for `first` against `second` moves this player's strength by pull[first] - pull[second].
        pull = _solve(links, [float(other == player) for other in range(players)])
        honest = sum(variance * (pull[first] - pull[second]) ** 2 for first, second, variance in scatter)
        variances.append((narrowing * pull[player], honest))
    return variances


def _scatter(pairings: Sequence[HeadToHead], strengths: Sequence[float]) -> _Links:
    """Estimate the variance of the points of each pairing, as players differ in how often they draw.

    It is the greater of what the model predicts and what the games show. A few games may by chance hold no decisive
    one, or no upset, so each player also gets the variance of about four made-up decisive games.
    """
    opponents = _diagonal([(met.first, met.second, 1) for met in pairings], len(strengths))
    links = []
    for met in pairings:
        p = _expected(met, strengths)
        predicted = met.games * p * (1 - p) - met.draws / 4
        seen = met.wins * (1 - p) ** 2 + met.draws * (0.5 - p) ** 2 + met.losses * p**2
        made_up = (1 / opponents[met.first] + 1 / opponents[met.second]) / 2
        links.append((met.first, met.second, max(predicted, seen) + made_up))
    return links


def _diagonal(links: _Links, players: int) -> list[float]:
    diagonal = [0.0] * players
    for first, second, weight in links:
        diagonal[first] += weight
        diagonal[second] += weight
    return diagonal


def _centred(values: Sequence[float]) -> list[float]:
    mean = sum(values) / len(values)
    return [value - mean for value in values]


def _solve(links: _Links, target: Sequence[float], tolerance: float = 1e-7) -> list[float]:
    """Apply the Laplacian's pseudo-inverse by conjugate gradients, which suit a database's sparse pairings."""
    players = len(target)
    diagonal = _diagonal(links, players)
    solution = [0.0] * players
    residual = _centred(target)
    direction = list(map(truediv, residual, diagonal))
    error = first_error = sum(map(mul, residual, direction))
    for _ in range(min(4 * players, 1000)):
        image = [0.0] * players
        for first, second, weight in links:
            flow = weight * (direction[first] - direction[second])
            image[first] += flow
            image[second] -= flow
        curvature = sum(map(mul, direction, image))
        if error <= tolerance**2 * first_error or curvature <= 0:
            break
        length = error / curvature
        solution = [value + length * change for value, change in zip(solution, direction, strict=True)]
        residual = _centred([value - length * change for value, change in zip(residual, image, strict=True)])
        scaled = list(map(truediv, residual, diagonal))
        previous, error = error, sum(map(mul, residual, scaled))
        direction = [value + error / previous * old for value, old in zip(scaled, direction, strict=True)]
    return _centred(solution)
