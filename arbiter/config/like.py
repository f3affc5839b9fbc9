"""Resolves the config keys that name a peer: `match.order.like`, `openings.shuffle_like` and `adjudication.like`.

This is the only module of the core that imports `arbiter.compat`, and it does so late, so that a run without those
keys never loads it. The peer's name is all that it needs, so it also works in a worker, which gets only a `GameSpec`.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arbiter.compat.imitations import Imitation


def imitation_of(peer: str) -> "Imitation":
    """Return the parts that behave like the peer's."""
    from arbiter.compat.imitations import IMITATIONS

    return IMITATIONS[peer]
