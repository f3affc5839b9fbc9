"""Match runners side by side on identical games. Linux; needs cc and Stockfish.

    python tests/benchmarks/speed.py [--cutechess PATH] [--fastchess PATH] [--runs N] [WORKLOAD...]

docs/internals/performance.md describes the workloads. The runners take turns, and medians are printed.
Set ARBITER_NO_EXTENSION=1 to measure the reference board.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

SCRIPTS = Path(sys.executable).parent
STOCKFISH = shutil.which("stockfish", path=os.environ["PATH"] + ":/usr/games")
# Games, games at once, the parrot's settings (None for Stockfish), and the time control.
WORKLOADS = {
    "quiet": (600, 1, {}, "100+0.1"),
    "chatty": (300, 1, {"CHATTY": 1}, "100+0.1"),
    "stockfish": (400, 2, None, "100+0.1"),
    "clock": (10, 1, {"CHATTY": 1, "THINK_US": 2000}, "100+0.1"),
    "crowd": (50, 50, {"THINK_US": 20_000}, "100+0.1"),
    "scramble": (200, 200, {"KEEP_MS": 20}, "0.1+0.1"),
}


def launch(command, folder, parrot):
    """The wall time, the largest process's peak memory, and the parrots' samples."""
    for name in ("samples", "games.pgn", "config.json", "run.sqlite", "games.sqlite", "run.pgn"):
        (folder / name).unlink(missing_ok=True)
    settings = {f"PARROT_{key}": str(value) for key, value in {"FOLDER": folder, **parrot}.items()}
    began_ns = time.monotonic_ns()
    process = subprocess.Popen(command, cwd=folder, env=os.environ | settings, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    wall_s, samples = (time.monotonic_ns() - began_ns) / 1e9, defaultdict(list)
    if status:
        raise SystemExit(f"{command[0]} failed")
    for line in (folder / "samples").read_text().splitlines() if (folder / "samples").exists() else ():
        kind, value = line.split()
        samples[kind].append(int(value) - (began_ns if kind == "go" else 0))
    return wall_s, usage.ru_maxrss / 1024, samples


def flags(runner, folder, games, concurrency, each):
    fastchess = "fastchess" in Path(runner).name
    return [
        runner, "-engine", "name=A", "-engine", "name=B", "-each", "proto=uci", *each,
        "-openings", f"file={folder}/openings.pgn", "format=pgn", "-games", "2", "-repeat", "-rounds", str(games // 2),
        "-concurrency", str(concurrency), *(["-force-concurrency"] if fastchess else []),
        "-pgnout", "file=games.pgn" if fastchess else "games.pgn",
    ]  # fmt: skip


def match_command(runner, workload, folder):
    """The runner's command for a workload. `arbiter run` gets the same match as a config, and also keeps its store."""
    games, concurrency, parrot, control = WORKLOADS[workload]
    if Path(runner).name != "arbiter":
        engine = [f"cmd={STOCKFISH}", "nodes=1000", "option.Hash=1"] if parrot is None else [f"cmd={folder}/parrot"]
        limit = ["-maxmoves", "25"] * (workload == "scramble")
        return flags(runner, folder, games, concurrency, [*engine, f"tc={control}"]) + limit
    program = f'command = "{STOCKFISH}"\noptions.Hash = 1' if parrot is None else 'command = "./parrot"'
    lines = [
        f'time.control = "{control}"',
        *["time.nodes = 1000"] * (parrot is None),
        *["adjudication.max_moves = 25"] * (workload == "scramble"),
        f"match = {{ games = {games}, concurrency = {concurrency} }}",
        'openings = { file = "openings.pgn", order = "sequential" }',
        'output.pgn = "games.pgn"',
        'log.level = "error"',
        *(f'[[players]]\nname = "{name}"\nprotocol = "uci"\n{program}' for name in "AB"),
    ]
    (folder / "run.toml").write_text("\n".join(lines))
    return [runner, "run", "run.toml"]


def match(runner, workload, folder):
    games, concurrency, parrot, _ = WORKLOADS[workload]
    wall_s, _, samples = launch(match_command(runner, workload, folder), folder, parrot or {})
    pgn = (folder / "games.pgn").read_text()
    plies = [int(line.split('"')[1]) for line in pgn.splitlines() if line.startswith("[PlyCount ")]
    if len(plies) != games:
        raise SystemExit(f"{runner} played {len(plies)} of {games} games")
    figures = {"wall_s": wall_s, "plies": sum(plies), "time_losses": pgn.count('"time forfeit"')}
    if samples["charged"]:
        figures["charged_us"] = statistics.fmean(samples["charged"]) / 1000
    if samples["relay"] and concurrency == 1:  # Two games of one opening would share their time stamps.
        figures["relay_us"] = statistics.median(samples["relay"]) / 1000
    return figures


def own_run(folder, games, concurrency=1):
    """`arbiter run`, with its store, on games of five moves after the book."""
    (folder / "run.toml").write_text(
        'players = [{ name = "A", command = "./parrot" }, { name = "B", command = "./parrot" }]\n'
        f"match = {{ games = {games}, concurrency = {concurrency} }}\n"
        'openings.file = "openings.pgn"\nadjudication.max_moves = 5\nlog.level = "error"\n'
    )
    return launch([SCRIPTS / "arbiter", "run", "run.toml"], folder, {})


def start_up(folder):
    stand_in = flags(str(SCRIPTS / "arbiter-cutechess"), folder, 2, 1, [f"cmd={folder}/parrot", "tc=100"])
    return {
        "import_ms": launch([sys.executable, "-c", "import trio, chess"], folder, {})[0] * 1000,
        "arbiter-cutechess_ms": min(launch(stand_in, folder, {})[2]["go"]) / 1e6,
        "arbiter-run_ms": min(own_run(folder, 2)[2]["go"]) / 1e6,
        "with-workers_ms": min(own_run(folder, 2, concurrency=2)[2]["go"]) / 1e6,
    }


def long_run(folder):
    start_s = own_run(folder, 2)[0]
    for games in (1000, 100_000):
        wall_s, memory_mb, _ = own_run(folder, games)
        show("long", f"{games} games", [{"ms_a_game": (wall_s - start_s) / games * 1000, "memory_mb": memory_mb}])


def show(workload, name, runs):
    medians = "  ".join(f"{key} {statistics.median(run[key] for run in runs):.5g}" for key in runs[0])
    print(f"{workload:10} {name:18} {medians}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workloads", nargs="*", default=[*WORKLOADS, "start", "long"])
    parser.add_argument("--cutechess")
    parser.add_argument("--fastchess")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    peers = [os.path.abspath(path) for path in (arguments.cutechess, arguments.fastchess) if path]
    runners = [str(SCRIPTS / name) for name in ("arbiter", "arbiter-cutechess", "arbiter-fastchess")] + peers
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # In a process of its own, since a child's peak memory starts at its parent's.
        subprocess.run([sys.executable, Path(__file__).with_name("recording.py"), folder, STOCKFISH], check=True)
        for workload in arguments.workloads:
            if workload == "start":
                show("start", "", [start_up(folder) for _ in range(3 * arguments.runs)])
            elif workload == "long":
                long_run(folder)
            else:
                rounds = [[match(runner, workload, folder) for runner in runners] for _ in range(arguments.runs)]
                for runner, runs in zip(runners, zip(*rounds, strict=True), strict=True):
                    show(workload, Path(runner).name, runs)


if __name__ == "__main__":
    main()
