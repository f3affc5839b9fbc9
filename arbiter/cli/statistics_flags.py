"""The flags that `arbiter stats` and `arbiter report` share."""

from typing import Literal

import msgspec

from arbiter.config.tables.sprt import Sprt
from arbiter.errors import InputError

Model = Literal["normalized", "logistic"]


def sprt_from_flags(
    elo0: float | None, elo1: float | None, model: Model | None, alpha: float | None, beta: float | None
) -> Sprt | None:
    """The flags are `[sprt]`'s keys, with its limits. None if none is given."""
    flags = {"elo0": elo0, "elo1": elo1, "model": model, "alpha": alpha, "beta": beta}
    given = {flag: value for flag, value in flags.items() if value is not None}
    if not given:
        return None
    for flag, value in given.items():
        try:
            msgspec.convert({flag: value}, Sprt)
        except msgspec.ValidationError as error:
            wanted = str(error).partition(" - at ")[0].replace("Expected `float`", "it must be")
            raise InputError(f"--{flag} is {value}, and {wanted}") from None
    test = msgspec.convert(given, Sprt)
    for mistake in test.mistakes():
        raise InputError(f"--{mistake.key}: {mistake.message}")
    return test
