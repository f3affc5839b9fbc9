"""The parts that a config's `like` keys select, for each peer. The core gets them from `arbiter.config.like`."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from arbiter.compat.cutechess.adjudication import CutechessAdjudicator
from arbiter.compat.cutechess.knockout import CutechessKnockout
from arbiter.compat.cutechess.schedule import CutechessLeague
from arbiter.compat.fastchess.adjudication import FastchessAdjudicator
from arbiter.compat.fastchess.schedule import FastchessLeague
from arbiter.compat.schedule import PeerSchedule
from arbiter.compat.shuffle import LazyShuffle, cutechess_numbers, fastchess_numbers
from arbiter.config.tables.match import Match, Order
from arbiter.play.adjudication import Adjudicator


class Imitation(Struct, frozen=True, kw_only=True):
    adjudicator: type[Adjudicator]
    schedule: Callable[[Match, Order, int], PeerSchedule]  # The last argument is the number of players.
    numbers: Callable[[int], Iterator[int]]  # This makes random numbers from a seed.

    def shuffle(self, size: int, seed: int) -> Callable[[int], int]:
        """Return a function from a place in the shuffled book to the index of the opening there."""
        return LazyShuffle(size, self.numbers(seed)).item


def _cutechess_schedule(match: Match, order: Order, player_count: int) -> PeerSchedule:
    return (CutechessKnockout if match.format == "knockout" else CutechessLeague)(match, order, player_count)


IMITATIONS = {
    "cutechess": Imitation(adjudicator=CutechessAdjudicator, schedule=_cutechess_schedule, numbers=cutechess_numbers),
    "fastchess": Imitation(adjudicator=FastchessAdjudicator, schedule=FastchessLeague, numbers=fastchess_numbers),
}
