"""Which of several workers differ from the others by more than chance explains.

Each worker is compared with all the others by Fisher's exact test, which holds for counts of any size. The level is
divided among all the tests (Bonferroni), so it bounds the chance of any false alarm, however many workers there are.
"""

import math
from collections.abc import Mapping, Sequence

# For each worker, this holds how often something happened, and how often it could have.
Counts = Mapping[str, tuple[int, int]]


def upper_tail(hits: int, trials: int, all_hits: int, all_trials: int) -> float:
    """Compute the chance of at least `hits` among `trials`, drawn without replacement from all."""
    if hits * all_trials <= trials * all_hits:
        return 1.0  # The hits are no more than expected, so this upper bound is good enough.
    misses = all_trials - all_hits
    term = math.exp(_log_choose(all_hits, hits) + _log_choose(misses, trials - hits) - _log_choose(all_trials, trials))
    total = 0.0
    while term > total * 1e-12:
        total += term
        term *= (all_hits - hits) * (trials - hits) / ((hits + 1) * (misses - trials + hits + 1))
        hits += 1
    return min(total, 1.0)


def outliers(tables: Sequence[Counts], level: float, *, two_sided: bool) -> set[str]:
    """Find the workers with too many hits in any table or, if `two_sided`, too few.

    One odd worker makes the others look odd as well, so the oddest is set aside before the rest are judged.
    Where only two differ in a two-sided test, nothing tells which is at fault, and both are named.
    """
    found: set[str] = set()
    tests = sum(len(table) for table in tables if len(table) > 1) * (2 if two_sided else 1)
    for table in tables:
        left = dict(table)
        while len(left) > 1:
            chance, worker = _oddest(left, two_sided)
            if chance * tests >= level:
                break
            found |= set(left) if two_sided and len(left) == 2 else {worker}
            del left[worker]
    return found


def _oddest(table: Counts, two_sided: bool) -> tuple[float, str]:
    all_hits, all_trials = map(sum, zip(*table.values(), strict=True))

    def chance(hits: int, trials: int) -> float:
        fewer = upper_tail(trials - hits, trials, all_trials - all_hits, all_trials) if two_sided else 1.0
        return min(upper_tail(hits, trials, all_hits, all_trials), fewer)

    def distance(hits: int, trials: int) -> float:
        """Measure the distance from the expected hits, which ranks chances that are too small for a float."""
        return abs(hits - trials * all_hits / all_trials) / math.sqrt(trials * (all_trials - trials))

    least, _, worker = min((chance(*counts), -distance(*counts), worker) for worker, counts in table.items())
    return least, worker


def _log_choose(total: int, chosen: int) -> float:
    return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)
