"""Compares `arbiter ratings` with Ordo on made-up games: time, memory, ratings, intervals and confidences.

python tests/benchmarks/ratings.py [--ordo PATH] [--games N] [--players N] [--plies N]

Both fit White's advantage and the draw rate, on Ordo's scale. Ordo gets its intervals from 100 simulations. It needs a
Unix, which tells the processor time and the peak memory of each.
"""

import argparse
import csv
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def write_games(path, games, players, plies, reach, seed=1):
    """Write games between players up to `reach` places apart. White is worth 30 Elo, and equals draw half the time."""
    lots = random.Random(seed)
    strengths = sorted(lots.gauss(0, 200) for _ in range(players))
    squares = [f"{file}{rank}" for file in "abcdefgh" for rank in range(1, 9)]
    lines = [
        " ".join(f"{ply // 2 + 1}. " * (1 - ply % 2) + f"N{lots.choice(squares)}" for ply in range(plies))
        for _ in range(1000)
    ]
    with open(path, "w", encoding="ascii") as file:
        for number in range(1, games + 1):
            white = lots.randrange(players)
            black = lots.randrange(max(white - reach, 0), min(white + reach, players - 1))
            black += black >= white
            expected = 1 / (1 + 10 ** ((strengths[black] - strengths[white] - 30) / 400))
            lot = lots.random()
            result = "1-0" if lot < expected**2 else "0-1" if lot > 1 - (1 - expected) ** 2 else "1/2-1/2"
            file.write(
                f'[Event "List"]\n[Site "?"]\n[Date "2026.01.01"]\n[Round "{number}"]\n[White "Engine {white}"]\n'
                f'[Black "Engine {black}"]\n[Result "{result}"]\n\n{lots.choice(lines)} {result}\n\n'
            )


def measure(name, command, output):
    start = time.perf_counter()
    with open(output, "wb") as file:
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=file).pid, 0)
    if status:
        sys.exit(f"{name} failed")
    wall, processor = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    print(f"{name}: {wall:.1f} s, {processor:.1f} s of processor time, {usage.ru_maxrss / 1024:.0f} MB", flush=True)


def compare(ours, theirs):
    pairs = [(player, theirs[player["name"]]) for player in ours if player["elo95"]]
    print(f"ratings differ by {max(abs(own['elo'] - float(peer['RATING'])) for own, peer in pairs):.2f} Elo at most")
    ratios = [own["elo95"] / float(peer["ERROR"]) for own, peer in pairs]
    print(f"margins are {statistics.median(ratios):.2f} of Ordo's ({min(ratios):.2f} to {max(ratios):.2f})")
    gaps = [
        abs(100 * own["better_than_next"] - float(peer["CFS(%)"])) for own, peer in pairs if own["better_than_next"]
    ]
    print(f"confidences differ by {statistics.mean(gaps):.1f} points on average, and {max(gaps):.1f} at most")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ordo", help="the path of Ordo; without it, only our side is measured")
    parser.add_argument("--games", type=int, default=1_000_000)
    parser.add_argument("--players", type=int, default=3000)
    parser.add_argument("--plies", type=int, default=20, help="the length of each game")
    parser.add_argument("--reach", type=int, default=3000, help="how many places apart two opponents may be")
    parser.add_argument("--simulations", default="100")
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        games, ours, theirs = (Path(name, each) for each in ("games.pgn", "ours.json", "ordo.csv"))
        write_games(games, flags.games, flags.players, flags.plies, flags.reach)
        settings = ["--white-advantage", "auto", "--scale", "202", "--average", "2300", "--json"]
        measure("arbiter", [sys.executable, "-m", "arbiter", "ratings", games, *settings], ours)
        if flags.ordo:
            command = [flags.ordo, "-q", "-W", "-D", "-J", "-N2", "-s", flags.simulations, "-p", games, "-c", theirs]
            measure("Ordo", command, os.devnull)
            with open(theirs, encoding="ascii") as file:
                compare(json.loads(ours.read_bytes())["ratings"], {row["PLAYER"]: row for row in csv.DictReader(file)})


if __name__ == "__main__":
    main()
