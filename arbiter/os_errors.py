"""Telling the user why the system refused something. Every layer may import this module."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from arbiter.errors import ArbiterError, InputError, RunError

# These say that the system ran out of something or broke, which is never a fault of the user's input.
SYSTEM_FAULTS = frozenset(
    {errno.EMFILE, errno.ENFILE, errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.ENOMEM, errno.EIO}
)


@contextmanager
def explain_os_error(failure: str, kind: type[ArbiterError] = InputError) -> Iterator[None]:
    """Turn an OSError in the block into an error for the user, which says what failed and then the system's reason."""
    try:
        yield
    except OSError as error:
        kind = RunError if error.errno in SYSTEM_FAULTS else kind
        raise kind(f"{failure}: {error.strerror or error}") from None
