"""Proves that neither side can mate by visiting every position that can follow, where those are few.

It has no heuristic and tries no other proof, so a position costs far less than in search.py, and one search answers for
both sides. It stops at insufficient material, and gives up at a position with many legal moves, since the positions
that follow such a one are almost never few.

The compiled board has the same search (boards/c/exhaustive_search.c), in another order. The invariant is that
`never_mates` does not depend on the order: it says whether *all* positions that can follow are free of mate and within
the limits. So both boards give the same answer.
"""

import chess

from arbiter.rules.bitboards import Bitboards
from arbiter.rules.dead_position.mate_conditions import lacks_material
from arbiter.rules.dead_position.move_generator import PAWNS, PositionTuple, checkers, from_board, successors


def never_mates(board: Bitboards, most_moves: int, most_choices: int) -> bool:
    """Return whether no mate can follow, if that can be seen within the limits.

    The positions may have `most_moves` legal moves in all, and each of them `most_choices`.
    """
    if compiled := getattr(board, "never_mates", None):
        return bool(compiled(most_moves, most_choices))
    return explore(from_board(board), most_moves, most_choices) is True


def explore(root: PositionTuple, most_moves: int, most_choices: int) -> bool | None:
    """Return True if no mate can follow, False at a mate or at too many choices, and None after too many moves.

    The search is depth-first, and `successors` lists pawn moves last. So pawns are pushed first, and a live position
    soon shows a promoted piece with many moves.
    """
    seen, waiting = {root}, [root]
    while waiting:
        position = waiting.pop()
        if not position[PAWNS] and lacks_material(position, chess.WHITE) and lacks_material(position, chess.BLACK):
            continue
        children = successors(position)
        if len(children) > most_choices or (not children and checkers(position)):
            return False
        most_moves -= len(children)
        if most_moves < 0:
            return None
        for child in children:
            if child not in seen:
                seen.add(child)
                waiting.append(child)
    return True
