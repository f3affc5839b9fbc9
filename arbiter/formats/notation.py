"""Reads positions and moves as books and suites write them.

We do not use `chess.pgn`, which is slow to import and passes over what it cannot read: a bad entry must be refused.
"""

import re
from collections.abc import Callable, Iterator

import chess

from arbiter.formats.slips import Slips
from arbiter.rules.fen import IllegalPosition, read_fen
from arbiter.rules.notation import IllegalMove, read_move
from arbiter.rules.variant import Variant


def _rights(found: re.Match[str]) -> str:
    """Rewrite castling rights that have a dash for each missing one, as `K--q`. The first group comes before them."""
    before, *rights = found.groups("")
    return before + ("".join(rights) or "-")


# The groups are the four fields of a position, the two move counters if there are any, and the rest of the line.
_POSITION = re.compile(
    r"(\S+)(?<!/)\s+([wb])\s+(?![kq]+[KQ])(-|[A-Za-z]{1,4})\s+(-|[a-h][1-8])"
    r"(?:[\s,]+(\d{1,6})(?:\s+(\d{1,6})|(?=\s*(?:;|$))))?"
    r"(?:\s*[;,|#]\s*|\s+(?=[A-Za-z\[\"{])|\s*$)(.*)",
    re.ASCII | re.DOTALL,
)
# Each of these mends a line that `_POSITION` does not match, and is named for the warning.
_MENDS: tuple[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str], str], ...] = (
    (re.compile(r"^[^ -~\d]+ ?|(?<=[ \d-])[^ -~\d]+$"), "", "stray bytes"),
    (re.compile(r"^(?:position )?fen:? ", re.IGNORECASE), "", 'the word "fen" before a position'),
    (re.compile(r"^(\S+)/ "), r"\1 ", "a slash after the last rank"),
    (re.compile(r"^(\S+ [wb] )([kq]{1,2})([KQ]{1,2}) "), r"\1\3\2 ", "Black's castling rights before White's"),
    (re.compile(r"^(\S+ [wb] )(?=\S{4} )(?=\S*-)(?:(K)|-)(?:(Q)|-)(?:(k)|-)(?:(q)|-)"), _rights, "a stray dash"),
    (re.compile(r"^((?:\S+ ){3}-)(?=(?:bm|am|dm|id) )"), r"\1 ", "no space before an opcode"),
    (re.compile(r"^((?:\S+ ){3}-)(?=\d+ \d)"), r"\1 ", "no space before the move counters"),
    (re.compile(r"^((?:\S+ ){3}(?:-|[a-h][36])(?: \d+ \d+)?)(?: ?-)++(?![^ ;])"), r"\1", "a stray dash"),
    (re.compile(r"^(\S+ [wb] (?:-|[KQkq]+))(?= (?:bm|am|dm|id) )"), r"\1 -", "a missing dash"),
)
_EN_PASSANT_MARK = re.compile(r"(?:^|(?<=[a-h][36]))[+#]?e\.?p\.?(?=[+#!?]*$)")
# Three-check has the checks that remain before the move counters, as "3+3", or those given after them, as "+0+0".
_CHECKS = re.compile(r"^((?:\S+ ){4})(?:(\d\+\d)|((?:\d+ \d+ )?)\+([0-3])\+([0-3]))(?![^ ;])", re.ASCII)
_POCKETS = re.compile(r"(?:[^/\[]+/){7}[^/\[]+\[[A-Za-z-]*\] ")
_QUOTED = re.compile(r'"[^"]*"')
_COUNTER = re.compile(r"(?:^|[;\s])(hmvc|fmvn)\s+([^;\s]*)")
_BOARD = re.compile(r"(?:/[1-8pnbrqkPNBRQK]{1,8}){7}(?:\[\w*\])?\s+[wb]\s")
# The tokens that are skipped are remarks, results, and annotations such as `$1`, `!?` and `+=`. A result in a loose
# spelling is skipped only at the end, because the scanner does not end a game there and another might follow.
_TOKEN = re.compile(
    r"""(?P<skip> ;.* | ^%.* | \$\d+ | 1-0 | 0-1 | 1/2-1/2 | \u00bd-\u00bd | \* | [.\u2026!?]+
                | (?:1\u20130|0\u20131|1/2\u20131/2|\u00bd\u2013\u00bd|1/2|1\ -\ 0|0\ -\ 1|1/2\ -\ 1/2)(?=\s*\Z)
                | e\.p\. | (?:e\.?p[.+\#]*|\#)(?![^\s(){!?])
                | (?:[-+=/]{1,3}|[\u00b1\u2213\u2a71\u2a72\u221e])(?<!--)(?![^\s)]) )
      | (?P<comment> \{[^}]*\}? )
      | (?P<number> [1-9]\d{0,5} ) (?:[.\u2026]|(?=\s))
      | (?P<bracket> [()] )
      | (?P<move> [^\s{();$!?*]+ | \S )""",
    re.VERBOSE | re.MULTILINE,
)
_SWALLOWED_TAG = re.compile(r'\n\[\w+ "')
# Figurines become letters, and typographic dashes become hyphens.
_SPELLINGS = str.maketrans(
    "\u2654\u2655\u2656\u2657\u2658\u265a\u265b\u265c\u265d\u265e\u2010\u2011\u2013\u2212", "KQRBNKQRBN----"
)


class BadEntry(Exception):
    """An entry cannot be read. The message says why, and `offset` at which character of its text."""

    def __init__(self, message: str, offset: int = 0) -> None:
        super().__init__(message)
        self.offset = offset


def quote(text: str) -> str:
    """Quote a user's text for a message, short and safe for a terminal."""
    shown = "".join(character if character.isprintable() else "?" for character in text[:100])
    return f'"{shown}..."' if len(text) > 100 else f'"{shown}"'


def read_position(
    text: str, variant: Variant, slips: Slips | None = None, *, table: str = "rules"
) -> tuple[str, chess.Board, str]:
    """Read a FEN or an EPD record, and return a complete FEN, its position, and the text that follows.

    Slips are refused unless there are `slips` to note them in.
    `table` is the one in which the user sets the variant, for the advice in an error.
    """
    text = " ".join((text if text.isascii() else text.translate(_SPELLINGS)).split())
    text, checks = _in_usual_dialect(text, variant, table)
    found = _POSITION.fullmatch(text) or (None if slips is None else _match_mended(text, slips))
    if found is None:
        raise BadEntry(
            f"{quote(text)} is not a FEN or EPD: expected pieces, side, castling and en passant, then counters"
        )
    rest = found[7]
    bare = _QUOTED.sub("", rest)
    if _BOARD.search(bare):
        raise BadEntry("there are two positions on this line")
    counters = {"hmvc": found[5] or "0", "fmvn": found[6] or "1"} | dict(_COUNTER.findall(bare))
    fen = " ".join((*found.group(1, 2, 3, 4), *checks, counters["hmvc"], counters["fmvn"]))
    try:
        marks_promoted = "~" in fen and not variant.drops
        if marks_promoted or not all(value.isdigit() and len(value) <= 6 for value in counters.values()):
            raise ValueError("invalid pieces or move counters")
        board, had_stale_rights = _read_board(fen, variant, slips)
    except IllegalPosition as error:
        other = error.legal_in
        hint = f'; for {other.title}, set variant = "{other.name}" in [{table}]' if other else ""
        raise BadEntry(f"{quote(fen)} is not a legal position: {error}{hint}") from None
    except ValueError as error:
        raise BadEntry(f"{quote(fen)} is not a FEN: {str(error).partition(':')[0]}") from None
    if variant.own_rules:
        return board.fen(en_passant="fen"), board, rest
    castling = found[3] if variant.shuffled_start and not had_stale_rights else board.castling_xfen()
    passed = "-" if board.ep_square is None else found[4]
    return f"{found[1]} {found[2]} {castling} {passed} {board.halfmove_clock} {board.fullmove_number}", board, rest


def _in_usual_dialect(text: str, variant: Variant, table: str) -> tuple[str, tuple[str, ...]]:
    """Return a line with its pockets as python-chess reads them, and apart from it the field of checks, if any."""
    if variant.drops:  # Empty pockets are also written as an empty ninth rank.
        return re.sub(r"^(\S+)/ ", r"\1[] ", text), ()
    if "[" in text and _POCKETS.match(text):
        raise BadEntry(f'{quote(text)} has pockets; for Crazyhouse, set variant = "crazyhouse" in [{table}]')
    if "+" not in text or (found := _CHECKS.match(text)) is None:
        return text, ()
    if not variant.counts_checks:
        raise BadEntry(f'{quote(text)} counts checks; for Three-check, set variant = "3check" in [{table}]')
    remaining = found[2] or f"{3 - int(found[4])}+{3 - int(found[5])}"
    return " ".join(f"{found[1]}{found[3] or ''}{text[found.end() :]}".split()), (remaining,)


def _match_mended(text: str, slips: Slips) -> re.Match[str] | None:
    for pattern, replacement, slip in _MENDS:
        text, count = pattern.subn(replacement, text)
        if count:
            slips.note(slip)
    return _POSITION.fullmatch(text)


def _read_board(fen: str, variant: Variant, slips: Slips | None) -> tuple[chess.Board, bool]:
    """Read a FEN, and say whether a right to castle or to take en passant had to be dropped."""
    try:
        return read_fen(variant, fen), False
    except IllegalPosition as error:
        if slips is None or (not variant.shuffled_start and _suggests_chess960(fen, error)):
            raise
        board, written = read_fen(variant, fen, stale_rights=True), variant.position(fen)
        if written.status() & chess.STATUS_INVALID_CASTLING_RIGHTS:
            slips.note("a castling right without its king or rook")
        if written.ep_square != board.ep_square:
            written.turn = not written.turn
            if not written.status() & chess.STATUS_INVALID_EP_SQUARE:
                raise  # The square fits the other side to move, so either of the two fields may be the wrong one.
            slips.note("an en passant square that no pawn has passed")
        return board, True


def _suggests_chess960(fen: str, error: IllegalPosition) -> bool:
    """Tell the castling rights of Chess960, which must not be dropped, from stale rights in standard chess.

    A rook that has left its corner shows nothing, as that is just how a right goes stale. Another piece of a side
    that may castle does, if it is on its first rank and away from its standard square.
    """
    if fen.split()[2].strip("KQkqAHah-"):
        return True
    if error.legal_in is None:
        return False
    position, start = error.legal_in.position(fen), error.legal_in.position()
    home = 0
    for color, rank in ((chess.WHITE, chess.BB_RANK_1), (chess.BLACK, chess.BB_RANK_8)):
        if position.castling_rights & rank:
            home |= position.occupied_co[color] & rank
    return any(position.piece_at(each) != start.piece_at(each) for each in chess.SquareSet(home & ~position.rooks))


def play_moves(board: chess.Board, text: str, plies: int | None, start: int = 0) -> tuple[str, ...]:
    """Play the main line of the movetext at `start`, in SAN or UCI, and return it in UCI."""
    moves: list[str] = []
    for token in main_line(text, start):
        if token.lastgroup == "move" and (plies is None or len(moves) < plies):
            move = _read_move(board, token[0], token.start())
            moves.append(move.uci())
            board.push(move)
    return tuple(moves)


def main_line(text: str, start: int = 0) -> Iterator[re.Match[str]]:
    """Yield the tokens of the movetext's main line whose `lastgroup` is "move" or "comment". Raises BadEntry."""
    variations: list[int] = []  # This holds the offset at which each open variation began.
    last_number = 0
    for token in _TOKEN.finditer(text, start):
        kind, word = token.lastgroup, token[0]
        if kind == "comment":
            if not word.endswith("}") or _SWALLOWED_TAG.search(word):
                raise BadEntry('this comment has no "}"', token.start())
            if not variations:
                yield token
        elif word == "(":
            variations.append(token.start())
        elif word == ")":
            if not variations:
                raise BadEntry('this ")" closes no variation', token.start())
            variations.pop()
        elif variations:
            continue
        elif kind == "number":
            number = int(token["number"])
            if number < last_number:
                raise BadEntry(f'move {number} follows move {last_number}; end each opening with "*"', token.start())
            last_number = number
        elif kind == "move":
            yield token
    if variations:
        raise BadEntry('this variation has no ")"', variations[0])


def without_en_passant_mark(word: str) -> str:
    """Remove the `ep` or `e.p.` that some write after a capture."""
    return _EN_PASSANT_MARK.sub("", word) if "p" in word else word


def plain_spelling(word: str) -> str:
    """Spell a move of a file as `read_move` takes it."""
    return without_en_passant_mark(word if word.isascii() else word.translate(_SPELLINGS))


def _read_move(board: chess.Board, word: str, offset: int) -> chess.Move:
    try:
        return read_move(board, plain_spelling(word))
    except IllegalMove as error:
        raise BadEntry(f"cannot play {quote(word)} in {board.fen()}: {error}", offset) from None
