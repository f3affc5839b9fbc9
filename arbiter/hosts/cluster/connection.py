"""A Dask client for trio. It lives in an asyncio loop of its own, in a thread."""

import asyncio
import logging
import os
import threading
import warnings
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

import distributed
import trio

from arbiter.errors import RunError

Result = TypeVar("Result")

_CLOSE_S = 1.0


class DaskFailed(Exception):
    """A call to the scheduler or a worker failed, there or on the way."""


class DaskConnection:
    def __init__(self, address: str) -> None:
        self.address = address
        self._client: Any = None
        self._loop = asyncio.new_event_loop()
        self._loop.set_exception_handler(lambda _loop, _context: None)
        self._token = trio.lowlevel.current_trio_token()
        self._held: dict[str, Any] = {}
        threading.Thread(target=self._serve, name="dask client", daemon=True).start()

    async def connect(self, timeout_s: float) -> None:
        async def start() -> None:
            client: Any = distributed.Client
            self._client = client(self.address, timeout=timeout_s, asynchronous=True, set_as_default=False)
            await self._client

        await self._call(start)

    async def threads(self) -> dict[str, int]:
        """Return the number of threads of each worker, by its address."""
        if self._client.status != "running":
            raise DaskFailed("the connection closed")
        return dict(await self._call(self._client.nthreads))

    async def on_scheduler(self, function: Callable[..., Any], *arguments: object) -> Any:
        return await self._call(lambda: self._client.run_on_scheduler(function, *arguments))

    async def on_workers(self, addresses: Sequence[str], function: Callable[..., Any], *arguments: object) -> list[Any]:
        """Call a function in each of these workers' event loops, without queueing behind their tasks."""
        answers = await self._call(lambda: self._client.run(function, *arguments, workers=list(addresses)))
        return list(answers.values())

    async def compute(
        self, addresses: Sequence[str], function: Callable[..., Result], *arguments: object, hold: bool = False
    ) -> Result:
        """Run a task on whichever of these workers Dask picks. With `hold`, its result stays there until `release`."""

        async def submit() -> Result:
            # The key is random, because Dask would take calls with equal arguments for one task.
            key = f"arbiter_{function.__name__}-{os.urandom(16).hex()}"
            future = self._client.submit(function, *arguments, key=key, workers=list(addresses), pure=False)
            try:
                result: Result = await future
            except BaseException:
                future.release()
                raise
            if hold:
                self._held[addresses[0]] = future
            else:
                future.release()
            return result

        return await self._call(submit)

    def release(self, address: str) -> None:
        def forget() -> None:
            if (future := self._held.pop(address, None)) is not None:
                future.release()

        self._loop.call_soon_threadsafe(forget)

    async def subscribe(self, topic: str, on_message: Callable[[bytes], None]) -> None:
        async def start() -> None:
            self._client.subscribe_topic(topic, lambda event: self._in_trio(lambda: on_message(event[1])))

        await self._call(start)

    async def aclose(self) -> None:
        with trio.move_on_after(_CLOSE_S, shield=True), suppress(DaskFailed):
            if self._client is not None:
                await self._call(self._client.close)
        self._loop.call_soon_threadsafe(self._loop.stop)

    async def _call(self, function: Callable[[], Awaitable[Result]]) -> Result:
        async def attempt() -> Result:
            return await function()

        done = trio.Event()
        future = asyncio.run_coroutine_threadsafe(attempt(), self._loop)
        future.add_done_callback(lambda _: self._in_trio(done.set))
        try:
            await done.wait()
        finally:
            future.cancel()
        try:
            return future.result()
        except (Exception, asyncio.CancelledError) as error:
            raise DaskFailed(describe(error)) from error

    def _in_trio(self, function: Callable[[], None]) -> None:
        with suppress(trio.RunFinishedError):
            self._token.run_sync_soon(function)

    def _serve(self) -> None:
        # On leaving, the runner cancels the tasks that are left and closes the loop.
        with asyncio.Runner(loop_factory=lambda: self._loop):
            asyncio.set_event_loop(self._loop)
            self._loop.run_forever()


@asynccontextmanager
async def open_connection(address: str, timeout_s: float) -> AsyncIterator[DaskConnection]:
    """Connect to a Dask scheduler. Raises RunError."""
    _silence_dask()
    connection = DaskConnection(address)
    try:
        cause = f"no answer within {timeout_s:g} s"
        with trio.move_on_after(timeout_s + 1):
            try:
                await connection.connect(timeout_s)
                cause = ""
            except DaskFailed as error:
                # Dask raises a plain OSError for a timeout, so only its wording tells one apart.
                cause = cause if str(error).startswith("Timed out") else str(error)
        if cause:
            raise RunError(
                f"cannot reach the Dask scheduler at {address}: {cause}\n"
                "Check cluster.address, that `dask scheduler` runs there, and Dask's TLS settings if it uses TLS."
            )
        yield connection
    finally:
        await connection.aclose()


def describe(error: BaseException) -> str:
    return str(error).strip().split("\n")[0][:300] or type(error).__name__


def _silence_dask() -> None:
    """Turn off Dask's logs and warnings. The failures that matter are reported through our own errors."""
    for name in ("distributed", "tornado"):
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [logging.NullHandler()], False
    for name in list(logging.root.manager.loggerDict):
        if name.startswith(("distributed.", "tornado.")):
            logger = logging.getLogger(name)
            logger.handlers, logger.propagate = [], True
    warnings.filterwarnings("ignore", module=r"(dask|distributed|tornado)\b")
    warnings.filterwarnings("ignore", category=distributed.versions.VersionMismatchWarning)
