"""All but the kings, in outline: the pawns exactly, and each piece as the region in which it wanders."""

from collections.abc import Iterator
from typing import NamedTuple

import chess
from chess import BISHOP, KNIGHT, QUEEN, ROOK

from arbiter.rules.dead_position.geometry import STEPS, Squares, each, flood, pawn_attacks, pawn_steps


class Piece(NamedTuple):
    color: chess.Color
    kind: int
    region: Squares


class Layout(NamedTuple):
    pawns: tuple[Squares, Squares]
    """By colour."""
    pieces: tuple[Piece, ...]
    solid: Squares
    """The pawns, and the pieces that they hem in: the squares that are certainly occupied."""

    def guarded(self, color: chess.Color) -> Squares:
        """The squares that `color` certainly attacks."""
        squares = pawn_attacks(self.pawns[color], color)
        for piece in self.pieces:
            if piece.color == color and piece.region & self.solid:
                squares |= STEPS[piece.kind](piece.region)
        return squares

    def can_wait(self, color: chess.Color) -> bool:
        """Whether a piece may have a move that leaves the layout as it is."""
        return any(piece.color == color and not piece.region & self.solid for piece in self.pieces)


class Change(NamedTuple):
    """A capture or a pawn's move."""

    layout: Layout
    kingless: Squares = 0
    """Squares on which neither king may stand."""
    passed: Squares = 0
    """The square that a pawn has leapt over."""


def settled(pawns: tuple[Squares, Squares], pieces: tuple[Piece, ...]) -> Layout:
    """Spread each piece over all that it can reach without a capture. The kings are not counted as obstacles."""
    solid = all_pawns = pawns[0] | pawns[1]
    if not pieces:
        return Layout(pawns, pieces, solid)
    hemmed = [piece for piece in pieces if piece.region.bit_count() == 1]
    while True:
        solid = all_pawns
        for piece in hemmed:
            solid |= piece.region
        still = [piece for piece in hemmed if not STEPS[piece.kind](piece.region) & ~solid]
        if len(still) == len(hemmed):
            break
        hemmed = still
    spread = []
    for piece in pieces:
        if piece not in hemmed:
            start = piece.region & ~solid
            piece = Piece(piece.color, piece.kind, flood(piece.kind, start, ~solid))
        spread.append(piece)
    return Layout(pawns, tuple(sorted(spread)), solid)


def captures(
    layout: Layout, color: chess.Color, targets: Squares
) -> Iterator[tuple[Squares, Squares, tuple[Piece, ...]]]:
    """Each way for `color` to take a man on `targets`: where, the other side's pawns after it, and the pieces left."""
    theirs, pieces = layout.pawns[not color], layout.pieces
    for square in each(targets & theirs):
        yield 1 << square, theirs ^ 1 << square, pieces
    for index, piece in enumerate(pieces):
        if piece.color != color and piece.region & targets and piece not in pieces[:index]:
            yield piece.region & targets, theirs, pieces[:index] + pieces[index + 1 :]


def by_color(color: chess.Color, ours: Squares, theirs: Squares) -> tuple[Squares, Squares]:
    return (theirs, ours) if color else (ours, theirs)


def changes(layout: Layout, color: chess.Color) -> Iterator[Change]:
    """Every pawn move and every piece's capture that might be legal, but for en passant."""
    ours, theirs = layout.pawns[color], layout.pawns[not color]
    for square in each(pawn_steps(ours, color) & ~layout.solid):
        to = 1 << square
        rest = ours ^ pawn_steps(to, not color)
        for after in _arrivals(color, rest, to, theirs, layout.pieces):
            yield Change(after, to)
        if to & (chess.BB_RANK_3 if color else chess.BB_RANK_6) and (leap := pawn_steps(to, color) & ~layout.solid):
            yield Change(settled(by_color(color, rest | leap, theirs), layout.pieces), to | leap, to)
    for where, pawns_left, pieces_left in captures(layout, color, pawn_attacks(ours, color)):
        for square in each(where):
            for origin in each(chess.BB_PAWN_ATTACKS[not color][square] & ours):
                for after in _arrivals(color, ours ^ 1 << origin, 1 << square, pawns_left, pieces_left):
                    yield Change(after, 1 << square)
    for index, piece in enumerate(layout.pieces):
        if piece.color == color and piece not in layout.pieces[:index]:
            others = layout._replace(pieces=layout.pieces[:index] + layout.pieces[index + 1 :])
            for where, pawns_left, pieces_left in captures(others, color, STEPS[piece.kind](piece.region)):
                after = settled(by_color(color, ours, pawns_left), (*pieces_left, Piece(color, piece.kind, where)))
                yield Change(after, where if where.bit_count() == 1 else 0)


def en_passant_captures(layout: Layout, color: chess.Color, passed: Squares) -> Iterator[Change]:
    ours, theirs = layout.pawns[color], layout.pawns[not color] ^ pawn_steps(passed, not color)
    for origin in each(pawn_attacks(passed, not color) & ours):
        yield Change(settled(by_color(color, ours ^ 1 << origin | passed, theirs), layout.pieces), passed)


def _arrivals(
    color: chess.Color, rest: Squares, to: Squares, theirs: Squares, pieces: tuple[Piece, ...]
) -> Iterator[Layout]:
    """The layouts after a pawn has arrived on a square."""
    if to & chess.BB_BACKRANKS:
        for kind in (QUEEN, ROOK, BISHOP, KNIGHT):
            yield settled(by_color(color, rest, theirs), (*pieces, Piece(color, kind, to)))
    else:
        yield settled(by_color(color, rest | to, theirs), pieces)
