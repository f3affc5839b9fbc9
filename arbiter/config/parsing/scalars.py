"""Reads single values as people type them, such as "yes" for true, "10 000" for a number, and "UCI" for "uci".

A spelling is accepted only if it has one meaning: "1,000" is refused, since it could be one or a thousand. Each reader
raises ValueError with the cause and the likely fix.
"""

import math
import re
from collections.abc import Sequence
from datetime import date, time
from enum import Enum
from typing import Any, Literal, Self, get_args

import msgspec

from arbiter.config.parsing.problems import either, shown
from arbiter.config.parsing.shapes import Shape
from arbiter.rules.variant import VariantName, variant_spelled

_BOOLEANS = dict.fromkeys(("true", "yes", "y", "on", "1"), True)
_BOOLEANS |= dict.fromkeys(("false", "no", "n", "off", "0"), False)
_BOUNDS = (("ge", "at least"), ("gt", "above"), ("le", "at most"), ("lt", "below"))
_NUMBER = r"(?ai)[+-]?(\d{1,30}(\.\d{0,30})?|\.\d{1,30})(e[+-]?\d{1,3})?"


class WrittenFloat(float):
    """A float that remembers its digits, so that `name = 1.10` is not read as the name "1.1"."""

    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = text
        return number


def read_scalar(value: object, alternatives: Sequence[Shape], marks: frozenset[str]) -> Any:
    """Read a value as the alternative that has its type, or else as the first alternative that accepts it."""
    kind = float if isinstance(value, float) else type(value)
    errors = []
    for shape in [shape for shape in alternatives if shape.kind is kind] or alternatives:
        try:
            return _read_as(value, shape, marks | shape.marks)
        except ValueError as error:
            errors.append(error)
    if len(errors) == 1:
        raise errors[0]
    raise ValueError(f"expected {either([described(shape) for shape in alternatives])}, not {shown(value)}")


def described(shape: Shape) -> str:
    """Say in words what a shape accepts, to follow "expected" in a message."""
    if choices := choices_of(shape):
        return either([shown(choice) for choice in choices])
    if shape.is_list:
        return "a list"
    if shape.is_table or shape.kind is dict:
        return "a table"
    return {bool: "true or false", int: "a whole number", float: "a number", str: "text"}.get(shape.kind, "a value")


def check_text(text: str, marks: frozenset[str]) -> None:
    """Refuse text that no system takes, and also control characters if it is marked as a path or as one line."""
    if text.isprintable():
        return
    if "\0" in text:
        raise ValueError(f"{shown(text)} holds a NUL character; remove it")
    if any("\ud800" <= char <= "\udfff" for char in text):
        raise ValueError(f"{shown(text)} is not valid Unicode")
    if marks & {"path", "line"} and any(char < " " or char in "\x7f\x85\u2028\u2029" for char in text):
        raise ValueError(
            f"{shown(text)} holds a line break or another control character; "
            "if a backslash was meant, put the text in 'single quotes'"
        )


def _read_as(value: object, shape: Shape, marks: frozenset[str]) -> Any:
    if choices := choices_of(shape):
        choice = _choice(value, choices)
        return choice if shape.kind is Literal else shape.kind(choice)
    if shape.kind is bool and isinstance(value, str | int) and str(value).strip().lower() in _BOOLEANS:
        return _BOOLEANS[str(value).strip().lower()]
    if shape.kind in (int, float) and isinstance(value, str | int | float) and not isinstance(value, bool):
        return _within_bounds(_number(value, shape), shape)
    if shape.kind is str and (text := _text(value, marks)) is not None:
        check_text(text, marks)
        return _within_lengths(text, shape)
    if shape.kind not in (bool, int, float, str):
        return msgspec.convert(value, shape.kind, strict=False)
    raise ValueError(f"expected {described(shape)}, not {shown(value)}")


def _text(value: object, marks: frozenset[str]) -> str | None:
    """Return the value as text, or None if it cannot stand for any."""
    # A boolean is text only in a table like `env`. Elsewhere, `pgn = false` does not name a file "false".
    if isinstance(value, bool):
        return shown(value) if "entry" in marks else None
    if isinstance(value, float):
        return getattr(value, "text", repr(value))
    return str(value) if isinstance(value, str | int | date | time) else None


def _number(value: str | int | float, shape: Shape) -> int | float:
    """Return the value as the shape's kind of number, refusing one that is ambiguous, not finite or too large."""
    written = " ".join(value.split()) if isinstance(value, str) else getattr(value, "text", "")
    separator = "[.,]" if shape.kind is int else ","
    if written and re.fullmatch(rf"[+-]?[1-9]\d{{0,2}}{separator}\d{{3}}", written):
        fix = "no separator" if shape.kind is int else "a point, or no separator"
        raise ValueError(f"{shown(written)} could be a decimal or thousands; write {fix}")
    number = _parsed(written, shape) if isinstance(value, str) else value
    if isinstance(number, float) and not math.isfinite(number):
        raise ValueError(f"expected a finite number, not {shown(value)}; for no limit, leave the key out")
    if abs(number) >= 2**64 and (shape.kind is int or isinstance(number, int)):
        raise ValueError(f"{shown(value)} is too large")
    if shape.kind is int and number != int(number):
        raise ValueError(f"expected a whole number, not {shown(value)}")
    return int(number) if shape.kind is int else float(number)


def _parsed(written: str, shape: Shape) -> int | float:
    """Parse a number that was written as text, perhaps with thousands separators or a decimal comma."""
    text = written.replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(r"[+-]?\d{1,3}(([ _']\d{3})+|(,\d{3}){2,})", text):
        text = re.sub("[ _',]", "", text)
    text = text.replace(",", ".")
    if not re.fullmatch(_NUMBER, text):
        unit = "; write it without a unit" if re.fullmatch(r"[+-]?[\d.]+ ?[a-zA-Z%]+", text) else ""
        raise ValueError(f"expected {described(shape)}, not {shown(written)}{unit}")
    return int(text) if text.lstrip("+-").isdigit() else float(text)


def _within_bounds(number: int | float, shape: Shape) -> int | float:
    for name, words in _BOUNDS:
        bound = shape.limit(name)
        if bound is not None and not getattr(float(number) if shape.kind is float else number, f"__{name}__")(bound):
            raise ValueError(f"it must be {words} {bound}, not {number}")
    if (step := shape.limit("multiple_of")) and number % step:
        raise ValueError(f"it must be a multiple of {step}, not {number}")
    return number


def _within_lengths(text: str, shape: Shape) -> str:
    check_length(len(text), shape, "characters")
    if (pattern := shape.limit("pattern")) and not re.search(pattern, text):
        raise ValueError(f"{shown(text)} does not match {pattern}")
    return text


def check_length(length: int, shape: Shape, unit: str) -> None:
    if (most := shape.limit("max_length")) is not None and length > most:
        raise ValueError(f"it has {length} {unit}, and the limit is {most}")
    if length < (least := shape.limit("min_length") or 0):
        raise ValueError(f"it has {length} {unit}, and needs at least {least}" if length else "it cannot be empty")


def choices_of(shape: Shape) -> tuple[Any, ...]:
    """Return the values of an enum or a Literal, and none for any other shape."""
    if isinstance(shape.kind, type) and issubclass(shape.kind, Enum):
        return tuple(member.value for member in shape.kind)
    return shape.arguments if shape.kind is Literal else ()


def _choice(value: object, choices: Sequence[Any]) -> Any:
    """Return the choice that the value names, ignoring case, spaces, hyphens and underscores."""
    if isinstance(value, str) and value in choices:
        return value
    from arbiter.config.parsing.suggest import closest, normalized

    listed = either([shown(choice) for choice in choices])
    if isinstance(value, str | int):
        alike = [choice for choice in choices if normalized(str(choice)) == normalized(str(value))]
        if len(alike) == 1:
            return alike[0]
        # Chess960's other names only lead to a suggestion, as some of them, such as "dfrc", mean more than it does.
        if choices == get_args(VariantName) and (variant := variant_spelled(str(value))) and variant.own_rules:
            return variant.name
        if guess := closest(str(value), [str(choice) for choice in choices]):
            raise ValueError(f"unknown value {shown(value)}; did you mean {shown(guess)}?")
    raise ValueError(f"expected {listed}, not {shown(value)}")
