"""What a UCI controller says."""

import re
from typing import Literal, cast, get_args

from msgspec import Struct

from arbiter.protocol.text import BYTE_ORDER_MARK, integer, one_line
from arbiter.protocol.uci.prefix import after_unknown_words

Word = Literal["uci", "isready", "ucinewgame", "stop", "ponderhit", "quit", "debug", "register"]


class Bare(Struct, frozen=True):
    """A command whose arguments, if it has any, do not matter."""

    word: Word

    def line(self) -> str:
        return "register later" if self.word == "register" else self.word


class SetOption(Struct, frozen=True):
    name: str
    value: str | None = None  # None presses a button.

    def line(self) -> str:
        value = "" if self.value is None else f" value {self.value}"
        return one_line(f"setoption name {self.name}{value}")


class Position(Struct, frozen=True):
    fen: str | None = None  # None is the standard start. Neither this nor the moves have been checked.
    moves: tuple[str, ...] = ()

    def line(self) -> str:
        start = "startpos" if self.fen is None else f"fen {self.fen}"
        return f"position {start} moves {' '.join(self.moves)}" if self.moves else f"position {start}"


class Go(Struct, frozen=True, gc=False):
    """A request to search, whose times are in milliseconds."""

    wtime: int | None = None
    btime: int | None = None
    winc: int = 0
    binc: int = 0
    movestogo: int | None = None
    movetime: int | None = None
    depth: int | None = None
    nodes: int | None = None
    mate: int | None = None
    ponder: bool = False
    infinite: bool = False
    searchmoves: tuple[str, ...] = ()

    def line(self) -> str:
        text = "go ponder" if self.ponder else "go"
        if self.wtime is not None:
            text += f" wtime {self.wtime}"
        if self.btime is not None:
            text += f" btime {self.btime}"
        if self.winc > 0:
            text += f" winc {self.winc}"
        if self.binc > 0:
            text += f" binc {self.binc}"
        if self.movestogo:
            text += f" movestogo {self.movestogo}"
        if self.movetime is not None:
            text += f" movetime {self.movetime}"
        if self.depth is not None:
            text += f" depth {self.depth}"
        if self.nodes is not None:
            text += f" nodes {self.nodes}"
        if self.mate is not None:
            text += f" mate {self.mate}"
        if self.infinite:
            text += " infinite"
        if self.searchmoves:
            text += f" searchmoves {' '.join(self.searchmoves)}"
        return text


Command = Bare | SetOption | Position | Go

_GO_NUMBERS = ("wtime", "btime", "winc", "binc", "movestogo", "movetime", "depth", "nodes", "mate")
_GO_WORDS = (*_GO_NUMBERS, "ponder", "infinite", "searchmoves")
_SET_OPTION = re.compile(r"setoption\s+name\s+(.*)", re.DOTALL)
_VALUE = re.compile(r"\svalue(?:\s|$)")


def parse(line: str) -> Command | None:
    """Return the command on a line, or None if there is none."""
    line = line.removeprefix(BYTE_ORDER_MARK)
    match line.split():
        case ["position", "startpos", *rest]:
            return Position(None, tuple(rest[rest.index("moves") + 1 :]) if "moves" in rest else ())
        case ["position", "fen", *rest]:
            end = rest.index("moves") if "moves" in rest else len(rest)
            return Position(" ".join(rest[:end]), tuple(rest[end + 1 :]))
        case ["go", *rest]:
            return _parse_go(rest)
        case ["setoption", *_] if found := _SET_OPTION.match(line.strip()):
            name, *value = _VALUE.split(found[1], maxsplit=1)
            return SetOption(" ".join(name.split()), value[0].strip() if value else None)
        case [word, *_] if word in get_args(Word):
            return Bare(cast(Word, word))
    return None


def skip_unknown_words(line: str) -> str:
    """Return a line from its first command on. Only a line that is known to be UCI may be read so."""
    return after_unknown_words(line, (*get_args(Word), "position", "go", "setoption")) or line


def _parse_go(tokens: list[str]) -> Go:
    numbers: dict[str, int] = {}
    moves: list[str] = []
    key = ""
    for token in tokens:
        if token in _GO_WORDS:
            key = token
        elif key == "searchmoves":
            moves.append(token)
        elif key in _GO_NUMBERS and (value := integer(token)) is not None:
            numbers.setdefault(key, value)
    return Go(**numbers, ponder="ponder" in tokens, infinite="infinite" in tokens, searchmoves=tuple(moves))
