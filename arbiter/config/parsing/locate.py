"""The line of each key in valid TOML, which `tomllib` does not tell."""

import re
import tomllib
from collections import Counter, deque

from arbiter.config.parsing.problems import Key

_TOKEN = re.compile(
    r"""
      \#[^\n]*
    | \"\"\"(?:\\.|[^\\])*?\"{3,5} | '''.*?'{3,5}
    | "(?:\\.|[^"\\])*" | '[^']*'
    | [\[\]{}=,.\n]
    | [^\s\[\]{}=,.\#"']+
    """,
    re.VERBOSE | re.DOTALL,
)


def key_lines(text: str) -> dict[Key, int]:
    return _Scanner(text).scan()


class _Scanner:
    def __init__(self, text: str) -> None:
        self._tokens: deque[tuple[str, int]] = deque()
        self._lines: dict[Key, int] = {}
        self._counts: Counter[Key] = Counter()  # Of the tables in each [[list]] so far.
        line = 1
        for token in _TOKEN.findall(text):
            if not token.startswith("#"):
                self._tokens.append((token, line))
            line += token.count("\n")
        self._tokens.append(("\n", line))

    def scan(self) -> dict[Key, int]:
        table: Key = ()
        while self._tokens:
            if self._take("["):
                table = self._header()
            elif not self._take("\n"):
                self._pair(table)
        return self._lines

    def _take(self, *wanted: str) -> bool:
        found = self._tokens[0][0] in wanted
        if found:
            self._tokens.popleft()
        return found

    def _header(self) -> Key:
        line = self._tokens[0][1]
        is_item = self._take("[")
        key = self._dotted(())
        if is_item:
            self._counts[key] += 1
            key = (*key, self._counts[key] - 1)
        self._lines[key] = line
        while self._take("]"):
            pass
        return key

    def _dotted(self, key: Key) -> Key:
        while True:
            name, line = self._tokens.popleft()
            key = (*key, next(iter(tomllib.loads(f"{name} = 0"))) if name[0] in "\"'" else name)
            self._lines.setdefault(key, line)
            if not self._take("."):
                return key
            if key in self._counts:
                key = (*key, self._counts[key] - 1)

    def _pair(self, table: Key) -> None:
        key = self._dotted(table)
        self._take("=")
        self._value(key)

    def _value(self, key: Key) -> None:
        self._lines.setdefault(key, self._tokens[0][1])
        if self._take("{"):
            while not self._take("}"):
                if not self._take(",", "\n"):
                    self._pair(key)
        elif self._take("["):
            index = 0
            while not self._take("]"):
                if not self._take(",", "\n"):
                    self._value((*key, index))
                    index += 1
        else:
            while self._tokens[0][0] not in (",", "]", "}", "\n"):
                self._tokens.popleft()
