"""What the terms of a seek or a challenge mean."""

from msgspec.structs import replace

from arbiter.rules.timecontrol import NS_PER_S, TimeControl, parse_stages
from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.lobby.views import Terms


def time_control(text: str) -> TimeControl:
    """Read the time of some terms. Raises Rejected."""
    try:
        return TimeControl(stages=parse_stages(text))
    except ValueError as error:
        raise Rejected(ErrorCode.BAD_REQUEST, str(error)) from None


def first_period_s(control: TimeControl) -> tuple[float, float]:
    """Give the base and the increment, in seconds. Both are 0 without a clock."""
    if not control.stages:
        return 0, 0
    return control.stages[0].base_ns / NS_PER_S, control.stages[0].increment_ns / NS_PER_S


def normalized(terms: Terms) -> Terms:
    """Write the time in one way, so that equal terms compare equal. Raises Rejected."""
    stages = time_control(terms.time).stages
    return replace(terms, time=str(stages[0]) if stages else "inf")


def for_opponent(terms: Terms) -> Terms:
    """Give the same game as the other player would ask for it."""
    return replace(terms, color="white" if terms.color == "black" else "black" if terms.color == "white" else "lot")
