"""Taking a seat at a daemon over TCP: one greeting line, one answer line, and then plain UCI or XBoard.

> arbiter-seat 1 role=gui protocol=xboard token=3q2-7wEX
< seated Ada
"""

import re
from typing import Literal, cast
from urllib.parse import parse_qs, urlsplit

from msgspec import Struct

from arbiter.protocol import ProtocolName
from arbiter.protocol.text import integer, one_line

KEYWORD = "arbiter-seat"  # It is in lower case, unlike an HTTP method, so that both can share a port.
VERSION = 1
MAX_LINE_BYTES = 1024  # This bounds both the greeting and the answer.
MATCH_OVER = 410  # The status with which a daemon refuses a seat whose match has ended.

Role = Literal["engine", "gui"]  # What the client is. The daemon takes the other part.

_TOKEN = re.compile(r"[\w-]{1,200}", re.ASCII)
_MESSAGE_LENGTH = 240  # At up to four bytes a character, a message then fits into a line.


class Greeting(Struct, frozen=True):
    token: str
    role: Role
    protocol: ProtocolName

    def __repr__(self) -> str:
        return f"Greeting(role={self.role!r}, protocol={self.protocol!r})"

    def line(self) -> str:
        return f"{KEYWORD} {VERSION} role={self.role} protocol={self.protocol} token={self.token}"


class Seated(Struct, frozen=True):
    player: str

    def line(self) -> str:
        return f"seated {one_line(self.player)[:_MESSAGE_LENGTH]}"


class Refused(Struct, frozen=True):
    """The daemon's refusal, after which it closes the connection."""

    status: int  # It means what it does in HTTP. Only from 500 up is it worth trying again.
    message: str

    def line(self) -> str:
        return f"refused {self.status} {one_line(self.message)[:_MESSAGE_LENGTH]}"


def parse_greeting(line: str) -> Greeting | Refused:
    """Read a greeting, and skip its unknown keys. A refusal never quotes the line, which may hold a token."""
    words = line.split()
    if words[:1] != [KEYWORD]:
        return Refused(400, f"begin with: {KEYWORD} {VERSION} role=ROLE protocol=PROTOCOL token=TOKEN")
    if words[1:2] != [str(VERSION)]:
        return Refused(400, f"this daemon speaks version {VERSION} of the greeting")
    keys = dict(word.partition("=")[::2] for word in words[2:])
    if keys.get("role") not in ("engine", "gui"):
        return Refused(400, "role must be engine or gui")
    if keys.get("protocol") not in ("uci", "xboard"):
        return Refused(400, "protocol must be uci or xboard")
    if not is_token(keys.get("token", "")):
        return Refused(401, "a seat's token is needed")
    return Greeting(keys["token"], cast(Role, keys["role"]), cast(ProtocolName, keys["protocol"]))


def parse_answer(line: str) -> Seated | Refused | None:
    match one_line(line).split(maxsplit=1):
        case ["seated", player]:
            return Seated(player)
        case ["refused", rest]:
            status, _, message = rest.partition(" ")
            return Refused(integer(status) or 400, message)
    return None


def is_token(text: str) -> bool:
    return _TOKEN.fullmatch(text) is not None


class SeatLink(Struct, frozen=True):
    """All that a player needs: `http://HOST:PORT/#seat=TOKEN`. A browser sends no part of it after the `#`."""

    host: str
    port: int
    tls: bool
    token: str

    def __repr__(self) -> str:
        return f"SeatLink({self.origin!r})"

    @property
    def origin(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'https' if self.tls else 'http'}://{host}:{self.port}"

    @property
    def url(self) -> str:
        return f"{self.origin}/#seat={self.token}"


def is_meant_as_link(text: str) -> bool:
    """Return whether a text looks like a link. Even a damaged one must not be quoted in an error as a file's name."""
    return "://" in text or "#seat=" in text


def parse_link(text: str) -> SeatLink | None:
    try:
        parts = urlsplit(text.strip())
        port = parts.port
    except ValueError:
        return None
    token = parse_qs(parts.fragment).get("seat", [""])[0]
    if parts.scheme not in ("http", "https") or not parts.hostname or not is_token(token):
        return None
    tls = parts.scheme == "https"
    return SeatLink(parts.hostname, port or (443 if tls else 80), tls, token)
