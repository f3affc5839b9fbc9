"""An engine's process: starting it, keeping the tail of its standard error, and ending it."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from typing import BinaryIO

import trio

from arbiter.engines.errors import CannotLaunch
from arbiter.engines.process.file_limit import raised_file_limit
from arbiter.engines.process.group import ProcessGroup, Reaper
from arbiter.engines.spec import EngineSpec
from arbiter.engines.transport.stream import OnData, OnLoss, StreamTransport, Transport

if sys.platform == "linux":
    from arbiter.engines.transport.pipes import PipeTransport, Poller

STDERR_TAIL_BYTES = 8192
_REAP_S = 2.0
_HURRIED_S = 0.4


class EngineProcess:
    """A `Transport` to a running engine."""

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
        """A child may hold the pipes open, so their end alone would not show that the engine has gone."""
        await self._process.wait()
        self._group.kill()
        await self._stdio.drain()
        await self._stderr.drain()
        self._on_loss("exited")
        self._exited.set()

    async def await_exit(self, within_s: float) -> bool:
        with trio.move_on_after(within_s):
            await self._exited.wait()
        await self._stderr.drain()
        return self._exited.is_set()

    async def aclose(self, *, hurry: bool = False) -> None:
        """Wait for the exit that `quit` asked for, then terminate, then kill."""
        deadlines = self._spec.deadlines
        cap_s = _HURRIED_S if hurry else float("inf")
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
        """Keep all of its threads on these processors. Only Linux can."""
        if sys.platform == "linux":
            with suppress(OSError):  # It may have just exited.
                for thread in os.listdir(f"/proc/{self.pid}/task"):
                    os.sched_setaffinity(int(thread), cpus)

    async def kill_escaped(self) -> None:
        await trio.to_thread.run_sync(self._group.kill_escaped)

    def _keep_stderr(self, chunk: bytes, _read_ns: int) -> None:
        self._tail = (self._tail + chunk)[-STDERR_TAIL_BYTES:]
        if self.stderr_file is not None:
            with suppress(OSError):  # A full disk is not this engine's fault.
                self.stderr_file.write(chunk)


class Spawner:
    """Starts engine processes. None survives the `open_spawner` block."""

    def __init__(self, nursery: trio.Nursery, reaper: Reaper, scratch: str, may_block: bool) -> None:
        self.nursery, self._reaper, self._scratch = nursery, reaper, scratch
        self.running: set[EngineProcess] = set()
        if sys.platform == "linux":
            self._poller = Poller(nursery, may_block=may_block)

    def use_sched_batch_while(self, untimed: Callable[[], bool]) -> None:
        """While that holds, a may_block loop spares the engines' processor time rather than read them promptly."""
        if sys.platform == "linux":
            self._poller.untimed = untimed

    async def spawn(self, spec: EngineSpec) -> EngineProcess:
        await trio.lowlevel.checkpoint()
        with ExitStack() as cleanup, trio.CancelScope(shield=True):
            try:
                directory = spec.directory
                if directory is None:  # Some engines drop files where they run.
                    directory = tempfile.mkdtemp(dir=self._scratch)
                    cleanup.callback(shutil.rmtree, directory, ignore_errors=True)
                log = cleanup.enter_context(_append_to(spec.stderr_file)) if spec.stderr_file else None
                engine = await self._start(spec, directory)
            except OSError as error:
                place = f" ({error.filename})" if error.filename else ""
                cause = (error.strerror or str(error)).replace("%1", "it")  # Windows leaves a gap for the name.
                raise CannotLaunch(f"cannot be started: {cause}{place}") from None
            engine.stderr_file, engine.cleanup = log, cleanup.pop_all()
            self.running.add(engine)
            engine.cleanup.callback(self.running.discard, engine)
            self.nursery.start_soon(engine.watch)
        return engine

    async def _start(self, spec: EngineSpec, directory: str) -> EngineProcess:
        group = self._reaper.new_group()
        options = {"cwd": directory, "env": _environment(spec) | group.environment, **group.popen_options}
        stdio: Transport
        stderr: Transport
        if sys.platform == "linux":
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
    inherited = {key: value for key, value in os.environ.items() if not _is_secret(key)}
    # Windows ignores the case of names: `Path` must replace PATH, and not stand beside it.
    return inherited | {key.upper() if sys.platform == "win32" else key: value for key, value in spec.environment}


def _is_secret(variable: str) -> bool:
    """A seat's link holds its token."""
    return variable == "ARBITER_SEAT" or (variable.startswith("ARBITER_") and variable.endswith("TOKEN"))


def _append_to(path: str) -> BinaryIO:
    os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)
    return open(path, "ab", buffering=0)


@asynccontextmanager
async def open_spawner(*, may_block: bool = False) -> AsyncIterator[Spawner]:
    """`may_block`: the loop serves little but these engines, which may then come first."""
    with raised_file_limit(), ExitStack() as cleanup:
        scratch = tempfile.mkdtemp(prefix="arbiter-")
        cleanup.callback(shutil.rmtree, scratch, ignore_errors=True)
        reaper = Reaper(scratch)
        cleanup.callback(reaper.close)
        async with trio.open_nursery() as outer:
            # Shielded, so that readers and watchers still serve a cancelled run while it shuts down.
            spawner = await outer.start(_serve, reaper, scratch, may_block)
            assert isinstance(spawner, Spawner)
            try:
                yield spawner
            finally:
                with trio.CancelScope(shield=True):
                    async with trio.open_nursery() as closing:
                        for engine in list(spawner.running):
                            closing.start_soon(_close_in_a_hurry, engine)
                spawner.nursery.cancel_scope.cancel()


async def _serve(reaper: Reaper, scratch: str, may_block: bool, *, task_status: "trio.TaskStatus[Spawner]") -> None:
    async with trio.open_nursery() as nursery:
        nursery.cancel_scope.shield = True
        task_status.started(Spawner(nursery, reaper, scratch, may_block))
        await trio.sleep_forever()


async def _close_in_a_hurry(engine: EngineProcess) -> None:
    engine.send(b"quit\n")
    await engine.aclose(hurry=True)
