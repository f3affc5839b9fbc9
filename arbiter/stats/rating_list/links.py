"""The graph of games, as arrays."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indexes = NDArray[np.int64]
Flags = NDArray[np.bool_]


class Links(Struct, frozen=True):
    """A link is all games of one White against one Black. Players count from 0, and links are sorted by White."""

    players: int
    white: Indexes
    black: Indexes
    games: Floats
    points: Floats  # They are White's.
    draws: Floats

    @classmethod
    def of_games(cls, players: int, white: Indexes, black: Indexes, half_points: Indexes) -> "Links":
        keys, link = np.unique(white * players + black, return_inverse=True)
        games, points, draws = (
            _sums(link, values, len(keys)) for values in (np.ones(len(link)), half_points / 2, 1.0 * (half_points == 1))
        )
        return cls(players, keys // players, keys % players, games, points, draws)

    def where(self, chosen: Flags | Indexes | slice) -> "Links":
        counts = self.games[chosen], self.points[chosen], self.draws[chosen]
        return Links(self.players, self.white[chosen], self.black[chosen], *counts)

    def among(self, members: Indexes) -> tuple["Links", Indexes]:
        """Give the links of sorted `members` who met nobody else, with their places as players, and their indexes."""
        ends = zip(np.searchsorted(self.white, members), np.searchsorted(self.white, members, "right"), strict=True)
        chosen = np.concatenate([np.arange(start, end) for start, end in ends])
        part = self.where(chosen)
        white, black = np.searchsorted(members, part.white), np.searchsorted(members, part.black)
        return Links(len(members), white, black, part.games, part.points, part.draws), chosen

    def differences(self, by_player: Floats) -> Floats:
        """Give White's value less Black's, for each link."""
        return by_player[self.white] - by_player[self.black]

    def total(self, for_white: Floats, for_black: Floats | None = None) -> Floats:
        """Add up the values of each player's links. Black gets the same values as White, unless it has its own."""
        as_black = _sums(self.black, for_white if for_black is None else for_black, self.players)
        return _sums(self.white, for_white, self.players) + as_black

    def net(self, by_link: Floats) -> Floats:
        """Add up each player's values as White, less those as Black."""
        return self.total(by_link, -by_link)

    def laplacian(self, weights: Floats, more_on_diagonal: Floats) -> Floats:
        matrix = np.diag(self.total(weights) + more_on_diagonal)
        matrix[self.white, self.black] -= weights
        matrix[self.black, self.white] -= weights
        return matrix


def _sums(indexes: Indexes, values: Floats, size: int) -> Floats:
    return np.bincount(indexes, values, size).astype(np.float64, copy=False)


def strong_components(links: Links, joined: Sequence[int]) -> Indexes:
    """Label the players so that two share a label if a chain of points taken leads from each to the other.

    The `joined` players share one in any case. This is Kosaraju's algorithm.
    """
    white_scored, black_scored = links.points > 0, links.points < links.games
    ring = np.array(joined, dtype=np.int64)
    takers = np.concatenate((links.white[white_scored], links.black[black_scored], ring))
    givers = np.concatenate((links.black[white_scored], links.white[black_scored], np.roll(ring, 1)))
    forward, backward = _neighbours(takers, givers, links.players), _neighbours(givers, takers, links.players)
    seen = [False] * links.players
    finished = [player for start in range(links.players) for player in _depth_first(start, forward, seen)]
    seen, labels = [False] * links.players, np.zeros(links.players, dtype=np.int64)
    for start in reversed(finished):
        labels[list(_depth_first(start, backward, seen))] = start
    return labels


def _neighbours(sources: Indexes, targets: Indexes, players: int) -> list[Indexes]:
    return np.split(targets[np.argsort(sources)], np.cumsum(np.bincount(sources, minlength=players))[:-1])


def _depth_first(start: int, neighbours: list[Indexes], seen: list[bool]) -> Iterator[int]:
    """Give the unseen players whom `start` leads to, each after all those whom it leads to."""
    if seen[start]:
        return
    seen[start] = True
    path = [(start, iter(neighbours[start].tolist()))]
    while path:
        for other in path[-1][1]:
            if not seen[other]:
                seen[other] = True
                path.append((other, iter(neighbours[other].tolist())))
                break
        else:
            yield path.pop()[0]
