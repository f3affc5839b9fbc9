"""How long the page's views take to appear, on a run of 100,000 synthetic games.

python -m tests.benchmarks.web_page
"""

import random
import tempfile
import time
from pathlib import Path

from msgspec.structs import replace

from arbiter.play.spec import GameKey
from arbiter.rules.outcome import Ending, Outcome
from arbiter.store.database import Store
from arbiter.store.pgn_file import PgnMark
from arbiter.store.summary import summarize
from tests.support.browser import Visitor, chromium
from tests.support.matches import arbiter, play_config, start_arbiter, write_config


def long_run(folder, games):
    """One pair is played, and copied with results by lot. The SPRT is too fine to end early."""
    players = [{"name": name, "builtin": "random"} for name in ("dev", "base")]
    tables = {"sprt": {"elo0": 0, "elo1": 0.1}, "adjudication": {"max_moves": 5}}
    pair = play_config(write_config(folder, *players, match={"games": 2}, **tables)).records
    outcomes = [Outcome(Ending.ADJUDICATION, True), Outcome(Ending.ADJUDICATION, False), Outcome(Ending.REPETITION)]
    lots = random.Random(1)
    copies = (
        replace(pair[index % 2], key=GameKey(0, 0, *divmod(index, 2)), number=index + 1, outcome=lots.choice(outcomes))
        for index in range(2, games)
    )
    with Store.open(str(folder / "match.sqlite")) as store:
        store.save((record, summarize(record)) for record in copies)
        store.save(pgn=replace(store.get("pgn", PgnMark), last_id=games))  # Or the run would first write their PGN.
    return write_config(folder, *players, match={"games": games}, **tables)


def timed(name, step):
    started = time.perf_counter()
    step()
    print(f"{name:<34}{time.perf_counter() - started:6.2f} s", flush=True)


def main(games):
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        process = start_arbiter("run", long_run(Path(folder), games), "--watch")
        try:
            link = next(line for line in process.stdout if line.startswith("Watch: ")).split()[1]
            visitor = Visitor(browser, "data:,")
            page, total = visitor.page, f"{games:,} games"
            timed("overview, with its plots", lambda: (page.goto(link), visitor.sees(total, ".course")))
            timed("list of games", lambda: (visitor.follow("Games"), visitor.sees(total, ".pager")))
            draws = page.locator("[name=result]")
            timed("a filter", lambda: (draws.select_option("1/2-1/2"), visitor.sees("33,", ".pager")))
            timed("one game", lambda: (page.locator(".whole-row").first.click(), visitor.sees("Draw", ".outcome")))
        finally:
            process.terminate()
            process.communicate()
        timed("report --html", lambda: arbiter("report", "match.sqlite", "--html", "r.html", cwd=folder, check=True))


if __name__ == "__main__":
    main(100_000)
