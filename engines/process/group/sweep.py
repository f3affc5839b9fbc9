"""Finds and kills the descendants of engines, even those that have left their process group.

Each engine is started with a mark in an environment variable, which its descendants inherit, and which Linux shows in
/proc. Without /proc, nothing is found. The reaper's shell also runs this file as a script, so it imports nothing of
ours.
"""

import os
import sys

MARK = "ARBITER_PROCESS_TREE"
_KILL = 9
_MOST_PASSES = 10


def sweep(prefix: str) -> None:
    """Kill every process whose mark starts with the prefix."""
    wanted = f"{MARK}={prefix}".encode()
    # A process may fork during a pass, so passes are repeated until one finds nothing.
    for _ in range(_MOST_PASSES):
        if not [pid for pid in _process_ids() if _kill_if_marked(pid, wanted)]:
            return


def _process_ids() -> list[int]:
    try:
        return [int(name) for name in os.listdir("/proc") if name.isdigit()]
    except OSError:
        return []


def _kill_if_marked(pid: int, wanted: bytes) -> bool:
    try:
        with open(f"/proc/{pid}/environ", "rb", buffering=0) as file:
            if wanted not in file.read():
                return False
        os.kill(pid, _KILL)
    except OSError:
        return False
    return True


if __name__ == "__main__":
    sweep(sys.argv[1])
