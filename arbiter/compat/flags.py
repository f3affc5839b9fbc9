"""Parses the command-line grammar that both peers share: `-flag word key=value ...`."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from typing import TypeVar

from arbiter.errors import InputError

Choice = TypeVar("Choice", bound=str)

TO_CONFIG = "--to-config"
_FLAG = re.compile(r"-(?![\d.]).")  # A negative number is a value, and not a flag.
_WHOLE = re.compile(r"\s*[+-]?[0-9]{1,20}\s*")


class Flag:
    """A flag with the words that follow it. Its methods read those words, or raise an InputError that names it."""

    def __init__(self, name: str, words: Sequence[str] = ()) -> None:
        self.name, self.words = name, list(words)

    def error(self, complaint: str) -> InputError:
        return InputError(f"{self.name}: {complaint}")

    def switch(self) -> bool:
        if self.words:
            raise self.error(f'it takes no value, and is followed by "{self.words[0]}"')
        return True

    def text(self) -> str:
        if len(self.words) != 1:
            raise self.error(f"it takes one value, not {len(self.words)}")
        return self.words[0]

    def whole(self, least: int | None = None) -> int:
        text = self.text()
        if not _WHOLE.fullmatch(text) or (least is not None and int(text) < least):
            raise self.error(f'"{text}" is not a whole number{"" if least is None else f" from {least} up"}')
        return int(text)

    def number(self) -> float:
        text = self.text()
        try:
            if math.isfinite(value := float(text)):
                return value
        except ValueError:
            pass
        raise self.error(f'"{text}" is not a number')

    def choice(self, *choices: Choice) -> Choice:
        for choice in choices:
            if choice == self.text():
                return choice
        raise self.error(f'"{self.text()}" is not supported; write one of {", ".join(choices)}')

    def truth(self) -> bool:
        return self.choice("true", "false") == "true"

    def pairs(self, known: Collection[str], *, bare: Collection[str] = ()) -> list[tuple[str, "Flag"]]:
        """Return each `key=value`, with the value as a flag of its own.

        A known key that ends in a dot is a prefix, as `option.` is. A `bare` key may stand without a value.
        """
        pairs = []
        for word in self.words:
            key, equals, value = word.partition("=")
            prefix, dot, rest = key.partition(".")
            listed = prefix + dot if rest else key
            if not equals and listed not in bare:
                raise self.error(f'"{word}" is not KEY=VALUE; the keys are {", ".join(known)}')
            if listed not in known or (dot and not rest):
                raise self.error(f'the key "{key}" is not supported; {_advice(key, known)}')
            pairs.append((key, Flag(f"{self.name} {key}", [value])))
        return pairs

    def keys(self, defaults: Mapping[str, str | None]) -> dict[str, "Flag"]:
        """Return a value for every key, from the words or its default. A default of None makes a key required."""
        given = dict(self.pairs(defaults))
        if missing := [key for key, default in defaults.items() if default is None and key not in given]:
            raise self.error(f"it needs {' and '.join(f'{key}=' for key in missing)}")
        return {key: given.get(key) or Flag(f"{self.name} {key}", [value or ""]) for key, value in defaults.items()}


def split_flags(arguments: Sequence[str], known: Collection[str]) -> list[Flag]:
    flags: list[Flag] = []
    for argument in arguments:
        if flags and not _FLAG.match(argument):
            flags[-1].words.append(argument)
        elif argument in known:
            flags.append(Flag(argument))
        else:
            raise InputError(f'the option "{argument}" is not supported; {_advice(argument, known, "see -help")}')
    return flags


def _advice(word: str, known: Collection[str], otherwise: str = "") -> str:
    from arbiter.config.parsing.suggest import closest

    guess = closest(word, known)
    return f'did you mean "{guess}"?' if guess else otherwise or f"the keys are {', '.join(known)}"
