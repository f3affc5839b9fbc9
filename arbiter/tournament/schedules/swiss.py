"""The Swiss system: each round pairs players with like scores who have not met."""

from collections import Counter
from collections.abc import Iterator

from arbiter.errors import InputError
from arbiter.tournament.schedules.league import League
from arbiter.tournament.schedules.stages import Pairing, Stage, with_colours
from arbiter.tournament.schedules.swiss_pairing import SwissPlayer, pair_round

MOST_PLAYERS = 512


class Swiss(League):
    default_tiebreaks = ("buchholz", "sonneborn-berger", "direct-encounter", "wins")

    @property
    def _round_count(self) -> int:
        return self.match.rounds or (len(self.players) - 1).bit_length()

    def pairing_total(self) -> int:
        if len(self.players) > MOST_PLAYERS:
            raise InputError(f"players: a Swiss takes at most {MOST_PLAYERS}, and there are {len(self.players)}")
        return self._round_count * (len(self.players) // 2)

    def rounds(self) -> Iterator[Stage]:
        entries = [SwissPlayer(player=player, met=Counter()) for player in self.players]
        for index in range(self._round_count):
            for entry in entries:
                entry.half_points = round(2 * self.scores.points(entry.player))
            opponents, with_bye = pair_round(entries)
            pairings = [self._colours(index, *two) for two in opponents]
            for white, black in pairings:
                for player, opponent, colour in ((white, black, 1), (black, white, -1)):
                    entries[player].met[opponent] += 1
                    if self.match.games % 2:  # An even number of games leaves the colours level.
                        entries[player].colour_balance += colour
                        entries[player].last_colour = colour
            if with_bye is not None:
                with_bye.byes += 1
                self.scores.add_bye(with_bye.player, points=self.match.games)
            yield self.main_stage(index, pairings)

    def _colours(self, index: int, one: SwissPlayer, other: SwissPlayer) -> Pairing:
        """Give White to whoever has had it less often, or else to whoever had Black last."""
        if (one.colour_balance, one.last_colour) == (other.colour_balance, other.last_colour):
            return with_colours(self.match, index, one.player, other.player)
        white, black = sorted((one, other), key=lambda entry: (entry.colour_balance, entry.last_colour))
        return white.player, black.player
