"""Checks the principal variations (PVs) that an engine reported for a move.

The referee first asks `Board.is_surely_sound`, and comes here only in doubt. So a new kind of fault must also be made a
reason for doubt in `rules/boards/c/variations.c`.
"""

import re
from collections.abc import Sequence

from arbiter.config.tables.refereeing import Checks
from arbiter.play.record import GameWarning
from arbiter.protocol.text import one_line
from arbiter.protocol.uci.info import parse_info
from arbiter.rules.board import Board, Variation

_FAULTS = {
    "illegal-pv": "an illegal move in a PV",
    "pv-after-checkmate": "a PV goes on after checkmate",
    "pv-after-stalemate": "a PV goes on after stalemate",
    "pv-after-variant-end": "a PV goes on after the variant's aim is reached",
    "pv-after-repetition": "a PV goes on after a third repetition",
    "pv-after-fifty-moves": "a PV goes on after fifty quiet moves",
    "short-mate-pv": "a PV is shorter than its mate",
    "long-mate-pv": "a PV is longer than its mate",
    "mate-pv-without-mate": "a mating PV does not end in mate",
    "bestmove-not-pv": "the move played does not begin the last PV",
    "no-score": "no info line has a score",
    "unreadable-score": "the last score cannot be read",
}
_PV = re.compile(r" pv((?: +(?:[a-h][1-8]|[PNBRQ]@)[a-h][1-8][qrbnk]?(?!\S))+)")
_OTHER_LINE = re.compile(r" multipv (?!1\b)")
_SCORE = re.compile(r" score +(?:(?:low|upp)erbound +)?(?:cp|mate) +[+-]?\d")
_QUOTE_LENGTH = 2000


def check_search(board: Board, lines: Sequence[str], checks: Checks, player: str) -> list[GameWarning]:
    """Return a warning for each fault in a search's `info` lines. The search's move must already be on the board."""
    played, scored = board.moves[-1], [line for line in lines if " score " in line and "info string" not in line]
    faults = _variation_faults(board, scored, mates=checks.mate_pv)
    last = next((line for line in reversed(scored) if not _OTHER_LINE.search(line)), None)
    if last is None:
        faults += [("no-score", "", lines[-1])] if lines else []
    elif not _SCORE.search(last):
        faults.append(("unreadable-score", "", last))
    elif "erbound" not in last and (pv := _PV.search(last)) and pv[1].split()[0] != played:
        # The PV of a lower or upper bound is unfinished, so the engine is free to play another move.
        faults.append(("bestmove-not-pv", played, last))
    ply, warnings = len(board.moves), []
    for kind, move, line in faults:
        quote = one_line(line[:_QUOTE_LENGTH])
        message = f"ply {ply}: {_FAULTS[kind]}{f' ({move})' if move else ''}: {quote}"
        warnings.append(GameWarning(kind, player, message, ply=ply, move=move, line=quote))
    return warnings


def _variation_faults(board: Board, lines: Sequence[str], *, mates: bool) -> list[tuple[str, str, str]]:
    """Return each fault's kind, its move and its line."""
    variations, their_lines = [], []
    for line in lines:
        if words := line.partition(" pv ")[2].split():
            variations.append(Variation(words, _announced_mate(line) if mates and " mate " in line else None))
            their_lines.append(line)
    faults = board.variation_faults(variations) if variations else {}
    return [(faults[index][0].value, faults[index][1], their_lines[index]) for index in sorted(faults)]


def _announced_mate(line: str) -> int | None:
    info = parse_info(line)
    return info.score.mate if info.score is not None and not info.bound else None
