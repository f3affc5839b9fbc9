"""Orders games, colours and openings as fastchess does."""

from collections.abc import Iterator
from itertools import combinations

from arbiter.compat.schedule import PeerLeague, PeerPairing
from arbiter.tournament.schedule import ScheduledGame


class FastchessLeague(PeerLeague):
    """Each encounter is a round, with an opening of its own. In a gauntlet, the challengers meet each other too."""

    def _cycle(self) -> Iterator[list[tuple[int, int]]]:
        challengers = self.match.challengers if self.match.format == "gauntlet" else len(self.players)
        return ([two] for two in combinations(self.players, 2) if two[0] < challengers)

    def _start_game(self, pairing: PeerPairing, stage: int = 0) -> ScheduledGame:
        order, key = self.order, self._next_key(pairing, stage)
        swapped = (order.swap and self.started % 2 == 0) != order.reverse
        white, black = (pairing.black, pairing.white) if swapped else (pairing.white, pairing.black)
        return ScheduledGame(key, self.started, white, black, (self.started - 1) // order.encounter_games)
