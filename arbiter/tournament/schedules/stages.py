"""What the formats share: a tournament is a series of stages.

A stage is a set of games that can all be played at once, such as a Swiss round or a whole round robin. The next stage
is made only when every result of the last one is in. That is why the pairings never depend on the order in which games
finish, and why a resumed run pairs as the first attempt did.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from arbiter.config.tables.match import Decider, Match, TieBreak
from arbiter.errors import InputError
from arbiter.play.spec import GameKey
from arbiter.rules.outcome import Result
from arbiter.tournament.schedule import ScheduledGame, Tie
from arbiter.tournament.scoring.standings import Crosstable, Standing
from arbiter.tournament.scoring.tiebreaks import DEFAULT_TIEBREAKS
from arbiter.tournament.seeded_hash import seeded_number

Pairing = tuple[int, int]  # These are White and Black of the first game.


class Stage(Struct, frozen=True, kw_only=True):
    """Games that can all be played at once."""

    index: int
    pairing_count: int
    pairing: Callable[[int], Pairing]
    games: int  # Each pairing plays this many games.
    scores: Crosstable  # The stage's results are added to this table.
    pairing_numbers: Sequence[int] = ()  # If it is empty, the pairings are numbered from 0 without a gap.
    first_pair: int = 0
    armageddon: bool = False
    playoff: bool = False

    @property
    def size(self) -> int:
        return self.pairing_count * self.games

    def key(self, position: int) -> GameKey:
        """Return the key of the game at this position in the stage.

        Every pairing plays its first pair before any plays its second, so that a run is balanced wherever it stops.
        """
        pair, rest = divmod(position, 2 * self.pairing_count)
        legs = min(2, self.games - 2 * pair)
        pairing, leg = divmod(rest, legs)
        number = self.pairing_numbers[pairing] if self.pairing_numbers else pairing
        return GameKey(self.index, number, self.first_pair + pair, leg)


class StagedSchedule(ABC):
    """A `Schedule` whose subclass yields stages. Its generator resumes when the yielded stage is complete."""

    default_tiebreaks: tuple[TieBreak, ...] = DEFAULT_TIEBREAKS
    table_class: type[Crosstable] = Crosstable

    def __init__(self, match: Match, player_count: int) -> None:
        if player_count < 2:
            raise InputError("players: a match needs two players")
        self.match = match
        self.players = range(player_count)
        self.tiebreaks = self.default_tiebreaks if match.tiebreaks is None else match.tiebreaks
        self.scores = self.table_class(player_count)
        self.total = self.pairing_total() * match.games
        self.winner: int | None = None
        self.decided_by: Decider | None = None
        self._earlier_games = 0
        self._earlier_openings = 0
        self._stages = self.stages()
        self._begin_stage()

    @abstractmethod
    def pairing_total(self) -> int:
        """Return the number of pairings in all rounds, play-offs aside."""

    @abstractmethod
    def stages(self) -> Iterator[Stage]:
        """Yield each stage, none of them empty, and then set `winner`."""

    @abstractmethod
    def standings(self) -> list[Standing]: ...

    def bracket(self) -> list[list[Tie]]:
        return []

    @property
    def finished(self) -> bool:
        return self._stage is None

    def next_game(self) -> ScheduledGame | None:
        stage = self._stage
        if stage is None or self._handed_out == stage.size:
            return None
        key = stage.key(self._handed_out)
        self._handed_out += 1
        white, black = stage.pairing(key.pairing)
        if key.leg:
            white, black = black, white
        number = self._earlier_games + self._handed_out
        opening = self._opening(2 * (key.pair - stage.first_pair) + key.leg)
        return ScheduledGame(key, number, white, black, opening, armageddon=stage.armageddon, playoff=stage.playoff)

    def record(self, scheduled: ScheduledGame, result: Result) -> None:
        stage = self._stage
        if stage is None or scheduled.key.stage != stage.index or self._recorded == self._handed_out:
            raise ValueError(f"game {scheduled.key} is not under way")
        stage.scores.add(
            scheduled.white, scheduled.black, "0-1" if stage.armageddon and result == "1/2-1/2" else result
        )
        self._recorded += 1
        if self._recorded == stage.size:
            self._earlier_games += stage.size
            self._earlier_openings = self._opening(stage.games - 1) + 1
            self._begin_stage()

    def main_stage(self, index: int, pairings: list[Pairing]) -> Stage:
        """Return the stage in which each of these pairings plays its games for the main table."""
        games, scores = self.match.games, self.scores
        return Stage(index=index, pairing_count=len(pairings), pairing=pairings.__getitem__, games=games, scores=scores)

    def _opening(self, game: int) -> int:
        return self._earlier_openings + (game // 2 if self.match.repeat else game)

    def _begin_stage(self) -> None:
        self._stage = next(self._stages, None)
        self._handed_out = self._recorded = 0
        if self._stage is not None and self._stage.playoff:
            self.total += self._stage.size


def with_colours(match: Match, stage: int, one: int, other: int) -> Pairing:
    """Choose White, by lot or by the config's order, for two players whose earlier colours do not matter (rule 6)."""
    first, second = sorted((one, other))
    swap = match.first_white == "lot" and seeded_number(match.seed, "colours", stage, first, second) % 2
    return (second, first) if swap else (first, second)
