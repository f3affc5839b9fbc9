"""Telling the user why the system refused something. Every layer may import this module."""

from collections.abc import Iterator
from contextlib import contextmanager

from arbiter.errors import ArbiterError, InputError


@contextmanager
def explain_os_error(failure: str, kind: type[ArbiterError] = InputError) -> Iterator[None]:
    """Turn an OSError in the block into an error for the user, which says what failed and then the system's reason."""
    try:
        yield
    except OSError as error:
        raise kind(f"{failure}: {error.strerror or error}") from None
