"""The lines that clients recognise. They match FICS's wording letter by letter, so none of it may be improved.

Text that is not ours goes through `handle` if it is a name, and otherwise through `remark`.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import lru_cache

from arbiter.protocol.ics.commands import IcsTerms
from arbiter.protocol.ics.style12 import GameHeader, PlayedMove, Position, Relation, clock_text, move_time, style12

LONGEST_HANDLE = 17
_LONGEST_REMARK = 300
_NO_RATING = "----"
_DIGITS = str.maketrans(
    dict(
        zip("0123456789", ["Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"], strict=True)
    )
)
# XBoard looks for tags, results and the prompt anywhere in a line, and these characters are what it knows them by.
_MARKUP = str.maketrans("<>{}[]%\\", "()()()?/")
_TYPE_LETTERS = {"untimed": "u", "lightning": "l", "blitz": "b", "standard": "s", "wild/fr": "w"}
_WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]  # `strftime` would use the language of the locale.
_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]


@lru_cache(maxsize=4096)
def handle(name: str) -> str:
    """Give a name as clients can take it, in letters alone. Digits are spelled out, to keep versions apart."""
    letters = re.sub("[^A-Za-z]", "", unicodedata.normalize("NFKD", name).translate(_DIGITS))
    if len(letters) > LONGEST_HANDLE:  # The end is kept too, since names of engines often differ only there.
        letters = letters[: LONGEST_HANDLE - 8] + letters[-8:]
    return letters or "Player"


def remark(text: str) -> str:
    """Make a sentence of any text, which no client takes for a tag, a result or a prompt."""
    text = " ".join(text[:_LONGEST_REMARK].translate(_MARKUP).split())
    return text[:1].upper() + text[1:] + ("" if text.endswith(".") else ".")


def game_type(terms: IcsTerms) -> str:
    if terms.variant != "standard":
        return "wild/fr" if terms.variant == "chess960" else terms.variant
    expected_s = terms.minutes * 60 + terms.increment_s * 40
    if not expected_s:
        return "untimed"
    return "lightning" if expected_s < 180 else "blitz" if expected_s < 900 else "standard"


# Games


def game_start(game: GameHeader, *, continued: bool) -> list[str]:
    """The lines before a player's first board."""
    return [f"Creating: {_pairing(game)}", game_notice(game, continued=continued), ""]


def game_notice(game: GameHeader, *, continued: bool = False) -> str:
    return f"{{{_title(game)} {'Continuing' if continued else 'Creating'} unrated {game_type(game.terms)} match.}}"


def game_end(game: GameHeader, reason: str, result: str) -> str:
    return f"{{{_title(game)} {reason}}} {result}"


def observing(game: GameHeader) -> list[str]:
    """The lines before an observer's first board."""
    return [f"You are now observing game {game.number}.", f"Game {game.number}: {_pairing(game)}", ""]


def not_observing(number: int) -> str:
    return f"Removing game {number} from observation list."


def move_list(
    game: GameHeader, start_fen: str | None, moves: Sequence[PlayedMove], now: datetime, *, ms: bool
) -> list[str]:
    """The moves of a game in progress. `start_fen` is None for the usual position."""
    terms, now = game.terms, now.astimezone(UTC)
    date = f"{_WEEKDAYS[now.weekday()]} {_MONTHS[now.month - 1]} {now.day:2}, {now:%H:%M} UTC {now.year}"
    lines = [
        f"Movelist for game {game.number}:",
        "",
        f"{game.white} (UNR) vs. {game.black} (UNR) --- {date}",
        f"Unrated {game_type(terms)} match, initial time: {terms.minutes} minutes, "
        f"increment: {terms.increment_s} seconds.",
        "",
    ]
    cells, first = [f"{move.san:7} {move_time(move.spent_ms, ms=ms)}" for move in moves], 1
    if start_fen is not None:
        start = Position(start_fen, terms.minutes * 60_000, terms.minutes * 60_000)
        lines += [style12(game, start, Relation.START_POSITION, ms=ms), ""]
        first = int(start.move_number)
        if cells and not start.white_to_move:
            cells.insert(0, f"{'...':7} {move_time(0, ms=ms)}")
    lines += [f"Move  {game.white:18} {game.black}", "----  ----------------   ----------------"]
    lines += [f"{first + at // 2:3}.  {'   '.join(cells[at : at + 2])}" for at in range(0, len(cells), 2)]
    return [*lines, "      {Still in progress} *"]


def game_list(games: Iterable[tuple[GameHeader, Position]]) -> list[str]:
    lines = []
    for game, position in games:
        terms, (white, black) = game.terms, position.material
        lines.append(
            f"{game.number:3} {_NO_RATING} {game.white:11} {_NO_RATING} {game.black:10} "
            f"[ {_TYPE_LETTERS[game_type(terms)]}u{min(terms.minutes, 999):3} {min(terms.increment_s, 999):3}] "
            f"{clock_text(position.white_ms):>6} -{clock_text(position.black_ms):>6} ({white:2}-{black:2}) "
            f"{'W' if position.white_to_move else 'B'}: {position.move_number:>2}"
        )
    return [*lines, "", f"  {len(lines)} games displayed."]


# Offers and seeks. The lines with a tag are for clients that have set `pendinfo` or `seekinfo`.


def challenge_text(sender: str, receiver: str, terms: IcsTerms) -> str:
    return f"{sender} ({_NO_RATING}) {_color(terms)}{receiver} ({_NO_RATING}) {_offered(terms)}"


def offer_tag(number: int, other: str, kind: str, details: str = "#", *, received: bool = True) -> str:
    return f"<p{'f' if received else 't'}> {number} w={other} t={kind} p={details}"


def offer_removed_tag(number: int) -> str:
    return f"<pr> {number}"


def seek_tag(number: int, name: str, terms: IcsTerms, *, own: bool = False) -> str:
    color = {None: "?", True: "W", False: "B"}[terms.white]
    return (
        f"<s{'n' * own}> {number} w={name} ti=00 rt=0P t={terms.minutes} i={terms.increment_s} r=u "
        f"tp={game_type(terms)} c={color} rr=0-9999 a=t f=f"
    )


def seek_removed_tag(number: int) -> str:
    return f"<sr> {number}"


def seek_text(number: int, name: str, terms: IcsTerms) -> str:
    return (
        f"{name} ({_NO_RATING}) seeking {terms.minutes} {terms.increment_s} unrated {game_type(terms)} "
        f'{_color(terms)}("play {number}" to respond)'
    )


def seek_list(seeks: Iterable[tuple[int, str, IcsTerms]]) -> list[str]:
    lines = [
        f"{number:3} {_NO_RATING} {name:17} {terms.minutes:3} {terms.increment_s:3} unrated "
        f"{game_type(terms):10} {_color(terms):8} 0-9999"
        for number, name, terms in seeks
    ]
    return [*lines, f"{len(lines)} ads displayed."]


def player_list(players: Iterable[tuple[str, bool, bool]], *, for_program: bool) -> list[str]:
    """Each player is a name, whether it is playing, and whether it is an engine. `who I` asks for a program's form."""
    lines = [
        f"{name}{'^' if playing else ' '}{'02' if engine else '00'}{'0P' * 9}"
        if for_program
        else f"{_NO_RATING}{'^' if playing else ' '}{name}{'(C)' * engine}"
        for name, playing, engine in players
    ]
    return [*lines, "", f"{len(lines)} players displayed."]


def player_available(name: str, *, is_engine: bool) -> list[str]:
    ratings = ", ".join(f"{kind}({_NO_RATING})" for kind in ("Blitz ", "Std ", "Wild ", "Light", "Bug"))
    return [f"{name}{'(C)' * is_engine} {ratings}", "  is now available for matches."]


def player_left_tag(name: str) -> str:
    return f"<wd> {name}"


def _title(game: GameHeader) -> str:
    return f"Game {game.number} ({game.white} vs. {game.black})"


def _pairing(game: GameHeader) -> str:
    return f"{game.white} ({_NO_RATING}) {game.black} ({_NO_RATING}) {_offered(game.terms)}"


def _offered(terms: IcsTerms) -> str:
    return f"unrated {game_type(terms)} {terms.minutes} {terms.increment_s}"


def _color(terms: IcsTerms) -> str:
    return {None: "", True: "[white] ", False: "[black] "}[terms.white]
