"""`arbiter unwinnable`."""

import io
import re
import sys
from collections.abc import Iterator
from typing import Annotated, Any, cast

import chess
import cyclopts

from arbiter.cli.output.json_output import print_json
from arbiter.errors import InputError
from arbiter.formats.epd import read_lines
from arbiter.formats.slips import Slips
from arbiter.os_errors import explain_os_error
from arbiter.protocol.text import one_line
from arbiter.rules.dead_position.verdict import DEFAULT_NODES, Answer, Verdict, decide
from arbiter.rules.fen import IllegalPosition, read_fen
from arbiter.rules.variant import STANDARD

MAX_NODES = 20_000_000
MAX_FILE_BYTES = 256 * 1024 * 1024
MAX_FAULTS_SHOWN = 20
MAX_FAULTS = 10_000

_LABEL = re.compile(r"[W?-][B?-]\s+")  # A label is passed over, so that the command can read its own output.
# Such a FEN has pockets or check counts.
_OF_A_VARIANT = re.compile(r"[^\s/]*/\S*[\[~]|(?:\S+\s+){4}(?:\d\+\d|\d+\s+\d+\s+\+\d\+\d)")
_SIGN_OR_DIGIT = re.compile(r"[-+\d]")
_COUNTERS = re.compile(r"\d+( \d+\b|$| ?;)")


def command(
    file: Annotated[str, cyclopts.Parameter(allow_leading_hyphen=True)],
    /,
    *,
    nodes: int = DEFAULT_NODES,
    json: bool = False,
) -> None:
    """Tell, for each position, who can still mate by some series of legal moves.

    Prints two characters and the FEN: W or B if that side can mate, - if it cannot, ? if that is undecided.

    Parameters
    ----------
    file
        One FEN or EPD a line, or - for standard input.
    nodes
        The budget for each side of each position. The default takes about a second at most.
    json
        Print JSON, with the mating lines.
    """
    if not 1 <= nodes <= MAX_NODES:
        raise InputError(f"--nodes must be from 1 to {MAX_NODES}, not {nodes}")
    name = "standard input" if file == "-" else file
    results, faults = [], []
    for number, text in _read(file, name):
        fen = " ".join((text[label.end() :] if (label := _LABEL.match(text)) else text).split())
        try:
            board = _parse(fen)
        except ValueError as error:
            faults.append(f"{name}, line {number}: bad FEN: {str(error)[:200]}")
            if len(faults) == MAX_FAULTS:
                faults.insert(0, f"{name} is not read beyond line {number}, as {MAX_FAULTS:,} lines are bad")
                break
            continue
        white, black = decide(board, chess.WHITE, nodes), decide(board, chess.BLACK, nodes)
        label_text = _letter(white, "W") + _letter(black, "B")
        if json:
            sides = {"white": _side(white), "black": _side(black)}
            results.append({"line_number": number, "fen": fen, "label": label_text, **sides})
        else:
            print(label_text, one_line(fen), flush=True)
    if json:
        print_json(results)
    if faults:
        hidden = len(faults) - MAX_FAULTS_SHOWN
        raise InputError("\n".join(faults[:MAX_FAULTS_SHOWN] + [f"and {hidden} more"] * (hidden > 0)))


def _read(file: str, name: str) -> Iterator[tuple[int, str]]:
    with (
        explain_os_error(f"cannot read {name}"),
        io.BufferedReader(cast(Any, sys.stdin.buffer)) if file == "-" else open(file, "rb") as stream,
    ):
        yield from read_lines(stream, name, MAX_FILE_BYTES, Slips(name))


def _parse(fen: str) -> chess.Board:
    fields = fen.split()
    if len(fields) < 2:
        raise ValueError(f'expected at least the board and the side to move: "{fen}"')
    if _OF_A_VARIANT.match(fen):
        raise ValueError(f'this is a FEN of Crazyhouse or Three-check, and only chess and Chess960 are judged: "{fen}"')
    # The move counters, or an EPD's operations, do not bear on the question.
    position, rest = " ".join(fields[:4]), " ".join(fields[4:])
    if _SIGN_OR_DIGIT.match(rest) and not _COUNTERS.match(rest):
        raise ValueError(f'the move counters are not two whole numbers: "{rest}"')
    try:
        return read_fen(STANDARD, position, composed=True)
    except IllegalPosition as error:  # The command takes Chess960 too.
        return read_fen(error.legal_in or STANDARD, position, composed=True)


def _letter(verdict: Verdict, can: str) -> str:
    return {Answer.CAN: can, Answer.CANNOT: "-", Answer.UNDECIDED: "?"}[verdict.answer]


def _side(verdict: Verdict) -> dict[str, object]:
    line = [move.uci() for move in verdict.line] if verdict.answer is Answer.CAN else None
    return {"verdict": verdict.answer, "line": line}
