"""Time stamps: integer nanoseconds on trio's clock, so that tests can run on virtual time."""

from trio import current_time


def now_ns() -> int:
    return round(current_time() * 1e9)
