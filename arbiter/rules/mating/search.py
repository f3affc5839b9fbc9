"""Visit every position that can follow."""

import chess

from arbiter.rules.mating.nets import lacks_material
from arbiter.rules.mating.position import EN_PASSANT, PAWNS, THEM, TURN, US, Position, checkers, successors
from arbiter.rules.mating.proofs import Proofs


def exhaust(root: Position, winner: chess.Color, nodes: int) -> bool | None:
    proofs = Proofs(winner)
    seen = {root}
    stack = [(root, True)]
    while stack:
        position, changed = stack.pop()
        if changed and (lacks_material(position, winner) or proofs.rules_out_mate(position)):
            continue
        children = successors(position)
        check = checkers(position)
        if not children and check and position[TURN] != winner:
            return True
        nodes -= len(children)
        if nodes < proofs.attempts * 150:
            return None
        for child in children:
            if child not in seen:
                seen.add(child)
                changed = child[PAWNS] != position[PAWNS] or child[US] != position[THEM]
                stack.append((child, bool(changed or check or position[EN_PASSANT])))
    return False
