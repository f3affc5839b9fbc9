"""Raising this process's limit on open files, for as long as it runs engines or serves connections."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

_WANTED_FILES = 65_536  # An engine takes four files, and the usual limit is 1,024.
_MACOS_OPEN_MAX = 10_240

_lock = threading.Lock()
_users = 0
_restore = ExitStack()


@contextmanager
def raised_file_limit() -> Iterator[None]:
    """Raise the limit, and put it back afterwards, since the process may belong to a caller of `arbiter.run`.

    Runs may overlap, in tasks or threads. The first to begin raises the limit, and the last to end puts it back.
    """
    global _users
    with _lock:
        if not _users:
            _raise_limit()
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _restore.close()


def _raise_limit() -> None:
    if sys.platform != "win32":
        import resource

        def change(old: int, new: int) -> None:
            soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
            if soft == old:  # A limit that the caller has chosen in the meantime stays.
                with suppress(ValueError, OSError):
                    resource.setrlimit(resource.RLIMIT_NOFILE, (new, hard))

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _WANTED_FILES if hard == resource.RLIM_INFINITY else min(hard, _WANTED_FILES)
        # macOS reports no hard limit, yet refuses more than a maximum of its own, which may be as low as 10,240.
        while 0 <= soft < wanted:
            change(soft, wanted)
            if resource.getrlimit(resource.RLIMIT_NOFILE)[0] == wanted:
                _restore.callback(change, wanted, soft)
                return
            wanted = _MACOS_OPEN_MAX if wanted // 2 < _MACOS_OPEN_MAX < wanted else wanted // 2
