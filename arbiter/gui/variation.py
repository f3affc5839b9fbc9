"""Engines' variations, which XBoard leaves as free text, as moves."""

import re

import chess

from arbiter.rules.notation import IllegalMove, read_move

_MOST_TOKENS = 200
_ORNAMENTS = re.compile(r"^[<{]?(?:\d+\.+|\.+)?")
_LONG_FORM = re.compile(r"^[NBRQK](?=[a-h][1-8][-x][a-h][1-8])")


def read_variation(board: chess.Board, text: str) -> list[chess.Move]:
    """As far as it is legal."""
    board, moves = board.copy(stack=False), []
    for word in text.split()[:_MOST_TOKENS]:
        if token := _LONG_FORM.sub("", _ORNAMENTS.sub("", word)):
            try:
                moves.append(read_move(board, token))
            except IllegalMove:
                break
            board.push(moves[-1])
    return moves
