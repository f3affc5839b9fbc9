"""Letting engines run on when their output wakes us. Only Linux can."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def sched_batch() -> Iterator[None]:
    """This thread waits for a free processor, and so reads a short search in one piece, not line by line.

    It may read a move a few milliseconds late. Start no process meanwhile, as it would inherit the policy.
    """
    if sys.platform != "linux":
        raise AssertionError("only Linux has the policy")
    changed = _change_policy(os.SCHED_OTHER, os.SCHED_BATCH)
    try:
        yield
    finally:
        if changed:
            _change_policy(os.SCHED_BATCH, os.SCHED_OTHER)


def _change_policy(expected: int, wanted: int) -> bool:
    """A policy that the user chose stays, and a sandbox may forbid the calls."""
    if sys.platform != "linux":
        return False
    try:
        if os.sched_getscheduler(0) != expected:
            return False
        os.sched_setscheduler(0, wanted, os.sched_param(0))
    except OSError:
        return False
    return True
