"""What a UCI engine says."""

import re
from typing import Literal, cast, get_args

from msgspec import Struct

from arbiter.protocol.options import Option, OptionKind
from arbiter.protocol.search import Info
from arbiter.protocol.text import BYTE_ORDER_MARK, STRAY_CHARACTERS, integer, one_line
from arbiter.protocol.uci.info import is_info, parse_info
from arbiter.protocol.uci.prefix import REPLY_WORDS, after_unknown_words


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


class PrefixedMove(Struct, frozen=True):
    """A well-formed `bestmove` behind unknown words. It may be the move, or a remark on a search that goes on."""

    best: BestMove


class Protection(Struct, frozen=True):
    """A failed `registration` or `copyprotection` check."""

    word: Literal["registration", "copyprotection"]


Reply = Id | Ok | BestMove | PrefixedMove | Protection | Option | Info

_KINDS = "(?P<kind>(?i:" + "|".join([*get_args(OptionKind), "filename"]) + "))"
_OPTION = re.compile(rf"option name (?P<name>.+?) type {_KINDS}(?: (?P<rest>.*))?$")
# The fields may come in another order, but then a name cannot hold one of their words.
_TYPE_FIELD = re.compile(rf" type {_KINDS}(?!\S)")
_NAME_FIELD = re.compile(r" name (.+?)(?= (?:default|min|max|var)(?!\S)|$)")
_LATE_TYPE = re.compile(r" (?:default|min|max) \S")
_LATE_DEFAULT = re.compile(r"(var .+?)(?<! var) (default .+?)((?: var .*)?)")
_WHOLE_BEST_MOVE = re.compile(r"bestmove\s+(?:[a-h][1-8]|[PNBRQ]@)[a-h][1-8][qrbnk]?(?:\s+ponder\s+\S+)?\s*")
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
        case [word, *_] if word.rstrip(STRAY_CHARACTERS) in ("uciok", "readyok"):
            return Ok("uciok" if word[0] == "u" else "readyok")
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
    return parse(line.lstrip(BYTE_ORDER_MARK)) if line.startswith(BYTE_ORDER_MARK) else _parse_prefixed(line)


def _parse_prefixed(line: str) -> Reply | None:
    """Read a reply behind unknown words. It must be well-formed to its end, or it is more likely to be prose."""
    rest = after_unknown_words(line, REPLY_WORDS)
    if rest is None:
        return None
    match reply := parse(rest):
        case BestMove():
            return PrefixedMove(reply) if _WHOLE_BEST_MOVE.fullmatch(rest) else None
        case Info():
            return reply if is_info(line) else None
        case Ok():
            return reply if len(rest.split()) == 1 else None
        case Protection("copyprotection"):  # This one would stop the run.
            return reply if len(rest.split()) == 2 else None
    return reply


def _option_fields(line: str) -> tuple[str, str, str] | None:
    """Split an `option` line into its name, its type and its other fields."""
    found = _OPTION.match(line)
    if found and (found["rest"] or found["kind"].lower() == "button" or not _LATE_TYPE.search(found["name"])):
        return found["name"], found["kind"], found["rest"] or ""
    kind = _TYPE_FIELD.search(line)
    others = _TYPE_FIELD.sub("", line, count=1).removeprefix("option")
    name = _NAME_FIELD.search(others)
    return (name[1], kind["kind"], _NAME_FIELD.sub("", others, count=1).strip()) if kind and name else None


def _parse_option(line: str) -> Option | None:
    fields = _option_fields(line)
    if fields is None:
        return None
    name, kind, rest = fields[0], cast(OptionKind, fields[1].lower().replace("filename", "string")), fields[2]
    if kind == "string":
        default = rest.removeprefix("default").strip()
        return Option(name, kind, "" if default == "<empty>" else default)
    if kind == "combo":  # Its choices may be named "default", "min" or "max".
        if rest.startswith("var ") and (late := _LATE_DEFAULT.fullmatch(rest)):
            rest = f"{late[2]} {late[1]}{late[3]}"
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
