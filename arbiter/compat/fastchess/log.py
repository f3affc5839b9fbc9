"""Opens the file that `-log` names."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from arbiter.cli.output.runlog import RunLog, open_log
from arbiter.compat.fastchess import settings as saved
from arbiter.compat.files import text_writer
from arbiter.config.tables.output import Log


@contextmanager
def open_peer_log(log: Log, flags: saved.LogSettings) -> Iterator[RunLog | None]:
    if log.file is None:
        yield None
    elif flags.compress:
        import gzip

        # No background thread is needed: lines come between games, or while workers play them, so no clock waits.
        path = log.file + time.strftime("%Y-%m-%dT.%H.%M.%S.gz")
        with text_writer(path, append=True, opener=partial(gzip.GzipFile, compresslevel=1)) as write:
            yield RunLog(log, lambda line: write(f"{line}\n"))
    else:
        # `open_log` always appends, so the writer is there only to create the file or to empty it.
        with text_writer(log.file, append=flags.append_file), open_log(log) as opened:
            yield opened
