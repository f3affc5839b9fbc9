"""Carrying an engine's lines to a daemon's seat and back."""

import math
import sys
from typing import Literal

import trio

from arbiter.engines.errors import CannotLaunch
from arbiter.engines.launcher import Evidence, Launcher, StartFailed
from arbiter.engines.process.spawner import Spawner, open_spawner
from arbiter.engines.spec import EngineSpec
from arbiter.engines.transport.stream import StreamTransport
from arbiter.errors import InputError, RunError
from arbiter.gui.seated.seat_client import SeatRefused, take_seat
from arbiter.protocol import ProtocolName
from arbiter.protocol.seat import MATCH_OVER, SeatLink
from arbiter.protocol.text import LineSplitter, one_line

_PAUSE_S = 0.5
_MOST_CRASHES = 5  # The relay gives up after so many crashes with no move between them.

EndCause = Literal["dismissed", "dropped", "crashed"]


async def keep_seated(link: SeatLink, spec: EngineSpec, retry_s: float) -> None:
    """Keep an engine at a seat until the match is over.

    Each connection gets a fresh engine, to which the daemon tells the game so far.
    """
    async with open_spawner() as spawner:
        protocol = spec.protocol or await _detect(spawner, spec)
        give_up_at, crashes = None, 0
        while True:
            try:
                stream = await take_seat(link, "engine", protocol)
            except SeatRefused as refusal:
                if give_up_at is None or refusal.status != MATCH_OVER:
                    raise
                _say("The match is over.")
                return
            except OSError as error:
                if give_up_at is None or trio.current_time() > give_up_at:
                    raise RunError(f"cannot reach {link.origin}: {error.strerror or error}") from None
                await trio.sleep(_PAUSE_S)
                continue
            _say(f"{spec.name} is seated.")
            try:
                cause, moved, fate = await _relay(spawner, spec, stream)
            finally:
                await trio.aclose_forcefully(stream)
            if cause == "dismissed":
                _say("The daemon has closed the seat.")
                return
            crashes = (0 if moved else crashes) + (cause == "crashed")
            if crashes >= _MOST_CRASHES:
                raise RunError(f"{spec.name} {fate}, {crashes} times in a row")
            _say(f"{spec.name} {fate}; starting it again." if cause == "crashed" else "Connecting again.")
            give_up_at = trio.current_time() + retry_s


async def _detect(spawner: Spawner, spec: EngineSpec) -> ProtocolName:
    launcher = Launcher(spawner)
    try:
        engine = await launcher.start(spec)
    except (CannotLaunch, StartFailed) as error:
        raise InputError(f"{spec.name} {error}") from None
    await launcher.close(engine)
    return engine.identity.protocol


async def _relay(spawner: Spawner, spec: EngineSpec, stream: trio.abc.Stream) -> tuple[EndCause, bool, str]:
    """Copy bytes between a new engine process and a connection, until either of them ends.

    Return the first cause of the end, whether the engine made a move, and how its process ended.
    """
    try:
        process = await spawner.spawn(spec)
    except CannotLaunch as error:
        raise InputError(f"{spec.name} {error}") from None
    commands, moved = LineSplitter(), False
    end, endings = trio.open_memory_channel[EndCause](math.inf)

    def to_engine(data: bytes, _read_ns: int) -> None:
        if "quit" in commands.feed(data):
            end.send_nowait("dismissed")
        process.send(data)

    def to_daemon(data: bytes, _read_ns: int) -> None:
        nonlocal moved
        moved = moved or b"bestmove " in data or data.startswith(b"move ") or b"\nmove " in data
        daemon.send(data)

    async with trio.open_nursery() as nursery:
        daemon = StreamTransport(nursery, stream, stream)
        process.listen(to_daemon, lambda _cause: end.send_nowait("crashed"))
        daemon.listen(to_engine, lambda _cause: end.send_nowait("dropped"))
        cause = await endings.receive()
        nursery.cancel_scope.cancel()
    process.send(b"quit\n")
    await process.aclose(quickly=cause != "dismissed")
    return cause, moved, Evidence(exit_status=process.exit_status).exit_reason or "stopped"


def _say(text: str) -> None:
    print(one_line(text), file=sys.stderr, flush=True)
