"""Reads `tc=` and `st=` as each peer does. Both count whole milliseconds, and drop what is left over."""

import re
from decimal import Decimal

from arbiter.compat.flags import Flag
from arbiter.rules.timecontrol import NS_PER_MS, Period, parse_stages

_DECIMAL = r"(?:[0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})(?:[eE][+-]?[0-9]{1,2})?"
_SPACED = rf"\s*{_DECIMAL}\s*"
_COUNT = r"\s*[0-9]{1,20}\s*"
# cutechess-cli takes whatever is no positive number, such as `inf`, for "all moves". An empty part is 0 to it.
_CUTECHESS = re.compile(
    rf"(?:(?:(?P<moves>{_COUNT})|-[0-9]+|[^0-9/+]*)/)?"
    rf"(?:(?P<minutes>{_SPACED}|):)?(?P<seconds>{_SPACED}|)(?:\+(?P<increment>{_SPACED}|))?"
)
_FASTCHESS = re.compile(
    rf"(?:(?:(?P<moves>{_COUNT})|inf|infinite)/)?"
    rf"(?:(?P<minutes>{_DECIMAL}):)?(?P<seconds>{_DECIMAL})s?(?:\+(?P<increment>{_DECIMAL})s?)?"
)


def cutechess_clock(value: Flag) -> Period | None:
    """Return the clock that `tc=` gives, or None if there is none."""
    if "hg" in value.text():
        clock = cutechess_clock(Flag(value.name, [value.text().replace("hg", "")]))
        if clock is None or clock.increment_ns or clock.moves or not re.match(r"([^/]*/)?hg", value.text()):
            raise value.error("an hourglass has a time, and no increment and no number of moves; write it as hg60")
        return Period(clock.base_ns, hourglass=True)
    if (found := _CUTECHESS.fullmatch(value.text())) and (clock := _period(found)).base_ns:
        return clock
    own = _own_clock(value)
    # The peer reads a part with a unit or a comma as 0, and of h:m:s it reads the hours alone, as seconds. It refuses
    # the control only if that leaves no base time, so one that begins with a plain number would be played wrongly.
    base = value.text().partition("+")[0].rpartition("/")[2].partition(":")[0]
    if re.fullmatch(_SPACED, base) and _milliseconds(base):
        raise value.error(f'cutechess-cli would misread "{value.text()}"; write plain seconds, as 10+0.1 or 40/2:30')
    return own


def fastchess_clock(value: Flag) -> Period | None:
    """Return the clock that `tc=` gives, or None if there is none."""
    if found := _FASTCHESS.fullmatch(value.text()):
        clock = _period(found)
        return clock if clock.base_ns or clock.increment_ns else None
    return _own_clock(Flag(value.name, [re.sub(r"^inf(inite)?/", "", value.text())]))


def move_time_ms(value: Flag) -> int:
    """Return the time that `st=` gives."""
    seconds = Flag(value.name, [value.text().removesuffix("s")]).number()
    if seconds < 0:
        raise value.error("it must not be negative")
    return _milliseconds(repr(seconds))


def _own_clock(value: Flag) -> Period | None:
    """Read a control in a form that only a config has, such as `3min+2s`."""
    try:
        clock = next(iter(parse_stages(value.text())), None)
    except ValueError as error:
        raise value.error(str(error)) from None
    if clock is not None and clock.hourglass:
        raise value.error("only cutechess-cli has hourglass time controls, and writes them as hg60")
    return clock


def _period(found: re.Match[str]) -> Period:
    base_ms = _milliseconds(found["minutes"], unit_s=60) + _milliseconds(found["seconds"])
    return Period(base_ms * NS_PER_MS, _milliseconds(found["increment"]) * NS_PER_MS, int(found["moves"] or 0) or None)


def _milliseconds(number: str | None, *, unit_s: int = 1) -> int:
    return int(Decimal(number or 0) * unit_s * 1000)
