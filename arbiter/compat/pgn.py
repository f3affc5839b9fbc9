"""What the PGN of cutechess-cli and of fastchess have in common."""

import time
from collections.abc import Iterable, Sequence

from arbiter.config.tables.output import Output
from arbiter.formats import pgn_writer
from arbiter.play.record import GameRecord
from arbiter.rules.outcome import Ending
from arbiter.rules.timecontrol import TimeControl, seconds_text

TERMINATIONS = pgn_writer.TERMINATIONS | {Ending.ILLEGAL_MOVE: "illegal move", Ending.FALSE_CLAIM: "adjudication"}
DEAD_POSITION = "Draw by insufficient mating material"  # The nearest of the reasons that their readers know.
_WIDTH = 80


def roster(record: GameRecord, output: Output, round_number: int, white: str, black: str) -> list[tuple[str, str]]:
    """The seven tags that come first."""
    return [
        ("Event", output.event or "?"),
        ("Site", output.site or "?"),
        ("Date", time.strftime("%Y.%m.%d", time.localtime(record.started_ms // 1000))),
        ("Round", str(round_number)),
        ("White", white),
        ("Black", black),
        ("Result", record.outcome.result),
    ]


def duration_text(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def clock_text(control: TimeControl) -> str:
    """Empty without a clock."""
    if control.move_time_ns is not None:
        return f"{seconds_text(control.move_time_ns)}/move"
    return str(control.stages[0]) if control.stages else ""


def game_text(
    tags: Iterable[tuple[str, str]], record: GameRecord, moves: Iterable[str], comments: Sequence[str], reason: str
) -> str:
    """A move stays on one line with its comment, as scripts that read these files with a pattern expect."""
    lines, line = [], ""
    for word in pgn_writer.move_words(record, moves, comments, reason):
        if line and len(line) + len(word) >= _WIDTH:
            lines.append(line)
            line = word
        else:
            line = f"{line} {word}" if line else word
    head = pgn_writer.tag_lines(tag for tag in tags if tag[1])
    return "\n".join([head, *lines, line, "", ""])
