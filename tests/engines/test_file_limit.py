"""A system that refuses a high limit on open files, as macOS does."""

import pytest

from arbiter.engines.process.file_limit import raised_file_limit

resource = pytest.importorskip("resource", reason="Windows has no such limit")


@pytest.mark.parametrize(("most", "raised"), [(10**6, 65_536), (24_576, 16_384), (10_240, 10_240), (256, 256)])
def test_a_refused_limit_is_lowered_until_it_is_taken(monkeypatch, most, raised):
    limits = [256, resource.RLIM_INFINITY]

    def set_limits(_, new):
        if new[0] > most:
            raise ValueError("current limit exceeds maximum limit")
        limits[:] = new

    monkeypatch.setattr(resource, "getrlimit", lambda _: tuple(limits))
    monkeypatch.setattr(resource, "setrlimit", set_limits)
    with raised_file_limit():
        assert limits[0] == raised
    assert limits[0] == 256
