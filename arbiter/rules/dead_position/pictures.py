"""Picture mates that the men might set up. A picture only guides a search, so it may well be out of reach."""

from collections import Counter
from collections.abc import Iterator

import chess
from chess import BB_KING_ATTACKS, BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK

from arbiter.rules.dead_position.budget import NodeBudget
from arbiter.rules.dead_position.geometry import Squares, attacks, king_steps
from arbiter.rules.dead_position.nets import mating_squares
from arbiter.rules.dead_position.position import PAWNS, Position, is_mate
from arbiter.rules.dead_position.reach import Man, Reach, reach_of
from arbiter.rules.dead_position.routes import Picture, Post, distances

_KING_SQUARES = 10
_TRIES_A_SQUARE = 600
_TRIES_A_CHECK = 50


def pictures(position: Position, winner: chess.Color, budget: NodeBudget) -> list[Picture]:
    """Mates that the men might be able to set up, the nearest first."""
    reach = reach_of(position)
    posts = [post for index, man in enumerate(reach.men) for post in _posts(index, man, reach, position[PAWNS])]
    posts.sort(key=lambda post: post.moves)
    budget.nodes -= len(posts) + 500
    squares = set(mating_squares(reach, winner))
    victims = [post for post in posts if post.kind == KING and post.color != winner and post.square in squares]
    victims.sort(key=lambda post: post.moves + 2 * (BB_KING_ATTACKS[post.square] & ~reach.walls).bit_count())
    found = []
    for victim in victims[:_KING_SQUARES]:
        found += _Painter(reach, posts, victim, budget).pictures()
    return sorted(found, key=lambda picture: sum(post.moves + 1 for post in picture))


def _posts(index: int, man: Man, reach: Reach, pawns: Squares) -> Iterator[Post]:
    moves = distances(man.kind, man.color, man.home, man.squares | man.promoted & chess.BB_BACKRANKS, pawns)
    for square, count in moves.items():
        if man.squares >> square & 1:
            yield Post(count, index, man.color, man.kind, square)
    crowning = [(count, square) for square, count in moves.items() if not man.squares >> square & 1]
    if crowning:
        before, crowned = min(crowning)
        for kind in (QUEEN, KNIGHT, ROOK, BISHOP):
            for square, count in distances(kind, man.color, 1 << crowned, ~reach.walls, pawns).items():
                yield Post(before + count, index, man.color, kind, square)


class _Painter:
    """Finds true mates with the king on one square, by closing its exits one after another."""

    def __init__(self, reach: Reach, posts: list[Post], victim: Post, budget: NodeBudget) -> None:
        self._budget = budget
        self._victim = victim
        self._walls = [
            Post(0, index, man.color, man.kind, chess.msb(man.home))
            for index, man in enumerate(reach.men)
            if man.home & reach.walls and index != victim.man
        ]
        self._helper_region = next(man.squares for man in reach.men if man.kind == KING and man.color != victim.color)
        self._tries = self._last_try = 0
        self._fewest_moves = 1 << 30
        walls = reach.walls & ~reach.men[victim.man].home
        self._zone = BB_KING_ATTACKS[victim.square] & ~walls | 1 << victim.square
        self._options = list(self._useful(posts, walls))
        budget.nodes -= len(posts) // 4

    def pictures(self) -> list[Picture]:
        found: list[Picture] = []
        for post, covered in self._options:
            if covered >> self._victim.square & 1 and self._tries < _TRIES_A_SQUARE:
                self._last_try = self._tries + _TRIES_A_CHECK
                found += self._close((self._victim, post), self._zone & ~covered, post.moves)
        return found[-2:]  # Each is nearer than the one before.

    def _useful(self, posts: list[Post], walls: Squares) -> Iterator[tuple[Post, Squares]]:
        """The posts that close part of the zone, and what they close: the nearest two for each way of doing so."""
        victim, zone = self._victim, self._zone
        offered: Counter[tuple[int, ...]] = Counter()
        for post in posts:
            if post.man == victim.man or post.square == victim.square:
                continue
            if post.color == victim.color:
                covered = 1 << post.square & zone
            else:
                covered = attacks(post.kind, post.color, post.square, walls) & zone
            if covered and not (post.kind == KING and covered >> victim.square & 1):
                way = post.color, post.kind, covered, zone >> post.square & 1
                offered[way] += 1
                if offered[way] <= 2:
                    yield post, covered

    def _close(self, picture: Picture, exits: Squares, moves: int) -> Iterator[Picture]:
        self._tries += 1
        self._budget.nodes -= 4
        if not exits:
            self._budget.nodes -= 8
            if self._is_mate(picture):
                self._fewest_moves = moves
                yield picture
            return
        needed = exits & -exits
        for post, covered in self._options:
            if moves + post.moves + 1 >= self._fewest_moves or self._tries > self._last_try:
                return
            if covered & needed and all(post.man != other.man and post.square != other.square for other in picture):
                yield from self._close((*picture, post), exits & ~covered, moves + post.moves + 1)

    def _is_mate(self, picture: Picture) -> bool:
        """Whether it is mate with the walls in place, and the men that have no post out of the way."""
        sides, kinds, kings = [0, 0], [0] * 7, {}
        for post in (*self._walls, *picture):
            sides[post.color] |= 1 << post.square
            kinds[post.kind] |= 1 << post.square
            if post.kind == KING:
                kings[post.color] = post.square
        loser = self._victim.color
        if (not loser) not in kings:
            spare = self._helper_region & ~(sides[0] | sides[1] | self._zone)
            if not spare:
                return False
            kings[not loser] = chess.msb(spare & ~king_steps(self._zone) or spare)
        pieces = kinds[PAWN], kinds[KNIGHT], kinds[BISHOP] | kinds[QUEEN], kinds[ROOK] | kinds[QUEEN]
        return is_mate((loser, sides[loser], sides[not loser], *pieces, kings[loser], kings[not loser], 0, 0))
