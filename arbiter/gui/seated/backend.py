"""A person's GUI at a seat, where the game belongs to the referee and not to the GUI.

The GUI believes that it plays an engine, and keeps a board of its own that we cannot set. That board may be behind the
game, show the previous game, or have gone another way. So nothing is pushed to the GUI. Whenever either the game or
the GUI's request changes, `_answer` compares the two and tells the GUI the one thing that fits: the opponent's next
move, the result, or why it must wait or cannot go on. Only the person's own next move ever enters the game.
"""

from collections.abc import Sequence

import chess
import trio
from msgspec import Struct

from arbiter.engines.engine_side.events import Purpose, SearchRequest
from arbiter.engines.engine_side.history import History
from arbiter.engines.engine_side.side import CHESS960_OPTION, VARIANT_OPTION, EngineSide
from arbiter.engines.timing import now_ns
from arbiter.engines.transport.stream import Transport
from arbiter.gui.backend import Backend, announce_outcome
from arbiter.gui.connection import GuiConnection
from arbiter.gui.position import common_plies, moves_in_game
from arbiter.gui.seated import messages
from arbiter.play.player import Player, PlayerContext
from arbiter.protocol.options import Option
from arbiter.protocol.xboard.commands import Result
from arbiter.rules import actions
from arbiter.rules.actions import Action, Effect, Refusal
from arbiter.rules.outcome import Ending, Outcome, read_result, side_name

NO_ANALYSIS = "There is no analysis at a seat."
NOT_MOVED_YET = "Your opponent has not moved yet. Ask for the move again."
_NO_TAKEBACK = "Moves cannot be taken back in this game"


class MatchEnd(Struct, frozen=True):
    """The end of a match, with the seat's last game if it had one."""

    message: str
    sans: Sequence[str] = ()
    result: str = "*"
    reason: str = ""

    def concerns(self, position: History) -> bool:
        """Return whether the position belongs to that last game."""
        pairs = list(zip(position.plies, self.sans, strict=False))
        return bool(pairs) and all(shown == played for (_, shown), played in pairs)

    def answer(self, gui: EngineSide, position: History) -> None:
        """Answer a request for a move, with the last game's final move and result if the GUI still lacks them."""
        if not self.concerns(position):
            gui.refuse(self.message)
            return
        if position.ply_count == len(self.sans) - 1:
            gui.move(position.read(self.sans[-1]))
        gui.end(self.result, self.reason)


class SeatedGui(Player, Backend):
    """The `Player` of one seat in one game after another, to which `serve` connects one GUI after another.

    It reads the game, and keeps no record of its own moves, so the person may also move on the seat's page. A GUI that
    is behind the game catches up by playing the same moves.
    """

    is_person = True

    def __init__(self) -> None:
        self._context: PlayerContext | None = None  # The present game.
        self._followed: PlayerContext | None = None  # The game on the GUI's board, which may be over.
        self._connection: GuiConnection | None = None
        self._serving = trio.CancelScope()
        self._ready = trio.Event()
        self._early_move: str | None = None  # It came before the clocks were started.
        self._reached = 0  # How many plies of its game the GUI has shown.
        self._announced: PlayerContext | None = None
        self._clock_compared: PlayerContext | None = None
        self._told_offer_at = -1
        self._told_outcome = self._told_needs = self._told_match_end = False
        self._match_end: MatchEnd | None = None
        self._delay: str | None = None  # Why the game cannot begin yet.

    async def serve(self, transport: Transport) -> None:
        """Talk to a GUI until it quits, the transport is lost, or another is served. The caller closes it."""
        self._serving.cancel()
        self._connection = connection = GuiConnection(transport, self)
        self._announced, self._told_offer_at, self._told_outcome = None, -1, False
        self._told_needs = self._told_match_end = False
        try:
            with trio.CancelScope() as self._serving:
                await connection.run()
        finally:
            if self._connection is connection:
                self._connection = None

    def mark_ready(self) -> None:
        """End `prepare`: the person has said by another way that the clocks may start."""
        self._ready.set()

    def give_up(self) -> None:
        """Forfeit the game, as the person has gone for good."""
        self._report_silence()
        if self._context is not None:
            self._act(actions.Forfeit(Ending.DISCONNECT))

    def end_match(self, match_end: MatchEnd | None) -> None:
        """Tell the GUI that no game will follow. None takes that back, as a match may be resumed."""
        self._match_end, self._told_match_end = match_end, self._told_outcome
        self._answer()

    # As the referee's player

    def sit(self, context: PlayerContext) -> None:
        """Join a game, without waiting for the person to be ready."""
        self._context, self._ready, self._early_move = context, trio.Event(), None
        self._announce()
        self._answer()

    async def prepare(self, context: PlayerContext) -> None:
        """Wait until the GUI asks for a move. If the person has White, that follows the person's first move."""
        if self._context is not context:
            self.sit(context)
        await self._ready.wait()

    def take_turn(self) -> int:
        token, self._early_move = self._early_move, None
        if token is not None:
            self._play(token, now_ns())
        return now_ns()

    def hear(self, side: chess.Color, effect: Effect) -> None:
        context, gui = self._context, self._connected_gui
        if effect is Effect.DECLINED and context is not None and gui is not None and side != context.side:
            gui.say("Your opponent plays on.")
        self._answer()

    def hear_of_delay(self, why: str | None) -> None:
        self._delay = why
        if why is not None and (gui := self._connected_gui) is not None:
            gui.say(why)

    async def drain(self) -> None:
        if self._connection is not None:
            await self._connection.transport.drain()
        self._report_silence()

    async def finish(self, outcome: Outcome) -> None:
        self._answer()
        if self._followed is not self._context and (gui := self._connected_gui) is not None:
            gui.say(f"Game over: {outcome.result} ({outcome.reason})")

    def abandon(self) -> None:
        if self._followed is self._context and self._context is not None and self._context.game.outcome is None:
            self._followed = None  # The game may be resumed, with another `PlayerContext`.
        self._context = self._delay = None

    # As the GUI's backend

    async def options(self) -> Sequence[Option]:
        return (CHESS960_OPTION, VARIANT_OPTION)

    async def get_ready(self) -> None:
        self._announce()

    async def new_game(self) -> None:
        self._followed, self._reached, self._early_move = None, 0, None
        self._announce()

    async def ask(self, request: SearchRequest) -> None:
        if request.purpose is Purpose.ANALYSIS:
            self.gui.refuse(NO_ANALYSIS)
        elif request.purpose is Purpose.MOVE:
            self._announce()
            self._compare_clocks(request)
            self._answer(is_new=True)
            if self._context is None and self.gui.request is request:
                self.gui.say("Waiting for your game to begin.")

    async def show(self, position: History) -> None:
        context = self._context
        if context is None or self._followed not in (None, context):
            self._answer()  # The GUI's game may have ended while the GUI was away.
            if self._match_end is not None and not self._told_outcome and self._match_end.concerns(position):
                self._told_outcome = True
                self.gui.end(self._match_end.result, self._match_end.reason)
            return
        if (moves := moves_in_game(position, context.game)) is None:
            return
        game = context.game
        if len(moves) > game.book_plies and common_plies(moves, game) == len(game.plies):
            if len(moves) == len(game.plies):  # A GUI has come back to its game.
                self._follow(context, len(moves))
            elif len(moves) == len(game.plies) + 1 and game.board.turn == context.side and game.plies:
                self._follow(context, len(moves))
                self._play(moves[-1], now_ns())
            self._answer()

    async def hurry(self) -> None:
        if self.gui.protocol == "uci":  # UCI demands an answer to `stop`, and we invent no move.
            self.gui.refuse(NOT_MOVED_YET)

    async def took_back(self) -> None:
        if self._followed is not None and self._followed.game.outcome is None:
            self.gui.say(f"{_NO_TAKEBACK}. Play the same move again to go on.")

    async def offer_draw(self, read_ns: int) -> None:
        self._act_if_following(actions.Offer(or_claim=True), read_ns)

    async def game_over(self, result: Result, read_ns: int) -> None:
        context = self._context
        if self._followed is None and context is not None and self._announced is context and result.result != "*":
            self._follow(context, 0)  # White may resign before the first move.
        self._act_if_following(actions.Claim(read_result(result.result), reason=result.reason), read_ns)

    @property
    def _connected_gui(self) -> EngineSide | None:
        return None if self._connection is None else self._connection.switch.side

    def _announce(self) -> None:
        """Tell the person, once for each connection, of the game's colours and time, or of the end of the match."""
        context, gui = self._context, self._connected_gui
        if gui is not None and self._match_end is not None and not self._told_match_end:
            self._told_match_end = True
            gui.say(self._match_end.message)
        if context is None or gui is None or self._announced is context:
            return
        self._announced, game = context, context.game
        text = messages.introduction(context)
        if not self._told_needs:  # The rules are the same for all games of a match.
            self._told_needs = True
            text = f"{text} {messages.needs_of_page(gui.protocol, context)}".rstrip()
        if game.plies or context.spec.opening.fen:
            text += f" The position is {game.board.fen()}"
        elif not self._ready.is_set() and gui.request is None:
            text += " Move when you are ready." if context.side else " When you are ready, let the engine move."
        gui.say(text)
        self.hear_of_delay(self._delay)

    def _compare_clocks(self, request: SearchRequest) -> None:
        context = self._context
        if context is None or self._clock_compared is context or request.position.ply_count > 1:
            return
        self._clock_compared = context
        if len(context.game.plies) <= context.game.book_plies + 1 and (
            warning := messages.clock_warning(context, request.limits)
        ):
            self.gui.say(warning)

    def _follow(self, context: PlayerContext, plies: int) -> None:
        """Note that the GUI shows this game, after so many plies. Once it has caught up, the person is ready."""
        if self._followed is not context:
            self._followed, self._told_offer_at, self._told_outcome = context, -1, False
        self._reached = plies
        if context is self._context and plies >= len(context.game.plies):
            self._ready.set()

    def _answer(self, *, is_new: bool = False) -> None:
        """Tell the GUI whatever it can be told by now."""
        gui = self._connected_gui
        if gui is None:
            return
        if gui.move_request is not None:
            self._answer_request(gui, gui.move_request, is_new)
        if (request := gui.move_request) is not None and self._match_end is not None:
            self._match_end.answer(gui, request.position)
        if (context := self._followed) is None or self._reached < len(context.game.plies):
            return
        self._pass_offer_on(gui, context)
        if context.game.outcome is not None and not self._told_outcome:
            self._told_outcome = True
            announce_outcome(gui, context.game.outcome)

    def _answer_request(self, gui: EngineSide, request: SearchRequest, is_new: bool) -> None:
        """Answer a request for a move if that can be done yet. `is_new` says that the request has just arrived."""
        context = self._followed or self._context
        moves = None if context is None else moves_in_game(request.position, context.game)
        if context is not None and context.game.outcome is not None and is_new and self._is_another_game(moves):
            self._followed, self._reached, context = None, 0, self._context
            moves = None if context is None else moves_in_game(request.position, context.game)
        if context is None:
            return
        game = context.game
        if moves is None:
            gui.refuse(messages.wrong_start(context, request.position))
            return
        if game.outcome is None and (fault := _fault(context, moves, request.position.board.turn)):
            gui.refuse(fault)
            return
        if is_new and self._followed is context and len(moves) < self._reached - 1 and game.outcome is None:
            gui.say(f"{_NO_TAKEBACK}. It goes on as before.")
        self._follow(context, len(moves))
        if common_plies(moves, game) == len(moves) < len(game.plies):
            self._reached += 1
            self._pass_offer_on(gui, context)
            gui.move(request.position.read(game.plies[len(moves)].uci))
        elif game.outcome is not None:
            self._told_outcome = True
            announce_outcome(gui, game.outcome)
        elif len(moves) > len(game.plies) and (refusal := self._play(moves[-1], request.read_ns)):
            gui.refuse(refusal.message)

    def _is_another_game(self, moves: Sequence[str] | None) -> bool:
        """Return whether the GUI has left the game that it showed. A UCI GUI need not announce a new game."""
        return moves is None or len(moves) < self._reached - 1

    def _pass_offer_on(self, gui: EngineSide, context: PlayerContext) -> None:
        plies = len(context.game.plies)
        if context.game.offer_by == (not context.side) and self._reached == plies != self._told_offer_at:
            self._told_offer_at = plies
            gui.offer_draw()

    def _play(self, token: str, at_ns: int) -> Refusal | None:
        assert self._context is not None
        game = self._context.game
        answer = self._act(actions.Move(token), at_ns)
        if isinstance(answer, Refusal):
            if answer.reason is not actions.RefusalReason.NOT_STARTED:
                return answer
            self._early_move = token
        elif game.rules.allow_undo:  # No GUI has a "Done".
            self._act(actions.Confirm(), at_ns)
        return None

    def _act(self, action: Action, at_ns: int | None = None) -> Effect | Refusal:
        assert self._context is not None
        return self._context.inbox.act(self._context.side, action, now_ns() if at_ns is None else at_ns)

    def _act_if_following(self, action: Action, at_ns: int) -> None:
        """Act only if the GUI shows the present game, so that an echo of the last result cannot end the next."""
        if self._context is not None and self._followed is self._context and self._context.game.outcome is None:
            answer = self._act(action, at_ns)
            if isinstance(answer, Refusal):
                self.gui.say(f"The game goes on: {answer.message}.")

    def _report_silence(self) -> None:
        """Tell the rule book if a UCI GUI owes a move. Such a GUI keeps a move that ends the game to itself."""
        context = self._context
        if context is None or self._followed is not context:
            return
        if self.gui.protocol == "uci" and self._reached == len(context.game.plies):
            self._act(actions.GuiSilent())


def _fault(context: PlayerContext, moves: Sequence[str], turn: chess.Color) -> str:
    """Say why a GUI cannot have the opponent's move after these moves. The text is empty if it can."""
    game = context.game
    if turn == context.side:
        return f"You play {side_name(context.side)} in this game: give the engine {side_name(not context.side)}"
    agreed = common_plies(moves, game)
    if agreed < min(len(moves), len(game.plies)):
        is_opponents = (game.board.turn == context.side) == ((len(game.plies) - agreed) % 2 == 1)
        if is_opponents and agreed >= game.book_plies:
            return messages.BOOK_HAS_MOVED
        lead = "The opening is set" if agreed < game.book_plies else _NO_TAKEBACK
        return f"{lead}: it went {game.plies[agreed].san}, and stands at {game.board.fen()}"
    if len(moves) > len(game.plies) + 1:
        return messages.BOOK_HAS_MOVED
    return ""
