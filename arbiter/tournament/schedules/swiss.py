"""The Swiss system: each round pairs players with like scores who have not met."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import trio
from msgspec.structs import replace

from arbiter.config.tables.match import Match
from arbiter.errors import InputError
from arbiter.store.summary import GameSummary
from arbiter.tournament.schedules.league import League
from arbiter.tournament.schedules.stages import Pairing, Stage, with_colours
from arbiter.tournament.schedules.swiss_pairing import SwissPlayer, pair_round
from arbiter.tournament.scoring.standings import Standing

MOST_PLAYERS = 512


def round_count(match: Match, player_count: int) -> int:
    return match.rounds or (player_count - 1).bit_length()


class Swiss(League):
    default_tiebreaks = ("buchholz", "sonneborn-berger", "direct-encounter", "wins")

    def __init__(self, match: Match, player_count: int) -> None:
        self._entries = [SwissPlayer(player=player, met=Counter()) for player in range(player_count)]
        self._played: dict[tuple[int, int], Pairing] = {}  # The key is a round and a table.
        self._round_count = round_count(match, player_count)
        self._round = 0
        self._pairings: list[Pairing] | None = None  # It is None until the present round is paired.
        self._pairs_in_thread = False
        super().__init__(match, player_count)

    def pairing_total(self) -> int:
        if len(self.players) > MOST_PLAYERS:
            raise InputError(f"players: a Swiss takes at most {MOST_PLAYERS}, and there are {len(self.players)}")
        return self._round_count * (len(self.players) // 2)

    def rounds(self) -> Iterator[Stage]:
        """Yield each round unpaired, so that the costly work can be done elsewhere, or be spared."""
        for index in range(self._round_count):
            self._round, self._pairings = index, None
            yield Stage(
                index=index,
                pairing_count=len(self.players) // 2,
                pairing=lambda table: self._paired()[table],
                games=self.match.games,
                scores=self.scores,
            )

    def standings(self) -> list[Standing]:
        if len(self.players) % 2 and not self._pairs_in_thread:
            self._paired()  # The bye scores as soon as its round begins.
        return super().standings()

    def recall(self, names: Sequence[str], games: Iterable[GameSummary]) -> None:
        """Note who met in the stored games. A round with a game at every table is then not paired again."""
        players = {name: player for player, name in enumerate(names)}
        for game in games:
            white, black = players[game.white], players[game.black]
            self._played[game.key.stage, game.key.pairing] = (black, white) if game.key.leg else (white, black)

    async def pair_in_thread(self) -> None:
        """Pair the present round without holding up the loop. After this, `standings` leaves all pairing to it."""
        self._pairs_in_thread = True
        if self._pairings is None:
            self._begin_round(await trio.to_thread.run_sync(self._find_pairings, abandon_on_cancel=True))

    def _paired(self) -> list[Pairing]:
        return self._pairings or self._begin_round(self._find_pairings())

    def _find_pairings(self) -> list[Pairing]:
        """Return the tables of the present round. It changes nothing, so a thread that runs it may be abandoned."""
        keys = [(self._round, table) for table in range(len(self.players) // 2)]
        if all(key in self._played for key in keys):
            return [self._played[key] for key in keys]
        entries = [replace(entry, half_points=round(2 * self.scores.points(entry.player))) for entry in self._entries]
        return [self._colours(self._round, *two) for two in pair_round(entries)[0]]

    def _begin_round(self, pairings: list[Pairing]) -> list[Pairing]:
        """Add the round's opponents, colours and bye to the players' histories."""
        for white, black in pairings:
            for entry, opponent, colour in ((self._entries[white], black, 1), (self._entries[black], white, -1)):
                entry.met[opponent] += 1
                if self.match.games % 2:  # An even number of games leaves the colours level.
                    entry.colour_balance += colour
                    entry.last_colour = colour
        for player in set(self.players).difference(*pairings):
            self._entries[player].byes += 1
            self.scores.add_bye(player, points=self.match.games)
        self._pairings = pairings
        return pairings

    def _colours(self, index: int, one: SwissPlayer, other: SwissPlayer) -> Pairing:
        """Give White to whoever has had it less often, or else to whoever had Black last."""
        if (one.colour_balance, one.last_colour) == (other.colour_balance, other.last_colour):
            return with_colours(self.match, index, one.player, other.player)
        white, black = sorted((one, other), key=lambda entry: (entry.colour_balance, entry.last_colour))
        return white.player, black.player
