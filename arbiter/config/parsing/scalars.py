"""Single values as people type them. Each reader raises ValueError with the cause and the mend."""

import math
import re
from collections.abc import Sequence
from datetime import date, time
from enum import Enum
from typing import Any, Literal, Self

import msgspec

from arbiter.config.parsing.problems import either, shown
from arbiter.config.parsing.shapes import Shape

_TRUTHS = dict.fromkeys(("true", "yes", "y", "on", "1"), True) | dict.fromkeys(("false", "no", "n", "off", "0"), False)
_BOUNDS = (("ge", "at least"), ("gt", "above"), ("le", "at most"), ("lt", "below"))
_NUMBER = r"(?ai)[+-]?(\d{1,30}(\.\d{0,30})?|\.\d{1,30})(e[+-]?\d{1,3})?"


class WrittenFloat(float):
    """Remembers its digits, so that `name = 1.10` is not read as "1.1"."""

    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = text
        return number


def read_scalar(value: object, forms: Sequence[Shape], marks: frozenset[str]) -> Any:
    """Read a value as the form that has its type, or else as the first form that can take it."""
    kind = float if isinstance(value, float) else type(value)
    errors = []
    for form in [form for form in forms if form.kind is kind] or forms:
        try:
            return _read_as(value, form, marks | form.marks)
        except ValueError as error:
            errors.append(error)
    if len(errors) == 1:
        raise errors[0]
    raise ValueError(f"expected {either([described(form) for form in forms])}, not {shown(value)}")


def described(form: Shape) -> str:
    if choices := choices_of(form):
        return either([shown(choice) for choice in choices])
    if form.is_list:
        return "a list"
    if form.is_table or form.kind is dict:
        return "a table"
    return {bool: "true or false", int: "a whole number", float: "a number", str: "text"}.get(form.kind, "a value")


def check_text(text: str, marks: frozenset[str]) -> None:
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


def _read_as(value: object, form: Shape, marks: frozenset[str]) -> Any:
    if choices := choices_of(form):
        choice = _choice(value, choices)
        return choice if form.kind is Literal else form.kind(choice)
    if form.kind is bool and isinstance(value, str | int) and str(value).strip().lower() in _TRUTHS:
        return _TRUTHS[str(value).strip().lower()]
    if form.kind in (int, float) and isinstance(value, str | int | float) and not isinstance(value, bool):
        return _within_bounds(_number(value, form), form)
    if form.kind is str and (text := _text(value, marks)) is not None:
        check_text(text, marks)
        return _within_lengths(text, form)
    if form.kind not in (bool, int, float, str):
        return msgspec.convert(value, form.kind, strict=False)
    raise ValueError(f"expected {described(form)}, not {shown(value)}")


def _text(value: object, marks: frozenset[str]) -> str | None:
    if isinstance(value, bool):  # `pgn = false` does not ask for a file of that name.
        return shown(value) if "entry" in marks else None
    if isinstance(value, float):
        return getattr(value, "text", repr(value))
    return str(value) if isinstance(value, str | int | date | time) else None


def _number(value: str | int | float, form: Shape) -> int | float:
    written = " ".join(value.split()) if isinstance(value, str) else getattr(value, "text", "")
    separator = "[.,]" if form.kind is int else ","
    if written and re.fullmatch(rf"[+-]?[1-9]\d{{0,2}}{separator}\d{{3}}", written):
        mend = "no separator" if form.kind is int else "a point, or no separator"
        raise ValueError(f"{shown(written)} could be a decimal or thousands; write {mend}")
    number = _parsed(written, form) if isinstance(value, str) else value
    if isinstance(number, float) and not math.isfinite(number):
        raise ValueError(f"expected a finite number, not {shown(value)}; for no limit, leave the key out")
    if abs(number) >= 2**64 and (form.kind is int or isinstance(number, int)):
        raise ValueError(f"{shown(value)} is too large")
    if form.kind is int and number != int(number):
        raise ValueError(f"expected a whole number, not {shown(value)}")
    return int(number) if form.kind is int else float(number)


def _parsed(written: str, form: Shape) -> int | float:
    text = written.replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(r"[+-]?\d{1,3}(([ _']\d{3})+|(,\d{3}){2,})", text):
        text = re.sub("[ _',]", "", text)
    text = text.replace(",", ".")
    if not re.fullmatch(_NUMBER, text):
        unit = "; write it without a unit" if re.fullmatch(r"[+-]?[\d.]+ ?[a-zA-Z%]+", text) else ""
        raise ValueError(f"expected {described(form)}, not {shown(written)}{unit}")
    return int(text) if text.lstrip("+-").isdigit() else float(text)


def _within_bounds(number: int | float, form: Shape) -> int | float:
    for name, words in _BOUNDS:
        bound = form.limit(name)
        if bound is not None and not getattr(float(number) if form.kind is float else number, f"__{name}__")(bound):
            raise ValueError(f"it must be {words} {bound}, not {number}")
    if (step := form.limit("multiple_of")) and number % step:
        raise ValueError(f"it must be a multiple of {step}, not {number}")
    return number


def _within_lengths(text: str, form: Shape) -> str:
    check_length(len(text), form, "characters")
    if (pattern := form.limit("pattern")) and not re.search(pattern, text):
        raise ValueError(f"{shown(text)} does not match {pattern}")
    return text


def check_length(length: int, form: Shape, unit: str) -> None:
    if (most := form.limit("max_length")) is not None and length > most:
        raise ValueError(f"it has {length} {unit}, and the limit is {most}")
    if length < (least := form.limit("min_length") or 0):
        raise ValueError(f"it has {length} {unit}, and needs at least {least}" if length else "it cannot be empty")


def choices_of(form: Shape) -> tuple[Any, ...]:
    if isinstance(form.kind, type) and issubclass(form.kind, Enum):
        return tuple(member.value for member in form.kind)
    return form.arguments if form.kind is Literal else ()


def _choice(value: object, choices: Sequence[Any]) -> Any:
    if isinstance(value, str) and value in choices:
        return value
    from arbiter.config.parsing.suggest import closest, squeezed

    listed = either([shown(choice) for choice in choices])
    if isinstance(value, str | int):
        alike = [choice for choice in choices if squeezed(str(choice)) == squeezed(str(value))]
        if len(alike) == 1:
            return alike[0]
        if guess := closest(str(value), [str(choice) for choice in choices]):
            raise ValueError(f"unknown value {shown(value)}; did you mean {shown(guess)}?")
    raise ValueError(f"expected {listed}, not {shown(value)}")
