"""What an XBoard engine says."""

import re

from msgspec import Struct

from arbiter.protocol.search import Info
from arbiter.protocol.text import BYTE_ORDER_MARK, STRAY_CHARACTERS, integer, one_line
from arbiter.protocol.xboard.features import Features, parse_features
from arbiter.protocol.xboard.results import Claim, OfferDraw, Resign, parse_result
from arbiter.protocol.xboard.thinking import parse_thinking

__all__ = ["Claim", "Error", "IllegalMove", "Move", "OfferDraw", "Pong", "Reply", "Resign", "Tell", "parse"]


class Move(Struct, frozen=True):
    token: str  # It is in coordinates or SAN, and unchecked, because only the referee knows the position.

    def line(self) -> str:
        return f"move {self.token}"


class Pong(Struct, frozen=True):
    number: int

    def line(self) -> str:
        return f"pong {self.number}"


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

_ILLEGAL = re.compile(r"(?:illegal|invalid) move ?(?:\(([^)]*)\))? ?:? ?(.*)", re.IGNORECASE)
_ERROR = re.compile(r"Error ?\(([^)]*)\) ?:? ?(.*)")
_UNKNOWN = re.compile(r"(?:error:? )?((?:unknown|unrecogni[sz]ed|illegal|invalid) command) ?:? ?(.*)", re.IGNORECASE)
_MOVE_NUMBER = re.compile(r"[0-9]+\.*")


def parse(line: str) -> Reply | None:
    """Return the reply on a line, or None for banners and other noise."""
    line = line.removeprefix(BYTE_ORDER_MARK)
    tokens = line.split()
    match tokens:
        case []:
            return None
        case ["move", token, *rest]:
            return Move((rest[0] if token == "..." and rest else token).rstrip(STRAY_CHARACTERS))
        case [number, "...", token, *rest] if _MOVE_NUMBER.fullmatch(number):
            # With more moves behind it, it is a line of a variation or of a game's record.
            is_move = not rest or (rest[0][0] in "{([#;" and not line.startswith("    "))
            return Move(token.rstrip(STRAY_CHARACTERS)) if is_move else None
        case ["pong", number, *_]:
            return None if (value := integer(number.rstrip(STRAY_CHARACTERS))) is None else Pong(value)
        case ["feature", *_]:
            return parse_features(line)
        case [word, *words] if word.startswith("tell") or word in ("askuser", "#"):
            return Tell(word, " ".join(words))
    if tokens[0][0].isdigit() and (info := parse_thinking(line)):
        return info
    text = " ".join(tokens).rstrip(STRAY_CHARACTERS)
    if found := _ILLEGAL.match(text):
        return IllegalMove(found[2], found[1] or "")
    if found := _ERROR.match(text) or _UNKNOWN.match(text):
        return Error(found[1], found[2])
    return parse_result(text)
