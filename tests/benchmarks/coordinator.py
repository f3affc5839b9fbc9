"""How many finished games one coordinator can take in a second. Linux.

    python tests/benchmarks/coordinator.py [--games N] [--concurrency N] [--workers N]

This is `arbiter run` itself, with its store, its PGN, an SPRT and its progress lines. Only the workers differ: each
answers an order at once, with a made-up game of 130 plies that has scores, counters and clocks. They are processes of
their own, so the processor time that is printed is the coordinator's alone, threads and system calls included.
"""

import argparse
import os
import random
import sys
import tempfile
import time
from pathlib import Path

import chess
import msgspec

from arbiter.cli.commands.run import play_config
from arbiter.config.load import load_config
from arbiter.hosts.workers import worker
from arbiter.hosts.workers.messages import Check, Done, Finish, Order, Play
from arbiter.play.record import GameRecord, MoveRecord, PlayerRecord, ScoreRecord, SearchRecord
from arbiter.rules.outcome import Ending, Outcome
from arbiter.store.database import Store

PLIES = 130
# Each side wins as often as the other, and the hypotheses are so close that the test goes on to the last game.
CONFIG = """
players = [{{ name = "A", command = "true" }}, {{ name = "B", command = "false" }}]
match = {{ games = {games}, concurrency = {concurrency}, workers = {workers} }}
time.control = "10+0.1"
sprt = {{ elo0 = -0.1, elo1 = 0.1 }}
log.level = "error"
"""


def made_up_moves(rng):
    board, moves, cp = chess.Board(), [], 0
    while len(moves) < PLIES and (legal := list(board.legal_moves)):
        move, spent_ns, cp = rng.choice(legal), rng.randrange(30, 600) * 10**6 + rng.randrange(10**6), -cp
        cp += rng.randint(-25, 25)
        depth, nps = rng.randint(10, 24), rng.randrange(800_000, 1_200_000)
        counters = nps * spent_ns // 10**9, nps, spent_ns // 10**6, rng.randrange(300), 0
        search = SearchRecord(ScoreRecord(cp), depth, depth + rng.randrange(9), *counters)
        moves.append(MoveRecord(move.uci(), board.san_and_push(move), spent_ns, rng.randrange(10**10), search))
    return moves if len(moves) == PLIES else made_up_moves(rng)


def answer_at_once(connection, games):
    """Take the place of a worker process."""
    rng, orders = random.Random(os.getpid()), connection.makefile("rb")
    while head := orders.read(4):
        order = msgspec.msgpack.decode(orders.read(int.from_bytes(head, "big")), type=Order)
        if isinstance(order, Finish):
            return
        if isinstance(order, Check | Play):
            record = finished_game(order.spec, rng.choice(games), rng) if isinstance(order, Play) else None
            data = msgspec.msgpack.encode(Done(job=order.job, record=record))
            connection.sendall(len(data).to_bytes(4, "big") + data)


def finished_game(spec, moves, rng):
    return GameRecord(
        key=spec.key,
        number=spec.number,
        white=PlayerRecord(spec.white.name, spec.white.time, "Engine 1.0", "Its authors", "/usr/games/engine"),
        black=PlayerRecord(spec.black.name, spec.black.time, "Engine 1.1", "Its authors", "/usr/games/engine"),
        opening=spec.opening,
        moves=moves,
        outcome=Outcome(Ending.ADJUDICATION, rng.choice([True, None, None, False])),
        final_fen=chess.STARTING_FEN,
        started_ms=time.time_ns() // 10**6,
        duration_ns=30 * 10**9,
    )


def measure(folder, games, concurrency, workers):
    """Return the processor time and the wall time of a run."""
    (path := folder / "run.toml").write_text(CONFIG.format(games=games, concurrency=concurrency, workers=workers))
    config = load_config(path)
    with open(folder / "output", "w") as sys.stdout:
        cpu_s, wall_s = time.process_time(), time.perf_counter()
        play_config(config, str(path), fresh=False, json=False, watch=False)
        cpu_s, wall_s = time.process_time() - cpu_s, time.perf_counter() - wall_s
    sys.stdout = sys.__stdout__
    with Store.read(config.output.store) as store:
        assert store.count() == Path(config.output.pgn).read_text().count("[PlyCount ") == games
    return cpu_s, wall_s


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--games", type=int, default=10_000)
    parser.add_argument("--concurrency", type=int, default=256)
    parser.add_argument("--workers", type=int, default=64)
    arguments = parser.parse_args()
    rng = random.Random(1)
    games = [made_up_moves(rng) for _ in range(20)]
    worker.serve = lambda connection: answer_at_once(connection, games)
    with tempfile.TemporaryDirectory() as folder:
        cpu_s, wall_s = measure(Path(folder), arguments.games, arguments.concurrency, arguments.workers)
    count = arguments.games
    print(f"{cpu_s / count * 1000:.3f} ms of processor time a game: {count / cpu_s:.0f} games a second of it")
    print(f"{count / wall_s:.0f} games a second by the clock, on processors that the workers share")


if __name__ == "__main__":
    main()
