"""What the table of the engines adds to a report: python -m tests.benchmarks.engine_table_cost [GAMES]"""

import sys
import tempfile
import time
from pathlib import Path

import msgspec
from msgspec.structs import replace

from arbiter.config.tables.output import Output
from arbiter.formats.pgn.results import read_results
from arbiter.formats.pgn.writer import render
from arbiter.play.record import MoveRecord, ScoreRecord, SearchRecord
from arbiter.play.spec import GameKey
from arbiter.reports.pgn_searches import SearchReader
from arbiter.store.database import Store
from arbiter.store.summary import summarize
from arbiter.tournament.scoring.searches import SearchTotals
from tests.formats.test_pgn_writer import MATE

MOVE = MoveRecord("g1f3", "Nf3", 290_000_000, 5 * 10**9, SearchRecord(ScoreRecord(13), 12, 20, 300_000, 10**6, 289))
GAME = replace(MATE, moves=[MOVE] * 120)


def timed(work):
    start = time.process_time()
    result = work()
    return result, time.process_time() - start


def time_store(path, games):
    summary = summarize(GAME)
    with Store.open(str(path)) as store:
        store.save([(GAME, replace(summary, key=GameKey(0, 0, *divmod(index, 2)))) for index in range(games)])
        totals, seconds = timed(lambda: SearchTotals.of(store))
        print(f"a store without sums: {seconds:.2f} s")
        store.save(searches=totals)
        seconds = timed(lambda: SearchTotals.of(store))[1]
        print(f"a store with sums: {seconds:.3f} s, and they take {len(msgspec.json.encode(totals))} bytes")
    seconds = timed(lambda: [totals.add(GAME) for _ in range(1000)])[1]
    print(f"adding a game during a run: {seconds * 1000:.0f} microseconds")


def time_pgn(path, games):
    path.write_text(render(GAME, Output(details=("nodes", "nps", "timeleft"))), encoding="utf-8")
    with open(path, "rb") as file:
        (game,), reader = read_results(file, ""), SearchReader()
    seconds = timed(lambda: [reader.add(game) for _ in range(games)])[1]
    print(f"a PGN: {seconds:.2f} s, for {reader.totals.of_player(game.white).games} games read")


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 100_000
    print(f"Processor time for {count} games of 120 plies:")
    with tempfile.TemporaryDirectory() as folder:
        time_store(Path(folder, "games.sqlite"), count)
        time_pgn(Path(folder, "games.pgn"), count)
