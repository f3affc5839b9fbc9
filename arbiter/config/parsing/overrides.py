"""Applies `--set KEY=VALUE` to a document's data, before that is checked.

A key is a dotted path. In a list, a part of the path picks an item by its name or its index, or all items by `*`. A
value is read as TOML if it can be, and as plain text otherwise. An empty value removes the key.
"""

import copy
import tomllib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from arbiter.config.parsing.document import Document
from arbiter.config.parsing.problems import ConfigError, Key, Problem, either, key_text, shown
from arbiter.config.parsing.scalars import WrittenFloat

Namer = Callable[[list[Any]], list[str]]

_REMOVE: Any = object()
_MAX_DEPTH = 20


def _own_names(items: list[Any]) -> list[str]:
    return [str(item.get("name", "")) if isinstance(item, dict) else "" for item in items]


def with_overrides(document: Document, overrides: Sequence[str], names: Namer = _own_names) -> Document:
    """Return the document with each override applied in turn. `names` gives the names of a list's items."""
    data = copy.deepcopy(dict(document.data))
    changed: list[Key] = []
    problems = []
    for override in overrides:
        try:
            path, equals, text = override.partition("=")
            if not equals or not path.strip():
                raise ValueError("write KEY=VALUE, as match.games=10")
            changed += _assign(data, path.strip(), _value(text.strip()), (), names)
        except ValueError as error:
            problems.append(Problem((), str(error), f"--set {shown(override)}"))
    if problems:
        raise ConfigError(problems)
    return replace(document, data=data, overridden=(*document.overridden, *changed))


def _value(text: str) -> Any:
    if not text:
        return _REMOVE
    delimited = text[0] in "\"'[{"
    # TOML would read the rest of such a text as a comment or as another key, and the value would be cut short.
    if not delimited and ("#" in text or "\n" in text):
        return text
    try:
        (value,) = tomllib.loads(f"value = {text}", parse_float=WrittenFloat).values()
    except (ValueError, RecursionError):
        if delimited:
            raise ValueError("the value is not TOML; text in a list or table needs quotes, as ['a', 'b']") from None
        return text
    return value


def _assign(node: Any, path: str, value: Any, key: Key, names: Namer) -> Iterator[Key]:
    """Set `path` below `node`, and yield the keys whose values no longer come from the file."""
    if len(key) > _MAX_DEPTH:
        raise ValueError("the key is nested too deeply")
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
            target[place] = copy.deepcopy(value)
        else:
            if absent:
                target[place] = {}
            yield from _assign(target[place], rest, value, (*key, place), names)
        if absent or not rest:
            yield (*key, place)


def _split(path: str, known: Sequence[str]) -> tuple[str, str]:
    """Split a path into its first name and the rest. A name with dots needs quotes unless it is among `known`."""
    if path[0] in "\"'":
        head, closed, rest = path[1:].partition(path[0])
        if not closed or rest[:1] not in ("", "."):
            raise ValueError("a quoted name must end with its quote, before the next dot")
        return head, rest[1:]
    head = max((name for name in known if name and f"{path}.".startswith(f"{name}.")), key=len, default="")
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
