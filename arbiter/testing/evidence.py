"""What is shown of an engine that failed."""

from arbiter.engines.transport.traffic import shortened
from arbiter.play.record import GameRecord

_SHOWN_LINES = 8


def forfeit_lines(record: GameRecord) -> list[str]:
    incident = record.incident
    if incident is None:
        return []
    return [
        f"game {record.number}: {incident.player} forfeited: {incident.cause}",
        *([f"  {incident.answer}"] if incident.answer else []),
        f"  position: {incident.fen}",
        *(f"  {line}" for line in incident.traffic[-_SHOWN_LINES:]),
        *(f"  {line}" for line in stderr_lines(incident.stderr)),
    ]


def stderr_lines(stderr: str) -> list[str]:
    return [f"stderr: {shortened(line)}" for line in stderr.splitlines()[-_SHOWN_LINES:]]
