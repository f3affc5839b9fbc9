"""Find and kill marked processes, even those that left their process group. Needs Linux's /proc.

Also run as a script, by the guardian, so it imports nothing of ours.
"""

import os
import sys

MARK = "ARBITER_PROCESS_TREE"
_KILL = 9
_MOST_PASSES = 10


def sweep(prefix: str) -> None:
    """Kill every process whose mark starts with the prefix."""
    wanted = f"{MARK}={prefix}".encode()
    for _ in range(_MOST_PASSES):  # One may fork while we look.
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
