"""The board and the clocks as text."""

import re

import chess
from rich.text import Text

from arbiter.protocol.text import one_line
from arbiter.rules.variant import STANDARD, variant_spelled
from arbiter.server.events.views import MoveView
from arbiter.server.seats.view import ProvisionalMove, SeatView

# The colours of a dark and a light square, by whether the last move marks it.
_SQUARES = {False: ("color(137)", "color(180)"), True: ("color(100)", "color(143)")}
_MEN = ("color(16)", "color(231)")
_FIGURES = " ♟♞♝♜♛♚"
_TENTHS_BELOW_MS = 20_000


def board_lines(view: SeatView, *, colours: bool, figures: bool) -> list[Text]:
    """Draw the board with the viewer's side at the bottom (rule 1). Without colours, White's men are the capitals."""
    board = STANDARD.position(re.split(r"[ \[]", view.fen)[0])
    move = last_move(view)
    marked = () if move is None else (move.uci[:2], move.uci[2:4])
    files = list(range(8)) if view.color == "white" else list(range(7, -1, -1))
    lines = []
    for rank in reversed(files):
        line = Text(f" {rank + 1} ")
        for file in files:
            square = chess.square(file, rank)
            piece = board.piece_at(square)
            if not colours:
                line.append(f" {piece.symbol() if piece else '.'} ")
                continue
            ground = _SQUARES[chess.square_name(square) in marked][(file + rank) % 2]
            sign = " " if piece is None else _FIGURES[piece.piece_type] if figures else piece.symbol()
            line.append(f" {sign} ", f"{_MEN[piece is not None and piece.color]} on {ground}")
        lines.append(line)
    return [
        *lines,
        Text("   " + "".join(f" {chess.FILE_NAMES[file]} " for file in files)),
        *map(Text, _beside_board(view.fen)),
    ]


def _beside_board(fen: str) -> list[str]:
    """Write the pockets or the check counts, if the FEN has them."""
    if pockets := re.search(r"\[(\w*)\]", fen):
        white, black = (" ".join(filter(own, pockets[1])).upper() or "empty" for own in (str.isupper, str.islower))
        return [f"White's pocket: {white}", f"Black's pocket: {black}"]
    if left := re.search(r" (\d)\+(\d) ", fen):
        return [f"Checks given: White {3 - int(left[1])}, Black {3 - int(left[2])}"]
    return []


def in_variant(name: str) -> str:
    """Name a game's variant at the end of a sentence. A newer daemon may have one that is not known here."""
    variant = variant_spelled(name)
    return "" if variant is STANDARD else f" in {name if variant is None else variant.title}"


def clock_line(view: SeatView, age_s: float) -> str:
    """Write the names and clocks as they stand `age_s` after the view was made. A star marks the side to move."""
    if (game := view.game) is None:
        return ""
    parts = []
    for color, name, left_ms in (
        ("white", game.white, game.clocks.white_ms),
        ("black", game.black, game.clocks.black_ms),
    ):
        on_move = view.phase == "playing" and game.outcome is None and game.turn == color
        if left_ms is not None and on_move:
            left_ms = max(0, left_ms - int(age_s * 1000))
        clock = "" if left_ms is None else f" {_clock_text(left_ms)}"
        parts.append(f"{'*' if on_move else ' '}{color.title()}: {one_line(name)[:22]}{clock}")
    return "  ".join(parts)


def last_move(view: SeatView) -> ProvisionalMove | MoveView | None:
    return view.provisional or (view.game.moves[-1] if view.game and view.game.moves else None)


def move_text(move: ProvisionalMove | MoveView) -> str:
    """Write a move with its number."""
    fields = move.fen.split()
    number, by_white = int(fields[-1]), fields[1] == "b"
    return f"{number}. {move.san}" if by_white else f"{number - 1}... {move.san}"


def _clock_text(time_ms: int) -> str:
    minutes, seconds = divmod(time_ms // 1000, 60)
    if time_ms < _TENTHS_BELOW_MS:
        return f"0:{seconds:02}.{time_ms // 100 % 10}"
    return f"{minutes}:{seconds:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
