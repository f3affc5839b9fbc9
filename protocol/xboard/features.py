"""XBoard's `feature` lines, and the options inside them."""

import re

from msgspec import Struct

from arbiter.protocol.options import Option
from arbiter.protocol.text import integer, one_line

# Blanks may surround the equals sign, unless the next word is another key. A comma or semicolon ends a number.
_PAIR = re.compile(r'(?<![^\s",;])(\w++)\s*+=(?:\s*+"([^"]*)"?|(?:\s++(?!\w++\s*+=))?([0-9]++(?=[,;])|\S*))')
_OPTION = re.compile(r"(.+?)\s-(spin|slider|check|combo|string|file|path|button|save|reset)(?:\s(.*))?$")
_QUOTED = ("myname", "variants", "egt", "option")


class Features(Struct, frozen=True):
    pairs: tuple[tuple[str, str], ...]  # This is no dict, because `option` repeats.

    def line(self) -> str:
        def pair(key: str, value: str) -> str:
            return f'{key}="' + value.replace('"', "'") + '"' if key in _QUOTED else f"{key}={value}"

        return one_line("feature " + " ".join(pair(key, value) for key, value in self.pairs))


def parse_features(line: str) -> Features:
    return Features(tuple((key, quoted or bare) for key, quoted, bare in _PAIR.findall(line)))


def parse_option(text: str) -> Option | None:
    """Read the value of one `option` feature."""
    found = _OPTION.match(text.strip())
    if found is None:
        return None
    name, kind, rest = found[1].strip(), found[2], (found[3] or "").strip()
    if kind in ("spin", "slider"):
        default, minimum, maximum, *_ = [*str(rest).split(), "", "", ""]
        return Option(name, "spin", default, integer(minimum), integer(maximum))
    if kind == "check":
        return Option(name, "check", "true" if integer(rest) or rest.lower() == "true" else "false")
    if kind == "combo":
        choices = [choice.strip() for choice in rest.split("///")]
        default = next((choice for choice in choices if choice.startswith("*")), choices[0])
        return Option(name, "combo", default.lstrip("*"), choices=tuple(choice.lstrip("*") for choice in choices))
    if kind in ("button", "save", "reset"):
        return Option(name, "button")
    return Option(name, "string", rest)


def option_text(option: Option) -> str:
    """Write an option as the value of an `option` feature."""
    match option.kind:
        case "spin":
            rest = f"{option.default} {option.minimum or 0} {2**31 - 1 if option.maximum is None else option.maximum}"
        case "check":
            rest = "1" if option.default == "true" else "0"
        case "combo":
            rest = " /// ".join(f"*{choice}" if choice == option.default else choice for choice in option.choices)
        case "string":
            rest = option.default
        case "button":
            return f"{option.name} -button"
    return f"{option.name} -{option.kind} {rest}"
