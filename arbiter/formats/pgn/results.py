"""Reads who played, who won and how, from the PGN of any program.

PGN has a tag for the result, but no agreed way to say how a game ended. The ending is therefore recognised from the
words that match runners and chess sites write. What the file does not say stays unknown.
"""

import io
import re
import unicodedata
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from arbiter.formats.pgn.scan import RawGame, scan_games
from arbiter.rules.outcome import FORFEITS, Ending, Result
from arbiter.rules.variant import variant_spelled

UNNAMED = "?"

Doubt = Literal["conflicting-result", "unreadable-result"]

_RESULTS: dict[str, Result] = {
    **dict.fromkeys(("1-0", "1:0", "+/-", "+-", "+:-", "+--"), "1-0"),
    **dict.fromkeys(("0-1", "0:1", "-/+", "-+", "-:+", "--+"), "0-1"),
    **dict.fromkeys(("1/2-1/2", "1/2", "½-½", "½:½", "0.5-0.5", "0,5-0,5", "=-="), "1/2-1/2"),
    "*": "*",
}
_DASHES = str.maketrans("\u2010\u2011\u2013\u2014\u2212", "-----", " \xa0")
_TERMINATORS = frozenset({"1-0", "0-1", "1/2-1/2", "½-½", "*"})
_COMMENT = re.compile(r"(\{[^}]*\}?|;[^\n]*)")
_BRACKET = re.compile(r"([()])")
_MOVE = re.compile(r"[KQRBN]?[a-h]?[1-8]?[x@]?[a-h][1-8](?:=?[QRBNqrbn]|=K)?#?|O-O(?:-O)?#?")
_MOVE_OR_BRACKET = re.compile(rf"[()]|{_MOVE.pattern}|0-0(?:-0)?|--")
_ENDING_NAMES = {ending.value: ending for ending in Ending}
# The first ending whose words match counts: "time forfeit, but insufficient material" is a flag fall.
_ENDING_WORDS = [
    (ending, re.compile(words))
    for ending, words in (
        (Ending.TIME, r"on time|time forfeit|out of time|time ?out|flag f[ae]ll"),
        (Ending.FALSE_CLAIM, r"(?:false|invalid) (?:\w+ )?claim"),
        (Ending.ILLEGAL_MOVE, r"illegal move|invalid move|rules infraction"),
        (Ending.STALL, r"\bstall"),
        (Ending.DISCONNECT, r"disconnect|abandon|crash|exited unexpectedly"),
        (Ending.TABLEBASE, r"syzygy|tablebase|\btb\b"),
        (Ending.MOVE_LIMIT, r"maximal game length|move limit|long game"),
        (Ending.STALEMATE, r"stalemate"),
        (Ending.REPETITION, r"repetition"),
        (Ending.FIFTY_MOVES, r"(?:fifty|seventy-five|50|75)[ -]moves?"),
        (Ending.INSUFFICIENT_MATERIAL, r"insufficient"),
        (Ending.DEAD_POSITION, r"dead position"),
        (Ending.EXPLOSION, r"king exploded|exploding the king"),
        (Ending.ALL_PIECES_LOST, r"losing all pieces"),
        (Ending.THIRD_CHECK, r"checks 3 times|the third check"),
        (Ending.KING_IN_CENTER, r"king (?:in|to) the center"),
        (Ending.HORDE_CAPTURED, r"capturing the horde"),
        (Ending.RACE, r"wins the race|drawn race|reaching the eighth rank"),
        (Ending.CHECKMATE, r"(?:white|black) mates|checkmate"),
        (Ending.ADJUDICATION, r"adjudicat"),
        (Ending.RESIGNATION, r"resign"),
        (Ending.AGREEMENT, r"agree"),
    )
]
_ANY_ENDING = re.compile("|".join(words.pattern for _, words in _ENDING_WORDS))
_DRAWN = frozenset(
    {
        Ending.STALEMATE,
        Ending.REPETITION,
        Ending.FIFTY_MOVES,
        Ending.INSUFFICIENT_MATERIAL,
        Ending.DEAD_POSITION,
        Ending.AGREEMENT,
    }
)
_SIDE = re.compile(r"\b(white|black)\b")


class PgnResult(Struct, frozen=True, kw_only=True):
    line: int
    white: str
    black: str
    result: Result
    ending: Ending | None  # It is None if the file does not say.
    forfeited_by: bool | None  # True is White.
    event: str
    round: str
    game_id: str
    opening: str  # This is the FEN and the moves marked as book moves, if there are any.
    doubt: Doubt | None
    tags: dict[str, str]  # The names are in lower case.
    moves: str  # This is the main line, without numbers, marks or blanks.
    comments: str
    pieces: list[str]  # This is the movetext, with moves at the even indexes and comments at the odd ones.

    def move_comments(self) -> Iterator[tuple[bool, str]]:
        """Yield the comments of each move of the main line that has any, with whether the move is White's."""
        white = self.tags.get("fen", "").split()[1:2] == ["b"]  # Before the first move, it is the other side.
        depth, comment, has_moved = 0, "", False
        for moves, following in zip(self.pieces[::2], self.pieces[1::2], strict=False):
            for token in _MOVE_OR_BRACKET.findall(moves):
                if token in ("(", ")"):
                    depth = depth + 1 if token == "(" else max(depth - 1, 0)
                elif not depth:
                    if comment:
                        yield white, comment
                    white, comment, has_moved = not white, "", True
            if has_moved and not depth:
                comment += following
        if comment:
            yield white, comment


def read_results(file: io.BufferedReader, name: str, *, with_moves: bool = True) -> Iterator[PgnResult]:
    """Read the result of each game of a file, which may be packed. `name` is for messages.

    Without `with_moves`, `moves` and `opening` are left empty, which is faster.
    """
    return (_result_of(game, with_moves) for game in scan_games(file, name))


def _main_line(moves: str) -> str:
    """Remove the variations from moves. A variation that is never closed runs to the end."""
    if "(" not in moves:
        return moves
    kept, depth = [], 0
    for piece in _BRACKET.split(moves):
        if piece in ("(", ")"):
            depth = depth + 1 if piece == "(" else max(depth - 1, 0)
        elif not depth:
            kept.append(piece)
    return " ".join(kept)


def _result_of(game: RawGame, with_moves: bool) -> PgnResult:
    tags = game.tags
    pieces = _COMMENT.split("\n".join(game.movetext))  # Moves have the even indexes, and comments the odd ones.
    tokens = _main_line(" ".join(pieces[::2])).split()
    result, doubt = _result(tags.get("result", ""), tokens)
    comments = pieces[1::2]
    # A comment that more moves follow is about a move, not about the end.
    closing = " ".join(comments[-1].lower().split()) if comments and not _MOVE.search(pieces[-1]) else ""
    ending = Ending.ABORTED if result == "*" else _ending(tags, closing, tokens, drawn=result == "1/2-1/2")
    return PgnResult(
        line=game.line,
        white=player_name(tags.get("white", "")),
        black=player_name(tags.get("black", "")),
        result=result,
        ending=ending,
        forfeited_by=_forfeiting_side(result, closing) if ending in FORFEITS else None,
        event=_known(tags.get("event", "")),
        round=_known(tags.get("round", "")),
        game_id=tags.get("gameid", ""),
        opening=" ".join([*tags.get("fen", "").split(), *_book_moves(pieces)]) if with_moves else "",
        doubt=doubt,
        tags=tags,
        moves="".join(_MOVE.findall(" ".join(tokens))).replace("#", "") if with_moves else "",
        comments="".join(comments),
        pieces=pieces,
    )


def _known(value: str) -> str:
    value = value.strip()
    return "" if value in ("?", "-") else value


def player_name(value: str) -> str:
    """Give the one form of a name that may be typed in several ways."""
    return unicodedata.normalize("NFC", value).replace("\xa0", " ").strip() or UNNAMED


def _result(tag: str, tokens: list[str]) -> tuple[Result, Doubt | None]:
    tagged = _RESULTS.get(tag) or _RESULTS.get(tag.translate(_DASHES))
    written = _RESULTS[tokens[-1]] if tokens and tokens[-1] in _TERMINATORS else "*"
    if tagged is None or tagged == "*":
        return written, "unreadable-result" if tagged is None and written == "*" and _known(tag) else None
    return tagged, None if written in (tagged, "*") else "conflicting-result"


def _ending(tags: dict[str, str], closing: str, tokens: list[str], *, drawn: bool) -> Ending | None:
    if ending := _ENDING_NAMES.get(tags.get("ending", "")):
        return ending
    # Chess.com starts Termination with the winner's name, which could be any word.
    termination = tags.get("termination", "").lower().rpartition(" won ")[2]
    for text in (closing, tags.get("terminationdetails", "").lower(), termination):
        if _ANY_ENDING.search(text):
            for ending, words in _ENDING_WORDS:
                possible = ending not in (Ending.CHECKMATE, Ending.RESIGNATION) if drawn else ending not in _DRAWN
                if possible and words.search(text):
                    return ending
    if (variant := variant_spelled(tags.get("variant", ""))) is not None and variant.ending is not None:
        return None  # There `#` may stand for any win.
    last_move = next((token for token in reversed(tokens) if _MOVE.search(token)), "")
    return Ending.CHECKMATE if not drawn and last_move.rstrip("!?").endswith("#") else None


def _forfeiting_side(result: Result, closing: str) -> bool | None:
    if result != "1/2-1/2":
        return result == "0-1"
    side = _SIDE.search(closing)
    return side[1] == "white" if side else None


def _book_moves(pieces: list[str]) -> list[str]:
    """List the moves that a game's first comments mark as "book"."""
    end = 1
    while end < len(pieces) and pieces[end][1:].lstrip()[:4].lower() == "book":
        end += 2
    return _MOVE.findall(" ".join(pieces[: end - 1 : 2]))
