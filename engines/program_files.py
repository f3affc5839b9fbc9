"""The files that make up an engine, and noticing that one of them has changed since a run began."""

import hashlib
import os
from collections.abc import Iterable

import trio

from arbiter.engines.spec import ProgramFile, Stamp
from arbiter.errors import RunStopped


class ProgramChanged(RunStopped):
    def __init__(self, player: str, path: str) -> None:
        fate = "has changed" if os.path.exists(path) else "was deleted"
        super().__init__(
            f"{path} {fate} during the run, so {player} cannot be started as the same player; "
            "test a copy that no build overwrites",
            remedy="Put the old file back and run again to go on, or use --fresh to test the new one.",
        )
        self.player = player


def stamp_of(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return ()
    # A copy can keep a file's size and time of writing, but not its inode together with its time of change.
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def digest_of(path: str) -> str:
    """Describe a file's content. Stores hold the text, so its form must never change. Raises OSError."""
    try:
        with open(path, "rb") as file:
            return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except PermissionError:
        return f"{os.path.getsize(path)} bytes"  # A program need not be readable.


class ProgramChecker:
    """Checks files with one `stat` each. It reads a file only if that differs, and then once for each version."""

    def __init__(self) -> None:
        self._verified: dict[ProgramFile, Stamp] = {}

    async def check(self, player: str, files: Iterable[ProgramFile]) -> None:
        """Raise ProgramChanged unless each file still has its content."""
        for file in files:
            stamp = stamp_of(file.path)
            if stamp == self._verified.get(file, file.stamp):
                continue
            try:
                digest = await trio.to_thread.run_sync(digest_of, file.path, abandon_on_cancel=True)
            except OSError:
                digest = None
            if digest != file.digest:
                raise ProgramChanged(player, file.path)
            self._verified[file] = stamp
