"""A limit on how fast each client may ask."""

from collections.abc import Hashable

import trio

BURST_S = 5  # This many seconds' worth of requests may come at once.
_MOST_CLIENTS = 10_000


class RateLimiter:
    """Each request puts its client `1 / per_s` seconds in debt, and time pays the debt off.

    A client that owes `BURST_S` is refused. This is a token bucket that needs only one number for each client.
    """

    def __init__(self, per_s: int) -> None:
        self._cost_s = 1 / per_s
        self._paid_at: dict[Hashable, float] = {}  # When each debt will be paid. The most recent client is last.

    def admits(self, client: Hashable) -> bool:
        now = trio.current_time()
        paid_at = max(self._paid_at.pop(client, now), now)
        admitted = paid_at - now < BURST_S
        self._paid_at[client] = paid_at + self._cost_s * admitted
        if len(self._paid_at) > _MOST_CLIENTS:
            del self._paid_at[next(iter(self._paid_at))]
        return admitted

    async def until_admitted(self, client: Hashable) -> None:
        while not self.admits(client):  # noqa: ASYNC110  Only time pays a debt, so there is no event to wait for.
            await trio.sleep(self._cost_s)
