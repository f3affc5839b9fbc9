"""The log of a run, through structlog."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import Any

import msgspec

from arbiter.cli.output.background_writer import BackgroundWriter
from arbiter.config.tables.output import Log
from arbiter.engines.transport.traffic import shortened
from arbiter.os_errors import explain_os_error
from arbiter.play.events import Event, GameStarted, ProtocolLine
from arbiter.play.record import GameRecord, Incident
from arbiter.protocol.text import one_line
from arbiter.tournament.observer import RunObserver

_LEVELS = ("debug", "info", "warning", "error")


class RunLog(RunObserver):
    def __init__(self, settings: Log, write_line: Callable[[str], None]) -> None:
        self._settings = settings
        self.write_line = write_line

    def event(self, event: Event) -> None:
        if isinstance(event, ProtocolLine):
            line = shortened(event.line) if self._settings.format == "text" else event.line
            self._logger.debug("traffic", player=event.player, direction=event.direction, line=line)
        elif isinstance(event, GameStarted):
            spec = event.spec
            self.log("debug", "game started", game=spec.number, white=spec.white.name, black=spec.black.name)

    def finished(self, record: GameRecord) -> None:
        for warning in record.warnings:
            self.log("warning", warning.message, kind=warning.kind, game=record.number, player=warning.player)
        if record.incident is not None:
            facts = {"reason": record.outcome.reason, "lag_ms": record.lag_ns / 1e6, "incident": record.incident}
            self.log("warning", "forfeit", game=record.number, **facts)
        if self._wants("info"):
            players = {"white": record.white.name, "black": record.black.name}
            result = {"result": record.outcome.result, "ending": record.outcome.ending.value}
            self.log("info", "game finished", game=record.number, **players, **result, lag_ms=record.lag_ns / 1e6)

    def warned(self, kind: str, message: str) -> None:
        self.log("warning", message, kind=kind)

    def log(self, level: str, message: str, **facts: object) -> None:
        if self._wants(level):
            getattr(self._logger, level)(one_line(message), **facts)

    def _wants(self, level: str) -> bool:
        return _LEVELS.index(level) >= _LEVELS.index(self._settings.level)

    @cached_property
    def _logger(self) -> Any:
        """The logger, made at the first entry because structlog is slow to import and most runs log nothing."""
        import structlog

        columns = structlog.dev.ConsoleRenderer(colors=False, pad_event_to=0, sort_keys=False, repr_native_str=True)

        def as_text(logger: Any, method: str, entry: Any) -> str:
            incident = entry.pop("incident", None)
            return "\n    ".join([columns(logger, method, entry), *(incident_lines(incident) if incident else ())])

        def write(_logger: Any, _method: str, line: Any) -> Any:
            self.write_line(line)
            raise structlog.DropEvent

        as_json = structlog.processors.JSONRenderer(default=msgspec.to_builtins)
        stamp = structlog.processors.TimeStamper(fmt="iso")
        render = as_json if self._settings.format == "json" else as_text
        processors: list[Any] = [structlog.processors.add_log_level, stamp, render, write]
        return structlog.wrap_logger(structlog.ReturnLogger(), processors=processors).bind()


def incident_lines(incident: Incident) -> list[str]:
    def seconds(time_ns: int | None) -> str:
        return "none" if time_ns is None else f"{time_ns / 1e9:.3f} s"

    status = "still running" if incident.exit_status is None else incident.exit_status
    is_program = incident.traffic or incident.exit_status is not None
    lines = [
        f"{incident.player}: {incident.cause}",
        *([incident.answer] if incident.answer else []),
        f"position: {incident.fen}",
        f"clocks: White {seconds(incident.white_clock_ns)}, Black {seconds(incident.black_clock_ns)}; "
        f"time used on the move: {seconds(incident.spent_ns)}",
        *([f"exit status: {status}"] if is_program else []),
        *incident.traffic,
        *(f"stderr: {shortened(line)}" for line in incident.stderr.splitlines()[-20:]),
    ]
    return [one_line(line) for line in lines]


@contextmanager
def open_log(settings: Log) -> Iterator[RunLog]:
    with ExitStack() as cleanup:
        if settings.file is None:
            writer = BackgroundWriter(sys.stderr)
        else:
            with explain_os_error(f"log.file: cannot write {settings.file}"):
                os.makedirs(os.path.dirname(settings.file), exist_ok=True)
                writer = BackgroundWriter(cleanup.enter_context(open(settings.file, "ab")), "utf-8")
        yield RunLog(settings, cleanup.enter_context(writer).line)
    if settings.file is not None and writer.failure is not None:
        print(f"warning: the log {settings.file} is incomplete: {writer.failure.strerror}", file=sys.stderr)


def print_note(text: str) -> None:
    """Tell the user something before a run has opened its own output."""
    print(one_line(text), file=sys.stderr, flush=True)
