"""The limits on checking submissions, with real child processes."""

import os
import time
from functools import partial

import pytest
import trio

from arbiter.errors import RunError
from arbiter.server.errors import Rejected
from arbiter.server.queue import checker


async def test_slow_checks_make_way_and_are_stopped(monkeypatch):
    for name, value in {"PLACES": 1, "MOST_SLOW": 1, "QUICK_S": 0.5, "LONGEST_S": {"submitter": 3600}}.items():
        monkeypatch.setattr(checker, name, value)
    forever = partial(time.sleep, 3600)

    async def check(function, task_status=trio.TASK_STATUS_IGNORED):
        async with checkers.lend("submitter") as process:
            task_status.started()
            return await process.call(function)

    async with trio.open_nursery() as nursery:
        checkers = checker.Checkers(nursery)
        async with trio.open_nursery() as stuck:
            await stuck.start(check, forever)
            assert await check(os.getpid) != os.getpid()
            with pytest.raises(Rejected, match="submit it later"):
                await check(forever)
            stuck.cancel_scope.cancel()
        checker.LONGEST_S["submitter"] = 0.6
        with pytest.raises(Rejected, match=r"took over 0\.6 s"):
            await check(forever)
        checker.LONGEST_S["submitter"] = 3600
        with pytest.raises(RunError, match="died"):
            await check(partial(os._exit, 1))
        nursery.cancel_scope.cancel()
