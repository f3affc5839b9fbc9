"""The journal, which makes a change to a seat's game outlast the process before anybody is told of it.

A commit to the queue waits for the disk, so it cannot be made between a move and its relay. Instead, the change is
appended here, which takes one `write` and no wait, and survives `kill -9`. The queue's file then takes the changes of
many games in one commit. Changes are numbered, and that commit also stores the last number, so the next start knows
which of the journal's lines are still to be applied.

The invariant: every change that is not committed is in one of two files. Lines go to one of them, and the other is
emptied and takes over when the first has grown large.
"""

import os
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress

import msgspec
from msgspec import Struct

from arbiter.errors import RunError
from arbiter.play.record import MoveRecord
from arbiter.server.stored import SeatedGameStatus

_SWITCH_BYTES = 2**20


class GameChange(Struct, frozen=True, gc=False):
    """One line of the journal, as JSON. The names of the fields are its format."""

    number: int
    match: int
    game: str
    status: SeatedGameStatus
    after: int  # The moves follow so many half-moves.
    moves: Sequence[MoveRecord]


class Journal:
    """`append` may run beside the other methods, which must not run beside each other."""

    def __init__(self, queue_path: str, committed: int) -> None:
        """Open the files, and find the changes that follow the committed one. Raises OSError."""
        self._paths = [f"{queue_path}-moves-{half}" for half in "ab"]
        with ExitStack() as on_failure:
            self._files = [
                on_failure.enter_context(open(path, "a+b", buffering=0, opener=_private)) for path in self._paths
            ]
            found = {change.number: change for change in self._read()}
            on_failure.pop_all()
        self._lock = threading.Lock()
        self._pending: list[GameChange] = []
        self.committed = self.last = committed
        while self.last + 1 in found:  # A power cut may leave a gap, and what follows a gap cannot be applied.
            self.last += 1
            self._pending.append(found[self.last])
        self._bytes = 0  # This much was appended to the present file.
        self._switched_at = self.last  # The other file has no change after this one.

    def append(self, match: int, game: str, status: SeatedGameStatus, after: int, moves: Sequence[MoveRecord]) -> int:
        """Write a change, and return its number. Raises RunError."""
        with self._lock:
            change = GameChange(self.last + 1, match, game, status, after, moves)
            line = b"\n" + msgspec.json.encode(change)  # The line break comes first, as it then ends a torn line too.
            try:
                written = 0
                while written < len(line):
                    written += self._files[0].write(line[written:])
            except OSError as error:
                raise RunError(f"cannot write {self._files[0].name}: {error.strerror}") from None
            self._bytes += written
            self._pending.append(change)
            self.last = change.number
        return change.number

    def pending(self) -> list[GameChange]:
        with self._lock:
            return self._pending.copy()

    def note_committed(self, number: int) -> None:
        """Let go of the changes up to that one. Raises OSError."""
        with self._lock:
            del self._pending[: number - self.committed]
            self.committed = number
        if self._bytes > _SWITCH_BYTES and self._switched_at <= number:
            self._files[1].truncate(0)
            with self._lock:
                self._files.reverse()
                self._bytes, self._switched_at = 0, self.last

    def clear(self) -> None:
        """Empty the files, once all that was found in them is committed. Raises OSError."""
        for file in self._files:
            if file.seek(0, os.SEEK_END):
                file.truncate(0)
                os.fsync(file.fileno())  # The numbers after a gap are used again, so their old lines must be gone.

    def close(self) -> None:
        for file in self._files:
            file.close()
        for path in () if self._pending else self._paths:
            with suppress(OSError):
                os.remove(path)

    def _read(self) -> list[GameChange]:
        changes = []
        for file in self._files:
            file.seek(0)
            for line in file.readall().splitlines():
                with suppress(msgspec.DecodeError, UnicodeDecodeError):  # Nobody was told of a line that is torn.
                    changes.append(msgspec.json.decode(line, type=GameChange))
        return changes


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
