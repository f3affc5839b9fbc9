"""The one loop that serves every game: it carries the players' actions to `Game`, and the effects back to them.

The problem is that any time between reading a move and passing it on is taken from somebody's clock. So `act` is a
plain call and no queue: a move goes from one engine's reader to the other engine's pipe with no task switch, and all
bookkeeping waits until the opponent is thinking. The task that runs `play` only sleeps until a flag is due or the game
is over.

The invariants: only the referee changes its `Game`, and everyone else gets a `ReadOnlyGame`. Actions are applied one at
a time: an action that a player takes while it is being told of another is deferred until that one is complete.
"""

import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence

import chess
import trio
from msgspec import Struct

from arbiter.engines.search import Search
from arbiter.engines.timing import now_ns
from arbiter.play.adjudication import make_adjudicator
from arbiter.play.events import GameObserver, MovePlayed
from arbiter.play.lag import LagMonitor
from arbiter.play.player import Player, PlayerContext, PlayerFailed
from arbiter.play.pv_check import check_search
from arbiter.play.record import GameRecord, GameWarning, Incident, MoveRecord, SearchRecord
from arbiter.play.scoresheet import ScoreSheet
from arbiter.play.spec import GameSpec, PlayerSpec
from arbiter.rules import actions
from arbiter.rules.actions import Action, Effect, Refusal
from arbiter.rules.game import Game
from arbiter.rules.outcome import Ending, Outcome
from arbiter.rules.read_only_game import PlayerRules, ReadOnlyGame

MAX_WARNINGS = 100
_NEVER_NS = 2**62


class SavedGame(Struct, frozen=True, kw_only=True):
    """An interrupted game, as far as it got."""

    moves: Sequence[MoveRecord] = ()  # These follow the book, with the time that each took.
    offer_by: chess.Color | None = None  # This side's offer of a draw stood.
    outcome: Outcome | None = None
    spent_ns: int = 0  # The side to move had used this much of its turn.


class Referee:
    """Plays one game between two players. It is also the `Inbox` through which they act."""

    def __init__(
        self,
        spec: GameSpec,
        white: Player,
        black: Player,
        *,
        lag: LagMonitor | None = None,
        observers: Sequence[GameObserver] = (),
        saved: SavedGame | None = None,
        save: Callable[[Effect], None] | None = None,
    ) -> None:
        """`save` is called when an action has changed the game, and before any player or observer is told of it."""
        self._save = save
        self.spec, self._players = spec, (black, white)
        self._lag, self._observers = lag or LagMonitor(), observers
        white_rules, black_rules = _player_rules(spec.white, white), _player_rules(spec.black, black)
        self._game = game = Game(spec.rules, white_rules, black_rules, spec.opening.fen, spec.opening.moves)
        self.game: ReadOnlyGame = game
        self._sheet = ScoreSheet(game, spec, watched=bool(observers))
        self._moves_are_heard = white.hears_moves or black.hears_moves
        self._checks_pvs = spec.checks.pv or spec.checks.mate_pv
        self._adjudicator = make_adjudicator(spec.adjudication, game)
        self._warnings: list[GameWarning] = []
        self._deferred: deque[tuple[chess.Color, Action, int, Search | None]] = deque()
        self._acting = False
        self._told_of_game: set[chess.Color] = set()  # `prepare` has been called for these sides.
        self._draining: chess.Color | None = None  # This side's flag is due, and its unread input is being read.
        self._bug: Exception | None = None
        self._alarm = trio.CancelScope()  # Cancelling it wakes the task that runs `play`.
        self._alarm_ns = self._due_ns = _NEVER_NS
        self._turn_began_ns: int | None = None
        self._turn_clocks_ns: tuple[int | None, int | None] = (None, None)
        self._started_ms = self._began_ns = self._ended_ns = self._lag_ns = 0
        self._flag_ns: int | None = None  # This was the deadline of the turn in which the game ended.
        self._last_move_ns: int | None = None  # The side to move sent a move then, as or after the game ended.
        self._causes = ["", ""]  # These say why a side forfeited, where the referee knows more than the outcome.
        if game.outcome is not None:
            self._warnings.append(GameWarning("finished-opening", "", f"the opening is over: {game.outcome.reason}"))
        if saved is not None:
            self._restore(saved)

    @property
    def moves(self) -> list[MoveRecord]:
        """The moves so far, book moves first."""
        return self._sheet.moves()

    async def play(self, may_prepare: Callable[[chess.Color], Awaitable[bool]] | None = None) -> GameRecord:
        """Play the game to its end.

        `may_prepare` is awaited before each side is prepared, so that a host can put off starting an engine. It may
        answer False only if the game is over.
        """
        self._started_ms, self._began_ns = time.time_ns() // 1_000_000, now_ns()
        game = self._game
        try:
            with self._lag.watch(game, game.refund) as watched:
                await self._prepare(may_prepare)
                outcome = await self._keep_time()
                duration_ns, lag_ns = now_ns() - self._began_ns, max(self._lag_ns, watched.longest_lag_ns)
                incident = await self._conclude(outcome)
        finally:
            for player in self._players:
                player.abandon()
        return self._record(self._sheet.close(), outcome, duration_ns, lag_ns, incident)

    def record_so_far(self) -> GameRecord:
        """Give the game as it stands while it is played. If it has no result yet, it counts as aborted."""
        outcome = self._game.outcome or Outcome(Ending.ABORTED, detail="the game was not finished")
        return self._record(self.moves, outcome, now_ns() - self._began_ns, self._lag_ns, None)

    def _record(
        self, moves: list[MoveRecord], outcome: Outcome, duration_ns: int, lag_ns: int, incident: Incident | None
    ) -> GameRecord:
        spec, (black, white) = self.spec, self._players
        return GameRecord(
            key=spec.key,
            number=spec.number,
            white=white.describe(spec.white),
            black=black.describe(spec.black),
            opening=spec.opening,
            moves=moves,
            outcome=outcome,
            final_fen=self._game.board.shredder_fen(),
            started_ms=self._started_ms,
            duration_ns=duration_ns,
            variant=spec.rules.variant,
            armageddon=spec.armageddon,
            lag_ns=lag_ns,
            incident=incident,
            warnings=tuple(self._warnings),
            tuned=spec.tuned,
        )

    def act(self, side: chess.Color, action: Action, at_ns: int, search: Search | None = None) -> Effect | Refusal:
        if self._acting:
            self._deferred.append((side, action, at_ns, search))
            return Effect.NOTHING
        self._acting = True
        try:
            answer = self._act(side, action, at_ns, search)
            while self._deferred:
                self._act(*self._deferred.popleft())
        except Exception as bug:
            # The caller may be a reader that other games share, so the error is raised from `play` instead.
            self._bug, answer = self._bug or bug, Effect.NOTHING
            self._alarm.cancel()
        finally:
            self._acting = False
        return answer

    def warn(self, side: chess.Color, kind: str, message: str) -> None:
        if len(self._warnings) < MAX_WARNINGS:
            self._warnings.append(GameWarning(kind, (self.spec.white if side else self.spec.black).name, message))

    def _act(self, side: chess.Color, action: Action, at_ns: int, search: Search | None) -> Effect | Refusal:
        game, lag = self._game, self._lag
        if at_ns > lag.late_after_ns:
            lag.check(game, at_ns)
        proofs, probed, deadline_ns = game.proofs, False, game.deadline_ns
        # A move that was already in the pipe when the flag was due may have come in time, so it counts as in time.
        in_doubt = self._draining is not None and self._draining == side == game.board.turn
        effect = game.apply(action, side, min(at_ns, self._due_ns) if in_doubt else at_ns)
        if isinstance(effect, Refusal):
            if game.outcome is not None:
                self._note_last_move(side, action, at_ns)
            return effect
        moved = effect is Effect.MOVED
        if moved:
            self._sheet.note(search)
            if self._adjudicator is not None:
                probed = self._adjudicate(self.moves[-1].info if self._adjudicator.needs_scores else None, at_ns)
        if probed or game.proofs != proofs:  # Tablebases and proofs are slow, and hold up every game of this loop.
            lag.refund_if_slow(at_ns)
        if self._save is not None and effect is not Effect.NOTHING:
            self._save(effect)
        if game.outcome is not None:
            self._ended_ns, self._flag_ns = at_ns, deadline_ns
            self._note_last_move(side, action, at_ns)
            self._alarm.cancel()
        elif moved:
            lag_ns = self._next_turn() - at_ns
            if lag_ns > self._lag_ns:
                self._lag_ns = lag_ns
        elif effect is Effect.HELD:
            self._set_due(game.deadline_ns)
        if moved:
            if self._moves_are_heard:
                self._players[not side].hear(side, effect)
                self._players[side].hear(side, effect)
            self._after_move(side, search)
        elif effect is not Effect.NOTHING:
            self._announce(side, effect)
        return effect

    def _note_last_move(self, side: chess.Color, action: Action, at_ns: int) -> None:
        if self._last_move_ns is None and isinstance(action, actions.Move) and side == self._game.board.turn:
            self._last_move_ns = at_ns

    def _announce(self, side: chess.Color, effect: Effect) -> None:
        """Tell of an effect other than a move. One side may resign before the other has been told of the game."""
        for each in (not side, side):
            if each in self._told_of_game:
                self._players[each].hear(side, effect)
        for observer in self._observers:
            observer.acted(side, effect)

    def _adjudicate(self, info: SearchRecord | None, at_ns: int) -> bool:
        """End the game if the adjudicator has a verdict, and return whether a tablebase was read."""
        adjudicator = self._adjudicator
        if adjudicator is None or self.game.outcome is not None:
            return False
        probes = adjudicator.probes
        if verdict := adjudicator.judge(info):
            self._game.apply(actions.Adjudicate(verdict), chess.WHITE, at_ns)
        return adjudicator.probes != probes

    def _next_turn(self) -> int:
        """Give the turn to the player to move, and return the time from which its clock runs."""
        game = self._game
        player = self._players[game.board.turn]
        self._turn_began_ns = began_ns = player.take_turn()
        game.start_turn(began_ns)
        self._turn_clocks_ns = game.clocks[True].remaining_ns, game.clocks[False].remaining_ns
        if game.deadline_ns is None and player.patience_ns is not None:
            self._set_due(began_ns + player.patience_ns)
        else:
            self._set_due(game.deadline_ns)
        return began_ns

    def _set_due(self, due_ns: int | None) -> None:
        """Note when the present turn runs out.

        Moving a trio deadline is slow, so the alarm is only ever brought forward. If it goes off early, `_check_flag`
        sets it again.
        """
        self._due_ns = _NEVER_NS if due_ns is None else due_ns
        if self._due_ns < self._alarm_ns:
            self._alarm_ns = self._due_ns
            self._alarm.deadline = (self._due_ns + 1000) / 1e9

    def _after_move(self, side: chess.Color, search: Search | None) -> None:
        """Do the work that can wait until the opponent is thinking."""
        if self._checks_pvs and search is not None:
            self._check_variations(side, search)
        if not self._observers:
            self._sheet.keep_up()
            return
        game, moves = self.game, self.moves
        white_ns, black_ns = (game.clocks[color].left_after_ns(0) for color in chess.COLORS)
        event = MovePlayed(self.spec.key, len(moves), moves[-1], game.board.fen(), white_ns, black_ns)
        for observer in self._observers:
            observer.moved(event)

    def _check_variations(self, side: chess.Color, search: Search) -> None:
        # This test takes microseconds. To refund it when the system interrupts it would give the opponent free time.
        if self._game.board.is_surely_sound(search.output(), mates=self.spec.checks.mate_pv):
            return
        began_ns = now_ns()
        player = self.spec.white if side else self.spec.black
        self._warnings += check_search(self._game.board, search.lines(), self.spec.checks, player.name)
        del self._warnings[MAX_WARNINGS:]
        self._lag.refund_if_slow(began_ns)

    async def _prepare(self, may_prepare: Callable[[chess.Color], Awaitable[bool]] | None) -> None:
        """Get both players ready at once. If the game ends meanwhile, the alarm cancels the wait."""

        async def prepare(side: chess.Color) -> None:
            if may_prepare is not None and not await may_prepare(side):
                return
            self._told_of_game.add(side)
            try:
                await self._players[side].prepare(PlayerContext(self.game, self.spec, side, self))
            except PlayerFailed as failure:
                self._causes[side] = str(failure)
                self.act(side, actions.Forfeit(failure.ending), now_ns())
            else:
                for observer in self._observers:
                    observer.prepared(side)

        with self._alarm:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(prepare, chess.WHITE)
                await prepare(chess.BLACK)

    async def _keep_time(self) -> Outcome:
        """Start the first turn, and then wake only to look at a flag, until the game is over."""
        game = self.game
        self._alarm = trio.CancelScope()
        if self._bug is None:
            self._open_play()
        while game.outcome is None and self._bug is None:
            with self._alarm:
                await trio.sleep_forever()
            self._alarm, self._alarm_ns = trio.CancelScope(), _NEVER_NS
            await self._check_flag()
        if self._bug is not None:
            raise self._bug
        assert game.outcome is not None
        return game.outcome

    def _open_play(self) -> None:
        began_ns = now_ns()
        self._adjudicate(None, began_ns)
        if self.game.outcome is None:
            self._acting = True
            for observer in self._observers:
                observer.play_began()
            self._next_turn()
            self._acting = False
            self.act(chess.WHITE, actions.TimePasses(), began_ns)  # This applies any action that was deferred.

    async def _check_flag(self) -> None:
        game, at_ns = self.game, now_ns()
        if game.outcome is not None:
            return
        self._lag.check(game, at_ns)
        if game.deadline_ns is not None:
            self._due_ns = game.deadline_ns  # A refund of lag may have moved the deadline.
        side, plies = game.board.turn, len(game.plies)
        if at_ns > self._due_ns:
            self._draining = side
            await self._players[side].drain()
            self._draining = None
            if game.outcome is None and len(game.plies) == plies:
                self._call_flag(side)
        self._set_due(self._due_ns)

    def _call_flag(self, side: chess.Color) -> None:
        """Report that a turn has run out: on the clock, or else by the limit on a silent engine."""
        if self.game.deadline_ns is None:
            limits = (self.spec.white if side else self.spec.black).time
            hint = "" if limits.nodes is None else f"; `arbiter probe` shows if it ignores `nodes = {limits.nodes}`"
            self._causes[side] = f"made no move within {(self._players[side].patience_ns or 0) / 1e9:g} s{hint}"
            self.act(side, actions.Forfeit(Ending.STALL), now_ns())
        else:
            self.act(side, actions.TimePasses(), now_ns())

    async def _conclude(self, outcome: Outcome) -> Incident | None:
        """Let both players finish. The opponent of one who forfeited need not wait for the evidence."""
        culprit = outcome.forfeited_by
        last = chess.BLACK if culprit is None else culprit
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._players[not last].finish, outcome)
            incident = None if culprit is None else await self._incident(culprit, outcome)
            await self._players[last].finish(outcome)
        return incident

    async def _late_answer(self, side: chess.Color, flag_ns: int) -> tuple[str, int | None]:
        """Find out whether an engine that lost on time was slow or hung. Return that in words, and how late it was."""
        asked = await self._players[side].await_late_move(lambda: self._last_move_ns is not None)
        if asked is None:
            return "", None
        if self._last_move_ns is None:
            return f"never answered: no move within {(now_ns() - flag_ns) / 1e9:.1f} s after its flag fell", None
        late_ns = self._last_move_ns - flag_ns
        return f"answered {late_ns / 1e9:.3f} s late{', after being told to stop' if asked else ''}", late_ns

    async def _incident(self, side: chess.Color, outcome: Outcome) -> Incident:
        began_ns, flag_ns = self._turn_began_ns, self._flag_ns if outcome.ending is Ending.TIME else None
        answer, late_ns = ("", None) if flag_ns is None else await self._late_answer(side, flag_ns)
        cause, evidence = await self._players[side].evidence(began_ns or self._ended_ns)
        on_move = side == self.game.board.turn
        return Incident(
            player=(self.spec.white if side else self.spec.black).name,
            cause=cause or self._causes[side] or outcome.reason,
            fen=self.game.board.fen(),
            white_clock_ns=self._turn_clocks_ns[0],
            black_clock_ns=self._turn_clocks_ns[1],
            spent_ns=self._ended_ns - began_ns if began_ns is not None and on_move else None,
            traffic=evidence.traffic,
            stderr=evidence.stderr,
            exit_status=evidence.exit_status,
            answer=answer,
            late_ns=late_ns,
        )

    def _restore(self, saved: SavedGame) -> None:
        """Replay a saved game. Each turn starts at time 0, so the clocks are charged just what they were before."""
        game = self._game
        for move in saved.moves:
            side, spent_ns = game.board.turn, move.spent_ns or 0
            game.start_turn(0)
            action = actions.BookMove(move.uci) if move.spent_ns is None else actions.Move(move.uci)
            if game.apply(action, side, spent_ns) is Effect.PROVISIONAL:
                game.apply(actions.Confirm(), side, spent_ns)
            self._sheet.restore(move)
            self._adjudicate(move.info, spent_ns)
        game.carry(saved.spent_ns)
        if saved.offer_by is not None:
            game.apply(actions.Offer(), saved.offer_by, 0)
        if saved.outcome is not None:
            game.apply(actions.Adjudicate(saved.outcome), chess.WHITE, 0)


def _player_rules(spec: PlayerSpec, player: Player) -> PlayerRules:
    return PlayerRules(
        time=spec.time, person=player.is_person, trusted=spec.trust_claims, confirms_at_once=player.confirms_at_once
    )
