"""The one loop that serves every game. It carries actions to the rule book and news to the players."""

import time
from collections import deque
from collections.abc import Sequence

import chess
import trio

from arbiter.engines.search import Search
from arbiter.engines.timing import now_ns
from arbiter.play.adjudication import Adjudicator
from arbiter.play.events import MovePlayed, OnEvent
from arbiter.play.lag import LagMonitor
from arbiter.play.player import Player, PlayerContext, PlayerFailed
from arbiter.play.pv_check import check_search
from arbiter.play.record import GameRecord, GameWarning, Incident, MoveRecord
from arbiter.play.scoresheet import ScoreSheet
from arbiter.play.spec import GameSpec, PlayerSpec
from arbiter.protocol.search import Info
from arbiter.rules import actions
from arbiter.rules.actions import Action, Effect, Refusal
from arbiter.rules.game import Game
from arbiter.rules.outcome import Ending, Outcome
from arbiter.rules.read_only_game import PlayerRules

MAX_WARNINGS = 100
_SLOW_CHECK_NS = 1_000_000  # Excusing every check would add up to free time for each game of a crowd.
_NEVER_NS = 2**62


class Referee:
    """The inbox is a call, not a queue: a move goes from one player's reader to the other's pipe with no task switch.

    `played` continues a saved game: its moves after the book, with the time that each took.
    """

    def __init__(
        self,
        spec: GameSpec,
        white: Player,
        black: Player,
        *,
        lag: LagMonitor | None = None,
        on_move: OnEvent | None = None,
        played: Sequence[MoveRecord] = (),
    ) -> None:
        self.spec, self._players = spec, (black, white)
        self._lag, self._on_move = lag or LagMonitor(), on_move
        self.game = game = Game(
            spec.rules, _terms(spec.white, white), _terms(spec.black, black), spec.opening.fen, spec.opening.moves
        )
        self._sheet = ScoreSheet(game, spec, watched=on_move is not None)
        self._checks_pvs = spec.checks.pv or spec.checks.mate_pv
        self._adjudicator = Adjudicator.wanted(spec.adjudication, game)
        self._warnings: list[GameWarning] = []
        self._put_off: deque[tuple[chess.Color, Action, int, Search | None]] = deque()
        self._acting = False
        self._draining: chess.Color | None = None
        self._bug: Exception | None = None
        self._alarm = trio.CancelScope()
        self._alarm_ns = self._due_ns = _NEVER_NS
        self._turn_began_ns: int | None = None
        self._turn_clocks_ns: tuple[int | None, int | None] = (None, None)
        self._ended_ns = self._lag_ns = 0
        self._causes = ["", ""]
        if game.outcome is not None:
            self._warnings.append(GameWarning("finished-opening", "", f"the opening is over: {game.outcome.reason}"))
        for move in played:
            self._restore(move)

    @property
    def moves(self) -> list[MoveRecord]:
        return self._sheet.moves()

    async def play(self) -> GameRecord:
        started_ms, began_ns = time.time_ns() // 1_000_000, now_ns()
        self._lag.join(self.game)
        try:
            await self._prepare()
            outcome = await self._keep_time()
            duration_ns, lag_ns = now_ns() - began_ns, max(self._lag_ns, self._lag.games[self.game])
            incident = await self._conclude(outcome)
        finally:
            del self._lag.games[self.game]
            for player in self._players:
                player.abandon()
        spec, (black, white) = self.spec, self._players
        return GameRecord(
            spec.key,
            spec.number,
            white.describe(spec.white),
            black.describe(spec.black),
            spec.opening,
            self._sheet.close(),
            outcome,
            self.game.board.variant.shredder_fen(self.game.board.position()),
            started_ms,
            duration_ns,
            spec.rules.variant,
            spec.armageddon,
            lag_ns,
            incident,
            tuple(self._warnings),
        )

    def act(self, side: chess.Color, action: Action, at_ns: int, search: Search | None = None) -> Effect | Refusal:
        if self._acting:
            self._put_off.append((side, action, at_ns, search))
            return Effect.NOTHING
        self._acting = True
        try:
            answer = self._act(side, action, at_ns, search)
            while self._put_off:
                self._act(*self._put_off.popleft())
        except Exception as bug:  # The caller is a reader that other games share.
            self._bug, answer = bug, Effect.NOTHING
            self._alarm.cancel()
        finally:
            self._acting = False
        return answer

    def warn(self, side: chess.Color, kind: str, message: str) -> None:
        if len(self._warnings) < MAX_WARNINGS:
            self._warnings.append(GameWarning(kind, (self.spec.white if side else self.spec.black).name, message))

    def _act(self, side: chess.Color, action: Action, at_ns: int, search: Search | None) -> Effect | Refusal:
        game, lag = self.game, self._lag
        if at_ns > lag.late_after_ns:
            lag.check(at_ns)
        proofs, probed = game.proofs, False
        # What was already in the pipe when the flag was due may have been there in time.
        in_doubt = self._draining is not None and self._draining == side == game.board.turn
        effect = game.apply(action, side, min(at_ns, self._due_ns) if in_doubt else at_ns)
        if isinstance(effect, Refusal):
            return effect
        moved = effect is Effect.MOVED
        if moved:
            self._sheet.note(search)
            if self._adjudicator is not None:
                probed = self._adjudicate(self.moves[-1].info if self._adjudicator.needs_scores else None, at_ns)
        if probed or game.proofs != proofs:
            lag.refund(at_ns, now_ns())
        if game.outcome is not None:
            self._ended_ns = at_ns
            self._alarm.cancel()
        elif moved:
            lag_ns = self._next_turn() - at_ns
            if lag_ns > self._lag_ns:
                self._lag_ns = lag_ns
        elif effect is Effect.HELD:
            self._set_due(game.deadline_ns)
        if effect is not Effect.NOTHING:
            self._players[not side].hear(side, effect)
            self._players[side].hear(side, effect)
        if moved:
            self._after_move(side, search)
        return effect

    def _adjudicate(self, info: Info | None, at_ns: int) -> bool:
        """Returns whether a tablebase was read, which is slow."""
        adjudicator = self._adjudicator
        if adjudicator is None or self.game.outcome is not None:
            return False
        probes = adjudicator.probes
        if verdict := adjudicator.judge(info):
            self.game.apply(actions.Adjudicate(verdict), chess.WHITE, at_ns)
        return adjudicator.probes != probes

    def _next_turn(self) -> int:
        game = self.game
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
        """Moving trio's deadline is dear, so the alarm is only brought forward; if it rings early it is set anew."""
        self._due_ns = _NEVER_NS if due_ns is None else due_ns
        if self._due_ns < self._alarm_ns:
            self._alarm_ns = self._due_ns
            self._alarm.deadline = (self._due_ns + 1000) / 1e9

    def _after_move(self, side: chess.Color, search: Search | None) -> None:
        """What can wait until the opponent is thinking."""
        if self._checks_pvs and search is not None:
            self._check_variations(side, search)
        if self._on_move is None:
            self._sheet.keep_up()
        else:
            game, moves = self.game, self.moves
            white_ns, black_ns = (game.clocks[color].left_after_ns(0) for color in chess.COLORS)
            self._on_move(MovePlayed(self.spec.key, len(moves), moves[-1], game.board.fen(), white_ns, black_ns))

    def _check_variations(self, side: chess.Color, search: Search) -> None:
        began_ns = now_ns()
        for kind, message in check_search(self.game.board, search.lines(), self.spec.checks):
            self.warn(side, kind, message)
        if (ended_ns := now_ns()) - began_ns > _SLOW_CHECK_NS:
            self._lag.refund(began_ns, ended_ns)

    async def _prepare(self) -> None:
        async def prepare(side: chess.Color) -> None:
            try:
                await self._players[side].prepare(PlayerContext(self.game, self.spec, side, self))
            except PlayerFailed as failure:
                self._causes[side] = str(failure)
                self.act(side, actions.Forfeit(failure.ending), now_ns())

        with self._alarm:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(prepare, chess.WHITE)
                await prepare(chess.BLACK)

    async def _keep_time(self) -> Outcome:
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
            self._next_turn()
            self._acting = False
            self.act(chess.WHITE, actions.TimePasses(), began_ns)  # Takes up what was put off.

    async def _check_flag(self) -> None:
        game, at_ns = self.game, now_ns()
        if game.outcome is not None:
            return
        self._lag.check(at_ns)
        if game.deadline_ns is not None:
            self._due_ns = game.deadline_ns  # A stall has moved it.
        side, plies = game.board.turn, len(game.plies)
        if at_ns > self._due_ns:
            self._draining = side
            await self._players[side].drain()
            self._draining = None
            if game.outcome is None and len(game.plies) == plies:
                self._call_flag(side)
        self._set_due(self._due_ns)

    def _call_flag(self, side: chess.Color) -> None:
        if self.game.deadline_ns is None:
            self._causes[side] = f"made no move within {(self._players[side].patience_ns or 0) / 1e9:g} s"
            self.act(side, actions.Forfeit(Ending.STALL), now_ns())
        else:
            self.act(side, actions.TimePasses(), now_ns())

    async def _conclude(self, outcome: Outcome) -> Incident | None:
        culprit = outcome.forfeited_by
        incident = None if culprit is None else await self._incident(culprit, outcome)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._players[chess.WHITE].finish, outcome)
            await self._players[chess.BLACK].finish(outcome)
        return incident

    async def _incident(self, side: chess.Color, outcome: Outcome) -> Incident:
        began_ns = self._turn_began_ns
        fate, evidence = await self._players[side].evidence(began_ns or self._ended_ns)
        return Incident(
            (self.spec.white if side else self.spec.black).name,
            fate or self._causes[side] or outcome.reason,
            self.game.board.fen(),
            *self._turn_clocks_ns,
            self._ended_ns - began_ns if began_ns is not None and side == self.game.board.turn else None,
            evidence.traffic,
            evidence.stderr,
            evidence.exit_status,
        )

    def _restore(self, move: MoveRecord) -> None:
        game, spent_ns = self.game, move.spent_ns or 0
        side = game.board.turn
        game.start_turn(0)
        if game.apply(actions.Move(move.uci), side, spent_ns) is Effect.PROVISIONAL:
            game.apply(actions.Confirm(), side, spent_ns)
        self._sheet.restore(move)
        self._adjudicate(move.info, spent_ns)


def _terms(spec: PlayerSpec, player: Player) -> PlayerRules:
    return PlayerRules(spec.time, player.is_person, spec.trust_claims, player.confirms_at_once)
