"""The transport for engines' pipes on Linux, where one epoll set serves all engines.

An engine may write thousands of lines a second. With a trio task for each pipe, every line would cost a turn of trio's
loop, and a move would wait, on its engine's clock, while other games' lines are handled. Here trio waits only for the
epoll set. One task then reads every pipe that is ready, notes the time of each read, and calls the handlers directly.

A process that does little but referee goes further (`may_block`): it waits for the next line in epoll itself, which
blocks trio's loop and halves the cost of a line. The invariant is that it returns to trio when a handler has made a
task runnable, when trio's next timer is due, and at the latest after 25 ms, or 100 ms while no search is bounded by
time. So blocking delays only input that comes from elsewhere, such as a socket, a signal or a thread.
"""

import os
import select
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress

import trio

from arbiter.engines.timing import bound_now_ns, now_ns
from arbiter.engines.transport import sched_batch, stream

assert sys.platform == "linux"

# Without blocking, other tasks get a turn at least this often, however much the engines write.
_SLICE_NS = 2_000_000
_MOST_BLOCKING_NS = 25_000_000
_MOST_UNTIMED_BLOCKING_NS = 100_000_000
# So many reads take twice what a pipe holds. The limit keeps a flooding engine from holding up the loop.
_DRAIN_READS = 8


class _LoopMonitor(trio.abc.Instrument):
    """Watches trio's scheduler, so that the poller knows when another task is waiting to run."""

    def __init__(self) -> None:
        self.task_is_ready = False

    def task_scheduled(self, task: trio.lowlevel.Task) -> None:
        self.task_is_ready = True

    def ns_until_next_timer(self, most_ns: int) -> int:
        """Return the time until trio's next timer, at most `most_ns`, and bring `task_is_ready` up to date."""
        loop = trio.lowlevel.current_statistics()
        self.task_is_ready = loop.tasks_runnable > 0
        return round(min(loop.seconds_to_next_deadline * 1e9, most_ns))


class Poller:
    """Reads the pipes of all engines in one task, and hands each chunk to its `PipeTransport`.

    `untimed` returns whether no search is bounded by time just now. Reading a move late then costs no engine anything,
    so a poller that may block waits longer, and under `sched_batch`.
    """

    def __init__(
        self, nursery: trio.Nursery, *, may_block: bool = False, untimed: Callable[[], bool] = lambda: False
    ) -> None:
        self.nursery, self._untimed = nursery, untimed
        self._epoll = select.epoll()
        self._transports: dict[int, PipeTransport] = {}
        self._loop = _LoopMonitor()
        self._now_ns = bound_now_ns()
        nursery.start_soon(self._run, may_block)

    def watch(self, fd: int, transport: "PipeTransport") -> None:
        self._transports[fd] = transport
        self._epoll.register(fd, select.EPOLLIN)

    def unwatch(self, fd: int) -> None:
        # The engine may have exited, and the task that waits for that can learn it only once the poller returns to
        # trio.
        self._loop.task_is_ready = True
        if self._transports.pop(fd, None) is not None and not self._epoll.closed:
            self._epoll.unregister(fd)

    async def _run(self, may_block: bool) -> None:
        with self._epoll, ExitStack() as cleanup:
            if may_block:
                trio.lowlevel.add_instrument(self._loop)
                cleanup.callback(trio.lowlevel.remove_instrument, self._loop)
            while True:
                await trio.lowlevel.wait_readable(self._epoll)
                if not may_block:
                    self._loop.task_is_ready = False
                    self._serve(_SLICE_NS, wait=False)
                elif self._untimed():
                    with sched_batch.applied():
                        self._serve(self._loop.ns_until_next_timer(_MOST_UNTIMED_BLOCKING_NS), wait=True)
                else:
                    self._serve(self._loop.ns_until_next_timer(_MOST_BLOCKING_NS), wait=True)

    def _serve(self, span_ns: int, *, wait: bool) -> None:
        """Handle the pipes' output for up to `span_ns`, or until another task is ready to run.

        With `wait`, block for more output during that time. Without it, return as soon as no pipe has any.
        """
        poll, transports, loop_now_ns, loop = self._epoll.poll, self._transports, self._now_ns, self._loop
        until_ns, wait_s = 0, 0.0
        while events := poll(wait_s, 256):
            if len(events) == 1:
                transport = transports[events[0][0]]
                transport.deliver(transport.read(), read_ns := loop_now_ns())
            else:  # Read all pipes before handling any, so that no engine is charged for another game's move.
                for transport, chunk, read_ns in [
                    (transports[fd], transports[fd].read(), loop_now_ns()) for fd, _ in events
                ]:
                    transport.deliver(chunk, read_ns)
            until_ns = until_ns or read_ns + span_ns
            if read_ns >= until_ns or loop.task_is_ready:
                return
            if wait:
                wait_s = (until_ns - read_ns) / 1e9


class PipeTransport:
    """A `Transport` over the pipes of a process. It owns the file descriptors, and closes them.

    Writes go straight to the pipe. What does not fit is kept in a backlog, which a task writes out later.
    """

    _on_data: stream.OnData
    _on_loss: stream.OnLoss

    def __init__(self, poller: Poller, read_fd: int, write_fd: int | None = None) -> None:
        self._poller, self._read_fd = poller, read_fd
        self._write_fd = -1 if write_fd is None else write_fd
        self._backlog = bytearray()
        self._limiter = stream.FloodLimiter()
        self._closed = self._at_end = False
        for fd in (read_fd, write_fd):
            if fd is not None:
                os.set_blocking(fd, False)

    def listen(self, on_data: stream.OnData, on_loss: stream.OnLoss) -> None:
        self._on_data, self._on_loss = on_data, on_loss
        self._poller.watch(self._read_fd, self)

    def read(self) -> bytes | None:
        """Return what has arrived: empty bytes at the end of the output, or None if nothing is there yet."""
        try:
            return os.read(self._read_fd, stream.READ_BYTES)
        except BlockingIOError:
            return None

    def deliver(self, chunk: bytes | None, read_ns: int) -> None:
        """Pass the result of `read` to the listener, and stop reading for a while if the engine floods."""
        if chunk:
            self._on_data(chunk, read_ns)
            if len(chunk) >= stream.FloodLimiter.LARGE_BYTES and (pause_s := self._limiter.pause_s(read_ns)):
                self._poller.unwatch(self._read_fd)
                self._poller.nursery.start_soon(self._resume_after, pause_s)
        elif chunk is not None:
            self._at_end = True
            self._poller.unwatch(self._read_fd)
            self._on_loss(stream.CLOSED_OUTPUT)

    def send(self, data: bytes) -> None:
        if self._write_fd < 0:
            return
        if not self._backlog:
            data = data[self._write(data) :]
            if not data:
                return
            self._poller.nursery.start_soon(self._flush)
        if len(self._backlog) > stream.MAX_BACKLOG_BYTES:
            self._on_loss(stream.INPUT_NOT_READ)
        else:
            self._backlog += data

    async def drain(self) -> None:
        for _ in range(_DRAIN_READS):
            if self._closed or not (chunk := self.read()):
                break
            self._on_data(chunk, now_ns())

    async def close_input(self) -> None:
        if self._write_fd >= 0:
            trio.lowlevel.notify_closing(self._write_fd)
            os.close(self._write_fd)
            self._write_fd = -1

    async def aclose(self) -> None:
        if self._closed:
            return
        self._closed = True
        self._poller.unwatch(self._read_fd)
        os.close(self._read_fd)
        await self.close_input()

    def _write(self, data: bytes | bytearray) -> int:
        """Write what the pipe takes, and return how many bytes are done with. A broken pipe discards them all."""
        try:
            return os.write(self._write_fd, data)
        except BlockingIOError:
            return 0
        except OSError:
            self._on_loss(stream.CLOSED_INPUT)
            return len(data)

    async def _flush(self) -> None:
        with suppress(trio.ClosedResourceError):
            while self._backlog and self._write_fd >= 0:
                await trio.lowlevel.wait_writable(self._write_fd)
                if self._write_fd >= 0:
                    del self._backlog[: self._write(self._backlog)]

    async def _resume_after(self, pause_s: float) -> None:
        await trio.sleep(pause_s)
        if not self._closed and not self._at_end:
            self._poller.watch(self._read_fd, self)
