"""Takes the annotations of config tables apart, for the converter and for the schema.

`msgspec.inspect` would analyse all tables at once, on every start. This looks only at the keys that a config uses.
"""

from collections.abc import Iterator
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from msgspec import Meta, Struct
from msgspec.structs import FieldInfo, fields


class Shape(Struct, frozen=True):
    """One alternative of an annotation, with its type arguments and constraints. `int | list[str]` has two shapes."""

    kind: Any  # This is a class, or Literal.
    arguments: tuple[Any, ...]
    metas: tuple[Meta, ...]

    @property
    def is_table(self) -> bool:
        return isinstance(self.kind, type) and issubclass(self.kind, Struct)

    @property
    def is_list(self) -> bool:
        return self.kind in (tuple, list)

    @property
    def marks(self) -> frozenset[str]:
        """Labels such as "path" and "line", from `path_doc` and `line_doc`. They apply inside lists and tables too."""
        return frozenset(mark for meta in self.metas for mark in meta.extra or ())

    def limit(self, name: str) -> Any:
        """Return a msgspec constraint such as `ge` or `max_length`, or None if it is not set."""
        return next((value for meta in self.metas if (value := getattr(meta, name)) is not None), None)


def shapes(annotation: Any, metas: tuple[Meta, ...] = ()) -> Iterator[Shape]:
    """Yield the alternatives of an annotation. None is not among them, since TOML spells it by leaving the key out."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        yield from shapes(arguments[0], (*metas, *(meta for meta in arguments[1:] if isinstance(meta, Meta))))
    elif origin in (Union, UnionType):
        for member in arguments:
            yield from shapes(member, metas)
    elif annotation is not NoneType:
        yield Shape(origin or annotation, arguments, metas)


@cache
def keys_of(table: type[Struct]) -> dict[str, FieldInfo]:
    """Return a table's fields, by the keys under which a config gives them."""
    return {field.encode_name: field for field in fields(table)}
