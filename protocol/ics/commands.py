"""Parses what a client sends after its login. Every line gives a value."""

import re
from enum import IntEnum

from msgspec import Struct


class Verb(IntEnum):
    """A command's name, in capitals. The value is FICS's code for it in block mode."""

    ABORT = 10
    ACCEPT = 11
    DECLINE = 33
    DRAW = 34
    FLAG = 38
    GAMES = 43
    HELP = 50
    ISET = 56
    MATCH = 73
    MOVES = 77
    OBSERVE = 80
    PROMOTE = 92
    QUIT = 97
    REFRESH = 101
    REMATCH = 102
    RESIGN = 103
    SET = 109
    UNOBSERVE = 138
    WHO = 146
    WITHDRAW = 147
    SEEK = 155
    UNSEEK = 156
    SOUGHT = 157
    PLAY = 158
    DONE = 400  # FICS has neither this command nor the next, and does not use their codes.
    UNDO = 401


class IcsTerms(Struct, frozen=True):
    """The kind of a game, or what a challenge or a seek asks for."""

    minutes: int = 5  # With no minutes and no increment, the game has no clock.
    increment_s: int = 0
    white: bool | None = None  # Whether the one who asks has White.
    variant: str = "standard"  # As a config names it.
    rated: bool = False


class Move(Struct, frozen=True):
    token: str  # Unchecked: only the referee knows the position.


class Match(Struct, frozen=True):
    opponent: str
    terms: IcsTerms


class Seek(Struct, frozen=True):
    terms: IcsTerms


class Plain(Struct, frozen=True):
    """Any other command that we have."""

    verb: Verb
    words: tuple[str, ...] = ()


class Answered(Struct, frozen=True):
    """A command that needs nothing but a fixed answer: it is mistaken, or we lack it, or it changes nothing here."""

    lines: tuple[str, ...] = ()


Command = Move | Match | Seek | Plain | Answered


class Request(Struct, frozen=True):
    number: int | None  # In block mode a client numbers its commands.
    code: int
    command: Command


_MOVE_CODE, _UNKNOWN_CODE = 1, 512
_MOVE = re.compile(r"[KQRBNPkqrn]?/?[a-h]?[1-8]?[-x]?[a-h][1-8](=?[QRBNqrbn])?[+#]?|[oO0](-?[oO0]){1,2}[+#]?")
_NUMBER = re.compile(r"[0-9]{1,9}")
_VERBS = {verb.name.lower(): verb for verb in Verb} | {"exit": Verb.QUIT, "logout": Verb.QUIT}
_SHORTEST_PREFIX = 3
_LACKING = {
    "This server has no chat.": "tell xtell say shout cshout it kibitz whisper message messages inchannel ptell",
    "This server has no ratings.": "finger assess best rank hrank statistics",
    "A confirmed move cannot be taken back.": "takeback",
    "A game cannot be paused or adjourned.": "adjourn pause unpause resume stored moretime switch",
    "Your past games are on the server's web page.": "history journal smoves examine oldmoves",
}
_ANSWERS = {name: (answer,) for answer, names in _LACKING.items() for name in names.split()}
# Clients send these by themselves, and would only show the user an error that means nothing.
_IGNORED = [
    "alias",
    "unalias",
    "style",
    "showlist",
    "news",
    "date",
    "follow",
    "variables",
    "ivariables",
    "ping",
    "primary",
    "allob",
]
_COLORS = {"w": True, "white": True, "b": False, "black": False}
_TERMS_HELP = "Write minutes, increment and perhaps a colour, as: 5 3 white."
_VARIANT = re.compile(
    r"crazyhouse|zh|bughouse|atomic|antichess|giveaway|suicide|losers|3check|three-?check|kingofthehill|koth|horde"
    r"|racingkings|chess960|fr|wild(/?\w{1,3})?|w[0-9]{1,2}"
)


def parse(line: str, *, block_mode: bool = False) -> Request:
    words = line.split()
    number = read_number(words[0]) if block_mode and words else None
    if number is not None:
        del words[0]
    # A leading dollar sign tells FICS not to expand aliases, of which we have none.
    name, rest = words[0].lstrip("$") if words else "", words[1:]
    if _MOVE.fullmatch(name):
        return Request(number, _MOVE_CODE, Move(name.removeprefix("P").replace("/", "")))
    name = name.lower()
    if not name or name in _IGNORED:
        return Request(number, 0, Answered())
    if (verb := _verb(name)) is None:
        return Request(number, _UNKNOWN_CODE, Answered(_ANSWERS.get(name, ('Command not found. Type "help".',))))
    return Request(number, verb.value, _command(verb, rest))


def read_number(word: str) -> int | None:
    return int(word) if _NUMBER.fullmatch(word) else None


def _verb(name: str) -> Verb | None:
    """Find a command by its name, or by a start that fits no other. Nobody resigns by a slip of the keys."""
    if name in _VERBS:
        return _VERBS[name]
    fitting = [verb for full, verb in _VERBS.items() if full.startswith(name) and verb is not Verb.RESIGN]
    return fitting[0] if len(fitting) == 1 and len(name) >= _SHORTEST_PREFIX else None


def _command(verb: Verb, words: list[str]) -> Command:
    asked = words if verb is Verb.SEEK else words[1:] if verb is Verb.MATCH else []
    if variant := next(filter(_VARIANT.fullmatch, map(str.lower, asked)), None):
        return Answered((f"You cannot ask for {variant} over ICS. The server's web page has the variants.",))
    if verb is Verb.SEEK:
        terms = _terms(words)
        return Answered((_TERMS_HELP,)) if terms is None else Seek(terms)
    if verb is Verb.MATCH:
        if not words:
            return Answered(("Name your opponent, as: match Ann 5 3",))
        terms = _terms(words[1:])
        return Answered((_TERMS_HELP,)) if terms is None else Match(words[0], terms)
    return Plain(verb, tuple(words))


def _terms(words: list[str]) -> IcsTerms | None:
    numbers: list[int] = []
    white, rated = None, False
    for word in map(str.lower, words):
        if (number := read_number(word)) is not None:
            numbers.append(number)
        elif word in _COLORS:
            white = _COLORS[word]
        elif word in ("r", "rated"):
            rated = True
        elif word == "untimed":
            numbers += [0, 0]
        elif not re.fullmatch(r"u|unrated|a|auto|m|manual|f|formula|[0-9]+-[0-9]+", word):
            return None
    if len(numbers) > 2:
        return None
    minutes, increment_s = [*numbers, 0][:2] if numbers else (IcsTerms().minutes, 0)
    return IcsTerms(minutes, increment_s, white, rated=rated)
