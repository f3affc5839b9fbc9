"""Turn the positions that a search passed through into moves."""

import chess

from arbiter.rules.dead_position.position import Position, from_board, successors


def moves_along(board: chess.Board, path: list[Position]) -> tuple[chess.Move, ...]:
    """The moves from `board` to the end of `path`, skipping ahead wherever one move can.

    They are python-chess's own legal moves, so a line does not rest on our move generator.
    """
    board = board.copy(stack=False)
    order = {position: index for index, position in enumerate(path)}
    position = from_board(board)
    while path and position != path[-1]:
        position = max(successors(position), key=lambda child: order.get(child, -1))
        _push_toward(board, position)
    return tuple(board.move_stack)


def _push_toward(board: chess.Board, position: Position) -> None:
    for move in list(board.legal_moves):
        board.push(move)
        if from_board(board) == position:
            return
        board.pop()
    raise AssertionError(f"the search made an illegal move in {board.fen()}")
