"""Time stamps: integer nanoseconds on trio's clock, so that tests can run on virtual time."""

from collections.abc import Callable

import trio


def now_ns() -> int:
    """Return the present time on trio's clock."""
    return round(trio.current_time() * 1e9)


def bound_now_ns() -> Callable[[], int]:
    """Return a function like `now_ns` that costs half as much, and is valid only in the present trio loop."""
    now_s = trio.lowlevel.current_clock().current_time
    return lambda: round(now_s() * 1e9)
