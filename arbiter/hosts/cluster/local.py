"""A cluster on this machine, in a process that ends when its standard input does, and so never outlives ours.

Its workers share that process: the games are in worker processes behind them anyway.
"""

import asyncio
import logging
import os
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import trio

from arbiter.errors import RunError

_LOOPBACK = "127.0.0.1"
_START_S = 120.0
_EXIT_S = 1.5


@asynccontextmanager
async def open_local_cluster(workers: int) -> AsyncIterator[str]:
    """Start a scheduler and its workers, and yield the scheduler's address."""
    apart: dict[str, Any] = {"start_new_session": True}  # Ctrl-C must reach the coordinator alone.
    if sys.platform == "win32":
        apart = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
    with tempfile.TemporaryFile() as log:
        command = [sys.executable, "-P", "-m", __name__, str(workers)]
        process = await trio.lowlevel.open_process(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, **apart
        )
        assert process.stdin is not None
        assert process.stdout is not None
        line = b""
        try:
            with trio.move_on_after(_START_S):
                while not line.endswith(b"\n") and (chunk := await process.stdout.receive_some()):
                    line += chunk
            if not line.endswith(b"\n"):
                log.seek(0)
                last_lines = log.read().decode("utf-8", "replace").splitlines()[-3:]
                raise RunError("\n".join(["the local cluster did not start", *last_lines]))
            yield line.decode().strip()
        finally:
            with trio.CancelScope(shield=True):
                await process.stdin.aclose()
                await process.stdout.aclose()
                with trio.move_on_after(_EXIT_S):
                    await process.wait()
                process.kill()
                await process.wait()


async def _serve(workers: int, folder: str) -> None:
    import dask.config
    import distributed

    logging.disable(logging.CRITICAL)
    no_pages: dict[str, Any] = {f"distributed.{role}.http.routes": [] for role in ("scheduler", "worker")}
    # Dask's monitoring of itself would take processor time from the engines.
    no_monitoring = {"distributed.worker.profile.enabled": False, "distributed.admin.tick.interval": "500ms"}
    dask.config.set({**no_pages, **no_monitoring, "temporary-directory": folder})
    place: dict[str, Any] = {"host": _LOOPBACK, "port": 0, "dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"}
    async with AsyncExitStack() as cleanup:
        scheduler = await cleanup.enter_async_context(distributed.Scheduler(**place))
        for number in range(1, workers + 1):
            worker = distributed.Worker(scheduler.address, name=f"local-{number}", nthreads=1, memory_limit=0, **place)
            await cleanup.enter_async_context(worker)
        print(scheduler.address, flush=True)
        await asyncio.to_thread(os.read, 0, 1)
        cleanup.pop_all()  # An orderly close is needless: the client has gone, and the workers end with this process.


def _main() -> None:
    with tempfile.TemporaryDirectory(prefix="arbiter-cluster-", ignore_cleanup_errors=True) as folder:
        asyncio.new_event_loop().run_until_complete(_serve(int(sys.argv[1]), folder))
    os._exit(0)


if __name__ == "__main__":
    _main()
