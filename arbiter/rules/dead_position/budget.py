"""The limit on the work for one verdict. Work is counted and never timed, so every machine reaches the same verdict."""

from msgspec import Struct


class NodeBudget(Struct):
    """The work that is left, in nodes. A node is about the work of handling one position.

    Each method subtracts an estimate of what its steps cost. Changing such an estimate changes which positions are
    decided within the budget, and so can change the games of a seeded config.
    """

    nodes: int

    def floor_after(self, nodes: int) -> int:
        """Return the value of `self.nodes` at which a method that may spend `nodes` has to stop."""
        return max(0, self.nodes - nodes)
