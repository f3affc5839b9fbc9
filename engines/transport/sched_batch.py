"""Linux's SCHED_BATCH policy, which keeps the arbiter from interrupting the engine that wakes it.

Each line from an engine wakes the arbiter, and Linux often runs the woken thread at once, on the engine's own
processor. A short search is then interrupted for every line. A thread under SCHED_BATCH does not preempt others when it
wakes, so it reads such a search in one piece. It may read a move a few milliseconds late, so the policy is only for
times when no clock runs.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

assert sys.platform == "linux"


@contextmanager
def applied() -> Iterator[None]:
    """Run this thread under SCHED_BATCH. Start no process meanwhile, as it would inherit the policy."""
    changed = _change_policy(os.SCHED_OTHER, os.SCHED_BATCH)
    try:
        yield
    finally:
        if changed:
            _change_policy(os.SCHED_BATCH, os.SCHED_OTHER)


def _change_policy(expected: int, wanted: int) -> bool:
    """Change the policy from `expected` to `wanted`, and return whether that was done.

    Any other policy was chosen by the user, and stays. A sandbox may also forbid the calls.
    """
    try:
        if os.sched_getscheduler(0) != expected:
            return False
        os.sched_setscheduler(0, wanted, os.sched_param(0))
    except OSError:
        return False
    return True
