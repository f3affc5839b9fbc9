"""The file that `-log` names."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from arbiter.cli.runlog import RunLog, open_log
from arbiter.compat.fastchess import settings as saved
from arbiter.compat.session import file_errors
from arbiter.config.tables.output import Log


@contextmanager
def open_peer_log(log: Log, flags: saved.Log) -> Iterator[RunLog | None]:
    if log.file is None:
        yield None
        return
    path = log.file + time.strftime("%Y-%m-%dT.%H.%M.%S.gz") if flags.compress else log.file
    with file_errors(path):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        open(path, "ab" if flags.append_file or flags.compress else "wb").close()
    with _compressed(log, path) if flags.compress else open_log(log) as opened:
        yield opened


@contextmanager
def _compressed(log: Log, path: str) -> Iterator[RunLog]:
    """It is written between games, or while workers play them, so no clock waits for it."""
    import gzip

    def write_line(line: str) -> None:
        with file_errors(path):
            file.write(f"{line}\n".encode("utf-8", "replace"))

    with file_errors(path):
        file = gzip.GzipFile(path, "ab", compresslevel=1)
    try:
        yield RunLog(log, write_line)
    finally:
        with file_errors(path):
            file.close()
