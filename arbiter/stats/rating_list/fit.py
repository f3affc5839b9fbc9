"""Divides the players of a list into groups, and gives each a rating with its error, or else a bound."""

from collections.abc import Callable, Mapping
from math import erf, sqrt
from typing import Literal

import numpy as np
from msgspec import Struct

from arbiter.stats.rating_list.links import Flags, Floats, Indexes, Links, strong_components
from arbiter.stats.rating_list.model import Anchor, RatingModel, has_exact_errors, logistic

_MADE_UP_DECISIVE_GAMES = 4  # They keep a few games that were all drawn from giving intervals of no width.


class FittedRating(Struct, kw_only=True):
    player: int
    rating: float
    error: float | None = None  # This is a standard deviation. A bound has none.
    bound: Literal["lower", "upper"] | None = None
    better_than_next: float | None = None


class Group(Struct, kw_only=True):
    anchored: bool  # Otherwise, its ratings average 0.
    exact_errors: bool
    estimates: list[FittedRating]  # The highest rating comes first.


class Fit(Struct, kw_only=True):
    groups: list[Group]  # The anchored group comes first, and then the others by size.
    advantage: float
    advantage_error: float | None  # It is None unless the advantage was fitted.
    draw_rate: float  # This is the rate between equal players.
    games_between_groups: int


def fit_list(
    links: Links, anchors: Mapping[int, Anchor], listed: Flags, advantage: float | None, draw_rate: float | None
) -> Fit:
    """Rate the `listed` players, on everybody's games. An advantage or a draw rate that is None is fitted."""
    labels = strong_components(links, list(anchors))
    inside = links.where(labels[links.white] == labels[links.black])
    groups = _groups(labels, next(iter(anchors), None))
    model = RatingModel(inside, groups, anchors, advantage)
    model.fit()
    expected = model.expected()
    if draw_rate is None:
        draw_rate = _fitted_draw_rate(inside, expected)
    # A game's variance is p(1 - p) if it cannot be drawn, and each draw takes 1/4 off that.
    variances = inside.games * (expected * (1 - expected) - _draw_chance(expected, draw_rate) / 4)
    pull, advantage_variance = model.advantage_doubt(variances)
    numbers = np.full(links.players, -1)
    for number, members in enumerate(groups):
        numbers[members] = number
    bounds = _bounds(links, numbers, model, draw_rate)
    fitted = []
    for number, members in enumerate(groups):
        anchored = bool(anchors) and number == 0
        covariance = model.covariance(members, variances, centred=not anchored)
        moved = pull[members] - (0 if anchored else pull[members].mean())
        estimates = [FittedRating(player=int(player), rating=float(model.ratings[player])) for player in members]
        estimates = [each for each in (*estimates, *bounds.get(number, ())) if listed[each.player]]
        estimates.sort(key=lambda each: (-round(each.rating, 7), each.player))
        _add_errors(estimates, members, covariance, moved * sqrt(advantage_variance))
        fitted.append(Group(anchored=anchored, exact_errors=has_exact_errors(members), estimates=estimates))
    first, second = numbers[links.white], numbers[links.black]
    return Fit(
        groups=fitted,
        advantage=model.advantage,
        advantage_error=sqrt(advantage_variance) if advantage is None else None,
        draw_rate=draw_rate,
        games_between_groups=int(links.games[(first != second) & (first >= 0) & (second >= 0)].sum()),
    )


def _groups(labels: Indexes, an_anchor: int | None) -> list[Indexes]:
    order = np.argsort(labels, kind="stable")
    parts = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    anchored = -1 if an_anchor is None else labels[an_anchor]
    groups = [part for part in parts if len(part) > 1 or labels[part[0]] == anchored]
    return sorted(groups, key=lambda part: (labels[part[0]] != anchored, -len(part), part[0]))


def _add_errors(
    estimates: list[FittedRating], members: Indexes, covariance: Callable[[int, int], float], moved: Floats
) -> None:
    """Fill in errors and confidences. One standard deviation of the advantage shifts the members by `moved`."""
    places = {int(player): place for place, player in enumerate(members)}
    for estimate, following in zip(estimates, [*estimates[1:], None], strict=False):
        if estimate.bound:
            continue
        one = places[estimate.player]
        estimate.error = sqrt(max(covariance(one, one), 0) + moved[one] ** 2)
        if following is not None and not following.bound:
            other = places[following.player]
            variance = covariance(one, one) + covariance(other, other) - 2 * covariance(one, other)
            variance += (moved[one] - moved[other]) ** 2
            if variance > 0:  # The order of two fixed anchors was given, not measured.
                estimate.better_than_next = (1 + erf((estimate.rating - following.rating) / sqrt(2 * variance))) / 2


def _draw_chance(expected: Floats, draw_rate: float) -> Floats:
    """Apply Davidson's model, in which the chance of a draw goes with the root of (chance of a win * of a loss)."""
    spread = 4 * expected * (1 - expected)
    return spread * draw_rate / (draw_rate + np.sqrt(draw_rate**2 + (1 - 2 * draw_rate) * spread))


def _bisect(is_too_low: Callable[[float], bool], low: float, high: float) -> float:
    for _ in range(26):
        middle = (low + high) / 2
        low, high = (middle, high) if is_too_low(middle) else (low, middle)
    return (low + high) / 2


def _fitted_draw_rate(links: Links, expected: Floats) -> float:
    games = links.games.sum()
    draws = links.draws.sum() * games / (games + _MADE_UP_DECISIVE_GAMES)
    # Among unequal players, the draws may be more than any rate explains. A rate of 1 would leave equals no variance.
    highest = float(games / (games + _MADE_UP_DECISIVE_GAMES))
    return _bisect(lambda rate: bool(links.games @ _draw_chance(expected, rate) < draws), 0, highest)


def _bounds(links: Links, numbers: Indexes, model: RatingModel, draw_rate: float) -> dict[int, list[FittedRating]]:
    """Bound each player who is in no group, and give the bounds by the number of the group that it played most.

    It won or lost all those games. The bound is the rating at which that has an even chance.
    """
    met: dict[int, dict[int, list[tuple[float, float, bool]]]] = {}
    crossing = links.where((numbers[links.white] < 0) != (numbers[links.black] < 0))
    for white, black, games, points in zip(
        crossing.white, crossing.black, crossing.games, crossing.points, strict=True
    ):
        player, opponent, sign = (white, black, 1) if numbers[white] < 0 else (black, white, -1)
        level = model.ratings[opponent] - sign * model.advantage
        games_by_group = met.setdefault(int(player), {})
        games_by_group.setdefault(int(numbers[opponent]), []).append((level, games, (points > 0) == (sign > 0)))
    bounds: dict[int, list[FittedRating]] = {}
    for player, games_by_group in met.items():
        number, rows = max(games_by_group.items(), key=lambda item: (sum(row[1] for row in item[1]), -item[0]))
        levels, games, won = np.array(rows).T
        sign = 1 if won[0] else -1  # Losing every game is winning every game with all ratings negated.
        rating = sign * _even_chance_of_all_wins(sign * levels, games, draw_rate)
        bounds.setdefault(number, []).append(
            FittedRating(player=player, rating=rating, bound="lower" if won[0] else "upper")
        )
    return bounds


def _even_chance_of_all_wins(opponents: Floats, games: Floats, draw_rate: float) -> float:
    def is_too_low(rating: float) -> bool:
        expected = logistic(rating - opponents)
        wins = np.maximum(expected - _draw_chance(expected, draw_rate) / 2, 1e-300)
        return bool(games @ np.log(wins) < np.log(0.5))

    strongest = float(opponents.max())
    return _bisect(is_too_low, strongest - 1, strongest + 30)
