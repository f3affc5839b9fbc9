"""What an XBoard controller says."""

import re
from typing import Literal, cast, get_args

from msgspec import Struct

from arbiter.protocol.text import BYTE_ORDER_MARK, braced, integer, one_line

Word = Literal[
    "xboard", "new", "quit", "random", "force", "go", "playother", "white", "black", "?", "draw", "edit", "hint", "bk",
    "undo", "remove", "hard", "easy", "post", "nopost", "analyze", "exit", ".", "computer", "pause", "resume",
]  # fmt: skip
NumberWord = Literal["protover", "ping", "time", "otim", "sd", "depth", "nps", "memory", "cores"]
TextWord = Literal["accepted", "rejected", "variant", "setboard", "name", "rating", "ics", "egtpath"]


class Bare(Struct, frozen=True):
    word: Word

    def line(self) -> str:
        return self.word


class Number(Struct, frozen=True):
    """A command with one integer. `time` and `otim` count centiseconds."""

    word: NumberWord
    value: int

    def line(self) -> str:
        return f"{self.word} {self.value}"


class Text(Struct, frozen=True):
    """A command that takes the rest of its line."""

    word: TextWord
    text: str

    def line(self) -> str:
        return one_line(f"{self.word} {self.text}")


class UserMove(Struct, frozen=True):
    token: str
    prefixed: bool = False

    def line(self) -> str:
        return f"usermove {self.token}" if self.prefixed else self.token


class Level(Struct, frozen=True):
    moves: int  # 0 is the whole game.
    base_s: int
    increment_ms: int

    def line(self) -> str:
        minutes, seconds = divmod(self.base_s, 60)
        base = f"{minutes}:{seconds:02}" if seconds else str(minutes)
        return f"level {self.moves} {base} {_seconds(self.increment_ms)}"


class MoveTime(Struct, frozen=True):
    time_ms: int

    def line(self) -> str:
        return f"st {_seconds(self.time_ms)}"


class SetOption(Struct, frozen=True):
    name: str
    value: str | None = None  # None presses a button.

    def line(self) -> str:
        return one_line(f"option {self.name}" if self.value is None else f"option {self.name}={self.value}")


class Result(Struct, frozen=True):
    result: str
    reason: str = ""

    def line(self) -> str:
        return f"result {self.result} {braced(self.reason)}"

    @property
    def on_time(self) -> bool:
        """Whether the reason speaks of a fallen flag. The protocol has only this free text for it."""
        return re.search(r"\b(time|flag)", self.reason, re.IGNORECASE) is not None


Command = Bare | Number | Text | UserMove | Level | MoveTime | SetOption | Result

_MOVE = re.compile(
    r"(?:[PNBRQ]?@[a-h][1-8]|[NBRQK]?[a-h]?[1-8]?[x-]?[a-h][1-8](?:=?[nbrqkNBRQK])?"
    r"|[O0o]-[O0o](?:-[O0o])?|@@@@)[+#]?"
)
_DECIMAL = r"[0-9]{1,9}(?:\.[0-9]{0,9})?"
_LEVEL = re.compile(rf"level ([0-9]{{1,9}}) ({_DECIMAL})(?::([0-9]{{1,9}}))?\S* ({_DECIMAL})(?: .*)?")


def parse(line: str) -> Command | None:
    """Return the command on a line, or None if there is none. The lines inside `edit` are not commands."""
    line = line.removeprefix(BYTE_ORDER_MARK)
    tokens = line.split()
    if not tokens:
        return None
    word, rest = tokens[0], line.strip()[len(tokens[0]) :].strip()
    if word in get_args(Word):
        return Bare(cast(Word, word))
    if word in get_args(TextWord):
        return Text(cast(TextWord, word), rest)
    if word in get_args(NumberWord):
        return None if (value := integer(rest)) is None else Number(cast(NumberWord, word), value)
    match tokens:
        case ["usermove", token]:
            return UserMove(token, prefixed=True)
        case [token] if _MOVE.fullmatch(token):
            return UserMove(token)
        case ["level", *_] if found := _LEVEL.fullmatch(" ".join(tokens)):
            base_s = round(float(found[2]) * 60) + int(found[3] or 0)
            return Level(int(found[1]), base_s, round(float(found[4]) * 1000))
        case ["st", seconds] if re.fullmatch(_DECIMAL, seconds):
            return MoveTime(round(float(seconds) * 1000))
        case ["option", _, *_]:
            name, equals, text = rest.partition("=")
            return SetOption(name.strip(), text if equals else None)
        case ["result", result, *reason]:
            return Result(result, " ".join(reason).strip("{}"))
    return None


def _seconds(time_ms: int) -> str:
    return f"{time_ms / 1000:.3f}".rstrip("0").rstrip(".")
