"""What all tables of a config have in common."""

from collections.abc import Iterator
from typing import Any

from msgspec import Meta, Struct


class Mistake(Struct, frozen=True):
    key: str  # Relative to the table that reports it; "" for the table itself.
    message: str  # The cause and the likely mend.


class ConfigTable(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Types and ranges are checked from the annotations; `mistakes` checks the rest."""

    def mistakes(self) -> Iterator[Mistake]:
        """What is wrong in this table alone, not in the tables inside it."""
        return iter(())


def doc(description: str, **limits: Any) -> Meta:
    """A key's description, shown by editors, with msgspec's constraints such as `ge`."""
    return Meta(description=description, **limits)


def path_doc(description: str) -> Meta:
    """The same for a path, which the loader makes absolute from the config's folder."""
    return Meta(description=description, extra={"path": True})


def line_doc(description: str, **limits: Any) -> Meta:
    """The same for text that goes into one line of a protocol or a file: line breaks are refused."""
    return Meta(description=description, extra={"line": True}, **limits)
