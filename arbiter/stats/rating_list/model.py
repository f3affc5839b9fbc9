"""Newton's method for the ratings and White's advantage, and the covariance of what it finds."""

from collections.abc import Callable, Mapping

import numpy as np
from msgspec import Struct

from arbiter.errors import InputError
from arbiter.stats.rating_list.links import Floats, Indexes, Links

EXACT_ERRORS_UP_TO = 4000  # The errors of a group take four square matrices, which is 500 MB at this size.

_MOST_STEPS = 300
_MOST_ADVANTAGE = 6.0  # This is about 1,000 Elo. A fit that passes it is running off to infinity.


class Anchor(Struct, frozen=True):
    rating: float
    error: float = 0.0  # This is a standard deviation. With 0, the rating is fixed.


def has_exact_errors(members: Indexes) -> bool:
    return len(members) <= EXACT_ERRORS_UP_TO


def logistic(difference: Floats) -> Floats:
    return np.clip(0.5 + np.tanh(difference / 2) / 2, 1e-12, 1 - 1e-12)


class RatingModel:
    """The ratings of all groups and White's advantage, which all groups share."""

    def __init__(
        self, links: Links, groups: list[Indexes], anchors: Mapping[int, Anchor], advantage: float | None
    ) -> None:
        self._links, self._fits_advantage = links, advantage is None
        self._unanchored = groups[bool(anchors) :]
        self.advantage = advantage or 0.0
        self.ratings = np.zeros(links.players)
        self._free = np.zeros(links.players, dtype=bool)
        self._precision = np.zeros(links.players)  # A loose anchor is held to its rating with this weight.
        for members in self._unanchored:
            self._free[members[1:]] = True  # Only differences matter, so the first player stays put during the fit.
        if anchors:
            self._free[groups[0]] = True
            self.ratings[groups[0]] = np.mean([anchor.rating for anchor in anchors.values()])
        for player, anchor in anchors.items():
            self.ratings[player], self._free[player] = anchor.rating, anchor.error > 0
            self._precision[player] = anchor.error**-2 if anchor.error else 0
        self._start = self.ratings.copy()

    def expected(self) -> Floats:
        return logistic(self._links.differences(self.ratings) + self.advantage)

    def fit(self) -> None:
        links = self._links
        for _ in range(_MOST_STEPS):
            weights, surplus = self._weights(), links.points - links.games * self.expected()
            gradient = links.net(surplus) - self._precision * (self.ratings - self._start)
            step, advantage_step = self._solve(weights, gradient), 0.0
            if self._fits_advantage:
                pull, information = self._advantage_pull(weights)
                advantage_step = float(surplus.sum() - pull @ gradient) / information
                step -= pull * advantage_step
            # A step that changes no difference by more than 1 is sure to raise the likelihood.
            widest = float(np.abs(links.differences(step) + advantage_step).max(initial=0))
            self.ratings += step / max(widest, 1)
            self.advantage += advantage_step / max(widest, 1)
            if self._fits_advantage and abs(self.advantage) > _MOST_ADVANTAGE:
                raise InputError("these games put no limit on White's advantage; give it as a number")
            if widest < 1e-6:
                break
        else:
            raise InputError("the ratings do not settle; check that the anchors' ratings suit their games")
        for members in self._unanchored:
            self.ratings[members] -= self.ratings[members].mean()

    def advantage_doubt(self, variances: Floats) -> tuple[Floats, float]:
        """Give how far each rating falls as the advantage grows, and the variance of a fitted advantage."""
        if not self._fits_advantage:
            return np.zeros(self._links.players), 0.0
        pull, information = self._advantage_pull(self._weights())
        noise = variances @ (1 - self._links.differences(pull)) ** 2 + self._precision @ pull**2
        return pull, float(noise) / information**2

    def covariance(self, members: Indexes, variances: Floats, *, centred: bool) -> Callable[[int, int], float]:
        """Give the covariance of a group's ratings, by their places in `members`, for a known advantage.

        One more point for a player moves the ratings by that player's column of the Laplacian's inverse. The points'
        own covariance is the Laplacian that has the games' `variances` as its weights.
        """
        links, chosen = self._links.among(members)
        weights, variances = self._weights(chosen), variances[chosen]
        precision, fixed = self._precision[members], np.flatnonzero(~self._free[members])
        if not has_exact_errors(members):  # This takes the ratings of a player's opponents as known.
            own = (links.total(variances) + precision) / (links.total(weights) + precision + 1e-12) ** 2
            if not centred:
                own[fixed] = 0
            return lambda one, other: float(own[one]) if one == other else 0.0
        response = links.laplacian(weights, precision)
        response[fixed, :] = response[:, fixed] = 0
        response[fixed, fixed] = 1
        response = np.linalg.inv(response).astype(np.float64, copy=False)
        response[fixed, fixed] = 0
        if centred:
            response -= response.mean(axis=0)
        weighted = response @ links.laplacian(variances, precision)
        return lambda one, other: float(weighted[one] @ response[other])

    def _weights(self, chosen: Indexes | slice = slice(None)) -> Floats:
        links = self._links.where(chosen)
        expected = logistic(links.differences(self.ratings) + self.advantage)
        return links.games * expected * (1 - expected)

    def _advantage_pull(self, weights: Floats) -> tuple[Floats, float]:
        """Find the change of ratings that best mimics a unit of advantage, and the information that it leaves."""
        cross = self._links.net(weights)
        pull = self._solve(weights, cross)
        information = float(weights.sum() - cross @ pull)
        if information <= 1e-6 * weights.sum():
            raise InputError("these games do not tell White's advantage from the players' ratings; give it as a number")
        return pull, information

    def _solve(self, weights: Floats, target: Floats) -> Floats:
        """Apply the inverse of the free players' Laplacian, by conjugate gradients."""
        links, free = self._links, self._free
        diagonal = np.where(free, links.total(weights) + self._precision, 1)
        solution, residual = np.zeros(links.players), target * free
        direction = residual / diagonal
        error = first_error = float(residual @ direction)
        for _ in range(4 * links.players):
            if error <= max(1e-10 * first_error, 1e-24):
                break
            image = (links.net(weights * links.differences(direction)) + self._precision * direction) * free
            length = error / (direction @ image)
            solution += length * direction
            residual -= length * image
            previous, error = error, float(residual @ (residual / diagonal))
            direction = residual / diagonal + error / previous * direction
        return solution
