"""The speed and memory of training data: python -m tests.benchmarks.training_data [GAMES]

Each figure is the processor time of a whole `arbiter export`, with its start. Games have 120 plies, 8 from the book.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from msgspec.structs import replace

from arbiter.config.tables.output import Output
from arbiter.formats.pgn.writer import render
from arbiter.play.spec import GameKey
from arbiter.rules.variant import STANDARD
from tests.support.matches import ARBITER
from tests.support.training import scored_game, write_store

FORMATS = "viriformat", "bulletformat", "bullet-text", "binpack"
FEN = "rnbqkb1r/pp2pppp/3p1n2/8/3NP3/2N5/PPP2PPP/R1BQKB1R b KQkq - 2 5"


def write_inputs(folder, count):
    games = [scored_game(seed, STANDARD, None, 120, book=8, odd_share=0) for seed in range(50)]
    write_store(folder / "store", (replace(games[n % 50], key=GameKey(0, 0, n, 0)) for n in range(count)))
    texts = [render(game, Output()) for game in games]
    from_fen = [render(scored_game(seed, STANDARD, FEN, 112, book=0, odd_share=0), Output()) for seed in range(50)]
    with open(folder / "PGN", "w") as plain, open(folder / "PGN with FENs", "w") as with_fens:
        for n in range(count):
            plain.write(texts[n % 50])
            # No two games have the same FEN, so that none is found in a cache.
            with_fens.write(from_fen[n % 50].replace(FEN, f"{FEN[:-1]}{n + 5}"))


def measure(source, format_name):
    command = [*ARBITER, "export", source, "--format", format_name, "--out", source.with_name("out"), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        positions = json.load(process.stdout)["positions"]
        usage = os.wait4(process.pid, 0)[2]
    speed, size = positions / (usage.ru_utime + usage.ru_stime), source.with_name("out").stat().st_size / positions
    memory = usage.ru_maxrss >> 10
    print(f"{source.name:14}{format_name:13}{speed:8,.0f} positions/s, {size:4.1f} bytes each, in {memory} MiB")


if __name__ == "__main__":
    if sys.argv[2:]:  # A child's peak of memory starts at its parent's, so the inputs are made in another process.
        write_inputs(Path(sys.argv[2]), int(sys.argv[1]))
        sys.exit()
    with tempfile.TemporaryDirectory() as name:
        subprocess.run([sys.executable, "-m", __spec__.name, *(sys.argv[1:] or ["20000"]), name], check=True)
        for each in ("store", "PGN", "PGN with FENs"):
            for format_name in FORMATS:
                measure(Path(name, each), format_name)
