"""The daemon under load, on loopback. It fails if a game is missing or forfeited, or a watcher misses one.

python -m tests.benchmarks.daemon_load engines   one match of the built-in random engine, on worker processes
python -m tests.benchmarks.daemon_load seats     all games at once, each between two remote engines over TCP
python -m tests.benchmarks.daemon_load browse    how long the viewer's requests take on a store of 100,000 games

The first watcher never reads.
"""

import argparse
import random
import socket
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import chess
import trio
from msgspec.structs import replace

from arbiter.play.spec import GameKey
from arbiter.protocol.seat import Greeting
from arbiter.store.database import Store
from arbiter.store.summary import summarize
from tests.support.daemon import ENDED, Daemon

RANDOM = [{"name": "a", "builtin": "random"}, {"name": "b", "builtin": "random"}]


async def lines(stream):
    rest = b""
    with suppress(trio.BrokenResourceError):
        async for chunk in stream:
            *whole, rest = (rest + chunk).split(b"\n")
            for line in whole:
                yield line.decode()


async def watch(daemon, index, seen, task_status):
    connection = trio.socket.socket()
    if index == 0:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    await connection.connect(("127.0.0.1", daemon.port))
    async with trio.SocketStream(connection) as stream:
        token = daemon.token("spectator")  # HTTP/1.0, so that no chunk's frame splits a line.
        await stream.send_all(f"GET /api/events HTTP/1.0\nHost: localhost\nAuthorization: Bearer {token}\n\n".encode())
        if index == 0:
            task_status.started()
            await trio.sleep_forever()
        await stream.receive_some()
        task_status.started()
        mark, tail = b"event: game-finished", b""
        async for chunk in stream:
            seen[index] += (tail + chunk).count(mark)
            tail = (tail + chunk)[1 - len(mark) :]


async def remote_engine(daemon, token, think_s, seed):
    chooser, board = random.Random(seed), chess.Board()
    async with await trio.open_tcp_stream("127.0.0.1", daemon.port) as stream:
        await stream.send_all(f"{Greeting(token, 'engine', 'uci').line()}\n".encode())
        async for line in lines(stream):
            command, *words = line.split()
            answer = {"uci": "uciok", "isready": "readyok"}.get(command)
            if command == "position":
                for move in words[2 + board.ply() :]:
                    board.push_uci(move)
            elif command == "go":
                await trio.sleep(think_s)
                answer = f"bestmove {chooser.choice(list(board.legal_moves))}"
            if answer:
                await stream.send_all(f"{answer}\n".encode())


async def load(daemon, options):
    seen, ask = Counter(), trio.to_thread.run_sync
    tables = {"time": {"control": options.control}, "adjudication": {"max_moves": options.moves}}
    async with trio.open_nursery() as nursery:
        for index in range(options.watchers):
            await nursery.start(watch, daemon, index, seen)
        if options.mode == "engines":
            match = {"games": options.games, "concurrency": options.concurrency}
            await ask(lambda: daemon.submit(*RANDOM, match=match, **tables))
        else:
            pair = [{"remote": True}] * 2
            matches = await ask(lambda: [daemon.submit(*pair, **tables) for _ in range(options.games)])
            for seed, link in enumerate(link for match in matches for link in match["links"]):
                nursery.start_soon(remote_engine, daemon, link["token"], options.think, seed)
        began, most_at_once = time.perf_counter(), 0
        while True:
            matches = (await ask(daemon.get, "/api/matches"))["matches"]
            most_at_once = max(most_at_once, sum(match["playing"] for match in matches))
            if all(match["state"] in ENDED for match in matches):
                break
            await trio.sleep(0.5)
        took_s = time.perf_counter() - began
        await trio.sleep(2)
        nursery.cancel_scope.cancel()
    games = [game for m in matches for game in daemon.get(f"/api/matches/{m['id']}/games", limit=500)["games"]]
    saved, reports = sum(match["games"] for match in matches), [daemon.match(match)["report"] for match in matches]
    forfeits = sum((Counter(each) for report in reports for each in report["forfeits"].values()), Counter())
    informed = sum(count == options.games for count in seen.values())
    lag = next(x for x in daemon.request("GET", "/metrics").text.splitlines() if x.startswith("arbiter_longest_lag"))
    print(f"{saved} of {options.games} games saved in {took_s:.1f} s, up to {most_at_once} at once")
    print(f"plies a game: {sum(game['plies'] for game in games) / max(1, len(games)):.0f}")
    print(f"forfeits: {dict(forfeits) or 'none'}; longest lag: {1000 * float(lag.split()[1]):.0f} ms")
    print(f"{informed} of {options.watchers - 1} reading watchers saw every game end")
    return saved == options.games and not forfeits and informed == options.watchers - 1


def browse(daemon, games=100_000):
    tables = {"sprt": {"elo0": 0, "elo1": 0.01}, "time": {"control": "60"}}
    match = daemon.submit(*RANDOM, match={"games": games}, **tables)
    daemon.until(match, lambda now: now["games"] >= 2)
    daemon.post("/api/matches/1/pause")
    daemon.stop()
    with Store.open(str(daemon.data / "matches" / "1" / "games.sqlite")) as store:
        models = [replace(store.record(GameKey(leg=leg)), moves=[]) for leg in (0, 1)]
        outcomes, chooser = [replace(models[0].outcome, winner=side) for side in (True, False, None)], random.Random(1)
        records = (
            replace(models[n % 2], key=GameKey(0, 0, *divmod(n, 2)), number=n + 1, outcome=chooser.choice(outcomes))
            for n in range(store.count(), games)
        )
        store.save([(record, summarize(record)) for record in records])
    daemon.start()
    for path in ("", "/games", "/games?player=a&result=win", "/games?ending=stall", "/history", "/games/1.1.1.1"):
        began = time.perf_counter()
        daemon.get(f"/api/matches/1{path}")
        print(f"{1000 * (time.perf_counter() - began):6.0f} ms  /api/matches/1{path}")
    return daemon.match(match)["games"] == games


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mode", choices=["engines", "seats", "browse"], nargs="?", default="engines")
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--watchers", type=int, default=100)
    parser.add_argument("--concurrency", type=int, default=8, help="engines: games at once")
    parser.add_argument("--think", type=float, default=0.1, help="seats: seconds for each move")
    parser.add_argument("--control", default="10+0.1")
    parser.add_argument("--moves", type=int, default=60, help="a draw after so many")
    options = parser.parse_args()
    concurrency = f"--set=daemon.concurrency={options.concurrency}"
    with tempfile.TemporaryDirectory() as folder, Daemon(Path(folder, "data"), concurrency) as daemon:
        return browse(daemon) if options.mode == "browse" else trio.run(load, daemon, options)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
