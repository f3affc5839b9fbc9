"""Time stamps: integer nanoseconds on trio's clock, so that tests can run on virtual time."""

from collections.abc import Callable

import trio


def now_ns() -> int:
    return round(trio.current_time() * 1e9)


def bound_now_ns() -> Callable[[], int]:
    """`now_ns` for this loop alone, at half the cost."""
    now_s = trio.lowlevel.current_clock().current_time
    return lambda: round(now_s() * 1e9)
