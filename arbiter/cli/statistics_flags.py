"""The flags that `arbiter stats` and `arbiter report` share."""

import operator
from typing import Literal, get_type_hints

import msgspec

from arbiter.config.tables.sprt import Sprt
from arbiter.errors import InputError

Model = Literal["normalized", "logistic"]

_LIMIT_SIGNS = {"gt": ">", "ge": ">=", "lt": "<", "le": "<="}


def sprt_from_flags(**flags: float | Model | None) -> Sprt | None:
    """Make the test that the flags ask for, or None if none is given. They are `[sprt]`'s keys, with its limits."""
    given = {flag: value for flag, value in flags.items() if value is not None}
    if not given:
        return None
    for flag, value in given.items():
        limits = get_type_hints(Sprt, include_extras=True)[flag].__metadata__[0]
        for name, sign in _LIMIT_SIGNS.items():
            if (limit := getattr(limits, name)) is not None and not getattr(operator, name)(value, limit):
                raise InputError(f"--{flag} is {value}, and it must be {sign} {limit}")
    test = msgspec.convert(given, Sprt)
    for mistake in test.mistakes():
        raise InputError(f"--{mistake.key}: {mistake.message}")
    return test
