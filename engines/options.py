"""Checking a value against the option that an engine declared."""

from collections.abc import Iterable

from arbiter.engines.errors import EngineUnfit
from arbiter.engines.spec import OptionValue
from arbiter.protocol.options import Option
from arbiter.protocol.text import integer, one_line

_BOOLEANS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


class OptionsByName:
    """An engine's options, for a caller that looks up many."""

    def __init__(self, options: tuple[Option, ...]) -> None:
        self._options, self._by_name = options, {option.name.lower(): option for option in reversed(options)}

    def required(self, name: str) -> Option:
        """Return the option that `find_option` would. Raises EngineUnfit."""
        if (option := self._by_name.get(_folded(name))) is None:
            raise _missing(self._options, name)
        return option


def find_option(options: Iterable[Option], name: str) -> Option | None:
    """Return the option of this name, ignoring case and extra spaces."""
    wanted = _folded(name)
    return next((option for option in options if option.name.lower() == wanted), None)


def checked_option(options: tuple[Option, ...], name: str, value: OptionValue) -> tuple[Option, str]:
    """Return the option of this name, and the value as text that the engine accepts. Raises EngineUnfit.

    The text is "true" or "false" for a check or a button.
    """
    option = find_option(options, name)
    if option is None:
        raise _missing(options, name)
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if isinstance(value, float) and value.is_integer() and option.kind == "spin":
        text = str(int(value))
    complaint = f'cannot set option "{option.name}" to "{text}"'
    match option.kind:
        case "check" | "button":
            truth = _BOOLEANS.get(text.strip().lower(), True if option.kind == "button" and not text else None)
            if truth is None:
                raise EngineUnfit(f"{complaint}; it takes true or false")
            return option, str(truth).lower()
        case "spin":
            number = integer(text.strip())
            low, high = option.minimum, option.maximum
            if number is None or (low is not None and number < low) or (high is not None and number > high):
                bounds = "" if low is None or high is None else f" from {low} to {high}"
                raise EngineUnfit(f"{complaint}; it takes a whole number{bounds}")
            return option, str(number)
        case "combo":
            for choice in option.choices:
                if choice.lower() == text.strip().lower():
                    return option, choice
            raise EngineUnfit(f"{complaint}; {_suggestion(text, list(option.choices))}")
        case "string":
            return option, text


def _folded(name: str) -> str:
    return " ".join(name.lower().split())


def _missing(options: tuple[Option, ...], name: str) -> EngineUnfit:
    return EngineUnfit(f'has no option "{name}"; {_suggestion(name, [option.name for option in options])}')


def _suggestion(wrong: str, known: list[str]) -> str:
    import difflib

    by_lower = {name.lower(): one_line(name) for name in known}
    close = difflib.get_close_matches(wrong.lower(), by_lower, n=1) or [n for n in by_lower if wrong.lower() in n]
    if close:
        return f'did you mean "{by_lower[close[0]]}"?'
    return f"it has: {', '.join(list(by_lower.values())[:40])}" if known else "it declares none"
