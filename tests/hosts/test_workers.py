"""Worker processes that are killed, or left behind."""

import pytest
import trio

from arbiter.config.load import load_config
from arbiter.errors import RunError
from arbiter.hosts.host import HostSetup
from arbiter.hosts.workers.host import open_worker_host
from arbiter.hosts.workers.launch import start_workers
from arbiter.tournament.run import open_run
from tests.support.matches import eventually, is_running, lines_of, mock, play_config, write_config


async def heard(log, word):
    await trio.to_thread.run_sync(eventually, lambda: any(line.startswith(word) for line in lines_of(log)))


async def test_a_killed_worker_stops_a_run_that_then_resumes(tmp_path):
    pids = tmp_path / "pids"
    path = write_config(tmp_path, mock("A", do="hang", once=tmp_path / "once", pids=pids), mock("B"))
    (worker,) = start_workers(1)

    async def kill():
        await trio.to_thread.run_sync(eventually, (tmp_path / "once").exists)
        worker.kill()

    async def play(run):
        async with open_worker_host([worker], HostSetup()) as host, trio.open_nursery() as nursery:
            nursery.start_soon(kill)
            await run.play(host)

    with open_run(load_config(path)) as run, pytest.raises(ExceptionGroup) as stopped:
        await play(run)
    assert stopped.group_contains(RunError, match="a worker process died")
    eventually(lambda: not any(map(is_running, lines_of(pids))))
    (record,) = (await trio.to_thread.run_sync(play_config, path)).records
    assert record.incident is None


async def test_a_worker_that_is_left_stops_waiting_for_engines_to_quit(tmp_path, nursery):
    log = tmp_path / "log"
    path = write_config(tmp_path, mock("A", stubborn=1, log=log), mock("B"), deadlines={"quit": 100})
    (worker,) = start_workers(1)
    kill, worker.kill = worker.kill, lambda: None

    async def interrupt():
        await heard(log, "quit")
        scope.cancel()

    try:
        with open_run(load_config(path)) as run, trio.CancelScope() as scope:
            nursery.start_soon(interrupt)
            async with open_worker_host([worker], HostSetup()) as host:
                await run.play(host)
        assert eventually(worker.has_exited, within_s=30)
    finally:
        kill()
