"""The matching behind a Swiss round, and where and how often rounds are paired."""

import random
import threading
from itertools import combinations

import networkx
import pytest

from arbiter.config.load import load_config
from arbiter.reports.from_store import report_from_store
from arbiter.tournament.run import open_run
from arbiter.tournament.schedules import swiss
from arbiter.tournament.schedules.matching import cheapest_perfect_matching
from tests.support.matches import play_config, write_config


@pytest.mark.parametrize("highest_cost", [3, 100, 2**600], ids=["ties", "small", "huge"])
def test_the_matching_is_as_cheap_as_that_of_networkx(highest_cost):
    lots = random.Random(1)
    for _ in range(150):
        size, density = 2 * lots.randint(1, 14), lots.choice([0.15, 0.3, 0.8])
        # Cheap edges within groups of odd size force blossoms, as score groups do.
        groups = [lots.randrange(5) for _ in range(size)]
        costs = {
            (one, other): lots.randrange(highest_cost) * (1 + abs(groups[one] - groups[other]))
            for one, other in combinations(range(size), 2)
            if lots.random() < density
        }
        graph = networkx.Graph()
        graph.add_weighted_edges_from((*edge, -cost) for edge, cost in costs.items())
        best = [tuple(sorted(edge)) for edge in networkx.max_weight_matching(graph, maxcardinality=True)]
        pairs = cheapest_perfect_matching(size, [(*edge, cost) for edge, cost in costs.items()])
        if 2 * len(best) < size:
            assert pairs is None
        else:
            assert sorted(vertex for pair in pairs for vertex in pair) == list(range(size))
            assert sum(map(costs.get, pairs)) == sum(map(costs.get, best))


def test_each_round_is_paired_once_and_off_the_loop(tmp_path, monkeypatch):
    threads, pair_round = [], swiss.pair_round

    def noted(entries):
        threads.append(threading.current_thread())
        return pair_round(entries)

    monkeypatch.setattr(swiss, "pair_round", noted)
    path = write_config(tmp_path, *[{"builtin": "random"}] * 3, match={"format": "swiss", "rounds": 3})
    assert len(play_config(path).records) == 3
    with open_run(load_config(path)) as run:
        assert run.finished
        assert report_from_store(run.saved.store).standings == run.report().standings
        assert [row.points for row in run.schedule.standings()] == [2, 2, 2]
    assert len(threads) == 3
    assert threading.current_thread() not in threads
