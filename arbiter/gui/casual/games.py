"""Telling which game a GUI's positions belong to, and opening, closing and saving those games.

A GUI never says that a game begins, who plays which side, or (under UCI) that a move was taken back. It only asks for
moves in positions. So each request is compared with the game under way. If it continues that game, its new moves are
entered. Otherwise that game is closed and saved, and another begins at the request's position.
"""

from contextlib import suppress

import chess
import trio
from msgspec.structs import replace

from arbiter.config.tables.gui import GuiConfig
from arbiter.engines.engine_side.events import SearchRequest
from arbiter.engines.engine_side.history import History
from arbiter.engines.errors import EngineError
from arbiter.engines.timing import now_ns
from arbiter.errors import RunError
from arbiter.formats.pgn.writer import render
from arbiter.gui.backend import Backend
from arbiter.gui.casual.game import CasualGame, OnEffect, OnInfo
from arbiter.gui.casual.inference import MoveInference
from arbiter.gui.casual.opponent import Opponent
from arbiter.gui.position import moves_in_game, opening_fen
from arbiter.gui.settings import UNNAMED_PERSON
from arbiter.gui.unfinished import UnfinishedGame, recover_unfinished
from arbiter.play.record import GameRecord
from arbiter.play.spec import GameKey, GameSpec, Opening, PlayerSpec
from arbiter.rules.notation import position_key
from arbiter.rules.timecontrol import TimeControl


class CasualGames:
    def __init__(
        self,
        backend: Backend,
        config: GuiConfig,
        player: PlayerSpec,
        opponent: Opponent,
        nursery: trio.Nursery,
        on_effect: OnEffect,
        on_info: OnInfo,
    ) -> None:
        self.config, self._backend, self._player, self._opponent = config, backend, player, opponent
        self._nursery, self._on_effect, self._on_info = nursery, on_effect, on_info
        self.current: CasualGame | None = None
        self.name_in_gui = ""
        self.analyse_mode = False
        self._last_game: CasualGame | None = None  # The latest one since the GUI began a new game, even if closed.
        # A GUI that quits after one request from the start of chess, and never spoke of analysis, has begun a game.
        self._sole_game: CasualGame | None = None
        self._unfinished = UnfinishedGame(config.output.pgn)
        self._inference = MoveInference()
        self._count = 0
        recover_unfinished(config.output.pgn)

    def is_advice(self, request: SearchRequest) -> bool:
        """Return whether the GUI will only show the move that it asks for, and not play it.

        ChessX asks in every position, also on the person's turn. Without a clock, such a game is line for line the same
        as its analysis, so neither is recorded. With one, the engine is taken to have the side of the first request.
        If the next position then shows another move in place of the engine's, that side was the person's.
        """
        if not self._backend.gui.is_chessx:
            return False
        if request.limits.own is None:
            return True
        game, shown = self._last_game, request.position
        if game is None or game.person != shown.board.turn:
            return False
        recorded = game.state.board.position()
        if recorded.ply() == shown.board.ply() and position_key(recorded) != shown.key:
            game.worth_saving = False
            return False
        return True

    async def game_at(self, request: SearchRequest) -> CasualGame:
        """Return the game that stands at the request's position: the one under way, or else a new one."""
        before, game = self.current, await self._match(request)
        if game is not before and self._backend.gui.is_chessx:
            game.worth_saving = request.position.board.ply() > 0  # At the start, the move may be for the person.
        elif game is not before:
            game.worth_saving = not self._may_be_analysis(request, game)
            if (
                self._count == 1
                and request.position.first_fen == request.position.variant.start_fen
                and not self.analyse_mode
            ):
                self._sole_game = game
        return game

    def note_answer(self, game: CasualGame, position: History) -> None:
        """Note the opponent's move, which has led to this position."""
        game.note_answer()
        self.write_unfinished(game)
        self._inference.complete(position)

    async def note_analysis(self) -> None:
        if self.current is not None and self.current.searches == 0:
            self._forget_unless_searched()
            await self.close("")

    async def begin_anew(self) -> None:
        await self.close("the GUI began another game")
        self._inference, self._last_game = MoveInference(), None

    async def quit(self) -> None:
        if self.current is not None and self.current is self._sole_game:
            self.current.worth_saving = True
        await self.close("the GUI quit")

    async def show(self, position: History) -> None:
        game = self.current
        if game is None or game.state.outcome is not None or game.state.board.turn != game.person:
            return
        if (new_moves := game.new_moves_in(self._inference.complete(position))) is not None and len(new_moves) == 1:
            game.worth_saving = game.worth_saving or not self.analyse_mode
            game.enter(new_moves, now_ns())
            self.write_unfinished(game)

    async def set_up(self, position: History) -> None:
        """Enter the moves that the GUI has played from its book, if that is how it came to this FEN."""
        position, game = self._inference.complete(position), self.current
        engine_side = not position.board.turn
        if game is None and self._last_game is None and 0 < position.ply_count <= 2:
            with suppress(RunError, EngineError):
                game = await self._open_game(position, {engine_side}, now_ns())
                game.worth_saving = True
        elif game is not None and game.person == position.board.turn:
            game.enter(game.new_moves_in(position) or (), now_ns())
        if game is not None and game.state.outcome is None:
            self.write_unfinished(game)

    async def _match(self, request: SearchRequest) -> CasualGame:
        position, game = self._inference.complete(request.position), self.current
        turn = position.board.turn
        new_moves = None if game is None else game.new_moves_in(position)
        if game is None or new_moves is None:
            is_earlier = game is not None and position.plies and moves_in_game(position, game.state) is not None
            self._forget_unless_searched()
            await self.close("a move was taken back" if is_earlier else "the GUI began another game")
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
        await self.close("the players changed sides")
        return await self._open_game(position, set(chess.COLORS) if plays_itself else {turn}, request.read_ns)

    def _may_be_analysis(self, request: SearchRequest, game: CasualGame) -> bool:
        """Return whether a game's first request may be no more than the analysis of a position.

        UCI has one `go` for both, but analysis has no clock. A GUI that goes through a game in which the engine's
        choices were played looks like a match of the engine with itself, unless it says so or sends bare FENs.
        """
        if self._backend.gui.protocol != "uci" or request.limits.own is not None:
            return False
        return game.person is not None or self.analyse_mode or request.position.ply_count == 0

    def _forget_unless_searched(self) -> None:
        """Drop a game that was opened for a FEN, which now proves not to have come from the GUI's book."""
        if self.current is not None and self.current.searches == 0 and self.current.state.outcome is None:
            self.current.worth_saving = False

    async def _open_game(self, position: History, engine_sides: set[chess.Color], read_ns: int) -> CasualGame:
        config, moves = self.config, [uci for uci, _ in position.plies]
        own_plies = 0  # The person's last move is no book move.
        if len(engine_sides) == 1:
            own_plies = min(len(moves), 1 if position.board.turn in engine_sides else 2)
        name = config.players[0].name
        person = PlayerSpec(name=self.name_in_gui or name if name == UNNAMED_PERSON else name, time=TimeControl())
        white, black = (self._player if side in engine_sides else person for side in chess.COLORS)
        spec = GameSpec(
            white=white,
            black=black,
            key=GameKey(pair=self._count),
            number=self._count + 1,
            opening=Opening(opening_fen(position), tuple(moves[: len(moves) - own_plies])),
            rules=replace(config.rules, variant=position.variant.name),
            adjudication=config.adjudication,
            keep_pv="pv" in config.output.details,
        )
        self._opponent.person = person.name
        await self._opponent.begin_game(config.match.seed + self._count if self._player.seeded else None)
        self._count += 1
        self.current = game = CasualGame(spec, self._opponent, self._on_effect, self._on_info)
        game.worth_saving = False  # It is not written to disk until the caller has seen that it is a game.
        if self._last_game is not None:
            game.inherit(self._last_game)
        self._last_game, self._unfinished = game, UnfinishedGame(config.output.pgn)
        recover_unfinished(config.output.pgn)
        await self._nursery.start(game.run, self._save)
        game.enter(moves[len(moves) - own_plies :], read_ns)
        return game

    async def close(self, reason: str) -> None:
        game, self.current = self.current, None
        if game is not None:
            await game.close(reason)
            assert game.state.outcome is not None
            await self._opponent.rest(game.state.outcome.result, game.state.outcome.reason)

    def write_unfinished(self, game: CasualGame) -> None:
        if (record := game.record_so_far()) is not None:
            self._unfinished.write(render(record, self.config.output))

    def _save(self, record: GameRecord | None) -> None:
        if record is None:
            self._unfinished.close()
            return
        try:
            self._unfinished.finish(record, self.config.output)
        except RunError as error:
            self._backend.gui.say(str(error))
