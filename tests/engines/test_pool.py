"""The daemon opens a pool in one task and starts its engines in another, and cancels both at once when it stops."""

import sys

import pytest
import trio

from arbiter.engines.pool import open_pool
from arbiter.engines.spec import EngineSpec
from tests.support.matches import MOCK, is_running


@pytest.mark.parametrize("cancel", ["before the process exists", "once it exists"])
async def test_a_pool_that_is_cancelled_while_an_engine_starts_ends_that_engine(monkeypatch, cancel):
    open_process, processes = trio.lowlevel.open_process, []

    async def open_slowly(*arguments, **options):
        if cancel == "before the process exists":
            nursery.cancel_scope.cancel()
            await trio.sleep(0.05)
        processes.append(await open_process(*arguments, **options))
        nursery.cancel_scope.cancel()
        await trio.sleep(0.05)
        return processes[-1]

    async def keep_pool(task_status):
        async with open_pool(1) as pool:
            task_status.started(pool)
            await trio.sleep_forever()

    monkeypatch.setattr(trio.lowlevel, "open_process", open_slowly)
    async with trio.open_nursery() as nursery:
        pool = await nursery.start(keep_pool)
        await pool.start(EngineSpec(name="mock", command=(sys.executable, MOCK, "uci"), protocol="uci"))
    assert [is_running(process.pid) for process in processes] == [False]
