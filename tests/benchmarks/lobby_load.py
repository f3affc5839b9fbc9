"""Many people's games at once, and a daemon with a long history. It fails if a move is lost. It needs Linux.

python -m tests.benchmarks.lobby_load         both parts
python -m tests.benchmarks.lobby_load play    members play over ICS, the daemon gets kill -9, and they come back
python -m tests.benchmarks.lobby_load start   the time to start and the memory, after 100 and after 10,000 games

A move's relay is the time from when its player sends it until the opponent has read the board. The players are one
process, which sends prepared moves. The long history is made of copies of one lobby game and one match of two people.
"""

import argparse
import heapq
import os
import random
import selectors
import socket
import statistics
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import chess
from msgspec.structs import replace

from arbiter.engines.process.file_limit import raised_file_limit
from arbiter.server.queue.database import QueueDatabase
from arbiter.server.queue.match_table import MatchTable, insert_match
from arbiter.server.tokens import new_token
from tests.support.daemon import Daemon

PATIENCE_S = 60
AT_ONCE = 50  # So many players log in, or start a game, at a time.


class Player:
    """An ICS client that reads only boards."""

    def __init__(self, name, password):
        self.name, self.password = name, password
        self.ply, self.last_move = -1, None  # These are of the latest board.
        self.on_board = lambda: None

    def connect(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=PATIENCE_S)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.ply, self.logged_in, self.challenged, self.ended, self._rest = -1, False, False, False, b""
        self.send(f"{self.name}\n{self.password}\niset lock 1")

    def send(self, text):
        self.socket.sendall(f"{text}\n".encode())

    def read(self):
        """Return whether the connection is still open."""
        try:
            data = self.socket.recv(65536)
        except ConnectionResetError:
            return False
        *lines, self._rest = (self._rest + data).split(b"\n")
        for line in lines:
            if (start := line.find(b"<12>")) >= 0:
                fields = line[start:].split()
                self.ply, self.last_move = 2 * int(fields[26]) - 2 + (fields[9] == b"B"), fields[29].decode()
                self.on_board()
            else:
                self.logged_in |= b"Starting FICS session" in line
                self.challenged |= b"Challenge:" in line
                self.ended |= b"resigns}" in line
        return bool(data)


class Club:
    """Pairs of members, and the loop that reads their connections."""

    def __init__(self, daemon, port, games):
        names = ("P" + "".join(chr(ord("a") + int(digit)) for digit in f"{n:04}") for n in range(2 * games))
        self.players = [Player(name, daemon.post("/api/members", name=name)["password"]) for name in names]
        self.pairs = list(zip(self.players[::2], self.players[1::2], strict=True))
        self._port, self._selector = port, selectors.DefaultSelector()

    def read(self, within_s):
        for key, _ in self._selector.select(within_s):
            if not key.data.read():
                self._selector.unregister(key.fileobj)
                key.fileobj.close()

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            assert time.monotonic() < deadline, "the daemon did not answer"
            self.read(0.05)

    def each(self, items, act, is_done):
        for start in range(0, len(items), AT_ONCE):
            some = items[start : start + AT_ONCE]
            for item in some:
                act(item)
            self.until(lambda some=some: all(map(is_done, some)))

    def log_in(self):
        def connect(player):
            player.connect(self._port)
            self._selector.register(player.socket, selectors.EVENT_READ, player)

        self.each(self.players, connect, lambda player: player.logged_in)

    def begin(self):
        self.each(self.pairs, lambda two: two[0].send(f"match {two[1].name} 10 0 white"), lambda two: two[1].challenged)
        self.each(self.pairs, lambda two: two[1].send("accept"), lambda two: two[0].ply == two[1].ply == 0)

    def until_cut_off(self):
        self.until(lambda: not self._selector.get_map())


def random_game(seed, plies):
    """Give each move in coordinates and in SAN. The game does not end."""
    chooser, board, moves = random.Random(seed), chess.Board(), []
    while len(moves) < plies:
        move = chooser.choice(list(board.legal_moves))
        moves.append((move.uci(), board.san_and_push(move)))
        if board.is_game_over() or board.is_repetition():
            board, moves = chess.Board(), []
    return moves


@contextmanager
def open_club(games):
    with closing(socket.create_server(("127.0.0.1", 0))) as free:
        port = free.getsockname()[1]
    settings = "--ics", port, "--set=daemon.max_requests=100000"
    with tempfile.TemporaryDirectory() as folder, Daemon(Path(folder, "data"), *settings) as daemon:
        club = Club(daemon, port, games)
        club.log_in()
        club.begin()
        yield daemon, club


def processor_s(daemon):
    fields = Path(f"/proc/{daemon.process.pid}/stat").read_text(encoding="utf-8").rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def starved_s(daemon):
    """Give the time for which the daemon's loop was ready to run, but had no processor."""
    return int(Path(f"/proc/{daemon.process.pid}/schedstat").read_text(encoding="utf-8").split()[1]) / 1e9


def memory_mib(daemon):
    pages = Path(f"/proc/{daemon.process.pid}/statm").read_text(encoding="utf-8").split()[1]
    return int(pages) * os.sysconf("SC_PAGESIZE") / 2**20


def keep_moving(club, scripts, seconds):
    """Make a move a second in each game, and give the time that each relay took."""
    relays, chooser, began = [], random.Random(1), time.perf_counter()
    due = sorted((began + chooser.random(), game, 0) for game in range(len(club.pairs)))

    def move(due_at, game, ply):
        mover, opponent = club.pairs[game][:: -1 if ply % 2 else 1]
        sent = time.perf_counter()

        def on_board():
            if opponent.ply == ply + 1:
                relays.append(time.perf_counter() - sent)
                heapq.heappush(due, (due_at + 1, game, ply + 1))

        opponent.on_board = on_board
        mover.send(scripts[game][ply][0])

    while (now := time.perf_counter()) < began + seconds:
        while due and due[0][0] <= now:
            move(*heapq.heappop(due))
        club.read(max(0, due[0][0] - time.perf_counter()) if due else 0.01)
    for player in club.players:
        player.on_board = lambda: None
    return relays


def play(options):
    models = [random_game(seed, options.seconds + 2) for seed in range(50)]
    scripts = [models[game % len(models)] for game in range(options.games)]
    with open_club(options.games) as (daemon, club):
        used_s, waited_s = processor_s(daemon), starved_s(daemon)
        relays = keep_moving(club, scripts, options.seconds)
        used_s, waited_s, memory = processor_s(daemon) - used_s, starved_s(daemon) - waited_s, memory_mib(daemon)
        # The kill comes in the midst of one more move in every game, so that it finds moves at each stage.
        before = [max(white.ply, black.ply) for white, black in club.pairs]
        for pair, script, ply in zip(club.pairs, scripts, before, strict=True):
            pair[ply % 2].send(script[ply][0])
        club.until(lambda: sum(pair[1 - ply % 2].ply > ply for pair, ply in zip(club.pairs, before, strict=True)) > 0)
        daemon.kill()
        club.until_cut_off()
        shown = [max(white.ply, black.ply) for white, black in club.pairs]
        began = time.perf_counter()
        daemon.start()
        started_s = time.perf_counter() - began
        club.log_in()
        club.until(lambda: all(player.ply >= 0 for player in club.players))
        lost = sum(max(0, ply - white.ply) for (white, _), ply in zip(club.pairs, shown, strict=True))
        last_moves = zip(club.pairs, scripts, strict=True)
        wrong = sum(white.last_move != script[white.ply - 1][1] for (white, _), script in last_moves)
    percentiles = statistics.quantiles(relays, n=100, method="inclusive")
    print(f"{options.games} games, {len(relays)} moves, {len(relays) / options.seconds:.0f} a second")
    print(f"relay: median {1000 * percentiles[49]:.1f} ms, 99% {1000 * percentiles[98]:.1f} ms, ", end="")
    print(f"longest {1000 * max(relays):.0f} ms; {sum(each <= 0.05 for each in relays) / len(relays):.2%} within 50 ms")
    print(f"the daemon: {1000 * used_s / len(relays):.2f} ms of processor time a move, {memory:.0f} MiB")
    print(f"it waited for a processor {waited_s / options.seconds:.0%} of the time; on a quiet machine that is near 0")
    print(f"kill -9: {sum(shown)} moves had been shown, {lost} lost, {wrong} games wrong; up in {started_s:.2f} s")
    return not lost and not wrong


def copy_history(daemon, games):
    """Copy the first past game and the first match, until there are so many of each."""
    with closing(QueueDatabase(str(daemon.data / "queue.sqlite"))) as queue:
        (entry, progress), last = MatchTable(queue).numbered(1), MatchTable(queue).last_number()
        with queue.transaction() as database:
            for number in range(last + 1, games + 1):
                tokens = {name: new_token() for name in entry.tokens}
                insert_match(database, replace(entry, id=number, tokens=tokens), progress)
                database.execute(
                    "INSERT INTO past_games (match, game, white, black, summary, pgn)"
                    " SELECT match, ?, white, black, summary, pgn FROM past_games ORDER BY id LIMIT 1",
                    (f"1.1.{number}.1",),
                )


def start(options):
    script = random_game(0, 80)
    with open_club(1) as (daemon, club):
        match, *seats = daemon.two_people()
        for ply, (move, _) in enumerate(script):
            seats[ply % 2].move(move)
            club.players[ply % 2].send(move)
            club.until(lambda ply=ply: all(player.ply > ply for player in club.players))
        seats[0].do("resign")
        club.players[0].send("resign")
        club.until(lambda: club.players[1].ended)
        daemon.ended(match)
        daemon.stop()
        club.until_cut_off()
        for games in (100, options.history):
            copy_history(daemon, games)
            runs = []
            for _ in range(3):
                began = time.perf_counter()
                daemon.start()
                runs.append((time.perf_counter() - began, memory_mib(daemon)))
                last = daemon.match({"id": games})
                daemon.stop()
            took_s, memory = map(statistics.median, zip(*runs, strict=True))
            print(
                f"after {games} lobby games and {games} matches: up in {took_s:.2f} s, {memory:.1f} MiB (median of 3)"
            )
    return last["state"] == "finished"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=["play", "start"], nargs="?")
    parser.add_argument("--games", type=int, default=500, help="play: games at once")
    parser.add_argument("--seconds", type=int, default=45, help="play: for how long")
    parser.add_argument("--history", type=int, default=10_000, help="start: finished games")
    options = parser.parse_args()
    with raised_file_limit():
        passed = [part(options) for part in (play, start) if options.part in (None, part.__name__)]
    return all(passed)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
