"""One limit on the games whose engines run on this machine, shared out among the matches.

A game needs a slot. Matches are ranked, and each states its demand: the slots that it wants kept for it, even between
two games. The first match is allotted its whole demand, the next what is left, and so on.

The invariant: no more than `size` slots are in use. No game is stopped to make room, so a match that is allotted fewer
slots than it holds only gives them up as its games end.
"""

import bisect
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager

import trio


class SlotShare:
    """One match's part of the slots."""

    def __init__(self, slots: "GameSlots", rank: tuple[int, ...], demand: Callable[[int], int]) -> None:
        self.rank, self.in_use, self.most = rank, 0, slots.size
        self.admitted = trio.Event()  # It is set when the match is first allotted a slot.
        self.waiting: list[tuple[int, trio.Event]] = []  # The games that want a slot, by their numbers.
        self._slots, self._demand = slots, demand

    @property
    def demand(self) -> int:
        return self._demand(self.in_use + len(self.waiting))

    @asynccontextmanager
    async def slot(self, number: int) -> AsyncIterator[None]:
        """Hold a slot for a game while the block lasts. Games with lower numbers get theirs first."""
        granted = trio.Event()
        bisect.insort(self.waiting, (number, granted), key=lambda request: request[0])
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
                self.waiting.remove((number, granted))
            self._slots.share_out()


class GameSlots:
    def __init__(self, size: int) -> None:
        self.size, self.in_use = size, 0
        self._shares: list[SlotShare] = []

    @contextmanager
    def join(self, rank: tuple[int, ...], demand: Callable[[int], int]) -> Iterator[SlotShare]:
        """Give a match a share while the block lasts. The lowest rank is served first.

        `demand` is given the number of the match's games that hold or await a slot, and says how many slots to keep.
        """
        share = SlotShare(self, rank, demand)
        bisect.insort(self._shares, share, key=lambda each: each.rank)
        self.share_out()
        try:
            yield share
        finally:
            self._shares.remove(share)
            self.share_out()

    def share_out(self) -> None:
        """Grant free slots to waiting games. Call it whenever a demand has changed."""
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
                share.waiting.pop(0)[1].set()
