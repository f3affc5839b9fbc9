"""Pairing one Swiss round.

The wishes for a round conflict: no rematches, balanced colours, equal scores. So every possible table gets `Costs`, and
the round is the perfect matching with the least total cost. The costs are packed into one integer in such a way that a
more important kind always outweighs any amount of the less important ones. A bye is a table against a dummy.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from arbiter.tournament.schedules.matching import cheapest_perfect_matching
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
    # A large field first tries opponents near the ideal one alone, which leaves far fewer tables to weigh.
    tables = _match(ranking, nearby_only=True) if len(ranking) > _SMALL_FIELD else None
    tables = tables or _match(ranking, nearby_only=False)
    assert tables is not None
    with_bye = ranking[tables.pop(0)[1]] if len(ranking) % 2 else None
    return [(ranking[high], ranking[low]) for high, low in tables], with_bye


def _match(ranking: list[SwissPlayer], *, nearby_only: bool) -> list[tuple[int, int]] | None:
    """Return the best tables as places in the ranking, the bye first, or None if they cannot seat everybody."""
    shift = len(ranking) % 2  # The dummy is vertex 0, if there is one.
    candidates = _candidates(ranking, nearby_only=nearby_only)
    edges = ((high + shift, low + shift, _packed(costs, high, low)) for high, low, costs in candidates)
    pairs = cheapest_perfect_matching(len(ranking) + shift, edges)
    return pairs and [(high - shift, low - shift) for high, low in pairs]


def _candidates(ranking: list[SwissPlayer], *, nearby_only: bool) -> Iterator[tuple[int, int, Costs]]:
    """Yield each possible table, as two places in the ranking and its costs."""
    group_sizes = Counter(entry.half_points for entry in ranking)
    for high, low in _places(ranking, group_sizes, _NEARBY_PLACES if nearby_only else len(ranking)):
        one, other = ranking[high], ranking[low]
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


def _places(ranking: list[SwissPlayer], group_sizes: Counter[int], reach: int) -> Iterator[tuple[int, int]]:
    """Yield each two places whose distance is within `reach` of one that may be ideal."""
    for high, entry in enumerate(ranking):
        ideals = high + 1, high + group_sizes[entry.half_points] // 2
        lows = {low for ideal in ideals for low in range(ideal - reach, ideal + reach + 1)}
        yield from ((high, low) for low in sorted(lows) if high < low < len(ranking))


def _forces_colour_imbalance(one: SwissPlayer, other: SwissPlayer) -> bool:
    """Whether one of them would come to have one colour three times more than the other."""
    balances = one.colour_balance, other.colour_balance
    return min(balances) >= 2 or max(balances) <= -2


def _packed(costs: Costs, high: int, low: int) -> int:
    """Pack the costs into one exact integer."""
    total = 0
    # The last term leaves one best matching, so the pairings do not depend on how it is found.
    for cost in (*costs, seeded_number(0, "table", high, low)):
        total = (total << _COST_BITS) + cost
    return total
