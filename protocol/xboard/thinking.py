"""XBoard's thinking lines: `ply score time nodes pv`."""

import re

from arbiter.protocol.search import MATE_CP, Info, Score
from arbiter.protocol.text import one_line

_THINKING = re.compile(
    r"\s*([0-9]{1,4})(?:/([0-9]{1,4})|([^\s0-9]))?"  # The depth, with a selective depth or GNU Chess's mark.
    r"\s+(?:([+-]?[0-9]{1,10})|[+-]?(?:[0-9]+\.|M|Mat|#)[0-9]+|\+\+|--)"
    # A score, a time or a count in another notation has no agreed unit, so the line is read without it.
    r"\s+(?:([0-9]{1,12})|-?[0-9][0-9.:]*m?s?)"
    r"\s+(?:([0-9]{1,18})|-?[0-9][0-9.,]*[kKMG]?)"
    r"(?:((?:\s++[+-]?[0-9]{1,18})*) *\t|\s|$)(.*)"  # The optional numbers end at the last tab among them.
)
_MOVE_OR_NUMBER = (
    r"(?:[0-9]+\.+|\.\.\.|(?:[0-9]+\.+)?(?:[KQRBNP]?[a-h1-8x@-]{0,3}[a-h][1-8]=?[QRBNKqrbnk]?|O-O(?:-O)?)[+#]?)"
)
_CONTINUATION = re.compile(rf"    (?:\s*+{_MOVE_OR_NUMBER}(?!\S))++\s*")
_LONGEST_MATE_PLIES = 200
# Engines that ignore the standard count plies down from a round number of their own.
_MATE_BASES = (10_000, 16_000, 30_000, 32_000, 32_767, 100_000, 1_000_000)


def parse_thinking(line: str) -> Info | None:
    found = _THINKING.match(line)
    if found is None:
        return None
    depth, seldepth, mark, score, time, nodes, extras, pv = found.groups()
    info = Info(_score(int(score)) if score else None, int(depth), int(seldepth) if seldepth else None)
    info.nodes = int(nodes) if nodes else None
    info.time_ms = int(time) * (1000 if mark else 10) if time else None
    if extras:  # However many numbers there are, the last is the count of tablebase hits.
        *others, info.tbhits = map(int, extras.split())
        info.seldepth, info.nps, *_ = *others, None, None
    info.pv = " ".join(pv.split())
    if info.pv.startswith("("):  # This marks book statistics or pondering, whose number is no score of this position.
        info.score = None
    elif info.pv.endswith(("!", "?")):
        info.bound = "lowerbound" if info.pv[-1] == "!" else "upperbound"
    return info


def continues_variation(line: str) -> bool:
    """Return whether a line is indented by four blanks and has only moves, as the rest of a long variation is."""
    return _CONTINUATION.fullmatch(line) is not None


def _score(value: int) -> Score:
    """Read a score, in which a mate is written as the standard's 100000 plus its moves, or in an engine's own way."""
    size, sign = abs(value), 1 if value > 0 else -1
    if MATE_CP < size < MATE_CP + 10_000 or value == -MATE_CP:
        return Score(0, sign * (size - MATE_CP))
    for base in _MATE_BASES:
        if 0 <= base - size <= _LONGEST_MATE_PLIES:
            return Score(0, sign * max(1, (base - size + 1) // 2))
    return Score(value)


def thinking_line(info: Info) -> str | None:
    """Write a report as a thinking line. Without a score there is no such line, and the result is None."""
    if info.score is None:
        return None
    mate = info.score.mate
    value = info.score.cp if mate is None else mate + (MATE_CP if mate > 0 else -MATE_CP)
    mark = {"lowerbound": "!", "upperbound": "?"}.get(info.bound, "")
    pv = info.pv.rstrip("!?") + mark
    return one_line(f"{info.depth or 0} {value} {(info.time_ms or 0) // 10} {info.nodes or 0} {pv}")
