"""The parts that a config's `like` keys select, for each peer. The core gets them from `arbiter.config.like`."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from arbiter.compat.cutechess.schedule import peer_schedule
from arbiter.compat.schedule import PeerSchedule
from arbiter.compat.shuffle import LazyShuffle, cutechess_numbers, fastchess_numbers
from arbiter.config.tables.match import Match, Order


class Imitation(Struct, frozen=True, kw_only=True):
    schedule: Callable[[Match, Order, int], PeerSchedule]  # The number is the count of players.
    random_numbers: Callable[[int], Iterator[int]]  # The number is the seed.

    def shuffle(self, size: int, seed: int) -> Callable[[int], int]:
        """Return a function from a place in the shuffled book to the index of the opening there."""
        return LazyShuffle(size, self.random_numbers(seed)).item


IMITATIONS = {
    "cutechess": Imitation(schedule=peer_schedule, random_numbers=cutechess_numbers),
    "fastchess": Imitation(schedule=peer_schedule, random_numbers=fastchess_numbers),
}
