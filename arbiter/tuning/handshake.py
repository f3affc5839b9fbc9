"""Checks a tune's parameters against the options that its engine declares.

An engine ignores a value that it cannot take and plays on at its default, so the tune would follow only noise.
"""

from collections.abc import Iterator

from arbiter.config.tables.tune import Tune, TunedParameter
from arbiter.engines.errors import EngineUnfit
from arbiter.engines.options import OptionsByName
from arbiter.protocol.options import Option

_MOST_LISTED = 10


def unfit_parameters(tune: Tune, options: tuple[Option, ...]) -> Iterator[str]:
    """Describe the parameters that the engine cannot take, in words that follow its name."""
    declared, listed = OptionsByName(options), 0
    for name, parameter in tune.by_name.items():
        try:
            fault = _fault(declared.required(name), parameter)
        except EngineUnfit as missing:
            fault = str(missing)
        if fault and listed == _MOST_LISTED:
            yield "cannot take more of the parameters after these"
            return
        if fault:
            listed += 1
            yield fault


def _fault(option: Option, parameter: TunedParameter) -> str | None:
    complaint = f'cannot have "{option.name}" tuned'
    if option.kind == "string":  # Neither protocol has a type for floats, so engines declare them as strings.
        try:
            float(option.default or 0)
        except ValueError:
            return f'{complaint}: it takes text, as "{option.default}", not a number'
        return None
    if option.kind != "spin":
        return f"{complaint}: it is a {option.kind} option, which takes no number"
    if parameter.type == "float":
        return f"{complaint} as a float: it takes whole numbers; make it an int, or have the engine declare a string"
    low, high = parameter.bounds
    if option.minimum is not None and low < option.minimum:
        return f"{complaint} down to {low}: its least value is {option.minimum}"
    if option.maximum is not None and high > option.maximum:
        return f"{complaint} up to {high}: its greatest value is {option.maximum}"
    return None
