"""The processors that this process may use."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath


def usable_cpus() -> list[int]:
    """Return the numbers of the processors on which this process may run."""
    if sys.platform == "linux":
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def cpu_count(proc: Path = Path("/proc/self")) -> int:
    """Return how many processors can be kept busy. A container may see many, and have a quota of time for few.

    A quota is rounded down, since the system stops all engines while it is used up, and their clocks run on.
    """
    counts = [len(usable_cpus())]
    with suppress(OSError, ValueError):  # Other systems have no cgroups.
        counts += [quota for folder in _cgroup_folders(proc) if (quota := _quota(folder)) is not None]
    return max(1, min(counts))


def _cgroup_folders(proc: Path) -> Iterator[Path]:
    """Yield the folder of this process's cgroup and of each above it, as the quota of any of them applies."""
    groups = {}
    for line in os.fsdecode((proc / "cgroup").read_bytes()).splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or "cpu" in controllers.split(","):
            groups["cgroup" if controllers else "cgroup2"] = PurePosixPath(path)
    for line in os.fsdecode((proc / "mountinfo").read_bytes()).splitlines():
        _, _, _, root, mount_point, *_, kind, _, options = line.split(" ")
        if kind in groups and (kind == "cgroup2" or "cpu" in options.split(",")):
            # A container usually has only its own part of the tree mounted.
            inside = groups[kind].relative_to(root) if groups[kind].is_relative_to(root) else PurePosixPath()
            yield from (Path(mount_point, each) for each in (inside, *inside.parents))


def _quota(folder: Path) -> int | None:
    """Return the whole processors that a cgroup of version 2 or 1 allows. No limit is written as "max" or -1."""
    for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):
            quota, period = (int(word) for name in names for word in (folder / name).read_bytes().split())
            if quota > 0 and period > 0:
                return quota // period
    return None
