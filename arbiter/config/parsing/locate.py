"""Finds the line of each key in a TOML text, which `tomllib` does not report.

This is a small scanner that follows only the structure: headers, dotted keys, lists and inline tables. It relies on
`tomllib` having accepted the text, and so checks nothing.
"""

import tomllib
from collections import Counter, deque

from arbiter.config.parsing.limits import TOKEN
from arbiter.config.parsing.problems import Key


def key_lines(text: str) -> dict[Key, int]:
    """Return the line, counted from 1, of each key, table and list item in valid TOML."""
    return _Scanner(text).scan()


class _Scanner:
    def __init__(self, text: str) -> None:
        self._tokens: deque[tuple[str, int]] = deque()
        self._lines: dict[Key, int] = {}
        # This counts the tables so far in each [[list]], which gives the index of the present one.
        self._counts: Counter[Key] = Counter()
        line = 1
        for token in TOKEN.findall(text):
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
        """Consume the next token if it is one of these, and return whether it was."""
        found = self._tokens[0][0] in wanted
        if found:
            self._tokens.popleft()
        return found

    def _header(self) -> Key:
        """Read a `[table]` or `[[list]]` header after its first bracket, and return the table's key."""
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
        """Read a name such as `a."b c".d`, and return it appended to `key`."""
        while True:
            name, line = self._tokens.popleft()
            key = (*key, next(iter(tomllib.loads(f"{name} = 0"))) if name[0] in "\"'" else name)
            self._lines.setdefault(key, line)
            if not self._take("."):
                return key
            # In a header like [players.time], the name of a list means its latest table.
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
