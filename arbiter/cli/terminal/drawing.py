"""The board and the clocks as text."""

import chess
from rich.text import Text

from arbiter.cli.terminal.seat import View
from arbiter.protocol.text import one_line
from arbiter.rules.outcome import side_name
from arbiter.rules.variant import STANDARD

_SQUARES = {False: ("color(137)", "color(180)"), True: ("color(100)", "color(143)")}  # Dark and light; marked or not.
_MEN = ("color(16)", "color(231)")
_FIGURES = " ♟♞♝♜♛♚"
_TENTHS_BELOW_MS = 20_000


def board_lines(view: View, *, colours: bool, figures: bool) -> list[Text]:
    """Rule 1: the viewer's side is at the bottom. Without colours, White's men are the capitals."""
    board = STANDARD.position(view.fen.split()[0])
    move = view.unconfirmed or view.last_move
    marked = () if move is None else (move[0][:2], move[0][2:4])
    files = list(range(8)) if view.side else list(range(7, -1, -1))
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
    return [*lines, Text("   " + "".join(f" {chess.FILE_NAMES[file]} " for file in files))]


def clock_line(view: View, now_s: float) -> str:
    """A star marks the side to move."""
    parts = []
    for side in chess.COLORS:
        left_ms = view.clocks_ms[side]
        on_move = view.phase == "playing" and view.verdict is None and view.turn == side
        if left_ms is not None and on_move:
            left_ms = max(0, left_ms - int((now_s - view.seen_s) * 1000))
        clock = "" if left_ms is None else f" {_clock_text(left_ms)}"
        parts.append(f"{'*' if on_move else ' '}{side_name(side)}: {one_line(view.names[side])[:22]}{clock}")
    return "  ".join(parts)


def move_text(view: View) -> str:
    """The last move, with its number."""
    fields = view.fen.split()
    number, by_white = int(fields[5]), fields[1] == "b"
    _, san = view.unconfirmed or view.last_move or ("", "")
    return f"{number}. {san}" if by_white else f"{number - 1}... {san}"


def _clock_text(time_ms: int) -> str:
    minutes, seconds = divmod(time_ms // 1000, 60)
    if time_ms < _TENTHS_BELOW_MS:
        return f"0:{seconds:02}.{time_ms // 100 % 10}"
    return f"{minutes}:{seconds:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
