"""What the PGN of cutechess-cli and of fastchess have in common."""

from collections.abc import Callable, Iterable, Sequence

from arbiter.formats.pgn import writer as pgn_writer
from arbiter.play.record import GameRecord
from arbiter.rules.outcome import Ending
from arbiter.rules.timecontrol import TimeControl, seconds_text

TERMINATIONS = pgn_writer.TERMINATIONS | {Ending.ILLEGAL_MOVE: "illegal move", Ending.FALSE_CLAIM: "adjudication"}
# The peers have no dead positions, and this reason is the nearest.
DEAD_POSITION = "Draw by insufficient mating material"
_WIDTH = 80


def timing_tags(record: GameRecord, time_text: Callable[[int], str]) -> list[tuple[str, str]]:
    """Return the tags for a game's times and length. `time_text` writes a time in milliseconds since 1970."""
    return [
        ("GameDuration", duration_text(record.duration_ns // 10**9)),
        ("GameStartTime", time_text(record.started_ms)),
        ("GameEndTime", time_text(record.started_ms + record.duration_ns // 10**6)),
        ("PlyCount", str(len(record.moves))),
    ]


def duration_text(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def clock_text(control: TimeControl) -> str:
    """Return a time control as both peers write it, or an empty text if it has no clock."""
    if control.move_time_ns is not None:
        return f"{seconds_text(control.move_time_ns)}/move"
    return str(control.stages[0]) if control.stages else ""


def game_text(
    tags: Iterable[tuple[str, str]], record: GameRecord, moves: Iterable[str], comments: Sequence[str], reason: str
) -> str:
    """Lay a game out as PGN, without its empty tags.

    A move stays on one line with its comment, because scripts read these files with regular expressions.
    """
    line, *words = pgn_writer.move_words(record, moves, comments, reason)
    lines = []
    for word in words:
        if len(longer := f"{line} {word}") <= _WIDTH:
            line = longer
        else:
            lines.append(line)
            line = word
    head = pgn_writer.tag_lines(tag for tag in tags if tag[1])
    return "\n".join([head, *lines, line, "", ""])
