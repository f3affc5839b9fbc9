"""The limits on a config's size and nesting, which are checked before any costly work.

`tomllib` takes time and memory by the square of a dotted key's length, so a text is measured before it is parsed.
Data is measured too, since it may come from JSON, from Python or from overrides.
"""

import re
from collections.abc import Mapping
from typing import Any

from arbiter.config.parsing.scalars import WrittenFloat

MAX_BYTES = 2**20
MAX_DEPTH = 20
MAX_ITEMS = 200_000
MAX_WORD_LENGTH = 1000

TOO_LARGE = "it is larger than 1 MiB, the limit for a config"
TOO_DEEP = f"it is nested too deeply; the limit is {MAX_DEPTH} levels"
_TOO_MANY = f"it has more than {MAX_ITEMS:,} keys and values, the limit for a config"
_TOO_LONG = f"a number or an unquoted key is too long; the limit is {MAX_WORD_LENGTH} characters"

# A token is a comment, a multi-line string, a one-line string, a punctuation mark or line end, or a bare word.
# A string may lack its end, so no match fails after a long scan, and any text is split in linear time.
TOKEN = re.compile(
    r"""
      \#[^\n]*
    | \"\"\"(?:[^"\\]+|\\.|"(?!""))*+"{0,5} | '''(?:[^']+|'(?!''))*+'{0,5}
    | "(?:[^"\\\n]+|\\.)*+"? | '[^'\n]*'?
    | [\[\]{}=,.\n]
    | [^\s\[\]{}=,.\#"']+
    """,
    re.VERBOSE | re.DOTALL,
)


class OverLimit(ValueError):
    """A text or its data is past one of the limits. `line` counts from 1."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


def load_toml(text: str) -> dict[str, Any]:
    """Parse TOML that is within the limits. Raises OverLimit, or another ValueError if the text is not TOML."""
    import tomllib

    _check_text(text)
    return tomllib.loads(text, parse_float=WrittenFloat)


def check_data(data: Mapping[str, Any]) -> None:
    """Raise OverLimit if the data is too deep or has too many values. It goes by levels, so it needs no recursion."""
    level: list[Any] = [data]
    count = 0
    for _ in range(MAX_DEPTH):
        below: list[Any] = []
        for node in level:
            count += len(node)
            if count > MAX_ITEMS:
                raise OverLimit(_TOO_MANY)
            values = node.values() if isinstance(node, Mapping) else node
            below += [value for value in values if isinstance(value, list | tuple | Mapping)]
        if not below:
            return
        level = below
    raise OverLimit(TOO_DEEP)


def _check_text(text: str) -> None:
    if len(text) > MAX_BYTES:
        raise OverLimit(TOO_LARGE)
    brackets = dots = items = 0
    for found in TOKEN.finditer(text):
        token, excess = found[0], ""
        if token == ".":
            dots += 1
        elif token in ("[", "{"):
            brackets, items, dots = brackets + 1, items + 1, 0
        elif token in ("]", "}"):
            brackets, dots = max(0, brackets - 1), 0
        elif token in ("=", ",", "\n"):
            dots = 0
        elif token[0] != "#":
            items += 1
            if len(token) > MAX_WORD_LENGTH and token[0] not in "\"'":
                excess = _TOO_LONG
        if brackets + dots > MAX_DEPTH:
            excess = TOO_DEEP
        if excess or items > MAX_ITEMS:
            raise OverLimit(excess or _TOO_MANY, text.count("\n", 0, found.start()) + 1)
