"""The perfect matching of least cost in a graph, by Edmonds' blossom algorithm with exact integers.

networkx has this algorithm too, but it scans the whole graph for each pair that it adds, which takes seconds for a
large Swiss round. This one grows a single tree for each pair, and so looks only at the vertices near its root. The
libraries in compiled languages cannot hold costs of several hundred bits.

Each vertex has a price, and an edge is *tight* if its ends' prices add up to its cost. Only tight edges are matched, so
a perfect matching is the cheapest. From an unmatched vertex, a tree of tight edges is grown, whose levels are *outer*
and *inner* in turn; each inner node is matched to its only child. Prices of outer vertices rise and those of inner ones
fall, which keeps the tree tight, until one of these happens:

- An edge to an unmatched vertex is tight. Swapping the edges on the path to it adds a pair, and the tree is dropped.
- An edge to a matched node outside the tree is tight. That node and its partner join the tree.
- An edge between two outer nodes is tight. The odd cycle that it closes becomes one outer node, a *blossom*.
- An inner blossom has lost all that its vertices' prices gained inside it. It is taken apart.
"""

from collections.abc import Iterable
from heapq import heappop, heappush

Edge = tuple[int, int]

_NOBODY = -1


class _Node:
    """A vertex, or a blossom. Only its `base` vertex may be matched to a vertex outside it."""

    def __init__(self, base: int, children: "list[_Node]", edges: list[Edge]) -> None:
        # The cycle starts at the child with the base. Edge i leads from child i to the next; odd ones are matched.
        self.base, self.children, self.edges = base, children, edges
        self.vertices: list[int] = [vertex for child in children for vertex in child.vertices] or [base]
        self.gain = 0


def cheapest_perfect_matching(size: int, edges: Iterable[tuple[int, int, int]]) -> list[Edge] | None:
    """Return the sorted pairs, or None if there is no perfect matching. An edge is two vertices and a cost from 0."""
    matcher = _Matcher(size, edges)
    for root in range(size):
        if matcher.mate[root] == _NOBODY and not matcher.add_pair(root):
            return None
    return [(vertex, mate) for vertex, mate in enumerate(matcher.mate) if vertex < mate]


class _Matcher:
    def __init__(self, size: int, edges: Iterable[tuple[int, int, int]]) -> None:
        self.mate = [_NOBODY] * size
        self._costs: list[dict[int, int]] = [{} for _ in range(size)]
        for one, other, cost in edges:
            # With even costs, all prices in a tree have the same parity, so halving the slack of an edge is exact.
            self._costs[one][other] = self._costs[other][one] = 2 * cost
        self._prices = [0] * size
        self._top = [_Node(vertex, [], []) for vertex in range(size)]  # This is the largest node around each vertex.
        self._outer: set[_Node] = set()
        self._inner: dict[_Node, Edge] = {}  # The edge leads from the node to its parent in the tree.
        self._rise = 0  # The price of the tree's root has risen by this much.
        # An event is the rise at which it is due, and an edge from an outer vertex, or else _NOBODY and a vertex of an
        # inner blossom. Changes to the tree outdate events, so each is checked when its turn comes.
        self._events: list[tuple[int, int, int]] = []

    def add_pair(self, root: int) -> bool:
        """Match one more vertex, keeping the others matched. Return whether that is possible."""
        self._outer, self._inner, self._events, self._rise = {self._top[root]}, {}, [], 0
        self._watch_edges([root])
        while self._events:
            due, one, other = heappop(self._events)
            if due != self._due(one, other):
                continue
            self._raise_prices(due)
            node = self._top[other]
            if one == _NOBODY:
                self._take_apart(node)
            elif node in self._outer:
                self._make_blossom(one, other)
            elif self.mate[node.base] == _NOBODY:
                self._swap_path(one, other)
                return True
            else:
                self._make_inner(node, (other, one))
                self._outer.add(partner := self._top[self.mate[node.base]])
                self._watch_edges(partner.vertices)
        return False

    def _due(self, one: int, other: int) -> int | None:
        """Return the rise at which an event is due as the tree now stands, or None if it never is."""
        node = self._top[other]
        if one == _NOBODY:
            return self._rise + node.gain if node.children and node in self._inner else None
        if node is self._top[one] or node in self._inner:
            return None
        slack = self._costs[one][other] - self._prices[one] - self._prices[other]
        return self._rise + (slack // 2 if node in self._outer else slack)

    def _watch(self, one: int, other: int) -> None:
        if (due := self._due(one, other)) is not None:
            heappush(self._events, (due, one, other))

    def _watch_edges(self, outer_vertices: list[int]) -> None:
        for one in outer_vertices:
            for other in self._costs[one]:
                self._watch(one, other)

    def _make_inner(self, node: _Node, to_parent: Edge) -> None:
        self._inner[node] = to_parent
        self._watch(_NOBODY, node.base)

    def _raise_prices(self, rise: int) -> None:
        step, self._rise = rise - self._rise, rise
        for nodes, change in ((self._outer, step), (self._inner, -step)):
            for node in nodes:
                node.gain += change
                for vertex in node.vertices:
                    self._prices[vertex] += change

    def _path_to_root(self, vertex: int) -> list[tuple[_Node, Edge]]:
        """Return each node from the vertex's up to the root, with the edge to its parent."""
        path = []
        while vertex != _NOBODY:
            node = self._top[vertex]
            edge = self._inner.get(node) or (node.base, self.mate[node.base])
            path.append((node, edge))
            vertex = edge[1]
        return path

    def _make_blossom(self, one: int, other: int) -> None:
        down, up = self._path_to_root(one), self._path_to_root(other)
        while down and up and down[-1] == up[-1]:
            fork, _ = down.pop()
            up.pop()
        down.reverse()
        edges = [*((edge[1], edge[0]) for _, edge in down), (one, other), *(edge for _, edge in up)]
        blossom = _Node(fork.base, [fork, *(node for node, _ in down + up)], edges)
        were_inner = [vertex for node in blossom.children if self._inner.pop(node, None) for vertex in node.vertices]
        self._outer.difference_update(blossom.children)
        self._outer.add(blossom)
        self._make_top(blossom)
        self._watch_edges(were_inner)

    def _take_apart(self, blossom: _Node) -> None:
        """Put an inner blossom's children in its place. Those on the even path through it stay in the tree."""
        children, edges, to_parent = blossom.children, blossom.edges, self._inner.pop(blossom)
        for child in children:
            self._make_top(child)
        entry = children.index(self._top[to_parent[0]])
        # The path goes the even way round to the base, and each of its edges leads from a child to its parent.
        path = [(second, first) for first, second in edges[entry:]] if entry % 2 else edges[:entry][::-1]
        for edge in (to_parent, *path[1::2]):
            self._make_inner(self._top[edge[0]], edge)
        self._outer.update(self._top[edge[0]] for edge in path[::2])
        for child in children:
            if child in self._outer:
                self._watch_edges(child.vertices)
            elif child not in self._inner:
                for vertex in child.vertices:
                    for neighbour in self._costs[vertex]:
                        if self._top[neighbour] in self._outer:
                            self._watch(neighbour, vertex)

    def _make_top(self, node: _Node) -> None:
        for vertex in node.vertices:
            self._top[vertex] = node

    def _swap_path(self, one: int, other: int) -> None:
        """Match the edge from `one` to `other`, and the unmatched edges from there to the root."""
        edges = [(one, other), *(edge for _, edge in self._path_to_root(one)[1::2])]
        new_bases = [(self._top[vertex], vertex) for edge in edges for vertex in edge]
        for first, second in edges:
            self.mate[first], self.mate[second] = second, first
        # A blossom that gets a new base is turned to start there, and its other children are matched anew.
        while new_bases:
            node, base = new_bases.pop()
            if node.base == base:
                continue
            turn = next(place for place, child in enumerate(node.children) if base in child.vertices)
            node.base, node.edges = base, node.edges[turn:] + node.edges[:turn]
            node.children = node.children[turn:] + node.children[:turn]
            new_bases.append((node.children[0], base))
            for place in range(1, len(node.edges), 2):
                first, second = node.edges[place]
                self.mate[first], self.mate[second] = second, first
                new_bases += [(node.children[place], first), (node.children[place + 1], second)]
