"""The one reader of what engines reported, as a PGN's comments hold it.

Three styles are read: cutechess's `{+0.45/12 0.31s}`, the same with the details of fastchess, OpenBench and ourselves
such as `, n=5120`, and commands such as `{[%eval 0.45,12] [%clk 0:00:09.9] [%emt 0:00:00.31]}`.
"""

import re

_SECONDS = r"(\d{1,7}(?:\.\d+)?)"
_CLOCK = rf"\s+(\d{{1,4}}):(\d\d?):{_SECONDS}"
_SEARCH = re.compile(rf"\{{\s*(?:[-+]?(M|#-?)?[\d.]+/(\d{{1,4}})\b\s*)?(?:{_SECONDS}(m?)s\b)?")
_EMT = re.compile(rf"\[%emt{_CLOCK}")
_CLK = re.compile(rf"\[%clk{_CLOCK}")
_DETAIL = re.compile(r"[\s,](n|nps|tl)=(\d{1,15}(?:\.\d+)?)")
# A whole number is no score: in `{1/2 a point}` it is prose, and in an `[%eval]` programs differ on its unit.
_SCORE = r"[-+]?(?:\d{1,9}\.\d{1,9}|M\d{1,5}|#[-+]?\d{1,5})"
# fastchess writes a score of 0 at depth 0 for an engine that gave none.
_LEADING_SCORE = re.compile(rf"\{{\s*+(?:(?![-+]?0\.00/0\b)({_SCORE})/\d)?[^}}]*+")
_EVAL = re.compile(rf"\[%eval\s+(?:({_SCORE})|[-+\d.]+)\s*(?:,\s*(\d{{1,4}})\s*)?\]")


def read_effort(comment: str) -> tuple[int | None, int | None, int | None, int, float | None]:
    """Give a search's time and clock in nanoseconds, its depth, its nodes, and its own time in milliseconds.

    A search that found a mate has no depth, as engines then report any number.
    """
    comment = _without_quoted_lines(comment)
    search = _SEARCH.match(comment)
    mate, depth, spent, milli = search.groups() if search else (None,) * 4
    spent_ns = round(float(spent) * (1e6 if milli else 1e9)) if spent else None
    details = {name: float(value) for name, value in _DETAIL.findall(comment)} if "=" in comment else {}
    clock_ns = round(details["tl"] * 1e9) if "tl" in details else None
    if "[%" in comment:
        if (found := _EVAL.search(comment)) and found[2] and "#" not in found[0]:
            depth = found[2]
        spent_ns, clock_ns = _time_ns(_EMT, comment, spent_ns), _time_ns(_CLK, comment, clock_ns)
    nodes, nps = details.get("n"), details.get("nps")
    if nodes is None and nps and spent_ns:
        nodes = nps * spent_ns / 1e9
    own_time_ms = 1000 * nodes / nps if nodes and nps else None
    return spent_ns, clock_ns, int(depth) if depth and not mate else None, round(nodes or 0), own_time_ms


def leading_scores(comments: str) -> list[str]:
    """Give the score with which each `{comment}` of a text begins, as it is written, or "" if it has none.

    It is in pawns, or `M` and the plies to mate, or `#` and the moves to mate.
    """
    return _LEADING_SCORE.findall(comments)


def eval_score(comment: str) -> str:
    """Give the score of a comment's `[%eval]` in the same way."""
    found = _EVAL.search(_without_quoted_lines(comment))
    return (found[1] or "") if found else ""


def is_timed_search(comment: str) -> bool:
    """Tell if an `[%eval]` has a depth and the time of the move, as when the engine that played it gave the score."""
    found = _EVAL.search(comment) if "[%emt" in comment else None
    return bool(found and found[2])


def _without_quoted_lines(comment: str) -> str:
    return comment.partition('="')[0]  # An engine's own lines are quoted, and come last.


def _time_ns(command: re.Pattern[str], comment: str, otherwise: int | None) -> int | None:
    found = command.search(comment)
    return round((3600 * int(found[1]) + 60 * int(found[2]) + float(found[3])) * 1e9) if found else otherwise
