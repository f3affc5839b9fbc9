"""Keeps from a client the games that it cannot show: it would take them for chess, and judge their moves wrongly."""

from functools import cache

from arbiter.rules.variant import variant_spelled
from arbiter.server.errors import ErrorCode, Rejected


@cache
def refusal(variant_name: str) -> str:
    """Say why a client cannot have a game of this variant. The text is empty if it can."""
    variant = variant_spelled(variant_name)
    if variant is None or not variant.own_rules:
        return ""
    return f"{variant.title} cannot be shown over ICS; use your link to the server's web page"


def check_shown(variant_name: str) -> None:
    """Raises Rejected."""
    if why := refusal(variant_name):
        raise Rejected(ErrorCode.CONFLICT, why)
