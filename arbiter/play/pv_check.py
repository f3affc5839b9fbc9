"""Checks of the principal variations behind a move."""

import re
from collections.abc import Sequence
from functools import cache

import chess
from msgspec import Struct

from arbiter.config.tables.refereeing import Checks
from arbiter.play.record import GameWarning
from arbiter.protocol.text import one_line
from arbiter.protocol.uci.info import parse_info
from arbiter.rules.position import Position
from arbiter.rules.variations import LEAST_REPEATING_PLIES, Variations

FAULTS = {
    "illegal-pv": "an illegal move in a PV",
    "pv-after-checkmate": "a PV goes on after checkmate",
    "pv-after-stalemate": "a PV goes on after stalemate",
    "pv-after-repetition": "a PV goes on after a third repetition",
    "pv-after-fifty-moves": "a PV goes on after fifty quiet moves",
    "short-mate-pv": "a PV is shorter than its mate",
    "long-mate-pv": "a PV is longer than its mate",
    "mate-pv-without-mate": "a mating PV does not end in mate",
    "bestmove-not-pv": "the move played does not begin the last PV",
    "no-score": "no info line has a score",
    "unreadable-score": "the last score cannot be read",
}
_PV = re.compile(r" pv((?: +[a-h][1-8][a-h][1-8][qrbn]?(?!\S))+)")
_OTHER_LINE = re.compile(r" multipv (?!1\b)")
_SCORE = re.compile(r" score +(?:(?:low|upp)erbound +)?(?:cp|mate) +[+-]?\d")
_MESSAGE = re.compile(r"ply (\d+): [^(:]+(?: \((\w+)\))?: (.*)")
_QUOTE_LENGTH = 2000

_move = cache(chess.Move.from_uci)


class PvFault(Struct, frozen=True):
    kind: str
    ply: int  # Of the move that the search chose, from 1.
    move: str  # The one at fault, if any is.
    line: str

    @property
    def message(self) -> str:
        move = f" ({self.move})" if self.move else ""
        return f"ply {self.ply}: {FAULTS[self.kind]}{move}: {one_line(self.line[:_QUOTE_LENGTH])}"

    @classmethod
    def of(cls, warning: GameWarning) -> "PvFault | None":
        """The finding that a game's warning tells of."""
        found = _MESSAGE.fullmatch(warning.message) if warning.kind in FAULTS else None
        return None if found is None else cls(warning.kind, int(found[1]), found[2] or "", found[3])


def check_search(position: Position, lines: Sequence[str], checks: Checks) -> list[tuple[str, str]]:
    """Each fault's kind and message. The position is the one after the move."""
    played, scored = position.moves[-1], [line for line in lines if " score " in line and "info string" not in line]
    faults = _variation_faults(position.before_last_move(), scored, mates=checks.mate_pv)
    last = next((line for line in reversed(scored) if not _OTHER_LINE.search(line)), None)
    if last is None:
        faults += [("no-score", "", lines[-1])] if lines else []
    elif not _SCORE.search(last):
        faults.append(("unreadable-score", "", last))
    elif "erbound" not in last and (pv := _PV.search(last)) and pv[1].split()[0] != played:
        faults.append(("bestmove-not-pv", played, last))
    return [(kind, PvFault(kind, len(position.moves), move, line).message) for kind, move, line in faults]


def _variation_faults(board: chess.Board, lines: Sequence[str], *, mates: bool) -> list[tuple[str, str, str]]:
    """Nearly all variations pass the quick proof. Sorted, the rest make a walk in which each move is tried once."""
    doubtful = _doubtful(board, lines, mates=mates)
    if not doubtful:
        return []
    walk, faults = _Walk(board), {}
    try:
        for pv, place in sorted(doubtful):
            line = lines[place]
            mate = _announced_mate(line) if mates and " mate " in line else None
            if fault := walk.follow(pv) or (mate is not None and walk.mate_fault(pv, mate)):
                faults[place] = (*fault, line)
    finally:
        walk.go_back()
    return [faults[place] for place in sorted(faults)]


def _doubtful(board: chess.Board, lines: Sequence[str], *, mates: bool) -> list[tuple[list[str], int]]:
    """Each variation that needs a closer look, with its line's place."""
    quick, sound, doubtful = None, "", []
    for place, line in enumerate(lines):
        rest, mating = line.partition(" pv ")[2], mates and " mate " in line
        if not rest or (rest == sound and not mating):
            continue
        quick = quick or Variations(board)
        if not mating and quick.surely_sound(rest.split()):
            sound = rest
        elif (found := _PV.search(line)) and (mating or not quick.surely_sound(found[1].split())):
            doubtful.append((found[1].split(), place))  # The pattern leaves out any field after the moves.
    return doubtful


def _announced_mate(line: str) -> int | None:
    info = parse_info(line)
    return info.score.mate if info.score is not None and not info.bound else None


class _Walk:
    """Tries moves on the board itself, as a copy with its history would cost more than the checks."""

    def __init__(self, board: chess.Board) -> None:
        self._board = board
        self._path: list[str] = []  # Known to be sound.
        self._pushed = 0  # A line's last move is only made when another one follows it.

    def follow(self, pv: list[str]) -> tuple[str, str] | None:
        board, path = self._board, self._path
        shared = len(path)
        if pv[:shared] != path:
            shared = next((place for place, (a, b) in enumerate(zip(path, pv, strict=False)) if a != b), len(pv))
        for place in range(shared, len(pv)):
            self._stand_after(place)
            del path[place:]
            token = pv[place]
            if token[:2] == token[2:4] or not board.is_legal(_move(token)):
                return self._why_no_move(), token
            if place and board.halfmove_clock >= LEAST_REPEATING_PLIES and (draw := self._draw()):
                return draw, token
            path.append(token)
        return None

    def mate_fault(self, pv: list[str], mate: int) -> tuple[str, str] | None:
        """Of the variation that was last followed."""
        plies = 2 * mate - 1 if mate > 0 else -2 * mate
        if len(pv) != plies:
            return "short-mate-pv" if len(pv) < plies else "long-mate-pv", ""
        self._stand_after(plies)
        return None if self._board.is_checkmate() else ("mate-pv-without-mate", "")

    def go_back(self) -> None:
        self._stand_after(0)

    def _stand_after(self, plies: int) -> None:
        while self._pushed > plies:
            self._board.pop()
            self._pushed -= 1
        while self._pushed < plies:
            self._board.push(_move(self._path[self._pushed]))
            self._pushed += 1

    def _why_no_move(self) -> str:
        if any(self._board.generate_legal_moves()):
            return self._draw() or "illegal-pv"
        return "pv-after-checkmate" if self._board.is_check() else "pv-after-stalemate"

    def _draw(self) -> str | None:
        """Engines may search on with bare kings, so there nothing but the fifty moves counts."""
        board = self._board
        if board.halfmove_clock >= 100:
            return "pv-after-fifty-moves"
        return "pv-after-repetition" if board.is_repetition() and not board.is_insufficient_material() else None
