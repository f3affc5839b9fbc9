"""What a UCI engine says."""

import re
from typing import Literal, cast, get_args

from msgspec import Struct

from arbiter.protocol.options import Option, OptionKind
from arbiter.protocol.search import Info
from arbiter.protocol.text import BYTE_ORDER_MARK, STRAY_CHARACTERS, integer, one_line
from arbiter.protocol.uci.info import parse_info


class Id(Struct, frozen=True):
    field: Literal["name", "author"]
    text: str

    def line(self) -> str:
        return one_line(f"id {self.field} {self.text}")


class Ok(Struct, frozen=True):
    word: Literal["uciok", "readyok"]

    def line(self) -> str:
        return self.word


class BestMove(Struct, frozen=True, gc=False):
    token: str  # It is unchecked, because only the referee knows the position.
    ponder: str | None = None

    def line(self) -> str:
        return f"bestmove {self.token} ponder {self.ponder}" if self.ponder else f"bestmove {self.token}"


class Protection(Struct, frozen=True):
    """A failed `registration` or `copyprotection` check."""

    word: Literal["registration", "copyprotection"]


Reply = Id | Ok | BestMove | Protection | Option | Info

_OPTION = re.compile(rf"option name (.+?) type ({'|'.join(get_args(OptionKind))})(?: (.*))?$")
_OPTION_KEY = re.compile(r"(?<!\S)(default|min|max)(?!\S)")
_CHOICE = re.compile(r"(?<!\S)var(?!\S)")


def parse(line: str) -> Reply | None:
    """Return the reply on a line, or None for banners and other noise."""
    tokens = line.split()
    match tokens:
        case ["bestmove", token, "ponder", ponder, *_]:
            return BestMove(token, ponder.rstrip(STRAY_CHARACTERS))
        case ["bestmove", *rest]:
            return BestMove(rest[0].rstrip(STRAY_CHARACTERS) if rest else "")
        case ["info", *_]:
            return parse_info(line)
        case ["uciok", *_]:
            return Ok("uciok")
        case ["readyok", *_]:
            return Ok("readyok")
        case ["id", "name", *words]:
            return Id("name", " ".join(words))
        case ["id", "author", *words]:
            return Id("author", " ".join(words))
        case ["option", *_]:
            return _parse_option(" ".join(tokens))
        case ["registration", "error", *_]:
            return Protection("registration")
        case ["copyprotection", "error", *_]:
            return Protection("copyprotection")
    return parse(line.lstrip(BYTE_ORDER_MARK)) if line.startswith(BYTE_ORDER_MARK) else None


def _parse_option(line: str) -> Option | None:
    found = _OPTION.match(line)
    if found is None:
        return None
    name, kind, rest = found[1], cast(OptionKind, found[2]), found[3] or ""
    if kind == "string":
        default = rest.removeprefix("default").strip()
        return Option(name, kind, "" if default == "<empty>" else default)
    if kind == "combo":  # Its choices may be named "default", "min" or "max".
        default, *choices = (part.strip() for part in _CHOICE.split(rest.removeprefix("default")))
        return Option(name, kind, "" if default == "<empty>" else default, choices=tuple(choices))
    parts = [part.strip() for part in _OPTION_KEY.split(rest)[1:]]
    values = dict(zip(parts[::2], parts[1::2], strict=True))
    default = values.get("default", "")
    return Option(
        name,
        kind,
        default.lower() if kind == "check" else default,
        integer(values.get("min", "")),
        integer(values.get("max", "")),
    )


def option_line(option: Option) -> str:
    text = f"option name {option.name} type {option.kind}"
    if option.kind != "button":
        text += f" default {option.default or '<empty>'}"
    if option.minimum is not None and option.maximum is not None:
        text += f" min {option.minimum} max {option.maximum}"
    return one_line(text + "".join(f" var {choice}" for choice in option.choices))
