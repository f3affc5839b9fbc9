"""Converts plain data to typed tables, following their annotations, without stopping at the first mistake.

A value that cannot be converted is noted as a problem and becomes `INVALID`. Its table is still built from the other
keys, with the default in that value's place, so that later checks can run and report their problems too.

The invariant is that `INVALID` is returned, or a key left out, only after a problem has been noted. So a result with no
problems is complete.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from arbiter.config.parsing.paths import absolute
from arbiter.config.parsing.problems import MAX_LISTED, Key, Problem, either, key_text, shown
from arbiter.config.parsing.scalars import check_length, check_text, described, read_scalar
from arbiter.config.parsing.shapes import Shape, keys_of, shapes
from arbiter.config.tables.table import ConfigTable

INVALID: Any = object()
"""The result for a value whose problem has been noted."""


class Converter:
    """Converts the data of one document, and collects its `problems`."""

    def __init__(self, root: type[Struct], folder_of: Callable[[Key], Path]) -> None:
        self._root = root
        self._folder_of = folder_of
        self.problems: list[Problem] = []

    def convert(self, value: object, annotation: Any, key: Key = (), marks: frozenset[str] = frozenset()) -> Any:
        """Return the value as the annotated type, or `INVALID`. `marks` are those of the lists and tables around it."""
        try:
            return self._dispatch(value, list(shapes(annotation)), key, marks)
        except ValueError as error:
            self.problems.append(Problem(key, str(error)))
            return INVALID

    def _dispatch(self, value: object, alternatives: list[Shape], key: Key, marks: frozenset[str]) -> Any:
        """Convert the value to whichever alternative of its type suits it: a table, a list or a single value."""
        if any(shape.kind in (Any, object) for shape in alternatives):
            return value
        tables = [shape for shape in alternatives if shape.is_table or shape.kind is dict]
        lists = [shape for shape in alternatives if shape.is_list]
        scalars = [shape for shape in alternatives if not (shape.is_table or shape.is_list or shape.kind is dict)]
        if isinstance(value, Mapping):
            if tables and tables[0].is_table:
                return self._table(value, tables[0].kind, key)
            if tables:
                return self._entries(value, tables[0], key, marks | tables[0].marks)
            if lists and _holds_tables(lists[0]):
                raise ValueError(f"it is a list of tables; write [[{_header(key)}]], in double brackets, above each")
        elif isinstance(value, list | tuple):
            if lists:
                return self._items(value, lists[0], key, marks | lists[0].marks)
            if tables and value and isinstance(value[0], Mapping):
                raise ValueError(f"it is one table; write [{_header(key)}], in single brackets")
        elif scalars:
            scalar = read_scalar(value, scalars, marks)
            is_path = "path" in marks.union(*(shape.marks for shape in scalars))
            return absolute(scalar, self._folder_of(key)) if is_path and isinstance(scalar, str) else scalar
        elif lists and not _holds_tables(lists[0]):  # A single value stands for a list of one.
            return self._items([value], lists[0], key, marks | lists[0].marks)
        expected = either([described(shape) for shape in alternatives])
        raise ValueError(f"expected {expected}, not {shown(value)}{_how_to_write(alternatives, key)}")

    def _table(self, data: Mapping[Any, object], table: type[Struct], key: Key) -> Any:
        """Build a table from its valid keys and run its own checks. It is `INVALID` only without a required key."""
        known = keys_of(table)
        values: dict[str, Any] = {}
        failed: list[str] = []
        for name, value in data.items():
            if name not in known:
                self._unknown(str(name), table, key)
                failed.append(str(name))
            elif value is not None:  # In JSON, null stands for a key that is left out.
                converted = self.convert(value, known[name].type, (*key, name))
                if converted is INVALID:
                    failed.append(name)
                else:
                    values[name] = converted
        missing = [name for name, field in known.items() if field.required and name not in values]
        for name in missing:
            if data.get(name) is None:
                how = _how_to_write(list(shapes(known[name].type)), (*key, name))
                self.problems.append(Problem((*key, name), f"it is missing{how}"))
        if missing:
            return INVALID
        built = table(**{known[name].name: value for name, value in values.items()})
        for mistake in built.mistakes() if isinstance(built, ConfigTable) else ():
            inner = tuple(int(part) if part.isdecimal() else part for part in mistake.key.split(".") if part)
            # Once a key has failed, a mistake about an absent key, or one that depends on the failed key, may be only a
            # consequence of that failure, and reporting it would mislead.
            if not failed or (inner and inner[0] in values and set(failed).isdisjoint(mistake.depends_on)):
                self.problems.append(Problem((*key, *inner), mistake.message))
        return built

    def _unknown(self, name: str, table: type[Struct], key: Key) -> None:
        from arbiter.config.parsing.suggest import unknown_key

        # Guessing the intended key is slow, so it is done only for the problems that will be listed.
        listed = len(self.problems) < MAX_LISTED
        self.problems.append(Problem((*key, name), unknown_key(name, table, self._root) if listed else "unknown key"))

    def _items(self, items: Sequence[object], shape: Shape, key: Key, marks: frozenset[str]) -> Any:
        """Convert a list, which is `INVALID` if any of its items is."""
        check_length(len(items), shape, "items")
        annotations = shape.arguments
        if shape.kind is list or annotations[-1] is ...:
            annotations = annotations[:1] * len(items)
        if len(items) != len(annotations):
            raise ValueError(f"expected a list of {len(annotations)} items, not {len(items)}")
        converted = [self.convert(item, annotations[index], (*key, index), marks) for index, item in enumerate(items)]
        return INVALID if any(item is INVALID for item in converted) else shape.kind(converted)

    def _entries(self, data: Mapping[Any, object], shape: Shape, key: Key, marks: frozenset[str]) -> dict[Any, Any]:
        """Convert a table whose keys the user chooses, such as `options`, leaving out the invalid entries."""
        check_length(len(data), shape, "keys")
        name_annotation, annotation = shape.arguments
        entries = {}
        for name, value in data.items():
            try:
                if not str(name).strip():
                    raise ValueError("the name is empty")
                check_text(str(name), frozenset({"line"}))
            except ValueError as error:
                self.problems.append(Problem((*key, str(name)), str(error)))
                continue
            typed_name = self.convert(name, name_annotation, (*key, name))
            converted = self.convert(value, annotation, (*key, name), marks | {"entry"})
            if typed_name is not INVALID and converted is not INVALID:
                entries[typed_name] = converted
        return entries


def _holds_tables(shape: Shape) -> bool:
    return all(item.is_table for item in shapes(shape.arguments[0]))


def _header(key: Key) -> str:
    """Return the key as it is written in a TOML header, which has no list indexes."""
    return key_text(tuple(part for part in key if isinstance(part, str)))


def _how_to_write(alternatives: list[Shape], key: Key) -> str:
    """Return advice on writing a table, to append to a message, or nothing if no table is expected."""
    shape = alternatives[0]
    if shape.is_list and _holds_tables(shape):
        return f"; write a [[{_header(key)}]] table for each"
    if shape.is_table and key and isinstance(key[-1], str):
        example = f"{next(iter(keys_of(shape.kind)), 'key')} = ..."
        return f"; write {key[-1]} = {{ {example} }}" if key[1:] else f"; write [{key[0]}], and {example} below it"
    return f"; write {key[-1]} = {{ NAME = VALUE }}" if shape.kind is dict else ""
