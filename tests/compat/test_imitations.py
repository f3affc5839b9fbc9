"""The `like` keys, as the core resolves them."""

import subprocess
import sys

import pytest

from arbiter.config.tables.refereeing import Adjudication
from arbiter.engines.search import Search
from arbiter.play.adjudication import adjudicator_class
from arbiter.protocol.search import Info, Score


@pytest.mark.parametrize(
    ("like", "bounds", "expected"),
    [
        (None, False, Info(Score(30), 8, nodes=400, time_ms=12, pv="e2e4")),
        (None, True, Info(Score(mate=10), 9, nodes=400, time_ms=12, pv="g2g4")),
        ("cutechess", False, Info(Score(mate=10), 10, nodes=400, time_ms=12, pv="g2g4")),
        ("cutechess", True, Info(Score(mate=10), 10, nodes=400, time_ms=12, pv="g2g4")),
        ("fastchess", False, Info(Score(30), 8, nodes=200, time_ms=12, pv="e2e4")),
        ("fastchess", True, Info(Score(mate=10), 9, nodes=400, time_ms=12, pv="g2g4")),
    ],
)
def test_each_reading_of_a_search(like, bounds, expected):
    lines = [
        "info depth 7 score cp 10 nodes 100 pv d2d4",
        "info depth 8 multipv 1 score cp 30 nodes 200 pv e2e4",
        "info depth 8 multipv 2 score cp -70 nodes 250 pv a2a3",
        "info depth 9 score mate 10 lowerbound nodes 300 pv g2g4",
        "info depth 10 currmove g2g4",
        "info nodes 400 time 12",
    ]
    settings = Adjudication(like=like, bound_scores=bounds)
    assert Search(infos=lines).summary(adjudicator_class(settings).score_reading(settings)) == expected


@pytest.mark.parametrize(("key", "loaded"), [("", False), ('like = "fastchess"', True)])
def test_only_a_like_key_loads_compat(tmp_path, key, loaded):
    players = "".join(f'[[players]]\nname = "{name}"\nbuiltin = "random"\n' for name in "ab")
    (tmp_path / "run.toml").write_text(
        f"[time]\nnodes = 1\n[match]\ngames = 1\n[adjudication]\nmax_moves = 1\n{key}\n{players}"
    )
    code = "import sys, arbiter.cli.main as m; assert not m.main(); print('arbiter.compat' in sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code, "run", "run.toml"], cwd=tmp_path, capture_output=True, check=True
    )
    assert done.stdout.split()[-1].decode() == str(loaded)
