"""A container's quota of processor time."""

import pytest

from arbiter.hosts import processors

V1, V2 = "cgroup cgroup rw,cpu,cpuacct", "cgroup2 cgroup2 rw"


@pytest.mark.parametrize(
    ("group", "root", "kind", "files", "count"),
    [
        ("0::/", "/", V2, {"cpu.max": "200000 100000"}, 2),
        ("0::/", "/", V2, {"cpu.max": "max 100000"}, 64),
        ("0::/", "/", V2, {"cpu.max": "50000 100000"}, 1),
        ("0::/", "/", V2, {"cpu.max": "9900000 100000"}, 64),
        ("0::/a/b", "/", V2, {"a/cpu.max": "350000 100000", "a/b/cpu.max": "800000 100000"}, 3),
        ("3:cpu,cpuacct:/box/a", "/box", V1, {"a/cpu.cfs_quota_us": "400000", "a/cpu.cfs_period_us": "100000"}, 4),
        ("3:cpu,cpuacct:/", "/box", V1, {"cpu.cfs_quota_us": "400000", "cpu.cfs_period_us": "100000"}, 4),
        ("3:cpu,cpuacct:/", "/", V1, {"cpu.cfs_quota_us": "-1", "cpu.cfs_period_us": "100000"}, 64),
        ("nonsense", "/", V2, {}, 64),
    ],
)
def test_the_least_quota_limits_the_processors(tmp_path, monkeypatch, group, root, kind, files, count):
    monkeypatch.setattr(processors, "usable_cpus", lambda: range(64))
    files = {"cgroup": group, "mountinfo": f"30 20 0:26 {root} {tmp_path} rw shared:4 - {kind}", **files}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert processors.cpu_count(tmp_path) == count
