"""The error that lists what is wrong with a config, and helpers for wording its messages."""

import re
from collections.abc import Mapping, Sequence

from msgspec import Struct

from arbiter.errors import InputError

Key = tuple[str | int, ...]
"""The place of a value in a config: the names of keys and the indexes in lists, from the root down."""

MAX_LISTED = 50
_MAX_SHOWN = 300
_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t", "\b": "\\b", "\f": "\\f"}


class Problem(Struct, frozen=True):
    """One mistake in a config, and where it is."""

    key: Key
    message: str  # This gives the cause and the likely fix.
    source: str = ""  # This names the file, or whatever else the value came from.
    line: int | None = None

    def __str__(self) -> str:
        place = self.source if self.line is None else f"{self.source}:{self.line}"
        return printable(": ".join(filter(None, (place, key_text(self.key), self.message))))


class ConfigError(InputError):
    """Every mistake that was found in one config."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        count = len(self.problems)
        lines = [str(problem) for problem in self.problems[:MAX_LISTED]]
        if count > MAX_LISTED:
            lines.append(f"and {count - MAX_LISTED} more")
        return "\n".join([f"{count} mistakes", *lines] if count > 1 else lines)


def key_text(key: Key) -> str:
    """Write a key as `--set` takes it."""
    return ".".join(str(part) if re.fullmatch(r"[\w-]{1,100}", str(part)) else shown(part) for part in key)


def shown(value: object) -> str:
    """Write a value for a message, in a bounded length."""
    if isinstance(value, str):
        return f'"{value[:_MAX_SHOWN]}..."' if len(value) > _MAX_SHOWN else f'"{value}"'
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Mapping):
        return "a table"
    if isinstance(value, list | tuple):
        return "a list"
    if isinstance(value, int) and value.bit_length() > 100:
        return "a number of over 30 digits"
    return "null" if value is None else str(value)


def toml_string(text: str) -> str:
    """Write text as a TOML string, which the user can copy into a config."""
    if "'" not in text and ("\\" in text or '"' in text):
        return f"'{text}'"
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def either(choices: Sequence[str]) -> str:
    """Join choices as "a, b or c"."""
    return choices[0] if len(choices) == 1 else f"{', '.join(choices[:-1])} or {choices[-1]}"


def printable(text: str) -> str:
    """Escape the characters that a terminal would obey or hide."""
    return "".join(char if char.isprintable() else _ESCAPES.get(char, f"\\u{ord(char):04x}") for char in text)
