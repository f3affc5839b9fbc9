"""Orders games, colours and openings as cutechess-cli does."""

from collections.abc import Iterator

from arbiter.compat.schedule import PeerLeague, PeerPairing, PeerSchedule
from arbiter.tournament.schedule import ScheduledGame


class CutechessSchedule(PeerSchedule):
    """Chooses colours and openings, which is done alike in all of cutechess-cli's formats."""

    _last_pairing: PeerPairing | None = None
    _opening, _opening_uses, _opening_round = -1, 0, 0

    def _start_game(self, pairing: PeerPairing, stage: int = 0) -> ScheduledGame:
        """Start the pairing's next game. Its colours follow on from its last game, however long ago that was."""
        order, key = self.order, self._next_key(pairing, stage)
        new_players, self._last_pairing = pairing is not self._last_pairing, pairing
        if new_players and order.reverse:
            pairing.swap()
        this_round = self.round_of(key, self.started)
        if order.opening_games == "round":
            used_up = this_round != self._opening_round
        else:
            used_up = new_players or self._opening_uses == order.opening_games
        if used_up:
            self._opening, self._opening_uses, self._opening_round = self._opening + 1, 0, this_round
        self._opening_uses += 1
        game = ScheduledGame(key, self.started, pairing.white, pairing.black, self._opening)
        if order.swap:
            pairing.swap()
        return game


class CutechessLeague(CutechessSchedule, PeerLeague):
    """A round robin, a gauntlet or a pyramid."""

    def _cycle(self) -> Iterator[list[tuple[int, int]]]:
        count, challengers = len(self.players), self.match.challengers
        if self.match.format == "gauntlet":
            yield [(challenger, other) for challenger in range(challengers) for other in range(challengers, count)]
        elif self.match.format == "pyramid":
            yield from ([(newcomer, other) for other in range(newcomer)] for newcomer in range(1, count))
        else:
            circle = list(range(count + count % 2))  # With an odd count, the extra player stands for a bye.
            for _ in circle[1:]:
                tables = [(circle[table], circle[-1 - table]) for table in range(len(circle) // 2)]
                yield [two for two in tables if count not in two]
                circle.insert(1, circle.pop())
