"""Playing the part of a GUI toward a real `arbiter-engine`."""

import os
import subprocess
import sys
import threading
from queue import Queue

import chess.pgn
import tomli_w

ENGINE = [sys.executable, "-m", "arbiter.cli.engine"]
PATIENCE_S = 60


def private_environment(folder):
    """So that no config of the user's is found, and no PGN of theirs is written."""
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("ARBITER_")}
    return inherited | dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME", "APPDATA"), str(folder / "home"))


def write_gui_config(folder, *players, **tables):
    path = folder / "arbiter-engine.toml"
    data = {"players": list(players), "output": {"pgn": "games.pgn"}, **tables}
    path.write_text(tomli_w.dumps(data), encoding="utf-8")
    return path


def read_games(path):
    if not path.exists():
        return []
    with open(path, encoding="utf-8") as file:
        games = list(iter(lambda: chess.pgn.read_game(file), None))
    assert not any(game.errors for game in games)
    return games


def moves_of(game):
    return " ".join(move.uci() for move in game.mainline_moves())


class Gui:
    def __init__(self, folder, *arguments, environment=None, line_end="\n"):
        self.process = subprocess.Popen(
            [*ENGINE, *map(str, arguments)],
            cwd=folder,
            env=private_environment(folder) | (environment or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self.heard, self._line_end, self._lines = [], line_end, Queue()
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def _read(self):
        for line in self.process.stdout:
            self.heard.append(line.decode().removesuffix("\n"))
            self._lines.put(self.heard[-1])
        self._lines.put(None)

    def send(self, *lines):
        self.process.stdin.write("".join(line + self._line_end for line in lines).encode("utf-8", "surrogateescape"))
        self.process.stdin.flush()

    def until(self, start, *lines):
        """Send the lines, and return what comes up to and including the first line that starts so."""
        self.send(*lines)
        heard = []
        while not heard or not heard[-1].startswith(start):
            heard.append(self._lines.get(timeout=PATIENCE_S))
            assert heard[-1] is not None, f"it ended after {heard}: {self.process.stderr.read().decode()}"
        return heard

    def ready(self, *lines):
        return self.until("readyok", *lines, "isready")[:-1]

    def ping(self, *lines):
        return self.until("pong 7", *lines, "ping 7")[:-1]

    def best(self, moves, go="go wtime 60000 btime 60000", start="startpos"):
        return self.until("bestmove", f"position {start} moves {moves}", go)[-1].split()[1]

    def quit(self):
        self.send("quit")
        return self.ended()

    def ended(self):
        """Its exit status and standard error."""
        status = self.process.wait(PATIENCE_S)
        self._reader.join()
        return status, self.process.stderr.read().decode()

    def close(self):
        self.process.terminate()
        with self.process:
            self._reader.join()
