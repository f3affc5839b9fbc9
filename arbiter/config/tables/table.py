"""What all tables of a config have in common."""

from collections.abc import Iterator
from typing import Any

from msgspec import Meta, Struct


class Mistake(Struct, frozen=True):
    """A mistake that a table finds in itself."""

    key: str  # The key is relative to the table, and "" means the table itself.
    message: str  # This gives the cause and the likely fix.
    # These are the table's other keys whose defaults can cause the mistake. It is not reported if one of them is at
    # its default only because its value was invalid.
    depends_on: tuple[str, ...] = ()


class ConfigTable(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The base of all tables. Types and ranges are checked from the annotations, and `mistakes` checks the rest.

    A store's fingerprint is made from the encoded tables. So a key's name must never change, and `omit_defaults` must
    stay on, which lets a new key be added without changing the fingerprints of existing stores.
    """

    def mistakes(self) -> Iterator[Mistake]:
        """Yield what is wrong in this table alone. The tables inside it are asked separately."""
        return iter(())


def doc(description: str, **limits: Any) -> Meta:
    """Annotate a key with the description that editors show, and with msgspec's constraints such as `ge`."""
    return Meta(description=description, **limits)


def path_doc(description: str) -> Meta:
    """Annotate a key as a path, which the loader makes absolute from the config's folder."""
    return Meta(description=description, extra={"path": True})


def line_doc(description: str, **limits: Any) -> Meta:
    """Annotate a key as text for one line of a protocol or a file, so that line breaks in it are refused."""
    return Meta(description=description, extra={"line": True}, **limits)
