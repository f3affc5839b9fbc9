"""Keeping the game under way on disk, move by move.

A PGN file is only ever appended to, as other programs may share it. So the game under way has a file of its own beside
it, such as `games.unfinished-1a2b3c4d.pgn` beside `games.pgn`, which is removed once the game has been appended. Its
writer holds it open and locked. One that nobody holds was left by a killed process, and the next one appends it.
"""

import glob
import os
import secrets
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from arbiter.config.tables.output import Output
from arbiter.errors import RunError
from arbiter.gui.saving import GameNotSaved, append_games, save_game
from arbiter.gui.settings import default_pgn
from arbiter.play.record import GameRecord

_ID_BYTES = 4


class UnfinishedGame:
    """A failure to write is not reported here, but when the game is appended to the PGN file."""

    def __init__(self, pgn: str | None) -> None:
        self._pgn = pgn
        self._file: BinaryIO | None = None

    def write(self, text: str) -> None:
        if self._file is None:
            self._file = _create_beside(self._pgn or default_pgn()) or _create_beside(default_pgn())
        if self._file is not None:
            # One write replaces all, with padding if the text has shrunk, so a kill leaves one whole game or the other.
            with suppress(OSError):
                data = text.encode("utf-8", "replace").ljust(self._file.tell(), b"\n")
                self._file.seek(0)
                self._file.write(data)

    def finish(self, record: GameRecord, output: Output) -> None:
        """Save the finished game, and remove this copy unless it is then the only one. Raises as `save_game` does."""
        try:
            save_game(record, output)
        except RunError as error:
            self.close(keep=isinstance(error, GameNotSaved))
            raise
        self.close()

    def close(self, *, keep: bool = False) -> None:
        file, self._file = self._file, None
        if file is not None:
            with suppress(OSError):
                with file:
                    if not keep:
                        file.truncate(0)  # Another process may take the file between its closing and its removal.
                if not keep:
                    os.remove(file.name)


def recover_unfinished(pgn: str | None) -> None:
    """Append the games that killed processes have left beside this PGN file, or beside the default one."""
    for path in map(Path, dict.fromkeys((pgn or default_pgn(), default_pgn()))):
        pattern = f"{glob.escape(str(path.with_suffix('')))}.unfinished-{'[0-9a-f]' * 2 * _ID_BYTES}.pgn"
        for left in glob.glob(pattern):
            with suppress(OSError):
                if sys.platform == "win32":
                    os.rename(left, left)  # Windows refuses this while another process has the file open.
                with open(left, "r+b") as file:
                    _lock(file)
                    text = file.read().decode("utf-8", "replace").strip()
                    if not text or append_games(str(path), f"{text}\n\n") is not None:
                        continue
                    file.truncate(0)
                os.remove(left)


def _create_beside(pgn: str) -> BinaryIO | None:
    path = Path(pgn)
    try:
        if path.exists() and not path.is_file():
            return None
        path.parent.mkdir(parents=True, exist_ok=True)
        file = open(f"{path.with_suffix('')}.unfinished-{secrets.token_hex(_ID_BYTES)}.pgn", "xb", buffering=0)  # noqa: SIM115
    except OSError:
        return None
    with suppress(OSError):  # Where files cannot be locked, no other process can take this one either.
        _lock(file)
    return file


def _lock(file: BinaryIO) -> None:
    """Raise OSError if another process holds the file."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
