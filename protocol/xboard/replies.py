"""What an XBoard engine says."""

import re
from typing import Literal

from msgspec import Struct

from arbiter.protocol.search import Info
from arbiter.protocol.text import BYTE_ORDER_MARK, STRAY_CHARACTERS, braced, integer, one_line
from arbiter.protocol.xboard.features import Features, parse_features
from arbiter.protocol.xboard.thinking import parse_thinking


class Move(Struct, frozen=True):
    token: str  # It is in coordinates or SAN, and unchecked, because only the referee knows the position.

    def line(self) -> str:
        return f"move {self.token}"


class Pong(Struct, frozen=True):
    number: int

    def line(self) -> str:
        return f"pong {self.number}"


class Resign(Struct, frozen=True):
    def line(self) -> str:
        return "resign"


class OfferDraw(Struct, frozen=True):
    def line(self) -> str:
        return "offer draw"


class Claim(Struct, frozen=True):
    """A result. The old forms that name no colour give "win" or "loss", for the engine, or "mate"."""

    result: Literal["1-0", "0-1", "1/2-1/2", "*", "win", "loss", "mate"]
    reason: str = ""

    def line(self) -> str:
        return f"{self.result} {braced(self.reason)}"


class IllegalMove(Struct, frozen=True):
    token: str  # Some engines say this of unknown commands too.
    reason: str = ""

    def line(self) -> str:
        return one_line(f"Illegal move ({self.reason}): {self.token}" if self.reason else f"Illegal move: {self.token}")


class Error(Struct, frozen=True):
    kind: str
    command: str

    def line(self) -> str:
        return one_line(f"Error ({self.kind}): {self.command}")


class Tell(Struct, frozen=True):
    """Free text behind a word such as `telluser`, without which a GUI may take the text for a claim."""

    word: str
    text: str

    def line(self) -> str:
        return one_line(f"{self.word} {self.text}")


Reply = Move | Pong | Resign | OfferDraw | Claim | IllegalMove | Error | Tell | Features | Info

_ILLEGAL = re.compile(r"(?:[Ii]llegal|Invalid) move ?(?:\(([^)]*)\))? ?:? ?(.*)")
_ERROR = re.compile(r"Error ?\(([^)]*)\) ?:? ?(.*)")
_MOVE_NUMBER = re.compile(r"[0-9]+\.?")
_OLD_RESULTS = {
    "white resigns": Claim("0-1", "White resigns"),
    "black resigns": Claim("1-0", "Black resigns"),
    "computer resigns": Claim("loss", "computer resigns"),
    "white mates": Claim("1-0", "White mates"),
    "black mates": Claim("0-1", "Black mates"),
    "white": Claim("1-0", "White mates"),
    "black": Claim("0-1", "Black mates"),
    "computer mates": Claim("win", "computer mates"),
    "opponent mates": Claim("loss", "opponent mates"),
    "checkmate": Claim("mate", "checkmate"),
    "draw": Claim("1/2-1/2", "Draw"),
    "game is a draw": Claim("1/2-1/2", "game is a draw"),
}


def parse(line: str) -> Reply | None:
    """Return the reply on a line, or None for banners and other noise."""
    line = line.removeprefix(BYTE_ORDER_MARK)
    tokens = line.split()
    match tokens:
        case []:
            return None
        case ["move", token, *_]:
            return Move(token.rstrip(STRAY_CHARACTERS))
        case [number, "...", token] if _MOVE_NUMBER.fullmatch(number):
            return Move(token.rstrip(STRAY_CHARACTERS))
        case ["pong", number, *_]:
            return None if (value := integer(number)) is None else Pong(value)
        case ["resign"]:
            return Resign()
        case ["offer", "draw", *_]:
            return OfferDraw()
        case ["1-0" | "0-1" | "1/2-1/2" | "*" as result, *words] if not words or words[0].startswith("{"):
            return Claim(result, " ".join(words).strip("{}"))  # type: ignore[arg-type, unused-ignore]
        case ["feature", *_]:
            return parse_features(line)
        case [word, *words] if word.startswith("tell") or word in ("askuser", "#"):
            return Tell(word, " ".join(words))
    if tokens[0][0].isdigit():
        return parse_thinking(line)
    text = " ".join(tokens)
    if found := _ILLEGAL.match(text):
        return IllegalMove(found[2], found[1] or "")
    if found := _ERROR.match(text):
        return Error(found[1], found[2])
    # Only a whole line counts, so that "White is thinking" claims nothing.
    return _OLD_RESULTS.get(text.lower().rstrip(".!"))
