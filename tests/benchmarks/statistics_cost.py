"""What the scoreboard and a report cost: python tests/benchmarks/statistics_cost.py"""

import random
import tempfile
import time

from arbiter.config.tables.sprt import Sprt
from arbiter.play.spec import GameKey
from arbiter.reports.from_pgn import report_from_pgn
from arbiter.rules.outcome import Ending
from arbiter.store.summary import GameSummary
from arbiter.tournament.scoring.scoreboard import Scoreboard

GAMES = 20_000
RESULTS = ("1-0", "1/2-1/2", "1/2-1/2", "0-1")
MOVES = "".join(f"{number}. Nf3 {{+0.13/12 0.29s}} Nf6 {{-0.17/15 0.30s}}\n" for number in range(1, 61))


def time_scoreboard(label, sprt):
    dice = random.Random(1)
    sides = (("a", "b"), ("b", "a"))
    games = [
        GameSummary(
            key=GameKey(0, 0, index // 2, index % 2),
            number=index,
            white=sides[index % 2][0],
            black=sides[index % 2][1],
            result=dice.choice(RESULTS),
            ending=Ending.TIME,
        )
        for index in range(GAMES)
    ]
    scoreboard = Scoreboard("ab", sprt)
    start = time.process_time()
    for game in games:
        scoreboard.add(game)
    print(f"scoreboard, {label}: {(time.process_time() - start) / GAMES * 1e6:.1f} microseconds a game")


def time_pgn(players):
    dice = random.Random(1)
    with tempfile.TemporaryFile() as file:
        for index in range(GAMES):
            white, black = dice.sample(range(players), 2)
            result = dice.choice(RESULTS)
            tags = {"Event": "?", "Site": "?", "Date": "?", "Round": index // 2, "White": white, "Black": black}
            header = "".join(f'[{tag} "{value}"]\n' for tag, value in {**tags, "Result": result}.items())
            file.write(f"{header}\n{MOVES}{result}\n\n".encode())
        megabytes = file.tell() / 1e6
        file.seek(0)
        start = time.process_time()
        report_from_pgn(file, "games")
        print(f"report, {players} players, {GAMES} games, {megabytes:.0f} MB: {time.process_time() - start:.1f} s")


if __name__ == "__main__":
    never = {"alpha": 1e-99, "beta": 1e-99}  # So that no verdict cuts the work short.
    time_scoreboard("no test", None)
    time_scoreboard("logistic", Sprt(0, 5, model="logistic", **never))
    time_scoreboard("normalized 0 to 5", Sprt(0, 5, **never))
    time_scoreboard("normalized -1.75 to 0.25", Sprt(-1.75, 0.25, **never))
    for players in (2, 100, 10_000):
        time_pgn(players)
