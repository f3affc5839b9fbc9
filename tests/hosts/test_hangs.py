"""Workers that are stopped or stuck, and patterns that never finish."""

import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import trio.testing

from arbiter.errors import RunError
from arbiter.hosts.host import HostSetup
from arbiter.hosts.workers import client
from arbiter.hosts.workers.launch import start_workers
from arbiter.hosts.workers.messages import Heartbeat
from tests.support.matches import eventually, is_running, lines_of, mock, play_config, start_arbiter, write_config

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these tests use signals and /proc")


def parent_of(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])


def stop_the_worker(folder):
    eventually((folder / "once").exists)
    worker = parent_of(lines_of(folder / "pids")[-1])
    os.kill(worker, signal.SIGSTOP)
    return worker


@pytest.fixture
def hanging(tmp_path):
    player = mock("A", do="hang", once=tmp_path / "once", pids=tmp_path / "pids")
    return write_config(tmp_path, player, mock("B", pids=tmp_path / "pids"), match={"workers": 1})


def test_a_stopped_worker_ends_the_run_with_the_cause(tmp_path, hanging, monkeypatch):
    with ThreadPoolExecutor() as threads:
        run = threads.submit(play_config, hanging)
        worker = stop_the_worker(tmp_path)
        monkeypatch.setattr(client, "HEARTBEAT_S", 0.01)
        with pytest.raises(RunError, match="a worker process was stopped or stuck"):
            run.result()
    assert eventually(lambda: not any(map(is_running, [worker, *lines_of(tmp_path / "pids")])))


def test_a_stopped_worker_and_its_engines_do_not_outlive_kill_9(tmp_path, hanging):
    with start_arbiter("run", hanging) as run:
        worker = stop_the_worker(tmp_path)
        run.kill()
        try:
            assert eventually(lambda: not any(map(is_running, [worker, *lines_of(tmp_path / "pids")])), within_s=10)
        finally:
            if is_running(worker):
                os.kill(worker, signal.SIGKILL)


async def test_a_suspended_run_has_no_hung_worker(nursery, mock_clock):
    (process,) = start_workers(1)
    worker = client.WorkerClient(process, HostSetup())
    try:
        async for message in worker.channel.receive():
            assert message == Heartbeat()
            break
        nursery.start_soon(worker.run)
        for _ in range(3):
            await trio.testing.wait_all_tasks_blocked()
            mock_clock.jump(3600)
        await trio.testing.wait_all_tasks_blocked()
        assert not worker.gone.is_set()
    finally:
        nursery.cancel_scope.cancel()
        process.kill()
        process.parent_pipe.close()


@pytest.mark.parametrize("in_thread", [False, True])
def test_a_slow_pattern_ends_the_run_and_is_named(tmp_path, in_thread):
    player = mock("A", say="info string " + "a" * 60)
    path = write_config(tmp_path, player, mock("B"), output={"match_lines": ["b", "info string (a+)+b"]})
    with ThreadPoolExecutor() as threads, pytest.raises(RunError, match=r'match_lines: "info string .*b" is too slow'):
        threads.submit(play_config, path).result() if in_thread else play_config(path)
    assert len(play_config(path, "output.match_lines=info.*").records) == 1
