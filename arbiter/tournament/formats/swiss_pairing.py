"""One Swiss round, as the cheapest perfect matching."""

from collections import Counter
from itertools import combinations

from msgspec import Struct

from arbiter.tournament.lots import draw

_BYE = -1
_COST_BITS = 96  # Room for the sum of one kind of cost over all tables, so that it never outweighs the kind before.


class Entrant(Struct):
    player: int
    met: Counter[int]
    half_points: int = 0
    byes: int = 0
    colour_balance: int = 0  # Whites less Blacks.
    last_colour: int = 0  # 1 for White, -1 for Black.


def pair_round(entrants: list[Entrant]) -> tuple[list[tuple[Entrant, Entrant]], Entrant | None]:
    """The tables from the top down, and who has the bye."""
    import networkx

    ranking = sorted(entrants, key=lambda entrant: (-entrant.half_points, entrant.player))
    group_sizes = Counter(entrant.half_points for entrant in ranking)
    graph = networkx.Graph()
    for (high, one), (low, other) in combinations(enumerate(ranking), 2):
        # In a score group the top half meets the bottom half; between groups, neighbours meet.
        ideal_distance = group_sizes[one.half_points] // 2 if one.half_points == other.half_points else 1
        costs = (
            one.met[other.player],
            _forces_colour_imbalance(one, other),
            0,
            (one.half_points - other.half_points) ** 2,
            one.last_colour * other.last_colour > 0,
            (low - high - ideal_distance) ** 2,
        )
        graph.add_edge(high, low, weight=_weight(costs, high, low))
    if len(ranking) % 2:
        fewest = min(entrant.byes for entrant in ranking)
        for place, entrant in enumerate(ranking):
            if entrant.byes == fewest:
                costs = (0, False, entrant.half_points, 0, False, (len(ranking) - place) ** 2)
                graph.add_edge(_BYE, place, weight=_weight(costs, _BYE, place))
    tables = sorted(sorted(edge) for edge in networkx.max_weight_matching(graph, maxcardinality=True))
    resting = ranking[tables.pop(0)[1]] if len(ranking) % 2 else None
    return [(ranking[high], ranking[low]) for high, low in tables], resting


def _forces_colour_imbalance(one: Entrant, other: Entrant) -> bool:
    """Whether one of them would come to have one colour three times more than the other."""
    balances = one.colour_balance, other.colour_balance
    return min(balances) >= 2 or max(balances) <= -2


def _weight(costs: tuple[int, ...], high: int, low: int) -> int:
    """Costs in falling order of importance, as one exact integer."""
    total = 0
    # The last term leaves one best matching, so a resumed run pairs alike with any version of the library.
    for cost in (*costs, draw(0, "table", high, low)):
        total = (total << _COST_BITS) + cost
    return -total
