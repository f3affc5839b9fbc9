"""Measures what a tune's parameters cost the arbiter: processor time and bytes for a game, and the time to resume.

    python -m tests.benchmarks.tune [GAMES]

The games are refereed in this process, whose own processor time is counted, and not the engines'. Each figure is the
difference between a long and a short tune, so that the start does not count.
"""

import sys
import tempfile
import time
from pathlib import Path

from arbiter.reports.from_store import report_from_store
from arbiter.store.database import Store
from tests.support.matches import play_config
from tests.support.tunes import write_tune

_SHORT = 16


def costs(count, pairs, games):
    with tempfile.TemporaryDirectory() as folder:
        text = "".join(f"P{index}, int, 500, 0, 1000, 20, 0.002\n" for index in range(count))
        path = write_tune(Path(folder), text, count=count, games=games, pairs=pairs)
        began = time.process_time()
        play_config(path)
        played = time.process_time()
        with Store.read(path.with_suffix(".sqlite")) as store:
            report_from_store(store)
        sizes = (path.with_suffix(suffix).stat().st_size for suffix in (".sqlite", ".pgn"))
        return 1000 * (played - began), 1000 * (time.process_time() - played), *sizes


def main(games):
    costs(2, 1, 2)  # This pays for the imports.
    print("parameters  pairs  ms a game  ms to replay  store bytes  PGN bytes")
    for count, pairs in ((2, 8), (1000, 8), (1000, 1)):
        long, short = costs(count, pairs, games + _SHORT), costs(count, pairs, _SHORT)
        play, replay, store, pgn = ((more - less) / games for more, less in zip(long, short, strict=True))
        print(f"{count:10}  {pairs:5}  {play:9.2f}  {replay:12.3f}  {store:11.0f}  {pgn:9.0f}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 320)
