"""The extension reads a search's last lines as Python does, or leaves them to Python."""

import random

import pytest

from arbiter.compat.cutechess.adjudication import CutechessAdjudicator
from arbiter.compat.fastchess.adjudication import FastchessAdjudicator
from arbiter.config.tables.refereeing import Adjudication
from arbiter.engines.search import LAST_EXACT_SCORE, LAST_SCORE, Search
from arbiter.protocol.search import Info, Score
from tests.support.boards import use_board

READINGS = [
    LAST_EXACT_SCORE,
    LAST_SCORE,
    CutechessAdjudicator.score_reading(Adjudication()),
    FastchessAdjudicator.score_reading(Adjudication()),
]
FIELDS = [
    "seldepth 12", "multipv 1", "nodes 123456789012", "nps 0", "hashfull 3", "tbhits 0", "time 24", "wdl 1 900 99",
    "upperbound", "lowerbound", "score mate -3", "score mate 0", "depth 007",
]  # fmt: skip
ODD_WORDS = [
    "", "", "\t", "\r", "\0", "é", "-", "-0", "-7", "+5", "0", "2", "9" * 18, "9" * 19, "1.5", "pv", "string", "cp",
    "depth", "multipv", "currmove", "info", "e2e4", "e7e8q", "e7e8k", "Nf3", "P@e4", "nodes",
]  # fmt: skip


@pytest.fixture
def last_reports(monkeypatch):
    use_board("compiled", monkeypatch)
    from arbiter.rules.boards._compiled import last_reports

    return last_reports


def random_line(rng):
    fields = [f"depth {rng.randrange(30)}", f"score cp {rng.randint(-999, 999)}", *rng.sample(FIELDS, rng.randrange(7))]
    rng.shuffle(fields)
    words = " ".join(["info", *fields, *["pv", "e2e4", "a7a8q", "g1f3"][: rng.randrange(5)]]).split()
    while rng.random() < 0.3:
        place = rng.randint(0, len(words))
        words[place : place + rng.randrange(2)] = [rng.choice(ODD_WORDS)]
    return " ".join(words) + rng.choice(["\n", "\n", "\r\n", " \n"])


def test_reads_back_to_the_last_exact_score(last_reports):
    output = (
        b"info string not needed\n"
        b"info depth 7 score mate -2 time 9 nodes 50 pv c3d5 b8c6 \r\n"
        b"info depth 8 seldepth 9 multipv 1 score cp 30 upperbound nodes 60 nps 70 hashfull 3 tbhits 1 time 24 pv c3d5"
        b"\n"
    )
    assert last_reports(output, Info, Score) == [
        Info(Score(30), 8, 9, 60, 70, 24, 3, 1, "c3d5", "upperbound"),
        Info(Score(0, -2), depth=7, nodes=50, time_ms=9, pv="c3d5 b8c6"),
    ]
    assert last_reports(output + b"info nodes 70\n", Info, Score) is None
    assert last_reports(b"\n", Info, Score) is None
    assert last_reports(bytearray(), Info, Score) == []


def test_every_reading_gives_the_same_with_and_without_it(last_reports):
    rng, read = random.Random(1), 0
    for _ in range(4000):
        output = "".join(random_line(rng) for _ in range(rng.randint(1, 4))).encode()
        search = Search(output, for_opponent=rng.random() < 0.2)
        read += last_reports(output, Info, Score) is not None
        for reading in READINGS:
            assert search.summary(reading, last_reports) == search.summary(reading), output
    assert 2000 < read < 3800
