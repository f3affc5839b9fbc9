"""Shuffles with the random numbers of cutechess-cli and fastchess, so that a seed gives the same openings as there.

Both use a Mersenne Twister (Matsumoto and Nishimura), but neither uses the one in Python's `random`.
"""

from array import array
from collections.abc import Iterator


def cutechess_numbers(seed: int) -> Iterator[int]:
    """Yield MT19937's numbers, except that the twist takes a word's lowest bit where the standard takes its highest."""
    state = [seed & 0xFFFFFFFF]
    for place in range(1, 624):
        state.append((1812433253 * (state[-1] ^ state[-1] >> 30) + place) & 0xFFFFFFFF)
    while True:
        for place in range(624):
            mixed = (state[place] & 1) + (state[place - 623] & 0x7FFFFFFF)
            word = state[place] = state[place - 227] ^ mixed >> 1 ^ (mixed & 1) * 0x9908B0DF
            word ^= word >> 11
            word ^= word << 7 & 0x9D2C5680
            word ^= word << 15 & 0xEFC60000
            yield word ^ word >> 18


def fastchess_numbers(seed: int) -> Iterator[int]:
    """Yield the numbers of MT19937-64, which is C++'s `std::mt19937_64`."""
    state = [seed % 2**64]
    for place in range(1, 312):
        state.append((6364136223846793005 * (state[-1] ^ state[-1] >> 62) + place) % 2**64)
    while True:
        for place in range(312):
            mixed = state[place] & 0xFFFFFFFF80000000 | state[place - 311] & 0x7FFFFFFF
            word = state[place] = state[place - 156] ^ mixed >> 1 ^ (mixed & 1) * 0xB5026F5AA96619E9
            word ^= word >> 29 & 0x5555555555555555
            word ^= word << 17 & 0x71D67FFFEDA60000
            word ^= word << 37 & 0xFFF7EEE000000000
            yield word ^ word >> 43


class LazyShuffle:
    """A Fisher-Yates shuffle of `range(size)` from the front, carried out only as far as it is read.

    A book may have millions of openings, so the list is never built. `_settled` is its finished front, and `_displaced`
    holds the later places whose item is no longer their own index.
    """

    def __init__(self, size: int, numbers: Iterator[int]) -> None:
        self._size, self._numbers = size, numbers
        self._settled = array("q")
        self._displaced: dict[int, int] = {}

    def item(self, index: int) -> int:
        settled, displaced = self._settled, self._displaced
        for place in range(len(settled), index + 1):
            other = place + next(self._numbers) % (self._size - place)
            settled.append(displaced.get(other, other))
            displaced[other] = displaced.get(place, place)
            displaced.pop(place, None)
        return settled[index]
