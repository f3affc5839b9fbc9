"""Work is counted, never timed, so that every machine reaches the same verdict."""

from msgspec import Struct


class NodeBudget(Struct):
    """A node is a unit of work, about that of handling one position. Each step is charged by what it costs."""

    nodes: int

    def floor_after(self, nodes: int) -> int:
        """The level at which a method that may spend `nodes` has to stop."""
        return max(0, self.nodes - nodes)
