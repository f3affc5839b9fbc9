"""What the schedules of cutechess-cli and fastchess share.

The core's schedules play in stages. The peers instead hand out one game after another, and a game's colours and
opening depend on the games that were handed out before it. These classes keep that state, and meet `Schedule`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

from msgspec import Struct

from arbiter.config.tables.match import Match, Order
from arbiter.errors import InputError
from arbiter.play.spec import GameKey
from arbiter.rules.outcome import Result
from arbiter.tournament.schedule import ScheduledGame, Tie
from arbiter.tournament.scoring.standings import Crosstable, Standing, split_by
from arbiter.tournament.scoring.tiebreaks import DEFAULT_TIEBREAKS


class PeerPairing(Struct):
    """Two players, with the colours of their next game."""

    index: int
    white: int
    black: int
    started: int = 0

    def swap(self) -> None:
        self.white, self.black = self.black, self.white


class PeerSchedule(ABC):
    def __init__(self, match: Match, order: Order, player_count: int) -> None:
        self.match, self.order = match, order
        self.players = range(player_count)
        self.scores = Crosstable(player_count)
        self.total = self.started = self.recorded = 0
        self.decided_by = None  # The peers have no play-offs.
        # A stand-in has no store, so when it resumes it sets this to say which game numbers to skip.
        self.already_played: Callable[[int], bool] = lambda _number: False

    @abstractmethod
    def next_game(self) -> ScheduledGame | None: ...

    @abstractmethod
    def _start_game(self, pairing: PeerPairing, stage: int = 0) -> ScheduledGame:
        """Start the pairing's next game, with the colours and the opening that the peer would give it."""

    @abstractmethod
    def round_of(self, key: GameKey, number: int) -> int:
        """Return what the peer writes in a game's Round tag."""

    @abstractmethod
    def levels(self) -> list[list[int]]:
        """Return the players in groups of equals, the best first."""

    @property
    def finished(self) -> bool:
        return self.recorded == self.total

    @property
    def winner(self) -> int | None:
        leaders = [row.player for row in self.standings() if row.rank == 1]
        return leaders[0] if self.finished and len(leaders) == 1 else None

    def record(self, game: ScheduledGame, result: Result) -> None:
        self.scores.add(game.white, game.black, result)
        self.recorded += 1

    def standings(self) -> list[Standing]:
        return self.scores.table(self.levels(), self.match.tiebreaks or DEFAULT_TIEBREAKS)

    def bracket(self) -> list[list[Tie]]:
        return []

    def _next_key(self, pairing: PeerPairing, stage: int) -> GameKey:
        """Count the pairing's next game as started, and return its key."""
        self.started += 1
        pairing.started += 1
        return GameKey(stage, pairing.index, *divmod(pairing.started - 1, 2))


class PeerLeague(PeerSchedule):
    """Plays one cycle of encounters again and again. An encounter is some games in a row between two players."""

    def __init__(self, match: Match, order: Order, player_count: int) -> None:
        super().__init__(match, order, player_count)
        if match.challengers >= player_count:
            raise InputError(f"match.challengers: {match.challengers} of {player_count} players leaves no opponent")
        pairings = [(place, two) for place, pairings in enumerate(self._cycle()) for two in pairings]
        self._pairings = [PeerPairing(index, *two) for index, (_, two) in enumerate(pairings)]
        self._rounds = [place for place, _ in pairings]
        self.total = len(pairings) * match.games

    @abstractmethod
    def _cycle(self) -> Iterator[list[tuple[int, int]]]:
        """Yield the rounds of one cycle, each as the White and Black of its encounters."""

    def next_game(self) -> ScheduledGame | None:
        while self.started < self.total:
            encounter = self.started // self.order.encounter_games
            game = self._start_game(self._pairings[encounter % len(self._pairings)])
            if not self.already_played(game.number):
                return game
        return None

    def round_of(self, key: GameKey, number: int) -> int:
        cycle, place = divmod((number - 1) // self.order.encounter_games, len(self._rounds))
        return cycle * (self._rounds[-1] + 1) + self._rounds[place] + 1

    def levels(self) -> list[list[int]]:
        return split_by(self.players, self.scores.share if self.match.format == "gauntlet" else self.scores.points)
