"""Applies `--set KEY=VALUE` to a document's data, before that is checked.

A key is a dotted path. In a list, a part of the path picks an item by its name or its index, or all items by `*`. A
value is read as TOML if it can be, and as plain text otherwise. An empty value removes the key.
"""

import copy
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from arbiter.config.parsing.document import Document, Origin
from arbiter.config.parsing.limits import (
    MAX_BYTES,
    MAX_DEPTH,
    MAX_WORD_LENGTH,
    TOO_DEEP,
    OverLimit,
    check_data,
    load_toml,
)
from arbiter.config.parsing.problems import ConfigError, Key, Problem, either, key_text, shown

Namer = Callable[[list[Any]], list[str]]

_REMOVE: Any = object()
_MAX_OVERRIDES = 1000
_MAX_WORK = 2_000_000
_WORK_OF_A_STEP = 10


class _Work:
    """Counts the keys that overrides pass and the characters that they copy, since `*` multiplies both."""

    def __init__(self) -> None:
        self.value_length = self._done = 0

    def add(self, amount: int) -> None:
        self._done += _WORK_OF_A_STEP + amount
        if self._done > _MAX_WORK:
            raise OverLimit(f"the overrides pass or copy over {_MAX_WORK:,} keys and characters; edit the config")


def _own_names(items: list[Any]) -> list[str]:
    return [str(item.get("name", "")) if isinstance(item, dict) else "" for item in items]


def with_overrides(document: Document, overrides: Sequence[str], names: Namer | None = None) -> Document:
    """Return the document with each override applied in turn. `names` gives the names of a list's items."""
    if len(overrides) > _MAX_OVERRIDES or sum(map(len, overrides)) > MAX_BYTES:
        raise ConfigError([Problem((), f"the limit is {_MAX_OVERRIDES} overrides, and 1 MiB in all", "--set")])
    data, work = copy.deepcopy(dict(document.data)), _Work()
    changed, origins = list(document.overridden), dict(document.origins)
    problems: list[Problem] = []
    for override in overrides:
        try:
            path, equals, text = override.partition("=")
            if not equals or not path.strip():
                raise ValueError("write KEY=VALUE, as match.games=10")
            if len(path) > MAX_WORD_LENGTH:
                raise OverLimit(f"the key is too long; the limit is {MAX_WORD_LENGTH} characters")
            work.value_length = len(text)
            value = _value(text.strip())
            keys = list(_assign(data, path.strip(), value, (), names or _own_names, work))
            if value is _REMOVE and keys and len(keys[0]) == 2 and isinstance(keys[0][1], int):
                work.add(len(changed) + len(origins))
                changed, origins = _after_removal(keys, len(data[str(keys[0][0])]), changed, origins)
            else:
                changed += keys
        except OverLimit as error:
            raise ConfigError([*problems, Problem((), str(error), f"--set {shown(override)}")]) from None
        except ValueError as error:
            problems.append(Problem((), str(error), f"--set {shown(override)}"))
    if problems:
        raise ConfigError(problems)
    try:
        check_data(data)
    except OverLimit as error:
        raise ConfigError([Problem((), str(error), "--set")]) from None
    return replace(document, data=data, overridden=tuple(changed), origins=origins)


def _after_removal(
    removed: list[Key], remaining: int, changed: list[Key], origins: dict[Key, Origin]
) -> tuple[list[Key], dict[Key, Origin]]:
    """Renumber what is known of a list's items, such as the players, after some of them were removed."""
    name, gone = removed[0][0], set(removed)
    former = [key for index in range(remaining + len(gone)) if (key := (name, index)) not in gone]
    now: dict[Key, Key] = {key: (name, index) for index, key in enumerate(former)}
    changed = [now.get(key[:2], key[:2]) + key[2:] for key in changed if key[:2] not in gone]
    others = {key: origin for key, origin in origins.items() if key[0] != name}
    return changed, others | {now[key]: origins.get(key, Origin(None, key)) for key in former}


def _value(text: str) -> Any:
    if not text:
        return _REMOVE
    delimited = text[0] in "\"'[{"
    # TOML would read the rest of such a text as a comment or as another key, and the value would be cut short.
    if not delimited and ("#" in text or "\n" in text):
        return text
    try:
        (value,) = load_toml(f"value = {text}").values()
    except ValueError as error:
        if delimited and isinstance(error, OverLimit):
            raise
        if delimited:
            raise ValueError("the value is not TOML; text in a list or table needs quotes, as ['a', 'b']") from None
        return text
    return value


def _assign(node: Any, path: str, value: Any, key: Key, names: Namer, work: _Work) -> Iterator[Key]:
    """Set `path` below `node`, and yield the keys whose values no longer come from the file."""
    if len(key) > MAX_DEPTH:
        raise OverLimit(TOO_DEEP)
    work.add(len(node) if isinstance(node, list | dict) else 0)
    places: list[str | int]
    if isinstance(node, list):
        places, rest = _pick(node, path, key, names)
    elif isinstance(node, dict):
        head, rest = _split(path, [name for name in node if isinstance(name, str)])
        places = [head]
    else:
        raise ValueError(f"{key_text(key)} is {shown(node)}, which has no keys")
    # Going backward keeps the removal of one item from shifting those still to come.
    for place in places[::-1]:
        absent = isinstance(node, dict) and node.get(place) is None
        target: Any = node
        if value is _REMOVE and absent:
            continue
        if not rest and value is _REMOVE:
            del target[place]
        elif not rest:
            work.add(work.value_length)
            target[place] = copy.deepcopy(value)
        else:
            if absent:
                target[place] = {}
            yield from _assign(target[place], rest, value, (*key, place), names, work)
        if absent or not rest:
            yield (*key, place)


def _split(path: str, known: Sequence[str]) -> tuple[str, str]:
    """Split a path into its first name and the rest. A name with dots needs quotes unless it is among `known`."""
    if path[0] in "\"'":
        head, closed, rest = path[1:].partition(path[0])
        if not closed or rest[:1] not in ("", "."):
            raise ValueError("a quoted name must end with its quote, before the next dot")
        return head, rest[1:]
    heads = (name for name in known if path.startswith(name) and path[len(name) : len(name) + 1] in ("", "."))
    head = max(heads, key=len, default="")
    head = head or path.partition(".")[0]
    if not head:
        raise ValueError("a part of the key is empty")
    return head, path[len(head) + 1 :]


def _pick(items: list[Any], path: str, key: Key, names: Namer) -> tuple[list[str | int], str]:
    """Return the indexes of the items that the path's first name picks, and the rest of the path."""
    known = names(items)
    head, rest = _split(path, known)
    if head and head in known:
        return [known.index(head)], rest
    if head == "*":
        return [*range(len(items))], rest
    if head.isdecimal() and int(head) < len(items):
        return [int(head)], rest
    choices = [shown(name) for name in known[:20] if name] + [f"0 to {len(items) - 1}"] * bool(items)
    raise ValueError(f"{key_text(key)} has no {shown(head)}; write {either([*choices, '* for all'])}")
