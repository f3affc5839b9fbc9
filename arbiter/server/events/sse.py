"""The wire format of server-sent events."""

from collections.abc import Awaitable, Callable

import msgspec

HEARTBEAT_S = 15
LIVE_HEARTBEAT_S = 2  # A stream that may show running clocks must be found dead sooner.
HEARTBEAT = b": still here\n\n"  # A comment, by which a client tells a quiet stream from a dead one.

Write = Callable[[bytes], Awaitable[None]]


def event_text(name: str, data: object) -> bytes:
    """Encode one event, without the blank line that ends it."""
    return b"event: %b\ndata: %b\n" % (name.encode(), msgspec.json.encode(data))
