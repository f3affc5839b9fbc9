"""The positions of a suite, from EPD."""

import re

import chess
from msgspec import Struct

from arbiter.formats.notation import BadEntry, quote, read_position
from arbiter.rules.notation import IllegalMove, read_move
from arbiter.rules.variant import Variant
from arbiter.textfile import decode_text

MAX_BYTES = 16 * 2**20

_MOST_FAULTS = 10
_TOKEN = re.compile(r'["\u201c\u201d][^"\u201c\u201d]*["\u201c\u201d]?|;|[^\s;"\u201c\u201d]+')
_QUOTES = '"\u201c\u201d'
_OPCODES = ("bm", "am", "dm", "id")


class Puzzle(Struct, frozen=True):
    name: str
    fen: str
    best: tuple[chess.Move, ...] = ()
    avoid: tuple[chess.Move, ...] = ()
    mate_in: int | None = None


def read_puzzles(path: str, variant: Variant) -> list[Puzzle]:
    """Raises ValueError, with a line for each fault."""
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise ValueError(f"{path} is larger than 16 MiB, the limit for a suite; split it")
    puzzles, faults = [], []
    for number, line in enumerate(decode_text(content).split("\n"), 1):
        text = line.replace("\ufeff", "").replace("\x1a", "").strip()
        if not text or text.startswith(("#", ";", "%", "//")):
            continue
        try:
            puzzles.append(_puzzle(text, number, variant))
        except BadEntry as error:
            faults.append(f"{path}:{number}: {error}")
            if len(faults) == _MOST_FAULTS:
                break
    if faults or not puzzles:
        raise ValueError("\n".join(faults) or f"{path} holds no position")
    return puzzles


def _puzzle(text: str, number: int, variant: Variant) -> Puzzle:
    if text.startswith('"') and text.endswith('"'):  # As a spreadsheet saves it.
        text = text[1:-1].replace('""', '"')
    fen, board, rest = read_position(text, variant, table="suite")
    operations = _operations(rest)
    if not operations.keys() & {"bm", "am", "dm"}:
        raise BadEntry('there is nothing to solve; add bm, am or dm, as "bm Nf3;"')
    if not any(board.legal_moves):
        raise BadEntry("the side to move has no legal move; remove the position")
    best, avoid = (tuple(_move(board, code, token) for token in operations.get(code, ())) for code in ("bm", "am"))
    if set(best) & set(avoid):
        raise BadEntry("a move is in both bm and am; remove it from one")
    mate = " ".join(operations.get("dm", ()))
    if mate and not re.fullmatch(r"0*[1-9]\d{0,3}", mate, re.ASCII):
        raise BadEntry(f'dm takes the number of moves to mate, as "dm 2;", not {quote(mate)}')
    return Puzzle(" ".join(operations.get("id", ())) or f"line {number}", fen, best, avoid, int(mate) if mate else None)


def _operations(text: str) -> dict[str, list[str]]:
    """Those that a suite uses. python-chess's reader takes neither a six-field FEN nor a move in coordinates."""
    operations: dict[str, list[str]] = {}
    words: list[str] = []
    for token in [*_TOKEN.findall(text), ";"]:
        if token[0] in _QUOTES and (len(token) == 1 or token[-1] not in _QUOTES):
            raise BadEntry("a quotation mark is not closed")
        if token != ";":
            words.append(token)
            continue
        if words and (lost := next((word for word in words[1:] if word in _OPCODES), None)) and words[0][0] != "c":
            raise BadEntry(f'a ";" is missing before {lost}')
        if words and (code := words[0].lower()) in _OPCODES:
            operands = [word.strip(_QUOTES) for word in words[1:]]
            operands = operands if code == "id" else " ".join(operands).replace(",", " ").split()
            if not operands and code != "id":
                raise BadEntry(f"{code} has no value")
            operations.setdefault(code, []).extend(operands)
        words = []
    return operations


def _move(board: chess.Board, code: str, token: str) -> chess.Move:
    try:
        return read_move(board, token)
    except IllegalMove as illegal:
        raise BadEntry(f"{code} {quote(token)} cannot be played: {illegal}") from None
