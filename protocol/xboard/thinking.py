"""XBoard's thinking lines: `ply score time nodes pv`."""

import re

from arbiter.protocol.search import MATE_CP, Info, Score
from arbiter.protocol.text import integer, one_line

_THINKING = re.compile(r"\s*([0-9]{1,4})([^\s0-9]?)\s+([+-]?[0-9]{1,9})\s+([0-9]{1,12})\s+([0-9]{1,18})(?:\s(.*))?$")
_LONGEST_MATE_PLIES = 200
# Engines that ignore the standard count plies down from a round number of their own.
_MATE_BASES = (10_000, 16_000, 30_000, 32_000, 32_767, 100_000, 1_000_000)


def parse_thinking(line: str) -> Info | None:
    found = _THINKING.match(line)
    if found is None:
        return None
    time_ms = int(found[4]) * (1000 if found[2] else 10)
    info = Info(_score(int(found[3])), int(found[1]), nodes=int(found[5]), time_ms=time_ms)
    extras, tab, pv = (found[6] or "").partition("\t")
    numbers = [integer(token) for token in extras.split()]
    if not tab or None in numbers:
        pv = extras + tab + pv
    else:
        info.seldepth, info.nps, info.tbhits, *_ = *numbers, None, None, None
    info.pv = " ".join(pv.split())
    if info.pv.startswith("("):  # This marks book statistics or pondering, whose number is no score of this position.
        info.score = None
    elif info.pv.endswith(("!", "?")):
        info.bound = "lowerbound" if info.pv[-1] == "!" else "upperbound"
    return info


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
