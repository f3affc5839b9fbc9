"""Casual play: the opponent is an engine of ours, and colour, position and clocks are the GUI's.

A move reaches the GUI only after the referee has accepted it. Pondering and analysis belong to no game, and are never
saved.

The record ends where the rule book ends the game, but many GUIs know fewer endings and go on asking for moves. The
opponent then plays on, outside the record, since a GUI that gets no move waits for ever or scores it as a loss.
"""

from collections.abc import Sequence
from contextlib import suppress

import chess
import trio
from msgspec.structs import replace

from arbiter.config.tables.gui import GuiConfig
from arbiter.config.tables.player import MAX_NAME_LENGTH
from arbiter.engines.engine_side.events import Purpose, SearchRequest
from arbiter.engines.engine_side.history import History
from arbiter.engines.errors import EngineError, EngineGone, EngineUnfit
from arbiter.engines.pool import EnginePool
from arbiter.engines.timing import now_ns
from arbiter.errors import RunError
from arbiter.gui.backend import Backend, announce_outcome
from arbiter.gui.casual.game import CasualGame
from arbiter.gui.casual.games import CasualGames
from arbiter.gui.casual.limits import limits_after_move
from arbiter.gui.casual.opponent import Opponent
from arbiter.gui.casual.searches import Searches
from arbiter.gui.position import gui_may_stop_at
from arbiter.play.plan import player_specs
from arbiter.protocol.options import Option
from arbiter.protocol.text import one_line
from arbiter.protocol.xboard.commands import Result
from arbiter.rules import actions
from arbiter.rules.actions import Effect
from arbiter.rules.outcome import Ending, Outcome
from arbiter.rules.timecontrol import TimeControl

ANALYSE_MODE = Option("UCI_AnalyseMode", "check", "false")
# GUIs send these options to every engine, so the person is not told if the opponent lacks one.
_SENT_UNASKED = ("hash", "threads", "syzygypath", "nalimovpath", "nalimovcache", "ownbook")
_NO_MOVE_LEFT = (Ending.CHECKMATE, Ending.STALEMATE)
# A GUI that checks claims accepts these draws. It would take a claim of any other for false, and forfeit the engine.
_CLAIMABLE = (Ending.REPETITION, Ending.FIFTY_MOVES, Ending.INSUFFICIENT_MATERIAL)
_CLAIM_S = 1.0  # A GUI that has not ended its game this long after a claim ignores claims, as PyChess does.


class CasualBackend(Backend):
    """Plays with the config's second player. `games.config` may be replaced by one with another name or PGN file.

    The caller holds `lock` during each call.
    """

    def __init__(self, config: GuiConfig, pool: EnginePool, nursery: trio.Nursery, lock: trio.Lock) -> None:
        self._nursery, self._lock = nursery, lock
        self._player = player = replace(player_specs(config)[1], time=TimeControl())
        assert player.engine is not None
        self._opponent = opponent = Opponent(player.engine, pool, nursery)
        self._searches = Searches(self, player.name, opponent, nursery, lock, self._fail)
        self.games = CasualGames(self, config, player, opponent, nursery, self._on_effect, self._searches.on_info)

    async def close(self) -> None:
        await self.games.quit()
        await self._opponent.close()

    async def options(self) -> Sequence[Option]:
        try:
            return await self._opponent.options()
        except (RunError, EngineError):
            # A message now could spoil the GUI's detection of the protocol, so it waits for a request for a move.
            return ()

    async def set_option(self, name: str, value: str | None) -> None:
        if name.lower() == ANALYSE_MODE.name.lower():
            self.games.analyse_mode = (value or "").lower() == "true"
        elif name.lower() == "uci_opponent":  # Its value is a title, a rating, `human` or `computer`, and the name.
            self.games.name_in_gui = one_line(" ".join((value or "").split()[3:]))[:MAX_NAME_LENGTH]
        try:
            await self._opponent.set_option(name, value)
        except EngineUnfit as error:
            if name.lower() not in _SENT_UNASKED and not name.startswith("UCI_"):
                self.gui.say(f"{self._player.name} {error}")
        except RunError:
            pass

    async def get_ready(self) -> None:
        with suppress(RunError, EngineError):
            await self._opponent.start()
            await self._opponent.get_ready()

    async def new_game(self) -> None:
        await self.games.begin_anew()

    async def took_back(self) -> None:
        await self.games.close("a move was taken back")

    async def ask(self, request: SearchRequest) -> None:
        self._searches.forget()
        try:
            if request.purpose is Purpose.MOVE:
                await self._ask_for_move(request)
                return
            if request.purpose is Purpose.ANALYSIS:
                await self.games.note_analysis()
            await self._searches.analyse_or_ponder(request)
        except (RunError, EngineError) as error:
            await self._fail(request, error)

    async def show(self, position: History) -> None:
        await self.games.show(position)

    async def set_up(self, position: History) -> None:
        await self.games.set_up(position)

    async def hurry(self) -> None:
        await self._searches.hurry()

    async def cancel(self) -> None:
        await self._searches.cancel()

    async def offer_draw(self, read_ns: int) -> None:
        if (game := self.games.current) is not None and game.person is not None:
            game.act(game.person, actions.Offer(or_claim=True), read_ns)

    async def game_over(self, result: Result, read_ns: int) -> None:
        if self.games.current is not None:
            self.games.current.report_result(result, read_ns)
            await self.games.close("")

    async def _ask_for_move(self, request: SearchRequest) -> None:
        await self._opponent.start()
        if self.games.is_advice(request):
            await self._advise(request)
            return
        game = await self.games.game_at(request)
        if game.state.outcome is not None:
            if self.gui.request is request:
                await self._play_on(request, game.state.outcome)
            return
        game.note_request(request)
        self.games.write_unfinished(game)
        listener = game.engine_sides[game.state.board.turn]
        await self._searches.find_move(request, listener, offer=game.state.offer_by is not None)
        game.use(self._opponent.engine)

    async def _advise(self, request: SearchRequest) -> None:
        if any(request.position.board.legal_moves):
            await self._searches.find_unrecorded_move(request, request.position)
        else:
            self.gui.refuse("")

    async def _play_on(self, request: SearchRequest, outcome: Outcome) -> None:
        """Answer a request in a game whose record has ended."""
        if any(request.position.board.legal_moves):
            await self._searches.find_unrecorded_move(request, request.position)
        elif outcome.ending in _NO_MOVE_LEFT:
            announce_outcome(self.gui, outcome)
        else:
            self.gui.refuse("")

    def _on_effect(self, side: chess.Color, effect: Effect) -> None:
        """Pass on what the referee has accepted: to the GUI if the engine did it, and otherwise to the engine."""
        game, request = self.games.current, self._searches.request
        if game is None:
            return
        state, engine = game.state, self._opponent.engine
        if effect is Effect.MOVED and request is not None and request.purpose is Purpose.MOVE:
            self._pass_move_on(game, request)
        elif effect is Effect.OFFERED and side in game.engine_sides:
            self.gui.offer_draw()
        elif effect is Effect.OFFERED and request is not None and engine is not None:
            engine.offer_draw()
        if state.outcome is not None and state.outcome.ending is not Ending.ABORTED:
            self._searches.finish()
            self._announce(state.outcome)
            self._nursery.start_soon(self._rest_after, game)

    def _announce(self, outcome: Outcome) -> None:
        """Tell the GUI that the record has ended. A request stays open if the GUI would not accept that ending."""
        request = self.gui.move_request
        if outcome.ending in (*_NO_MOVE_LEFT, Ending.AGREEMENT) or outcome.culprit is not None:
            announce_outcome(self.gui, outcome)
        elif (
            self.gui.protocol == "xboard"
            and outcome.ending in _CLAIMABLE
            and (request is None or gui_may_stop_at(request.position))
        ):
            announce_outcome(self.gui, outcome)
            if request is not None:
                self._nursery.start_soon(self._play_on_if_ignored, request)
        else:
            self.gui.say(f"Game over: {outcome.result} ({outcome.reason}). You may play on, but no more is saved.")

    async def _play_on_if_ignored(self, request: SearchRequest) -> None:
        await trio.sleep(_CLAIM_S)
        async with self._lock:
            if self.games.current is not None and self.gui.reopen(request):
                await self.ask(request)

    async def _rest_after(self, game: CasualGame) -> None:
        """Save an ended game and stop the engine, which may be pondering. A UCI GUI may say nothing for hours."""
        await game.close("")
        async with self._lock:
            if self.games.current is game and self._searches.request is None and game.state.outcome is not None:
                await self._opponent.rest(game.state.outcome.result, game.state.outcome.reason)

    def _pass_move_on(self, game: CasualGame, request: SearchRequest) -> None:
        state, engine = game.state, self._opponent.engine
        position = request.position.after(state.plies[-1].uci)
        self.games.note_answer(game, position)
        self._opponent.played(position)
        self._searches.finish()
        if state.offer_by is not None:
            self.gui.offer_draw()
        goes_on = state.outcome is None
        expected = engine.expected if engine is not None and goes_on else None
        moves = request.position.read(f"{state.plies[-1].uci} {expected or ''}")
        if self.gui.protocol == "uci" and moves[1:] and gui_may_stop_at(position.after(moves[1])):
            del moves[1:]  # The position that the GUI ponders on would pass for the person's last move of the game.
        self.gui.move(moves)
        if goes_on and self.gui.protocol == "xboard" and self._opponent.spec.ponder and game.person is not None:
            self._opponent.ponder(limits_after_move(request))  # A UCI GUI asks for that itself.

    async def _fail(self, request: SearchRequest, error: RunError | EngineError) -> None:
        """Answer a request that the engine could not take up. An engine that has broken down forfeits its game."""
        self._searches.request, game = None, self.games.current
        message = str(error) if isinstance(error, RunError) else f"{self._player.name} {error}"
        if isinstance(error, EngineError) and not isinstance(error, EngineUnfit):
            await self._opponent.close()
            if game is not None and game.state.outcome is None and request.purpose is Purpose.MOVE:
                ending = Ending.DISCONNECT if isinstance(error, EngineGone) else Ending.STALL
                game.act(game.state.board.turn, actions.Forfeit(ending), now_ns())
                return
        self.gui.refuse(message)
