"""Starts an engine from its spec, detects its protocol if the spec names none, and completes the handshake.

Detection sends `uci` first, and `xboard` too if nothing answers. An engine that has been sent the wrong protocol's
commands may be left in an odd state. So a process is kept only if it answered `uci` before anything else was sent.
Otherwise it is replaced by a fresh one, and the protocol is remembered for that command.
"""

import signal
from collections.abc import Callable, Sequence
from functools import partial

import trio
from msgspec import Struct

from arbiter.engines.engine import Engine, Listener, send_init
from arbiter.engines.errors import EngineError, EngineGone, NoProtocolAnswered
from arbiter.engines.process.spawner import EngineProcess, Spawner
from arbiter.engines.program_files import ProgramChecker, stamp_of
from arbiter.engines.quirks import Quirks, quirks_of_banner, quirks_of_name
from arbiter.engines.spec import EngineSpec
from arbiter.engines.timing import now_ns
from arbiter.engines.transport.lines import LineConnection
from arbiter.engines.uci import UciEngine
from arbiter.protocol import ProtocolName

NamedTap = Callable[[str, str, str], None]
"""A function that is shown every line, with the engine's name and the direction."""

# An engine's pipes close a moment before its exit status is known, so the status is awaited for this long.
_EXIT_S = 0.5
_WINDOWS_FAULTS = {
    0xC0000005: "an access violation",
    0xC000001D: "an instruction that this processor lacks",
    0xC00000FD: "a stack overflow",
    0xC0000135: "a missing DLL",
}
# The quirks that each command has shown. Finding them can take seconds, so all launchers of a process share them.
_known_quirks: dict[tuple[str, ...], Quirks] = {}


class Evidence(Struct, frozen=True):
    """What is known about an engine that failed: its last lines, the end of its standard error, and its exit status."""

    traffic: tuple[str, ...] = ()
    stderr: str = ""
    exit_status: int | None = None

    @property
    def exit_reason(self) -> str | None:
        """How the process ended, in words that follow the engine's name, or None if it has not ended."""
        if self.exit_status is None:
            return None
        if self.exit_status >= 0xC0000000:  # Windows reports an exception as a status in this range.
            return f"crashed with {_WINDOWS_FAULTS.get(self.exit_status, 'an exception')} (0x{self.exit_status:X})"
        if self.exit_status >= 0:
            return f"exited with status {self.exit_status}"
        names = {member.value: member.name for member in signal.Signals}
        return f"was killed by {names.get(-self.exit_status, f'signal {-self.exit_status}')}"


class StartFailed(Exception):
    """An engine's process was started, but did not complete the handshake or the warm-up."""

    def __init__(self, error: EngineError, evidence: Evidence) -> None:
        super().__init__(evidence.exit_reason or str(error) if isinstance(error, EngineGone) else str(error))
        self.error, self.evidence = error, evidence


async def gather_evidence(connection: LineConnection, origin_ns: int) -> Evidence:
    """Collect the evidence about a connection. The times in its transcript count from `origin_ns`."""
    process = connection.transport
    if not isinstance(process, EngineProcess):
        return Evidence(connection.traffic.transcript(origin_ns))
    await process.await_exit(_EXIT_S if connection.loss else 0)
    return Evidence(connection.traffic.transcript(origin_ns), process.stderr_tail, process.exit_status)


def driver_for(protocol: ProtocolName, spec: EngineSpec, connection: LineConnection) -> Engine:
    if protocol == "uci":
        return UciEngine(spec, connection)
    from arbiter.engines.xboard.driver import XBoardEngine

    return XBoardEngine(spec, connection)


class Launcher:
    """Starts and closes engines, and remembers the protocols that it has detected."""

    def __init__(self, spawner: Spawner, tap: NamedTap | None = None) -> None:
        self._spawner, self._tap = spawner, tap
        self._detected: dict[tuple[str, ...], ProtocolName] = {}
        self._programs = ProgramChecker()

    async def start(self, spec: EngineSpec) -> Engine:
        """Return an engine that is ready for a game. Raises CannotLaunch, StartFailed or ProgramChanged."""
        while True:
            await self._programs.check(spec.name, spec.files)
            began_ns = now_ns()
            process = await self._spawner.spawn(spec)
            connection = LineConnection(
                process, self._spawner.nursery, partial(self._tap, spec.name) if self._tap else None
            )
            try:
                send_init(spec, connection)
                protocol = spec.protocol or self._detected.get(spec.command)
                engine = driver_for(protocol, spec, connection) if protocol else await self._detect(spec, connection)
                if engine is not None:
                    engine.quirks = _known_quirks.get(spec.command, engine.quirks)
                    await engine.handshake()
                    if spec.warmup is not None:
                        from arbiter.engines.warmup import warm_up

                        await warm_up(engine, spec.warmup)
                    # A script or a network is read only after the start, and may have changed in between. The
                    # program itself was there to be started, so it does no harm to this game if it is gone by now.
                    files = [file for file in spec.files if file.path != spec.command[0] or stamp_of(file.path)]
                    await self._programs.check(spec.name, files)
                    _known_quirks[spec.command] = quirks_of_name(engine.identity.name)
                    return engine
            except EngineError as error:
                evidence = await gather_evidence(connection, began_ns)
                await _quit(connection, quickly=True)
                raise StartFailed(error, evidence) from None
            except BaseException:
                self._spawner.nursery.start_soon(partial(_quit, connection, quickly=True))
                raise
            await _quit(connection, quickly=True)

    async def close(self, engine: Engine, *, quickly: bool = False) -> None:
        engine.listener = Listener()
        await _quit(engine.connection, quickly=quickly)

    def close_soon(self, engine: Engine) -> None:
        """Close the engine in the background, for a caller that is being cancelled and cannot wait."""
        engine.listener = Listener()
        engine.move_now()
        self._spawner.nursery.start_soon(partial(self.close, engine, quickly=True))

    async def _detect(self, spec: EngineSpec, connection: LineConnection) -> Engine | None:
        """Detect and remember the protocol. Return a UCI driver, or None if a fresh process must be started."""
        from arbiter.protocol.xboard import features, replies

        engine, deadlines = UciEngine(spec, connection), spec.deadlines
        read_as_uci, xboard_signs = connection.on_lines, set()

        def read_as_both(lines: Sequence[str], read_ns: int) -> None:
            read_as_uci(lines, read_ns)
            for line in lines[:1000]:
                reply = replies.parse(line[:1000])
                # An XBoard engine shows itself by its features, or by a line like "Error (unknown command): uci".
                if isinstance(reply, features.Features) or line.rstrip().endswith(": uci"):
                    xboard_signs.add("xboard")
                elif (quirks := quirks_of_banner(line)).loses_first_input:
                    engine.quirks = _known_quirks[spec.command] = quirks

        def has_shown_itself() -> bool:
            return engine.spoke_uci or bool(xboard_signs) or engine.quirks.loses_first_input

        connection.on_lines = read_as_both
        engine.greet()
        try:
            await connection.wait(lambda: engine.spoke_uci or xboard_signs, deadlines.detect_s)
        except EngineGone:  # Some XBoard engines exit on a command that they do not know.
            xboard_signs.add("xboard")
        if engine.spoke_uci:
            self._detected[spec.command], connection.on_lines = "uci", read_as_uci
            return engine
        from arbiter.engines.xboard.features import repeat_xboard

        ends_s = trio.current_time() + deadlines.start_s
        if not xboard_signs:
            connection.send("xboard\nprotover 2")
            await repeat_xboard(connection, min(deadlines.features_s, deadlines.start_s))
        if not await connection.wait(has_shown_itself, max(0.0, ends_s - trio.current_time())):
            raise NoProtocolAnswered(deadlines.start_s)
        self._detected[spec.command] = "uci" if engine.spoke_uci else "xboard"
        return None


async def _quit(connection: LineConnection, *, quickly: bool) -> None:
    connection.send("quit")
    if isinstance(connection.transport, EngineProcess):
        await connection.transport.aclose(quickly=quickly)
    else:
        await trio.aclose_forcefully(connection.transport)  # type: ignore[arg-type]
