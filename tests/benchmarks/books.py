"""Time to the first opening, and peak memory, for books of 2.5 million lines and for a small one.

Run it with no arguments, on Linux or macOS. Each book is opened in a process of its own.
"""

import gzip
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import chess

LINES = 2_500_000
MEASURE = """
import resource, sys, time
import chess, arbiter.play.spec
began = time.perf_counter()
from arbiter.config.tables.openings import Openings
from arbiter.tournament.openings import open_book
book = open_book(Openings(file=sys.argv[1], order="random"), "standard", 1)
book.opening(0)
first = time.perf_counter()
book.check(50_000)
checked = time.perf_counter()
megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
print(f"{book.size:>9} entries  first {first - began:6.3f} s  check {checked - first:6.3f} s  {megabytes:3.0f} MB")
"""


def random_boards(count, plies):
    lots = random.Random(1)
    while count:
        board = chess.Board()
        while board.ply() < plies and not board.is_game_over():
            board.push(lots.choice(list(board.legal_moves)))
        count -= 1
        yield board


def as_pgn(board):
    tags = "".join(f'[{name} "?"]\n' for name in ("Event", "Site", "Date", "Round", "White", "Black"))
    return f'{tags}[Result "*"]\n\n{chess.Board().variation_san(board.move_stack)} *\n\n'


def main():
    boards = list(random_boards(100, plies=16))
    epd = "".join(f"{board.fen()}\n" for board in boards).encode()
    pgn = "".join(map(as_pgn, boards)).encode()
    books = [("huge.epd", epd, LINES), ("huge.epd.gz", epd, LINES), ("huge.pgn", pgn, LINES), ("small.pgn", pgn, 1000)]
    with tempfile.TemporaryDirectory() as folder:
        for name, text, lines in books:
            path = Path(folder, name)
            with gzip.open(path, "wb", compresslevel=1) if name.endswith(".gz") else path.open("wb") as file:
                for _ in range(lines // text.count(b"\n")):
                    file.write(text)
            print(f"{name:<12}{path.stat().st_size / 1e6:6.1f} MB", end="", flush=True)
            subprocess.run([sys.executable, "-c", MEASURE, str(path)], check=True)
            path.unlink()


if __name__ == "__main__":
    main()
