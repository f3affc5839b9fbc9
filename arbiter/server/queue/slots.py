"""One limit on the games whose engines run on this machine, shared out among the matches."""

import heapq
import itertools
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager

import trio

_arrivals = itertools.count()


class SlotShare:
    """One match's part."""

    def __init__(self, slots: "GameSlots", rank: tuple[int, ...], demand: Callable[[int], int]) -> None:
        self.rank, self.in_use, self.most = rank, 0, slots.size
        self.admitted = trio.Event()  # It has been allotted a place.
        self.waiting: list[tuple[int, int, trio.Event]] = []
        self._slots, self._demand = slots, demand

    @property
    def demand(self) -> int:
        return self._demand(self.in_use + len(self.waiting))

    @asynccontextmanager
    async def place(self, number: int) -> AsyncIterator[None]:
        """Lower numbers go first."""
        granted = trio.Event()
        ticket = (number, next(_arrivals), granted)
        heapq.heappush(self.waiting, ticket)
        try:
            await trio.lowlevel.checkpoint()  # Games that were started together all queue up first.
            self._slots.share_out()
            await granted.wait()
            yield
        finally:
            if granted.is_set():
                self.in_use -= 1
                self._slots.in_use -= 1
            else:
                self.waiting.remove(ticket)
                heapq.heapify(self.waiting)
            self._slots.share_out()


class GameSlots:
    """The lowest rank gets all that it asks for, and the next gets the rest. No game is broken off to make room."""

    def __init__(self, size: int) -> None:
        self.size, self.in_use = size, 0
        self._shares: list[SlotShare] = []

    @contextmanager
    def join(self, rank: tuple[int, ...], demand: Callable[[int], int]) -> Iterator[SlotShare]:
        """`demand` is given the number of games that hold or await a place, and says how many places to keep."""
        share = SlotShare(self, rank, demand)
        self._shares.append(share)
        self._shares.sort(key=lambda each: each.rank)
        self.share_out()
        try:
            yield share
        finally:
            self._shares.remove(share)
            self.share_out()

    def share_out(self) -> None:
        """Call it whenever a demand has changed."""
        left = self.size
        for share in self._shares:
            if not left:
                break
            allotted = min(share.demand, left)
            left -= allotted
            if allotted:
                share.admitted.set()
            while share.waiting and share.in_use < allotted and self.in_use < self.size:
                share.in_use += 1
                self.in_use += 1
                heapq.heappop(share.waiting)[2].set()
