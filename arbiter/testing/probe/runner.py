"""Running the checks, each on an engine that no earlier check has broken."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from arbiter.config.parsing.problems import Problem
from arbiter.config.parsing.programs import find_program
from arbiter.config.parsing.resolve import resolve_players
from arbiter.config.tables.player import PlayerTable
from arbiter.config.tables.refereeing import Deadlines
from arbiter.engines.errors import CannotLaunch, EngineGone, EngineUnfit, NoProtocolAnswered
from arbiter.engines.launcher import Launcher, StartFailed
from arbiter.engines.process.spawner import Spawner, open_spawner
from arbiter.engines.spec import EngineSpec
from arbiter.errors import InputError, first_cause
from arbiter.play.plan import engine_spec
from arbiter.protocol import ProtocolName
from arbiter.testing.collect import is_selected
from arbiter.testing.evidence import stderr_lines
from arbiter.testing.probe.checks import START_PATIENCE, Check, ProtocolChecks
from arbiter.testing.probe.session import Breach, Fault, Inapplicable, ProbeSession
from arbiter.testing.probe.uci import UciChecks
from arbiter.testing.probe.xboard import XBoardChecks
from arbiter.testing.results import CaseResult, Status, seconds_since
from arbiter.tournament.finding import Finding

DEFAULT_PATIENCE_S = 5.0

_HANDSHAKE = "handshake"


def probed_engine(command: tuple[str, ...], protocol: ProtocolName | None) -> EngineSpec:
    """Return the spec of the engine that a command line names. Raises InputError if there is no such program."""
    try:
        if command[0].strip():  # An empty name gets its own message below.
            find_program(command[0], folder=Path.cwd(), from_shell=True)
    except ValueError as error:
        raise InputError(str(error)) from None
    problems: list[Problem] = []
    (player,) = resolve_players(
        [PlayerTable(command=command, protocol=protocol)], Path.cwd(), problems, find_programs=True
    )
    if problems:
        raise InputError(problems[0].message)
    spec = engine_spec(player, Deadlines())
    assert spec is not None
    return spec


async def probe(
    spec: EngineSpec,
    report: Callable[[CaseResult], None],
    *,
    patterns: Sequence[str] = (),
    patience_s: float = DEFAULT_PATIENCE_S,
) -> None:
    """Run the selected checks and report each. Raises InputError if the program cannot start or none is selected."""
    try:
        async with open_spawner() as spawner:
            try:
                protocol = spec.protocol or await _detect(spawner, spec, patience_s)
            except StartFailed as failure:
                evidence = (*failure.evidence.traffic[-12:], *stderr_lines(failure.evidence.stderr))
                fault = failure.error.fault if isinstance(failure.error, NoProtocolAnswered) else failure
                findings = (Finding(_HANDSHAKE, False, f"{fault}; expected `uciok`, or XBoard's features"),)
                report(
                    CaseResult(group="unknown", name=_HANDSHAKE, status="breach", findings=findings, details=evidence)
                )
                return
            checks = UciChecks(spec) if protocol == "uci" else XBoardChecks(spec)
            await _Runner(spawner, checks, protocol, patience_s).run(patterns, report)
    except* CannotLaunch as errors:
        raise InputError(f"{spec.command[0]} {first_cause(errors)}") from None


async def _detect(spawner: Spawner, spec: EngineSpec, patience_s: float) -> ProtocolName:
    launcher = Launcher(spawner)
    deadlines = replace(spec.deadlines, start_s=START_PATIENCE * patience_s)
    try:
        engine = await launcher.start(replace(spec, deadlines=deadlines))
    except StartFailed as failure:
        if isinstance(failure.error, EngineUnfit):  # Only UCI has copy protection.
            return "uci"
        raise
    await launcher.close(engine, quickly=True)
    return engine.identity.protocol


class _Runner:
    def __init__(self, spawner: Spawner, checks: ProtocolChecks, protocol: ProtocolName, patience_s: float) -> None:
        self._spawner, self._checks, self._protocol, self._patience_s = spawner, checks, protocol, patience_s
        self._running = False

    async def run(self, patterns: Sequence[str], report: Callable[[CaseResult], None]) -> None:
        listed = self._checks.listed()
        selected = [name for name in listed if is_selected(name, patterns)]
        if not selected:
            raise InputError(f"no check matches -k {' or '.join(patterns)}\nThe checks are: {', '.join(listed)}.")
        for name in selected:
            if not self._running and (greeting := await self._attempt(_HANDSHAKE, self._start)).status != "passed":
                report(replace(greeting, status="breach"))  # Nothing else can be checked.
                return
            if name != _HANDSHAKE:
                self._checks.session.forget()
            report(result := await self._attempt(name, listed[name]))
            session = self._checks.session
            is_sound = result.status in ("passed", "skipped") and session.connection.loss is None
            if not (is_sound and session.reusable):
                session.send("quit")
                await session.process.aclose(quickly=True)
                self._running = False

    async def _start(self) -> None:
        process = await self._spawner.spawn(self._checks.spec)
        self._checks.session = ProbeSession(process, self._spawner.nursery, self._patience_s)
        self._running = True
        await self._checks.shake_hands()

    async def _attempt(self, name: str, check: Check) -> CaseResult:
        began_s = time.monotonic()
        status: Status
        try:
            status, text = "passed", await check() or ""
        except Inapplicable as reason:
            status, text = "skipped", str(reason)
        except Fault as fault:
            status, text = "breach" if isinstance(fault, Breach) else "risk", str(fault)
        except EngineGone:
            status, text = "breach", f"{await self._checks.session.fate()}; expected it to answer"
        result = CaseResult(group=self._protocol, name=name, status=status, seconds=seconds_since(began_s))
        if status in ("passed", "skipped"):
            return replace(result, summary=text)
        return replace(result, findings=(Finding(name, False, text),), details=self._checks.session.exchange())
