"""Reads and writes UCI's `info` lines."""

import re
from collections.abc import Sequence

from arbiter.protocol.search import Info, Score
from arbiter.protocol.text import BYTE_ORDER_MARK, integer, one_line
from arbiter.protocol.uci.prefix import REPLY_WORDS, after_unknown_words

_NUMBERS = {
    "depth": "depth",
    "seldepth": "seldepth",
    "multipv": "multipv",
    "nodes": "nodes",
    "nps": "nps",
    "hashfull": "hashfull",
    "tbhits": "tbhits",
    "time": "time_ms",
}
_SKIPPED = ("score", "wdl", "currmove", "currmovenumber", "sbhits", "cpuload", "refutation", "currline")
_WORDS = frozenset([*_NUMBERS, *_SKIPPED, "cp", "mate", "lowerbound", "upperbound", "pv"])
_MOVE = "[a-h][1-8][a-h][1-8][qrbn]?"
_N = "([0-9]{1,18})"
# Most engines write their fields in Stockfish's order, which this one expression reads four times as fast.
_USUAL = re.compile(
    rf"info depth {_N} seldepth {_N} (?:multipv 1 )?score (?:cp|(mate)) (-?[0-9]{{1,18}}) (?:((?:low|upp)erbound) )?"
    rf"nodes {_N} nps {_N} (?:hashfull {_N} )?tbhits {_N} time {_N} pv ((?:{_MOVE} )*+{_MOVE})"
)
_STRING = re.compile(r"\sstring(?:\s|$)")


def is_info(line: str) -> bool:
    if line[:5] == "info ":
        return True
    line = line.lstrip(BYTE_ORDER_MARK)
    if rest := after_unknown_words(line, REPLY_WORDS):  # Behind other words, "info" may be plain English.
        word, field, *_ = *rest.split(None, 2), ""
        return word == "info" and (field in _WORDS or field == "string")
    return line.split(None, 1)[:1] == ["info"]


def parse_info(line: str) -> Info:
    """Read whatever is well-formed in an `info` line; fields come in any order."""
    if found := _USUAL.fullmatch(line):
        depth, seldepth, mate, value, bound, nodes, nps, hashfull, tbhits, time_ms, pv = found.groups()
        return Info(
            Score(0, int(value)) if mate else Score(int(value)), int(depth), int(seldepth), int(nodes), int(nps),
            int(time_ms), None if hashfull is None else int(hashfull), int(tbhits), pv, bound or "",
        )  # fmt: skip
    return _parse_any(line)


def _parse_any(line: str) -> Info:
    """Read a line word by word. A value that is missing or malformed leaves its field unset."""
    info = Info()
    if "string" in line:
        line, *text = _STRING.split(line, maxsplit=1)
        info.string = text[0].strip() if text else ""
    key = ""
    pv: list[str] = []
    for token in line.split():
        if token in _WORDS:
            key = token
            if key in ("lowerbound", "upperbound"):
                info.bound = key
        elif key == "pv":
            pv.append(token)
        elif key and (value := integer(token)) is not None:
            if key == "cp":
                info.score = Score(value)
            elif key == "mate":
                info.score = Score(0, value)
            elif key in _NUMBERS:
                setattr(info, _NUMBERS[key], value)
            key = ""
    info.pv = " ".join(pv)
    return info


def essentials(lines: Sequence[str]) -> list[str]:
    """Thin out a flood of lines, keeping the last with an exact score, the last with any score, and the very last."""
    kept = {len(lines) - 1} if lines else set()
    scored = False
    for place in reversed(range(len(lines))):
        if "score" in lines[place] and (info := parse_info(lines[place])).score is not None and info.multipv <= 1:
            if not scored or not info.bound:
                kept.add(place)
            if not info.bound:
                break
            scored = True
    return [lines[place] for place in sorted(kept)]


def info_line(info: Info) -> str:
    """Write a report as an `info` line."""
    parts = ["info"]
    for word, field in _NUMBERS.items():
        value = getattr(info, field)
        if value is not None and (word != "multipv" or value != 1):
            parts.append(f"{word} {value}")
    if info.score is not None:
        parts.append(f"score cp {info.score.cp}" if info.score.mate is None else f"score mate {info.score.mate}")
        if info.bound:
            parts.append(info.bound)
    if info.pv:
        parts.append(f"pv {info.pv}")
    if info.string:
        parts.append(f"string {info.string}")
    return one_line(" ".join(parts))
