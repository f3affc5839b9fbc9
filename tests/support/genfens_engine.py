"""The mock engine, with OpenBench's `genfens` command. The last word of that command may name a misdeed."""

import os
import random
import runpy
import sys
import time

import chess

if sys.argv[-1] != "quit":
    runpy.run_path(os.path.join(os.path.dirname(__file__), "mock_engine.py"))
    sys.exit()

_, count, _, seed, _, _, *extra = sys.argv[-2].split()
draws = random.Random(None if extra == ["unseeded"] else int(seed))
print("An engine's banner", flush=True)
for number in range(int(count)):
    if number == 2 and extra == ["hang"]:
        time.sleep(120)
    if number == 2 and extra == ["crash"]:
        print("out of cheese", file=sys.stderr, flush=True)
        os._exit(7)
    while extra == ["flood"]:
        sys.stdout.buffer.write(b"\xff\x1b[31m noise\n" * 1000)
    board = chess.Board()
    for _ in range(3):
        board.push(draws.choice(sorted(board.legal_moves, key=chess.Move.uci)))
    print("info string genfens", "not/a/fen" if extra == ["garbage"] else board.fen(), flush=True)
