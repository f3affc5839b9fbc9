"""Casual play: the opponent is an engine of ours, and colour, position and clocks are the GUI's.

A GUI never says that a game begins, who plays which side, or (under UCI) that a move was taken back. It only asks for
moves in positions. So each request is compared with the game under way. If it continues that game, its new moves are
entered. Otherwise that game is closed and saved, and another begins at the request's position. A move reaches the GUI
only after the referee has accepted it. Pondering and analysis belong to no game, and are never saved.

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
from arbiter.engines.spec import Limits
from arbiter.engines.timing import now_ns
from arbiter.engines.uci import UciEngine
from arbiter.errors import RunError
from arbiter.formats.pgn_writer import render
from arbiter.gui.backend import Backend, announce_outcome
from arbiter.gui.casual.game import CasualGame
from arbiter.gui.casual.inference import MoveInference
from arbiter.gui.casual.limits import limits_after_move, limits_now
from arbiter.gui.casual.opponent import Opponent
from arbiter.gui.casual.throttle import InfoThrottle
from arbiter.gui.casual.unfinished import UnfinishedGame, recover_unfinished
from arbiter.gui.casual.unrecorded import UnrecordedSearch
from arbiter.gui.position import gui_may_stop_at, moves_in_game, opening_fen
from arbiter.gui.saving import GameNotSaved, save_game
from arbiter.gui.settings import UNNAMED_PERSON
from arbiter.play.plan import player_specs
from arbiter.play.record import GameRecord
from arbiter.play.spec import GameKey, GameSpec, Opening, PlayerSpec
from arbiter.protocol.options import Option
from arbiter.protocol.search import Info
from arbiter.protocol.text import one_line
from arbiter.protocol.xboard.commands import Result
from arbiter.rules import actions
from arbiter.rules.actions import Effect
from arbiter.rules.outcome import Ending, Outcome
from arbiter.rules.timecontrol import NS_PER_MS, TimeControl

ANALYSE_MODE = Option("UCI_AnalyseMode", "check", "false")
_QUICK_SEARCH = Limits(move_time_ns=20 * NS_PER_MS)
# GUIs send these options to every engine, so the person is not told if the opponent lacks one.
_SENT_UNASKED = ("hash", "threads", "syzygypath", "nalimovpath", "nalimovcache", "ownbook")
_NO_MOVE_LEFT = (Ending.CHECKMATE, Ending.STALEMATE)
# A GUI that checks claims accepts these draws. It would take a claim of any other for false, and forfeit the engine.
_CLAIMABLE = (Ending.REPETITION, Ending.FIFTY_MOVES, Ending.INSUFFICIENT_MATERIAL)
_CLAIM_S = 1.0  # A GUI that has not ended its game this long after a claim ignores claims, as PyChess does.


class CasualBackend(Backend):
    """Plays with the config's second player. `config` may be replaced by one with another name or PGN file.

    The caller holds `lock` during each call.
    """

    def __init__(self, config: GuiConfig, pool: EnginePool, nursery: trio.Nursery, lock: trio.Lock) -> None:
        self.config, self._nursery, self._lock = config, nursery, lock
        self._player = replace(player_specs(config)[1], time=TimeControl())
        assert self._player.engine is not None
        self._opponent = Opponent(self._player.engine, pool, nursery)
        self._throttle = InfoThrottle(nursery, self._report)
        self._game: CasualGame | None = None
        self._last_game: CasualGame | None = None  # The latest one since the GUI began a new game, even if closed.
        # A GUI that quits after one request from the start of chess, and never spoke of analysis, has begun a game.
        self._sole_game: CasualGame | None = None
        self._unfinished = UnfinishedGame(config.output.pgn)
        self._inference = MoveInference()
        self._name_in_gui = ""
        self._analyse_mode = False
        self._games = 0
        self._searched: SearchRequest | None = None  # What the opponent is thinking about.
        self._best_line = ""
        self._ends_with_move = False  # Whether the present search gives a move when it is stopped.
        recover_unfinished(config.output.pgn)

    async def close(self) -> None:
        if self._game is not None and self._game is self._sole_game:
            self._game.worth_saving = True
        await self._close_game("the GUI quit")
        await self._opponent.close()

    async def options(self) -> Sequence[Option]:
        try:
            return await self._opponent.options()
        except (RunError, EngineError):
            # A message now could spoil the GUI's detection of the protocol, so it waits for a request for a move.
            return ()

    async def set_option(self, name: str, value: str | None) -> None:
        if name.lower() == ANALYSE_MODE.name.lower():
            self._analyse_mode = (value or "").lower() == "true"
        elif name.lower() == "uci_opponent":  # Its value is a title, a rating, `human` or `computer`, and the name.
            self._name_in_gui = one_line(" ".join((value or "").split()[3:]))[:MAX_NAME_LENGTH]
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
        await self._close_game("the GUI began another game")
        self._inference, self._last_game = MoveInference(), None

    async def took_back(self) -> None:
        await self._close_game("a move was taken back")

    async def ask(self, request: SearchRequest) -> None:
        self._throttle.clear()
        self._searched = None
        answer = self._ask_for_move if request.purpose is Purpose.MOVE else self._search_outside_game
        try:
            await answer(request)
        except (RunError, EngineError) as error:
            await self._fail(request, error)

    async def show(self, position: History) -> None:
        game = self._game
        if game is None or game.state.outcome is not None or game.state.board.turn != game.person:
            return
        if (new_moves := game.new_moves_in(self._inference.complete(position))) is not None and len(new_moves) == 1:
            game.worth_saving = game.worth_saving or not self._analyse_mode
            game.enter(new_moves, now_ns())
            self._write_unfinished(game)

    async def set_up(self, position: History) -> None:
        """Enter the moves that the GUI has played from its book, if that is how it came to this FEN."""
        position, game = self._inference.complete(position), self._game
        engine_side = not position.board.turn
        if game is None and self._last_game is None and 0 < position.ply_count <= 2:
            with suppress(RunError, EngineError):
                game = await self._open_game(position, {engine_side}, now_ns())
                game.worth_saving = True
        elif game is not None and game.person == position.board.turn:
            game.enter(game.new_moves_in(position) or (), now_ns())
        if game is not None and game.state.outcome is None:
            self._write_unfinished(game)

    async def hurry(self) -> None:
        request, engine = self.gui.request, self._opponent.engine
        if request is None:
            return
        if self._searched is None:
            self.gui.refuse("")
        elif self._ends_with_move and engine is not None:
            engine.move_now()
        else:
            await self._opponent.rest()
            if best := request.position.read(self._best_line)[:1]:
                self._end_outside_search(best[0].uci())
                return
            try:  # The engine has not had time to name a move, so it gets a moment to find one.
                self._ends_with_move = True
                await self._opponent.find_move(
                    request.position, _QUICK_SEARCH, UnrecordedSearch(self._on_info, self._end_outside_search)
                )
            except (RunError, EngineError) as error:
                await self._fail(request, error)

    async def cancel(self) -> None:
        self._searched = None
        self._throttle.clear()
        await self._opponent.rest()

    async def offer_draw(self, read_ns: int) -> None:
        if (game := self._game) is not None and game.person is not None:
            game.act(game.person, actions.Offer(or_claim=True), read_ns)

    async def game_over(self, result: Result, read_ns: int) -> None:
        if self._game is not None:
            self._game.report_result(result, read_ns)
            await self._close_game("")

    # Games

    async def _ask_for_move(self, request: SearchRequest) -> None:
        await self._opponent.start()
        before, game = self._game, await self._game_at(request)
        if game is not before:
            game.worth_saving = not self._may_be_analysis(request, game)
            if self._games == 1 and request.position.first_fen == chess.STARTING_FEN and not self._analyse_mode:
                self._sole_game = game
        if game.state.outcome is not None:
            if self.gui.request is request:
                await self._play_on(request, game.state.outcome)
            return
        game.note_request(request)
        self._write_unfinished(game)
        self._searched, self._ends_with_move = request, True
        listener = game.engine_sides[game.state.board.turn]
        await self._opponent.find_move(
            request.position, limits_now(request), listener, offer=game.state.offer_by is not None
        )
        game.use(self._opponent.engine)

    async def _play_on(self, request: SearchRequest, outcome: Outcome) -> None:
        """Answer a request in a game whose record has ended."""
        if any(request.position.board.legal_moves):
            await self._find_unrecorded_move(request, request.position)
        elif outcome.ending in _NO_MOVE_LEFT:
            announce_outcome(self.gui, outcome)
        else:
            self.gui.refuse("")

    async def _game_at(self, request: SearchRequest) -> CasualGame:
        """Return the game that stands at the request's position: the one under way, or else a new one."""
        position, game = self._inference.complete(request.position), self._game
        turn = position.board.turn
        new_moves = None if game is None else game.new_moves_in(position)
        if game is None or new_moves is None:
            is_earlier = game is not None and position.plies and moves_in_game(position, game.state) is not None
            self._forget_unless_searched()
            await self._close_game("a move was taken back" if is_earlier else "the GUI began another game")
            return await self._open_game(position, {turn}, request.read_ns)
        if game.state.outcome is not None or (turn in game.engine_sides and not (new_moves and game.person is None)):
            if new_moves and game.state.outcome is None:
                game.worth_saving = True  # The person has answered a move, so this is no analysis.
            game.enter(new_moves, request.read_ns)
            return game
        # The GUI has given the engine another side. If nobody has moved since the engine's own move, it now has both.
        # Such a match of the engine with itself begins as a game of a move or two, which is not worth saving.
        plays_itself = not new_moves and game.searches > 0
        if plays_itself and len(game.state.plies) - game.state.book_plies <= 2:
            game.worth_saving = False
        self._forget_unless_searched()
        await self._close_game("the players changed sides")
        return await self._open_game(position, set(chess.COLORS) if plays_itself else {turn}, request.read_ns)

    def _may_be_analysis(self, request: SearchRequest, game: CasualGame) -> bool:
        """Return whether a game's first request may be no more than the analysis of a position.

        UCI has one `go` for both, but analysis has no clock. A GUI that goes through a game in which the engine's
        choices were played looks like a match of the engine with itself, unless it says so or sends bare FENs.
        """
        if self.gui.protocol != "uci" or request.limits.own is not None:
            return False
        return game.person is not None or self._analyse_mode or request.position.ply_count == 0

    def _forget_unless_searched(self) -> None:
        """Drop a game that was opened for a FEN, which now proves not to have come from the GUI's book."""
        if self._game is not None and self._game.searches == 0 and self._game.state.outcome is None:
            self._game.worth_saving = False

    async def _open_game(self, position: History, engine_sides: set[chess.Color], read_ns: int) -> CasualGame:
        config, moves = self.config, [uci for uci, _ in position.plies]
        own_plies = 0  # The person's last move is no book move.
        if len(engine_sides) == 1:
            own_plies = min(len(moves), 1 if position.board.turn in engine_sides else 2)
        name = config.players[0].name
        person = PlayerSpec(name=self._name_in_gui or name if name == UNNAMED_PERSON else name, time=TimeControl())
        white, black = (self._player if side in engine_sides else person for side in chess.COLORS)
        spec = GameSpec(
            white=white,
            black=black,
            key=GameKey(pair=self._games),
            number=self._games + 1,
            opening=Opening(opening_fen(position), tuple(moves[: len(moves) - own_plies])),
            rules=replace(config.rules, variant=position.variant.name),
            adjudication=config.adjudication,
            keep_pv="pv" in config.output.details,
        )
        self._opponent.person = person.name
        await self._opponent.begin_game(config.match.seed + self._games if self._player.seeded else None)
        self._games += 1
        self._game = game = CasualGame(spec, self._opponent, self._on_effect, self._on_info)
        game.worth_saving = False  # It is not written to disk until the caller has seen that it is a game.
        if self._last_game is not None:
            game.inherit(self._last_game)
        self._last_game, self._unfinished = game, UnfinishedGame(config.output.pgn)
        recover_unfinished(config.output.pgn)
        await self._nursery.start(game.run, self._save)
        game.enter(moves[len(moves) - own_plies :], read_ns)
        return game

    async def _close_game(self, reason: str) -> None:
        game, self._game = self._game, None
        if game is not None:
            await game.close(reason)
            assert game.state.outcome is not None
            await self._opponent.rest(game.state.outcome.result, game.state.outcome.reason)

    def _write_unfinished(self, game: CasualGame) -> None:
        if (record := game.record_so_far()) is not None:
            self._unfinished.write(render(record, self.config.output))

    def _save(self, record: GameRecord | None) -> None:
        try:
            if record is not None:
                save_game(record, self.config.output)
        except RunError as error:
            self._unfinished.close(keep=isinstance(error, GameNotSaved))
            self.gui.say(str(error))
        self._unfinished.close()

    def _on_effect(self, side: chess.Color, effect: Effect) -> None:
        """Pass on what the referee has accepted: to the GUI if the engine did it, and otherwise to the engine."""
        game, request = self._game, self._searched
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
            self._throttle.flush()
            self._searched = None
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
            if self._game is not None and self.gui.reopen(request):
                await self.ask(request)

    async def _rest_after(self, game: CasualGame) -> None:
        """Save an ended game and stop the engine, which may be pondering. A UCI GUI may say nothing for hours."""
        await game.close("")
        async with self._lock:
            if self._game is game and self._searched is None and game.state.outcome is not None:
                await self._opponent.rest(game.state.outcome.result, game.state.outcome.reason)

    def _pass_move_on(self, game: CasualGame, request: SearchRequest) -> None:
        state, engine, self._searched = game.state, self._opponent.engine, None
        game.note_answer()
        self._write_unfinished(game)
        position = request.position.after(state.plies[-1].uci)
        self._opponent.played(position)
        self._inference.complete(position)
        self._throttle.flush()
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
        self._searched, game = None, self._game
        message = str(error) if isinstance(error, RunError) else f"{self._player.name} {error}"
        if isinstance(error, EngineError) and not isinstance(error, EngineUnfit):
            await self._opponent.close()
            if game is not None and game.state.outcome is None and request.purpose is Purpose.MOVE:
                ending = Ending.DISCONNECT if isinstance(error, EngineGone) else Ending.STALL
                game.act(game.state.board.turn, actions.Forfeit(ending), now_ns())
                return
        self.gui.refuse(message)

    # Searches outside a game

    async def _search_outside_game(self, request: SearchRequest) -> None:
        if request.purpose is Purpose.ANALYSIS and self._game is not None and self._game.searches == 0:
            self._forget_unless_searched()
            await self._close_game("")
        if not any(request.position.board.legal_moves):
            self.gui.refuse("")
            return
        self._searched, self._best_line, self._ends_with_move = request, "", False
        if request.purpose is Purpose.PONDER and self._opponent.ponder(request.limits, request.position):
            return
        await self._opponent.analyse(
            request.position, request.limits, UnrecordedSearch(self._on_info, self._end_outside_search)
        )
        self._ends_with_move = isinstance(self._opponent.engine, UciEngine)

    async def _find_unrecorded_move(self, request: SearchRequest, position: History) -> None:
        def on_decline() -> None:
            self._nursery.start_soon(self._ask_without_history, request, position)

        self._searched, self._ends_with_move = request, True
        listener = UnrecordedSearch(self._on_info, self._end_outside_search, on_decline)
        await self._opponent.find_move(position, limits_now(request), listener)

    async def _ask_without_history(self, request: SearchRequest, declined: History) -> None:
        """Ask again an XBoard opponent that claims a draw in place of a move, hiding the moves that justify it."""
        async with self._lock:
            if self._searched is not request or self.gui.request is not request:
                return
            if declined is not request.position:
                await self._fail(request, RunError(f"{self._player.name} will not play on"))
                return
            board = declined.board.copy(stack=False)
            board.halfmove_clock = 0
            try:
                await self._find_unrecorded_move(request, History(board))
            except (RunError, EngineError) as error:
                await self._fail(request, error)

    def _end_outside_search(self, token: str | None) -> None:
        request, self._searched = self._searched, None
        self._throttle.flush()
        if request is None:
            return
        if token is None:
            self.gui.refuse(f"{self._player.name} has exited")
        elif (moves := request.position.read(token)[:1]) or request.purpose is not Purpose.MOVE:
            self.gui.move(moves)
        else:
            self.gui.refuse(f"{self._player.name} has no legal move to offer")

    def _report(self, info: Info) -> None:
        if self.gui.request is not None:
            self.gui.report(info, self.gui.request.position.read(info.pv))

    def _on_info(self, info: Info) -> None:
        if (request := self._searched) is None:
            return
        if info.pv and info.multipv <= 1:
            self._best_line = info.pv
        if info.score is not None and self._opponent.spec.white_pov and not request.position.board.turn:
            info.score = -info.score
        self._throttle.put(info)
