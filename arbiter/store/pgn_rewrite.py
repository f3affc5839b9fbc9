"""Takes set-aside games out of a PGN file, and leaves every other byte as it is.

The new text is written beside the file, and takes its name in one step, so a kill leaves either file whole. The old
file is kept under another name unless the store could give back all of it. So a note that somebody wrote into a
set-aside game is not lost, and neither is a game that another program writes to the old file, which it still has open.
"""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

from arbiter.formats.pgn.scan import PgnEntry, read_entries
from arbiter.os_errors import explain_os_error
from arbiter.store.pgn_file import LONGEST_GAME_BYTES

# A set-aside game is "edited" if its text is not what the store would write.
EntryKind = Literal["counted", "set-aside", "edited", "foreign"]


def remove_set_aside(path: str, kind_of: Callable[[PgnEntry], EntryKind], *, scratch: str, backup: str) -> bool:
    """Rewrite the file by way of `scratch`, and tell whether the old one was kept as `backup`. Raises InputError.

    Nothing is done if another program writes to the file meanwhile. `path` must be no symbolic link.
    """
    with explain_os_error(f"cannot take the set-aside games out of {path}"):
        try:
            stamp = _stamp(path)
            kinds, size = _copy(path, scratch, kind_of)
            shutil.copymode(path, scratch)
            if size != stamp[0] or _stamp(path) != stamp:
                return False
            if needs_backup := bool(kinds & {"edited", "foreign"}):
                try:
                    os.link(path, backup)
                except OSError:  # Some file systems have no hard links.
                    shutil.copy2(path, backup)
            os.replace(scratch, path)
            return needs_backup
        finally:
            with suppress(OSError):
                os.unlink(scratch)


def _copy(path: str, scratch: str, kind_of: Callable[[PgnEntry], EntryKind]) -> tuple[set[EntryKind], int]:
    """Copy all but the set-aside games. Give the kinds of the entries, and the number of bytes that were read."""
    kinds, size, follows_gap = set[EntryKind](), 0, False
    with open(path, "rb") as source, open(scratch, "wb") as target:
        for entry in read_entries(source.read, LONGEST_GAME_BYTES):
            text = entry.tags + entry.moves
            size += len(entry.before) + len(text)
            target.write(entry.before.lstrip(b"\r\n") if follows_gap else entry.before)
            if text:
                kinds.add(kind := kind_of(entry))
                if not (follows_gap := kind in ("set-aside", "edited")):
                    target.write(text)
        target.flush()
        os.fsync(target.fileno())
    return kinds, size


def _stamp(path: str) -> tuple[int, int, int]:
    status = os.stat(path)
    return status.st_size, status.st_mtime_ns, status.st_ino
