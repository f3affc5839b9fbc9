"""Finds the engine options that a peer would warn about."""

from collections.abc import Callable, Iterator, Mapping
from typing import Literal

from msgspec import Struct

from arbiter.engines.errors import EngineUnfit
from arbiter.engines.options import checked_option, find_option
from arbiter.engines.spec import Identity, OptionValue
from arbiter.protocol.options import Option


class OptionFault(Struct, frozen=True):
    """An option that the peer would not set. If its kind is "set-anyway", we do."""

    kind: Literal["unknown", "invalid", "set-anyway"]
    name: str
    value: str
    option: Option | None = None
    warning: str = ""  # This is the same fault in our own words, as it stands among the engine's warnings.


def option_faults(
    identity: Identity, values: Mapping[str, OptionValue], withheld: Callable[[str], bool] = lambda name: False
) -> Iterator[OptionFault]:
    """Yield a fault for each value that has one. `withheld` says which options the peer never lets a user set."""
    for name, value in values.items():
        written = str(value).lower() if isinstance(value, bool) else str(value)
        try:
            option, text = checked_option(identity.options, name, value)
        except EngineUnfit as error:
            known = find_option(identity.options, name)
            yield OptionFault("invalid" if known else "unknown", name, written, known, str(error))
            continue
        # The peers compare names and choices letter for letter, and know no truth values but `true` and `false`.
        if option.name != name or withheld(name) or (option.kind in ("check", "combo") and text != written):
            yield OptionFault("set-anyway", name, written, option)
