"""An option that an engine declares, in either protocol."""

from typing import Literal

from msgspec import Struct

OptionKind = Literal["check", "spin", "combo", "button", "string"]


class Option(Struct, frozen=True, omit_defaults=True):
    name: str
    kind: OptionKind
    default: str = ""  # For a check it is "true" or "false", in both protocols.
    minimum: int | None = None
    maximum: int | None = None
    choices: tuple[str, ...] = ()
