"""The count of nodes that a commit's message promises, and the one that the engine's `bench` gives."""

import re
from collections.abc import Sequence

_COUNT = r"(\d{1,3}(?:[,_']\d{3}){1,5}|\d{1,18})"
# Without a colon, only a line of its own is a promise, as "bench 5 times faster" is none.
_PROMISES = re.compile(
    rf"\bbench[ \t]*[:=][ \t]*{_COUNT}(?![\w%]|\.\d)|^[ \t*]*bench[ \t]+{_COUNT}\s*$", re.IGNORECASE | re.MULTILINE
)
# The first form that a line has counts, so that "nodes 5 nps 9" and "time 7 nodes 5" both give 5.
_REPORTS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"\bnodes(?: searched)?\s*[:=]\s*{_COUNT}",
        rf"{_COUNT}\s+nodes\W+\d[\d,.]*\s*\w?nps(?!\s+\d)",
        rf"\bnodes(?: searched)?\s+{_COUNT}",
        rf"{_COUNT}\s+nodes\b(?!/| per )",
        rf"^\s*bench\s*[:=]?\s*{_COUNT}",
    )
]


def promised_nodes(message: str) -> int | None:
    """Read `Bench: N`. A squashed commit has several, of which the last one holds."""
    counts = _PROMISES.findall(message)
    return _number("".join(counts[-1])) if counts else None


def reported_nodes(output: Sequence[str]) -> int | None:
    """Read the total from the last line of a bench that has a count of nodes."""
    found = (form.search(line[:1000]) for line in reversed(output) for form in _REPORTS)
    return next((_number(each[1]) for each in found if each), None)


def _number(text: str) -> int:
    return int(re.sub(r"\D", "", text))
