"""Keeps engines running between games, so that a game need not wait for them to start."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio

from arbiter.engines.engine import Engine, Listener
from arbiter.engines.launcher import Launcher, NamedTap
from arbiter.engines.process.spawner import EngineProcess, Untimed, open_spawner
from arbiter.engines.spec import EngineSpec


class EnginePool:
    """Lends out engines, and keeps those that come back.

    No more than `limit` engines run, unless more than that are in use. To make room for a new engine, the one that has
    been idle for longest is closed.
    """

    def __init__(self, launcher: Launcher, limit: int) -> None:
        self.limit = limit
        self._launcher = launcher
        self._idle: list[Engine] = []
        self._in_use = 0

    def take_idle(self, spec: EngineSpec) -> Engine | None:
        """Lend out the most recently used idle engine with this spec, if there is one."""
        for engine in reversed(self._idle):
            if engine.spec == spec:
                self._idle.remove(engine)
                self._in_use += 1
                return engine
        return None

    async def start(self, spec: EngineSpec) -> Engine:
        """Start a new engine, and lend it out. Raises CannotLaunch or StartFailed."""
        self._in_use += 1
        try:
            if self._idle and self._in_use + len(self._idle) > self.limit:
                await self._close(self._idle.pop(0))
            return await self._launcher.start(spec)
        except BaseException:
            self._in_use -= 1
            raise

    async def release(self, engine: Engine, *, quickly: bool = False) -> None:
        """Take an engine back. It is kept if it can play again, and closed otherwise."""
        engine.listener = Listener()
        try:
            if engine.reusable and engine.connection.loss is None:
                self._idle.append(engine)
            else:
                await self._close(engine, quickly=quickly)
        finally:
            self._in_use -= 1

    def abandon(self, engine: Engine) -> None:
        """Take back an engine in an unknown state from a caller that is being cancelled, and close it."""
        self._in_use -= 1
        self._launcher.close_soon(engine)

    async def close_idle(self) -> None:
        idle, self._idle = self._idle, []
        async with trio.open_nursery() as nursery:
            for engine in idle:
                nursery.start_soon(self._launcher.close, engine)

    async def _close(self, engine: Engine, *, quickly: bool = False) -> None:
        await self._launcher.close(engine, quickly=quickly)
        if isinstance(engine.connection.transport, EngineProcess):
            await engine.connection.transport.kill_escaped()


@asynccontextmanager
async def open_pool(
    limit: int, tap: NamedTap | None = None, *, may_block: bool = False, untimed: Untimed = lambda: False
) -> AsyncIterator[EnginePool]:
    """Yield a pool whose engines all end with the block. `Poller` explains `may_block` and `untimed`."""
    async with open_spawner(may_block=may_block, untimed=untimed) as spawner:
        pool = EnginePool(Launcher(spawner, tap), limit)
        yield pool
        await pool.close_idle()
