"""Reads the positions of a suite from EPD, each with what counts as solving it."""

import re
from collections.abc import Iterator

import chess
from msgspec import Struct

from arbiter.errors import InputError
from arbiter.formats.epd import operand_text, read_lines, read_operations
from arbiter.formats.notation import BadEntry, quote, read_position, without_en_passant_mark
from arbiter.formats.slips import Slips
from arbiter.rules.notation import IllegalMove, read_move
from arbiter.rules.variant import Variant

MAX_BYTES = 16 * 2**20

_MOST_FAULTS = 10
_OPCODES = ("bm", "am", "dm", "id")
_WORD = re.compile(r"[A-Za-z\d]")


class Puzzle(Struct, frozen=True, kw_only=True):
    name: str
    fen: str
    best: tuple[chess.Move, ...] = ()
    avoid: tuple[chess.Move, ...] = ()
    mate_in: int | None = None


def read_puzzles(path: str, variant: Variant, slips: Slips | None = None) -> tuple[list[Puzzle], list[str]]:
    """Read a suite's file, which may be packed. Returns the good positions, and the first faults as messages."""
    puzzles, faults, slips = [], [], slips or Slips(path)
    try:
        with open(path, "rb") as file:
            for number, text in read_lines(file, path, MAX_BYTES, slips):
                try:
                    puzzles.append(_puzzle(text, number, variant, slips))
                except BadEntry as error:
                    faults.append(f"{path}:{number}: {error}")
                if len(faults) == _MOST_FAULTS:
                    break
    except OSError as error:
        faults.append(f"cannot read {path}: {error.strerror}")
    except InputError as error:
        faults.append(str(error))
    return puzzles, faults if faults or puzzles else [f"{path} holds no position"]


def _puzzle(text: str, number: int, variant: Variant, slips: Slips) -> Puzzle:
    fen, board, rest = read_position(text, variant, slips, table="suite")
    operations = _operations(rest, slips)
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
    name = " ".join(operations.get("id", ())) or f"line {number}"
    return Puzzle(name=name, fen=fen, best=best, avoid=avoid, mate_in=int(mate) if mate else None)


def _operations(text: str, slips: Slips) -> dict[str, list[str]]:
    """Collect the operands of the opcodes that a suite uses."""
    operations: dict[str, list[str]] = {}
    for opcode, operands in _separated(text, slips):
        # The opcodes c0 to c9 are comments, which may hold any word.
        if opcode[0] != "c" and (lost := next((word for word in operands if word in _OPCODES), None)):
            raise BadEntry(f'a ";" is missing before {lost}')
        if (code := opcode.lower()) in _OPCODES:
            values = [operand_text(operands)] if code == "id" else _values(operands, slips)
            if not values:
                raise BadEntry(f"{code} has no value")
            operations.setdefault(code, []).extend(values)
    return operations


def _separated(text: str, slips: Slips) -> Iterator[tuple[str, list[str]]]:
    """Give the operations. An opcode cannot be a move or a number, so after those it needs no ";" to be known."""
    for opcode, operands in read_operations(text, slips):
        start = 0
        for place, word in enumerate(operands):
            if word in _OPCODES and opcode.lower() in ("bm", "am", "dm"):
                slips.note('a missing ";"')
                yield opcode, operands[start:place]
                opcode, start = word, place + 1
        yield opcode, operands[start:]


def _values(operands: list[str], slips: Slips) -> list[str]:
    """List the moves or numbers among operands, without signs that stand alone, as the one in `Qd1 +` does."""
    words = [without_en_passant_mark(word) for word in operand_text(operands).replace(",", " ").split()]
    values = list(filter(_WORD.search, words))
    if len(values) < len(words):
        slips.note("a sign that stands apart from its move")
    return values


def _move(board: chess.Board, code: str, token: str) -> chess.Move:
    try:
        return read_move(board, token)
    except IllegalMove as illegal:
        raise BadEntry(f"{code} {quote(token)} cannot be played: {illegal}") from None
