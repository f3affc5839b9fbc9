"""A game under way, as far as its events tell."""

from collections.abc import Callable
from functools import cached_property, partial

import chess
from msgspec.structs import asdict

from arbiter.engines.timing import now_ns
from arbiter.play.events import MovePlayed
from arbiter.play.referee import Referee
from arbiter.play.spec import GameSpec
from arbiter.rules.clock import Clock
from arbiter.rules.outcome import Outcome
from arbiter.rules.read_only_game import ReadOnlyGame
from arbiter.rules.timecontrol import NS_PER_MS
from arbiter.server.events import views
from arbiter.server.events.views import BoardView, ClocksView, GameView, MoveView, milliseconds
from arbiter.tournament.broadcast.games import GameUnderWay


class LiveGame:
    def __init__(self, match: int, spec: GameSpec, referee: Referee | None = None) -> None:
        """A referee in this process supplies exact clocks, the outcome, and the moves of a restored game."""
        self.match, self.spec = match, spec
        self.played: list[MoveView] = []  # The moves after the book.
        self.shown = 0  # How many of those have been sent in an event.
        self.over = False  # The game has ended, and is about to be stored.
        self.refereed: ReadOnlyGame | None = None
        self.on_move: Callable[[], None] | None = None  # The lobby sets these two for the games that it shows.
        self.on_end: Callable[[Outcome | None], None] | None = None  # A game that was cut off has no outcome.
        self._start_fen = views.first_fen(spec.opening.fen, spec.rules.variant)
        self._last: MovePlayed | None = None
        self._moved_ns = 0
        self._under_way = GameUnderWay(spec)
        if referee is not None:
            self.refereed = game = referee.game
            moves = views.replayed(self._start_fen, spec.rules.variant, referee.moves)
            self._book, self.played = moves[: game.book_plies], moves[game.book_plies :]
            self._under_way.played = referee.moves[game.book_plies :]

    def under_way(self) -> GameUnderWay:
        return self._under_way.copy()

    def add(self, event: MovePlayed) -> None:
        self._under_way.add(event)
        self.played.append(views.move_view(event.ply, event.move, event.fen))
        self._last, self._moved_ns = event, now_ns()
        if self.on_move is not None:
            self.on_move()

    def end(self, outcome: Outcome | None) -> None:
        if self.on_end is not None:
            self.on_end(outcome)

    def board(self, moves: list[MoveView] | None = None) -> BoardView:
        """Show the board with the given moves, or else with the last move alone."""
        spec, last = self.spec, (self.played or self._book)[-1:]
        ply, fen = (last[0].ply, last[0].fen) if last else (0, self._start_fen)
        turn = views.turn_in(fen)
        return BoardView(
            match=self.match,
            id=str(spec.key),
            number=spec.number,
            white=spec.white.name,
            black=spec.black.name,
            ply=ply,
            turn=turn,
            fen=fen,
            clocks=self._clocks(turn),
            moves=moves or last,
        )

    def game(self) -> GameView:
        spec = self.spec
        return GameView(
            **asdict(self.board(self._book + self.played)),
            start_fen=self._start_fen,
            variant=spec.rules.variant,
            controls={"white": str(spec.white.time), "black": str(spec.black.time)},
            outcome=None if self.refereed is None else views.outcome_view(self.refereed.outcome),
        )

    @cached_property
    def _book(self) -> list[MoveView]:
        return views.replayed(self._start_fen, self.spec.rules.variant, self.spec.opening.moves)

    def _clocks(self, turn: views.Color) -> ClocksView:
        """Read the clocks from the referee, or else estimate them from the last move and the time since."""
        hourglass = self.spec.white.time.is_hourglass and self.spec.black.time.is_hourglass
        view = partial(ClocksView, hourglass=hourglass)
        if (game := self.refereed) is not None:
            white_ms, black_ms = (milliseconds(game.time_left_ns(side, now_ns())) for side in chess.COLORS)
            if game.turn_started_ns is None:
                return view(white_ms, black_ms, None)
            return view(white_ms, black_ms, turn, self._delay_left_ms(turn, game.spent_ns(now_ns())))
        spec, last = self.spec, self._last
        if last is None:  # The engines may still be starting.
            first = spec.rules.first_move_increment
            clocks = (Clock(player.time, first_move_increment=first) for player in (spec.white, spec.black))
            white_ms, black_ms = (milliseconds(clock.left_after_ns(0)) for clock in clocks)
            return view(white_ms, black_ms, None)
        left_ns = {"white": last.white_clock_ns, "black": last.black_clock_ns}
        if (before_ns := left_ns[turn]) is not None:
            delay_ns = (spec.white if turn == "white" else spec.black).time.delay_ns
            used_ns = min(before_ns, max(0, now_ns() - self._moved_ns - delay_ns))
            left_ns[turn] = before_ns - used_ns
            if hourglass:
                left_ns[views.opposite(turn)] = (left_ns[views.opposite(turn)] or 0) + used_ns
        delay_ms = self._delay_left_ms(turn, now_ns() - self._moved_ns)
        return view(milliseconds(left_ns["white"]), milliseconds(left_ns["black"]), turn, delay_ms)

    def _delay_left_ms(self, turn: views.Color, spent_ns: int) -> int:
        control = (self.spec.white if turn == "white" else self.spec.black).time
        return max(0, control.delay_ns - spent_ns) // NS_PER_MS if control.stages else 0
