"""How many games a coordinator takes in, and how fast a cluster plays beside a local run. For POSIX.

    python -m tests.benchmarks.cluster [--intake GAMES] [--games GAMES] [--engine PROGRAM]

Both parts run `arbiter run` against a real `dask scheduler` and two `dask worker` processes on this machine.
Synthetic workers load this file, which answers every game at once with the same moves.
"""

import argparse
import os
import platform
import random
import subprocess
import tempfile
import time
from pathlib import Path

import chess
import psutil
from msgspec.structs import replace

from arbiter.hosts.processors import usable_cpus
from arbiter.hosts.workers.messages import Done, Play
from arbiter.play.record import GameRecord, MoveRecord, PlayerRecord, ScoreRecord, SearchRecord
from arbiter.rules.outcome import Ending, Outcome
from arbiter.store.database import Store
from tests.hosts.cluster.rig import DaskCluster
from tests.support.matches import ARBITER, write_config
from tests.support.needs import program

ROOT = Path(__file__).parents[2]
PLIES = 130
GAME_S = {"1+0.01": 3, "10+0.1": 30, "60+0.6": 180}  # Assumed, for the calculation alone.
CORES = 10_000


def canned_moves():
    lots, board, moves = random.Random(1), chess.Board(), []
    while len(moves) < PLIES:
        move = lots.choice(sorted(board.legal_moves, key=chess.Move.uci))
        info = SearchRecord(ScoreRecord(lots.randint(-200, 200)), 14, 20, lots.randint(10**4, 10**6), 10**6, 120)
        moves.append(MoveRecord(move.uci(), board.san_and_push(move), lots.randint(10**7, 10**9), 5 * 10**9, info))
    return moves, board.fen()


def dask_setup(worker):
    """Called by `dask worker --preload`."""
    from arbiter.hosts.cluster import worker_session

    moves, fen = canned_moves()
    duration_ns = int(os.environ["SYNTHETIC_GAME_NS"])

    class SyntheticReferee:
        def __init__(self, watch): ...
        def hang_up(self): ...
        def close(self): ...

        def ask(self, order, on_event, wanted):
            if not isinstance(order, Play):
                return Done()
            spec = order.spec
            white, black = (PlayerRecord(player.name, player.time) for player in (spec.white, spec.black))
            outcome = Outcome(Ending.ADJUDICATION, (True, None, False)[spec.seed % 3])
            # Each game must differ from the others, but its first moves must be legal, as they name its opening.
            played = [*moves[:-1], replace(moves[-1], uci=f"{spec.number}")]
            started_ms = time.time_ns() // 10**6
            record = GameRecord(
                key=spec.key,
                number=spec.number,
                white=white,
                black=black,
                opening=spec.opening,
                moves=played,
                outcome=outcome,
                final_fen=fen,
                started_ms=started_ms,
                duration_ns=duration_ns,
            )
            return Done(record=record)

    worker_session.RefereeProcess = SyntheticReferee


def cpu_s(pid):
    return sum(psutil.Process(pid).cpu_times()[:2])


def intake(folder, games, game_ns, threads):
    """Games a second, and the coordinator's and scheduler's CPU seconds a game, from 10% of the games to 90%."""
    folder.mkdir()
    with DaskCluster(folder, environment={"SYNTHETIC_GAME_NS": str(game_ns), "PYTHONPATH": str(ROOT)}) as rig:
        for name in ("one", "two"):
            rig.worker(name, "--no-nanny", "--preload", "tests.benchmarks.cluster", threads=threads)
        rig.await_workers(2)
        players = [{"name": name, "builtin": "random"} for name in ("dev", "base")]
        tables = {"match": {"games": games}, "sprt": {"elo0": -0.01, "elo1": 0.01}, "cluster": {"address": rig.address}}
        marks, seen, first, last = [], 0, games // 10, games - games // 10
        with subprocess.Popen([*ARBITER, "run", write_config(folder, *players, **tables)], stdout=-1) as run:
            for line in run.stdout:
                if line.startswith(b"Game ") and (seen := seen + 1) in (first, last):
                    marks.append((time.monotonic(), cpu_s(run.pid), cpu_s(rig.scheduler.pid)))
        assert (run.returncode, seen) == (0, games)
    wall_s, coordinator_s, scheduler_s = ((end - start) / (last - first) for start, end in zip(*marks, strict=True))
    return 1 / wall_s, coordinator_s, scheduler_s


def match(folder, engine, games, **tables):
    """Games a minute, moves a second and nodes a second, all over the whole command's time; and time losses."""
    players = [{"name": name, "command": engine} for name in ("a", "b")]
    tables |= {
        "time": {"control": "1+0.01"},
        "adjudication": {"max_moves": 60},  # Games of like length, so that few are needed.
        "openings": {"file": str(ROOT / "configs" / "books" / "classics.epd")},
        "match": {"games": games, "concurrency": len(usable_cpus())},
    }
    began_s = time.monotonic()
    subprocess.run([*ARBITER, "run", write_config(folder, *players, **tables)], stdout=subprocess.DEVNULL, check=True)
    wall_s = time.monotonic() - began_s
    with Store.open(str(folder / "match.sqlite")) as store:
        records = list(store.records_with(range(1, store.count() + 1)))
    moves = [move for record in records for move in record.moves if move.spent_ns is not None]
    nodes = sum(move.info.nodes or 0 for move in moves if move.info)
    flag_falls = sum(record.outcome.ending == Ending.TIME for record in records)
    return 60 * len(records) / wall_s, len(moves) / wall_s, nodes / wall_s, flag_falls


def print_intake(folder, games):
    print(f"| Synthetic games of {PLIES} plies | Games a second | Coordinator's CPU a game | Scheduler's CPU a game |")
    print("|---|--:|--:|--:|")
    for label, *case in (("16 pairs a batch", games, 10**6, 16), ("1 pair a batch", games // 4, 30 * 10**9, 32)):
        rate, coordinator_s, scheduler_s = intake(folder / label, *case)
        print(f"| {label} | {rate:,.0f} | {coordinator_s * 1000:.2f} ms | {scheduler_s * 1000:.2f} ms |", flush=True)
    print(f"\n| {CORES:,} cores at | Assumed game | Games a second | Coordinator's core | Scheduler's core |")
    print("|---|--:|--:|--:|--:|")
    for control, game_s in GAME_S.items():
        need = CORES / game_s
        print(f"| {control} | {game_s} s | {need:,.0f} | {need * coordinator_s:.0%} | {need * scheduler_s:.0%} |")


def print_speed(folder, engine, games):
    cores = len(usable_cpus())
    for name in ("local", "cluster"):
        (folder / name).mkdir()
    local = match(folder / "local", engine, games)
    with DaskCluster(folder / "cluster") as rig:
        shares = [threads for threads in (cores - cores // 2, cores // 2) if threads]
        for number, threads in enumerate(shares):
            rig.worker(f"worker-{number}", threads=threads)
        rig.await_workers(len(shares))
        cluster = match(folder / "cluster", engine, games, cluster={"address": rig.address})
    print(f"\n| {games} games at 1+0.01 | Games a minute | Moves a second | Nodes a second | Time losses |")
    print("|---|--:|--:|--:|--:|")
    for label, figures in (("Local", local), ("Cluster", cluster)):
        print("| {} | {:.1f} | {:.1f} | {:,.0f} | {} |".format(label, *figures))
    ratios = " | ".join(f"{theirs / ours:.1%}" for ours, theirs in zip(local[:3], cluster[:3], strict=True))
    print(f"| Cluster over local | {ratios} | |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--intake", type=int, default=20_000, help="synthetic games; 0 leaves that part out")
    parser.add_argument("--games", type=int, default=100, help="real games each way; 0 leaves that part out")
    parser.add_argument("--engine", default="stockfish")
    arguments = parser.parse_args()
    print(f"{len(usable_cpus())} cores, {platform.system()} {platform.machine()}, Python {platform.python_version()}\n")
    with tempfile.TemporaryDirectory() as folder:
        if arguments.intake:
            print_intake(Path(folder), arguments.intake)
        if arguments.games:
            print_speed(Path(folder), program(arguments.engine), arguments.games)


if __name__ == "__main__":
    main()
