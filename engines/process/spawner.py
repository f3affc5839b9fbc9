"""Starts engine processes, keeps the end of their standard error, and ends them.

An engine may ignore `quit`, start children, or exit while a child still holds its pipes. So each engine gets a process
group of its own (see `group`), a task watches for its exit, and closing it goes from `quit` to terminating to killing.

The invariant is that no process outlives the `open_spawner` block, even if that is cancelled. Starting and closing are
shielded from cancellation for that reason, and so are the tasks that read the pipes and watch for exits.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from typing import BinaryIO

import trio

from arbiter.engines.errors import CannotLaunch
from arbiter.engines.process.file_limit import raised_file_limit
from arbiter.engines.process.group import ProcessGroup, Reaper
from arbiter.engines.spec import EngineSpec
from arbiter.engines.transport.stream import OnData, OnLoss, StreamTransport, Transport
from arbiter.errors import RunError
from arbiter.os_errors import SYSTEM_FAULTS
from arbiter.waiting import Changes

if sys.platform == "linux":
    from arbiter.engines.transport.pipes import PipeTransport, Poller

Untimed = Callable[[], bool]
"""A function that returns whether no search is bounded by time, so that output may be read late. See `Poller`."""

STDERR_TAIL_BYTES = 8192
# This is how long to wait for the exit of a process that has been killed.
_REAP_S = 2.0
# With `quickly`, this is the longest wait after `quit`, and again after terminating.
_QUICK_CLOSE_S = 0.4


class EngineProcess:
    """A running engine: a `Transport` over its standard input and output, and the means to end it."""

    def __init__(
        self, spec: EngineSpec, process: trio.Process, group: ProcessGroup, stdio: Transport, stderr: Transport
    ) -> None:
        self._spec, self._process, self._group, self._stdio, self._stderr = spec, process, group, stdio, stderr
        self.send, self.drain, self.close_input = stdio.send, stdio.drain, stdio.close_input
        self.cleanup = ExitStack()
        self.stderr_file: BinaryIO | None = None
        self._tail = b""
        self._on_loss: OnLoss = lambda _cause: None
        self._exited = trio.Event()
        stderr.listen(self._keep_stderr, lambda _cause: None)

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def exit_status(self) -> int | None:
        return self._process.returncode

    @property
    def stderr_tail(self) -> str:
        return self._tail.decode("utf-8", "replace")

    def listen(self, on_data: OnData, on_loss: OnLoss) -> None:
        self._on_loss = on_loss
        self._stdio.listen(on_data, on_loss)

    async def watch(self) -> None:
        """Wait for the process to exit, kill its children, pass on its last output, and report the loss.

        A child may hold the pipes open, so the end of the output alone would not show that the engine has gone.
        """
        await self._process.wait()
        self._group.kill()
        await self._stdio.drain()
        await self._stderr.drain()
        self._on_loss("exited")
        self._exited.set()

    async def await_exit(self, within_s: float) -> bool:
        """Wait for up to `within_s`, and return whether the process has exited."""
        with trio.move_on_after(within_s):
            await self._exited.wait()
        await self._stderr.drain()
        return self._exited.is_set()

    async def aclose(self, *, quickly: bool = False) -> None:
        """Wait for the exit that the caller has asked for with `quit`, then terminate the process, then kill it."""
        deadlines = self._spec.deadlines
        cap_s = _QUICK_CLOSE_S if quickly else float("inf")
        try:
            if not await self.await_exit(min(deadlines.quit_s, cap_s)):
                self._group.terminate()
                await self.await_exit(min(deadlines.terminate_s, cap_s))
        finally:
            with trio.CancelScope(shield=True), self.cleanup:
                self._group.kill()
                await self.await_exit(_REAP_S)
                await self._stdio.aclose()
                await self._stderr.aclose()

    def pin(self, cpus: list[int]) -> None:
        """Keep all of the engine's threads on these processors. This does nothing except on Linux."""
        if sys.platform == "linux":
            with suppress(OSError):  # The process may have just exited.
                for thread in os.listdir(f"/proc/{self.pid}/task"):
                    os.sched_setaffinity(int(thread), cpus)

    async def kill_escaped(self) -> None:
        """Kill the descendants that have left the engine's process group."""
        await trio.to_thread.run_sync(self._group.kill_escaped)

    def _keep_stderr(self, chunk: bytes, _read_ns: int) -> None:
        self._tail = (self._tail + chunk)[-STDERR_TAIL_BYTES:]
        if self.stderr_file is not None:
            with suppress(OSError):  # A full disk is not this engine's fault.
                self.stderr_file.write(chunk)


class Spawner:
    """Starts engine processes. None survives the `open_spawner` block."""

    def __init__(self, nursery: trio.Nursery, reaper: Reaper, scratch: str, may_block: bool, untimed: Untimed) -> None:
        self.nursery, self._reaper, self._scratch = nursery, reaper, scratch
        self.running: set[EngineProcess] = set()
        self._starting, self._changes = 0, Changes()  # So many calls of `spawn` are under way.
        if sys.platform == "linux":
            self._poller = Poller(nursery, may_block=may_block, untimed=untimed)

    async def spawn(self, spec: EngineSpec) -> EngineProcess:
        """Start the engine's process. Raises CannotLaunch, or RunError if the system has run out of something."""
        await trio.lowlevel.checkpoint()
        with self._counted_as_starting(), ExitStack() as cleanup, trio.CancelScope(shield=True):
            try:
                directory = spec.directory
                if directory is None:  # Some engines write files into their working directory.
                    directory = tempfile.mkdtemp(dir=self._scratch)
                    cleanup.callback(shutil.rmtree, directory, ignore_errors=True)
                log = cleanup.enter_context(_append_to(spec.stderr_file)) if spec.stderr_file else None
                engine = await self._start(spec, directory)
            except OSError as error:
                place = f" ({error.filename})" if error.filename else ""
                # Windows' messages have "%1" in place of the program's name.
                cause = (error.strerror or str(error)).replace("%1", "it")
                if error.errno in SYSTEM_FAULTS:
                    raise RunError(f"{spec.name} cannot be started: {cause}") from None
                raise CannotLaunch(f"cannot be started: {cause}{place}") from None
            engine.stderr_file, engine.cleanup = log, cleanup.pop_all()
            self.running.add(engine)
            engine.cleanup.callback(self.running.discard, engine)
            self.nursery.start_soon(engine.watch)
        return engine

    async def until_none_is_starting(self) -> None:
        await self._changes.until(lambda: not self._starting)

    @contextmanager
    def _counted_as_starting(self) -> Iterator[None]:
        self._starting += 1
        try:
            yield
        finally:
            self._starting -= 1
            self._changes.announce()

    async def _start(self, spec: EngineSpec, directory: str) -> EngineProcess:
        group = self._reaper.new_group()
        options = {"cwd": directory, "env": _environment(spec) | group.environment, **group.popen_options}
        stdio: Transport
        stderr: Transport
        if sys.platform == "linux":
            # The poller needs plain file descriptors, so the three pipes are made here. The engine's ends are always
            # closed in this process, and our ends only if the start fails.
            with ExitStack() as theirs, ExitStack() as ours:
                fds = []
                for our_end in (1, 0, 0):
                    ends = os.pipe()
                    ours.callback(os.close, ends[our_end])
                    theirs.callback(os.close, ends[1 - our_end])
                    fds.append(ends)
                (their_in, our_in), (our_out, their_out), (our_err, their_err) = fds
                process = await trio.lowlevel.open_process(
                    spec.command, stdin=their_in, stdout=their_out, stderr=their_err, **options
                )
                ours.pop_all()
            stdio, stderr = PipeTransport(self._poller, our_out, our_in), PipeTransport(self._poller, our_err)
        else:
            pipe = subprocess.PIPE
            process = await trio.lowlevel.open_process(spec.command, stdin=pipe, stdout=pipe, stderr=pipe, **options)
            assert process.stdout is not None
            assert process.stderr is not None
            stdio = StreamTransport(self.nursery, process.stdout, process.stdin)
            stderr = StreamTransport(self.nursery, process.stderr)
        group.attach(process.pid)
        return EngineProcess(spec, process, group, stdio, stderr)


def _environment(spec: EngineSpec) -> dict[str, str]:
    """Return the engine's environment: ours without the arbiter's secrets, and then the spec's variables."""
    inherited = {key: value for key, value in os.environ.items() if not _is_secret(key)}
    # Windows ignores the case of names: `Path` must replace PATH, and not stand beside it.
    return inherited | {key.upper() if sys.platform == "win32" else key: value for key, value in spec.environment}


def _is_secret(variable: str) -> bool:
    """Return whether the variable holds a token. ARBITER_SEAT is a seat's link, which contains one."""
    return variable == "ARBITER_SEAT" or (variable.startswith("ARBITER_") and variable.endswith("TOKEN"))


def _append_to(path: str) -> BinaryIO:
    os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)
    return open(path, "ab", buffering=0)


@asynccontextmanager
async def open_spawner(*, may_block: bool = False, untimed: Untimed = lambda: False) -> AsyncIterator[Spawner]:
    """Yield a `Spawner`, and end all its processes afterwards.

    Pass `may_block` only if this trio loop serves little but the engines, since other input may then wait. See
    `Poller`.
    """
    with raised_file_limit(), ExitStack() as cleanup:
        scratch = tempfile.mkdtemp(prefix="arbiter-")
        cleanup.callback(shutil.rmtree, scratch, ignore_errors=True)
        reaper = Reaper(scratch)
        cleanup.callback(reaper.close)
        async with trio.open_nursery() as outer:
            # The spawner's nursery is shielded, so that its tasks still serve a cancelled run while that shuts down.
            spawner = Spawner(await outer.start(_hold_shielded_nursery), reaper, scratch, may_block, untimed)
            try:
                yield spawner
            finally:
                with trio.CancelScope(shield=True):
                    # A task outside this block may be starting a process, which is not in `running` yet.
                    await spawner.until_none_is_starting()
                    async with trio.open_nursery() as closing:
                        for engine in list(spawner.running):
                            closing.start_soon(_quit_quickly, engine)
                spawner.nursery.cancel_scope.cancel()


async def _hold_shielded_nursery(*, task_status: "trio.TaskStatus[trio.Nursery]") -> None:
    async with trio.open_nursery() as nursery:
        nursery.cancel_scope.shield = True
        task_status.started(nursery)
        await trio.sleep_forever()


async def _quit_quickly(engine: EngineProcess) -> None:
    engine.send(b"quit\n")
    await engine.aclose(quickly=True)
