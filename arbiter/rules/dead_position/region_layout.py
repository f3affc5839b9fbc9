"""The simplified board of region_search.py, and the moves that change it.

In a blocked position, most positions differ only in where some idle piece stands. A layout leaves that out: it has the
exact pawns, but for each knight, bishop, rook and queen only the region in which that piece can move about. ("Piece"
means these four kinds here. The kings are kept apart, in king_pairs.py.) A quiet move of a piece therefore leaves the
layout as it is, and only a capture or a pawn move changes it.

The invariant is that a layout errs only toward allowing more. Each region contains the piece's true square, each square
called occupied or guarded truly is so, and the changes generated include every legal one.
"""

from collections.abc import Iterator
from typing import NamedTuple

import chess
from chess import BISHOP, KNIGHT, QUEEN, ROOK, scan_reversed

from arbiter.rules.dead_position.geometry import STEPS, Squares, flood_fill, pawn_attacks, pawn_steps


class RegionPiece(NamedTuple):
    """A knight, bishop, rook or queen that stands on some unknown square of its region."""

    color: chess.Color
    kind: int
    region: Squares


class RegionLayout(NamedTuple):
    """The pawns and pieces of many positions at once. Equal layouts compare equal, so a layout can be a key."""

    pawns: tuple[Squares, Squares]
    """The pawns of each colour."""
    pieces: tuple[RegionPiece, ...]
    occupied: Squares
    """The squares that are certainly occupied: those of the pawns, and of the pieces that cannot move."""

    def guarded(self, color: chess.Color) -> Squares:
        """Return the squares that `color` certainly attacks, wherever its mobile pieces stand."""
        squares = pawn_attacks(self.pawns[color], color)
        for piece in self.pieces:
            if piece.color == color and piece.region & self.occupied:
                squares |= STEPS[piece.kind](piece.region)
        return squares

    def can_pass(self, color: chess.Color) -> bool:
        """Return whether `color` may have a quiet move of a piece, which leaves the layout as it is."""
        return any(piece.color == color and not piece.region & self.occupied for piece in self.pieces)


class LayoutChange(NamedTuple):
    """A capture or a pawn move, given as the layout after it."""

    layout: RegionLayout
    kingless: Squares = 0
    """The squares that the move needs, so that it is possible only if neither king stands on them."""
    passed: Squares = 0
    """The square that a pawn crossed in a double step, where it may be captured en passant."""


def make_layout(pawns: tuple[Squares, Squares], pieces: tuple[RegionPiece, ...]) -> RegionLayout:
    """Return the layout in which each piece's region has grown to all that it can reach without a capture.

    The kings and the other mobile pieces are not counted as obstacles, since they may step aside.
    """
    occupied = all_pawns = pawns[0] | pawns[1]
    if not pieces:
        return RegionLayout(pawns, pieces, occupied)
    # Pieces can block each other. So suppose that every piece on a known square is immobile, and release those that
    # have a free neighbouring square until none is left to release.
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
    """Yield each way for `color` to capture on one of `targets`.

    Each is given as the squares on which the capture may happen, the other side's remaining pawns, and the remaining
    pieces of both sides.
    """
    theirs, pieces = layout.pawns[not color], layout.pieces
    for square in scan_reversed(targets & theirs):
        yield 1 << square, theirs ^ 1 << square, pieces
    for index, piece in enumerate(pieces):
        if piece.color != color and piece.region & targets and piece not in pieces[:index]:
            yield piece.region & targets, theirs, pieces[:index] + pieces[index + 1 :]


def by_color(color: chess.Color, ours: Squares, theirs: Squares) -> tuple[Squares, Squares]:
    """Return the two sets indexed by colour, where `ours` belongs to `color`."""
    return (theirs, ours) if color else (ours, theirs)


def changes(layout: RegionLayout, color: chess.Color) -> Iterator[LayoutChange]:
    """Yield every pawn move and every capture by a piece that might be legal, except captures en passant."""
    ours, theirs = layout.pawns[color], layout.pawns[not color]
    for square in scan_reversed(pawn_steps(ours, color) & ~layout.occupied):
        to = 1 << square
        rest = ours ^ pawn_steps(to, not color)
        for after in _layouts_after_pawn_move(color, rest, to, theirs, layout.pieces):
            yield LayoutChange(after, to)
        second = pawn_steps(to & (chess.BB_RANK_3 if color else chess.BB_RANK_6), color) & ~layout.occupied
        if second:  # The pawn was on its starting rank, and can make a double step.
            yield LayoutChange(make_layout(by_color(color, rest | second, theirs), layout.pieces), to | second, to)
    for where, pawns_left, pieces_left in captures(layout, color, pawn_attacks(ours, color)):
        for square in scan_reversed(where):
            for origin in scan_reversed(chess.BB_PAWN_ATTACKS[not color][square] & ours):
                for after in _layouts_after_pawn_move(color, ours ^ 1 << origin, 1 << square, pawns_left, pieces_left):
                    yield LayoutChange(after, 1 << square)
    for index, piece in enumerate(layout.pieces):
        if piece.color == color and piece not in layout.pieces[:index]:
            others = layout._replace(pieces=layout.pieces[:index] + layout.pieces[index + 1 :])
            for where, pawns_left, pieces_left in captures(others, color, STEPS[piece.kind](piece.region)):
                moved = RegionPiece(color, piece.kind, where)
                after = make_layout(by_color(color, ours, pawns_left), (*pieces_left, moved))
                yield LayoutChange(after, where if where.bit_count() == 1 else 0)


def en_passant_captures(layout: RegionLayout, color: chess.Color, passed: Squares) -> Iterator[LayoutChange]:
    """Yield the captures by `color` of the pawn that has just crossed the square `passed`."""
    ours, theirs = layout.pawns[color], layout.pawns[not color] ^ pawn_steps(passed, not color)
    for origin in scan_reversed(pawn_attacks(passed, not color) & ours):
        yield LayoutChange(make_layout(by_color(color, ours ^ 1 << origin | passed, theirs), layout.pieces), passed)


def _layouts_after_pawn_move(
    color: chess.Color, rest: Squares, to: Squares, theirs: Squares, pieces: tuple[RegionPiece, ...]
) -> Iterator[RegionLayout]:
    """Yield the layout after a pawn arrives on `to`, or one for each promotion. `rest` is its side's other pawns."""
    if to & chess.BB_BACKRANKS:
        for kind in (QUEEN, ROOK, BISHOP, KNIGHT):
            yield make_layout(by_color(color, rest, theirs), (*pieces, RegionPiece(color, kind, to)))
    else:
        yield make_layout(by_color(color, rest | to, theirs), pieces)
