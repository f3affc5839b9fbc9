import math
import random

import pytest

from arbiter.play.spec import GameKey
from arbiter.reports.text import render_report
from arbiter.rules.outcome import Ending
from arbiter.stats.outliers import outliers, upper_tail
from arbiter.store.summary import GameSummary
from arbiter.tournament.report import build_report
from arbiter.tournament.scoring.scoreboard import Scoreboard

RESULTS = ("0-1", "1/2-1/2", "1-0")
EVEN = [(2, 0), (1, 1), (1, 1), (0, 0), (2, 2), (1, 2), (1, 0)]


def report_of(workers, *, flag_falls=(), opponents=None):
    """`workers` gives each one's pairs, as dev's half points in the two games."""
    opponents = opponents or {}
    scoreboard, pair = Scoreboard(["dev", *dict.fromkeys(["base", *opponents.values()])]), 0
    for worker, pairs in workers.items():
        other = opponents.get(worker, "base")
        for index, (first, second) in enumerate(pairs):
            ending = Ending.TIME if worker in flag_falls and index < 10 else Ending.ADJUDICATION
            games = [("dev", other, RESULTS[first], ending), (other, "dev", RESULTS[2 - second], Ending.ADJUDICATION)]
            for leg, game in enumerate(games):
                facts = dict(zip(("white", "black", "result", "ending"), game, strict=True))
                key = GameKey(0, 0, pair, leg)
                scoreboard.add(GameSummary(key=key, number=2 * pair + leg + 1, worker=worker, **facts))
            pair += 1
    return build_report("", scoreboard, None)


def flagged(report):
    return {row.name: row.stands_out for row in report.workers if row.stands_out}


@pytest.mark.parametrize("counts", [(4, 4, 4, 8), (3, 10, 4, 100), (60, 100, 500, 1000), (9, 10, 995, 2000)])
def test_the_tail_is_the_hypergeometric_one(counts):
    hits, trials, all_hits, total = counts
    ways = sum(math.comb(all_hits, k) * math.comb(total - all_hits, trials - k) for k in range(hits, trials + 1))
    assert upper_tail(*counts) == pytest.approx(ways / math.comb(total, trials))


@pytest.mark.parametrize("workers", [2, 100])
def test_false_alarms_stay_within_the_level_however_many_workers(workers):
    generator, alarms = random.Random(1), 0
    for _ in range(200):
        sizes = [generator.choice((1, 10, 60)) for _ in range(workers)]
        table = {str(x): (sum(generator.random() < 0.3 for _ in range(size)), size) for x, size in enumerate(sizes)}
        alarms += bool(outliers([table], 0.05, two_sided=True))
    assert alarms <= 10


def test_the_odd_worker_is_named_and_not_those_it_outweighs():
    report = report_of({"a": EVEN * 20, "b": EVEN * 20, "odd": [(0, 0)] * 5000, "slow": EVEN * 20}, flag_falls=["slow"])
    assert flagged(report) == {"odd": ("results",), "slow": ("time-losses",)}
    lines = [line.split() for line in render_report(report).splitlines()]
    assert ["odd", "10000", "0", "0", "10000", "0", "results"] in lines
    assert ["slow", "280", "80", "120", "80", "10", "time-losses"] in lines


def test_of_two_workers_that_disagree_both_are_named():
    assert set(flagged(report_of({"a": EVEN * 20, "b": [(2, 2)] * 100}))) == {"a", "b"}


def test_a_weaker_opponent_is_not_the_workers_fault():
    assert flagged(report_of({"a": EVEN * 20, "b": [(2, 2)] * 100}, opponents={"b": "weak"})) == {}


def test_many_workers_fit_the_screen():
    text = render_report(report_of({f"w{number}": EVEN for number in range(100)}))
    assert "Of 100 workers, 0 stood out." in text
    assert "w7" not in text


def test_a_local_run_has_no_table_of_workers():
    report = report_of({"": EVEN})
    assert report.workers == ()
    assert "orker" not in render_report(report)
