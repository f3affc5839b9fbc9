"""Pairing one Swiss round.

The wishes for a round conflict: no rematches, balanced colours, equal scores. So every possible table gets `Costs`, and
the round is the perfect matching with the least total cost. The costs are packed into one integer in such a way that a
more important kind always outweighs any amount of the less important ones. A bye is a table against a dummy.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from msgspec import Struct

from arbiter.tournament.seeded_hash import seeded_number

_BYE = -1
_SMALL_FIELD = 48
_NEARBY_PLACES = 8
# This leaves room for the sum of one kind of cost over all tables, so that it never outweighs the kind before it.
_COST_BITS = 96


class SwissPlayer(Struct, kw_only=True):
    player: int
    met: Counter[int]
    half_points: int = 0
    byes: int = 0
    colour_balance: int = 0  # This is the number of Whites less the number of Blacks.
    last_colour: int = 0  # It is 1 for White and -1 for Black.


class Costs(NamedTuple):
    """What is wrong with a table, from the most important fault to the least."""

    rematches: int = 0
    colour_imbalance: bool = False
    bye_score: int = 0
    score_gap: int = 0
    colour_repeat: bool = False
    displacement: int = 0


def pair_round(entries: list[SwissPlayer]) -> tuple[list[tuple[SwissPlayer, SwissPlayer]], SwissPlayer | None]:
    """Return the tables from the top down, and the player who has the bye."""
    ranking = sorted(entries, key=lambda entry: (-entry.half_points, entry.player))
    # Matching takes cubic time, so a large field first tries opponents near the ideal one alone.
    tables = _match(_candidates(ranking, nearby_only=True)) if len(ranking) > _SMALL_FIELD else []
    if 2 * len(tables) < len(ranking):
        tables = _match(_candidates(ranking, nearby_only=False))
    with_bye = ranking[tables.pop(0)[1]] if len(ranking) % 2 else None
    return [(ranking[high], ranking[low]) for high, low in tables], with_bye


def _match(candidates: Iterator[tuple[int, int, Costs]]) -> list[list[int]]:
    import networkx  # type: ignore[import-untyped, unused-ignore]

    graph = networkx.Graph()
    graph.add_weighted_edges_from((high, low, _weight(costs, high, low)) for high, low, costs in candidates)
    return sorted(sorted(edge) for edge in networkx.max_weight_matching(graph, maxcardinality=True))


def _candidates(ranking: list[SwissPlayer], *, nearby_only: bool) -> Iterator[tuple[int, int, Costs]]:
    """Yield each possible table, as two places in the ranking and its costs."""
    group_sizes = Counter(entry.half_points for entry in ranking)
    for (high, one), (low, other) in combinations(enumerate(ranking), 2):
        # In a score group the top half meets the bottom half; between groups, neighbours meet.
        ideal_distance = group_sizes[one.half_points] // 2 if one.half_points == other.half_points else 1
        displacement = abs(low - high - ideal_distance)
        costs = Costs(
            rematches=one.met[other.player],
            colour_imbalance=_forces_colour_imbalance(one, other),
            score_gap=(one.half_points - other.half_points) ** 2,
            colour_repeat=one.last_colour * other.last_colour > 0,
            displacement=displacement**2,
        )
        if not (nearby_only and (displacement > _NEARBY_PLACES or costs.rematches or costs.colour_imbalance)):
            yield high, low, costs
    if len(ranking) % 2:
        fewest = min(entry.byes for entry in ranking)
        for place, entry in enumerate(ranking):
            if entry.byes == fewest:
                yield _BYE, place, Costs(bye_score=entry.half_points, displacement=(len(ranking) - place) ** 2)


def _forces_colour_imbalance(one: SwissPlayer, other: SwissPlayer) -> bool:
    """Whether one of them would come to have one colour three times more than the other."""
    balances = one.colour_balance, other.colour_balance
    return min(balances) >= 2 or max(balances) <= -2


def _weight(costs: Costs, high: int, low: int) -> int:
    """Pack the costs into one exact integer. It is negative, because the library seeks the greatest weight."""
    total = 0
    # The last term leaves one best matching, so a resumed run pairs alike with any version of the library.
    for cost in (*costs, seeded_number(0, "table", high, low)):
        total = (total << _COST_BITS) + cost
    return -total
