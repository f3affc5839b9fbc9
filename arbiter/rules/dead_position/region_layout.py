"""All but the kings, in outline: the pawns exactly, and each piece as the region in which it wanders."""

from collections.abc import Iterator
from typing import NamedTuple

import chess
from chess import BISHOP, KNIGHT, QUEEN, ROOK

from arbiter.rules.dead_position.geometry import STEPS, Squares, flood_fill, pawn_attacks, pawn_steps, squares_in


class RegionPiece(NamedTuple):
    color: chess.Color
    kind: int
    region: Squares


class RegionLayout(NamedTuple):
    pawns: tuple[Squares, Squares]
    """By colour."""
    pieces: tuple[RegionPiece, ...]
    occupied: Squares
    """The pawns, and the pieces that they hem in: the squares that are certainly occupied."""

    def guarded(self, color: chess.Color) -> Squares:
        """The squares that `color` certainly attacks."""
        squares = pawn_attacks(self.pawns[color], color)
        for piece in self.pieces:
            if piece.color == color and piece.region & self.occupied:
                squares |= STEPS[piece.kind](piece.region)
        return squares

    def can_pass(self, color: chess.Color) -> bool:
        """Whether a piece may have a move that leaves the layout as it is."""
        return any(piece.color == color and not piece.region & self.occupied for piece in self.pieces)


class LayoutChange(NamedTuple):
    """A capture or a pawn's move."""

    layout: RegionLayout
    kingless: Squares = 0
    """Squares on which neither king may stand."""
    passed: Squares = 0
    """The square that a pawn has leapt over."""


def make_layout(pawns: tuple[Squares, Squares], pieces: tuple[RegionPiece, ...]) -> RegionLayout:
    """Spread each piece over all that it can reach without a capture. The kings are not counted as obstacles."""
    occupied = all_pawns = pawns[0] | pawns[1]
    if not pieces:
        return RegionLayout(pawns, pieces, occupied)
    immobile = [piece for piece in pieces if piece.region.bit_count() == 1]
    while True:
        occupied = all_pawns
        for piece in immobile:
            occupied |= piece.region
        still = [piece for piece in immobile if not STEPS[piece.kind](piece.region) & ~occupied]
        if len(still) == len(immobile):
            break
        immobile = still
    spread = []
    for piece in pieces:
        if piece not in immobile:
            start = piece.region & ~occupied
            piece = RegionPiece(piece.color, piece.kind, flood_fill(piece.kind, start, ~occupied))
        spread.append(piece)
    return RegionLayout(pawns, tuple(sorted(spread)), occupied)


def captures(
    layout: RegionLayout, color: chess.Color, targets: Squares
) -> Iterator[tuple[Squares, Squares, tuple[RegionPiece, ...]]]:
    """Each way for `color` to take a man on `targets`: where, the other side's pawns after it, and the pieces left."""
    theirs, pieces = layout.pawns[not color], layout.pieces
    for square in squares_in(targets & theirs):
        yield 1 << square, theirs ^ 1 << square, pieces
    for index, piece in enumerate(pieces):
        if piece.color != color and piece.region & targets and piece not in pieces[:index]:
            yield piece.region & targets, theirs, pieces[:index] + pieces[index + 1 :]


def by_color(color: chess.Color, ours: Squares, theirs: Squares) -> tuple[Squares, Squares]:
    return (theirs, ours) if color else (ours, theirs)


def changes(layout: RegionLayout, color: chess.Color) -> Iterator[LayoutChange]:
    """Every pawn move and every piece's capture that might be legal, but for en passant."""
    ours, theirs = layout.pawns[color], layout.pawns[not color]
    for square in squares_in(pawn_steps(ours, color) & ~layout.occupied):
        to = 1 << square
        rest = ours ^ pawn_steps(to, not color)
        for after in _layouts_after_pawn_move(color, rest, to, theirs, layout.pieces):
            yield LayoutChange(after, to)
        if to & (chess.BB_RANK_3 if color else chess.BB_RANK_6) and (
            double_step := pawn_steps(to, color) & ~layout.occupied
        ):
            yield LayoutChange(
                make_layout(by_color(color, rest | double_step, theirs), layout.pieces), to | double_step, to
            )
    for where, pawns_left, pieces_left in captures(layout, color, pawn_attacks(ours, color)):
        for square in squares_in(where):
            for origin in squares_in(chess.BB_PAWN_ATTACKS[not color][square] & ours):
                for after in _layouts_after_pawn_move(color, ours ^ 1 << origin, 1 << square, pawns_left, pieces_left):
                    yield LayoutChange(after, 1 << square)
    for index, piece in enumerate(layout.pieces):
        if piece.color == color and piece not in layout.pieces[:index]:
            others = layout._replace(pieces=layout.pieces[:index] + layout.pieces[index + 1 :])
            for where, pawns_left, pieces_left in captures(others, color, STEPS[piece.kind](piece.region)):
                after = make_layout(
                    by_color(color, ours, pawns_left), (*pieces_left, RegionPiece(color, piece.kind, where))
                )
                yield LayoutChange(after, where if where.bit_count() == 1 else 0)


def en_passant_captures(layout: RegionLayout, color: chess.Color, passed: Squares) -> Iterator[LayoutChange]:
    ours, theirs = layout.pawns[color], layout.pawns[not color] ^ pawn_steps(passed, not color)
    for origin in squares_in(pawn_attacks(passed, not color) & ours):
        yield LayoutChange(make_layout(by_color(color, ours ^ 1 << origin | passed, theirs), layout.pieces), passed)


def _layouts_after_pawn_move(
    color: chess.Color, rest: Squares, to: Squares, theirs: Squares, pieces: tuple[RegionPiece, ...]
) -> Iterator[RegionLayout]:
    """The layouts after a pawn has arrived on a square."""
    if to & chess.BB_BACKRANKS:
        for kind in (QUEEN, ROOK, BISHOP, KNIGHT):
            yield make_layout(by_color(color, rest, theirs), (*pieces, RegionPiece(color, kind, to)))
    else:
        yield make_layout(by_color(color, rest | to, theirs), pieces)
