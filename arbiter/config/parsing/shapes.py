"""Annotations, taken apart. Unlike `msgspec.inspect`, this reads only the keys that a config uses."""

from collections.abc import Iterator
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from msgspec import Meta, Struct
from msgspec.structs import FieldInfo, fields


class Shape(Struct, frozen=True):
    """One form that a value may take."""

    kind: Any  # A class, or Literal.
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
        """Such as "path". They hold for everything inside the value too."""
        return frozenset(mark for meta in self.metas for mark in meta.extra or ())

    def limit(self, name: str) -> Any:
        return next((value for meta in self.metas if (value := getattr(meta, name)) is not None), None)


def shapes(annotation: Any, metas: tuple[Meta, ...] = ()) -> Iterator[Shape]:
    """The members of a union, without None, which TOML spells by leaving the key out."""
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
    return {field.encode_name: field for field in fields(table)}
