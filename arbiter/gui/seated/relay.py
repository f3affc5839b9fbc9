"""Carrying a GUI's game to its seat at a daemon, over one connection after another.

The GUI's handshake is answered here, and each request goes out with its whole position. So a connection holds nothing
that the next cannot be told, even by a daemon that has just been restarted.

An answer may cross with the withdrawal of its request, and must then be dropped. Under UCI the relay counts such
answers. Under XBoard it sends a `ping` with each change, and takes no move until the last `pong` has come.
"""

from collections.abc import Sequence
from itertools import zip_longest

import chess
import trio
from msgspec.structs import replace

from arbiter.engines.engine_side.events import Purpose, SearchRequest
from arbiter.engines.engine_side.history import History
from arbiter.engines.engine_side.side import CHESS960_OPTION, VARIANT_OPTION
from arbiter.engines.spec import GameSetup, Limits
from arbiter.engines.transport.lines import LineConnection
from arbiter.engines.transport.stream import StreamTransport
from arbiter.engines.uci import go_line
from arbiter.engines.xboard.setup import control_lines, position_lines
from arbiter.errors import InputError
from arbiter.gui.backend import Backend
from arbiter.gui.seated.backend import NO_ANALYSIS, NOT_MOVED_YET
from arbiter.gui.seated.seat_client import take_seat
from arbiter.protocol import ProtocolName
from arbiter.protocol.options import Option
from arbiter.protocol.search import Info
from arbiter.protocol.seat import MATCH_OVER, Refused, SeatLink, parse_answer
from arbiter.protocol.uci import commands as uci
from arbiter.protocol.uci import replies as uci_replies
from arbiter.protocol.xboard import commands as xboard
from arbiter.protocol.xboard import replies as xboard_replies
from arbiter.rules.outcome import Ending, Outcome
from arbiter.rules.timecontrol import NS_PER_S
from arbiter.rules.variant import VARIANTS

_FIRST_RETRY_S = 0.1
_LAST_RETRY_S = 2.0
_QUIT_S = 1.0
_MOST_UNSENT = 100
_MOST_UNANSWERED = 2
_NO_MORE_MOVES = (
    "There is no move to give. Stop the game in this GUI: the page at your seat's link shows how it stands."
)
# A seat reads positions and moves in this way.
_SEAT_FEATURES = {"setboard": "1", "san": "0", "usermove": "0", "myname": "", "variants": ",".join(VARIANTS)}


class RelayBackend(Backend):
    def __init__(self, link: SeatLink, nursery: trio.Nursery) -> None:
        self._link, self._nursery = link, nursery
        self._protocol: ProtocolName | None = None
        self._reconnecting = trio.CancelScope()
        self._connection: LineConnection | None = None
        self._refusal: str | None = None  # Why no connection will be tried again.
        self._closed_with: Refused | None = None  # Why the daemon hangs up, if it means to.
        self._unsent: list[str] = []  # What the person did while there was no connection.
        self._position: History | None = None  # The latest position of the game under way.
        self._was_seated = self._leaving = False
        self._left = trio.Event()
        self._pings = self._last_pong = self._game_ping = 0
        self._unanswered = 0  # So many UCI requests in a row, in one game of the GUI, have had no move.
        self._stale_moves = 0  # So many UCI answers are still to come for requests that were withdrawn.

    async def close(self) -> None:
        """Leave the seat, after a moment for the last lines to arrive. A resignation often comes just before."""
        if self._protocol is not None and self._refusal is None and (self._connection is not None or self._unsent):
            self._leaving = True
            self._tell("quit")
            with trio.move_on_after(_QUIT_S):
                await self._left.wait()
        self._reconnecting.cancel()

    async def options(self) -> Sequence[Option]:
        return (CHESS960_OPTION, VARIANT_OPTION)  # The GUI asks before the seat's game is known.

    async def get_ready(self) -> None:
        """Connect to the daemon. That has to wait until now, when the GUI has settled on a protocol."""
        if self._protocol != self.gui.protocol and self._closed_with is None:
            self._reconnecting.cancel()
            self._protocol, self._reconnecting = self.gui.protocol, trio.CancelScope()
            self._connection, self._unsent = None, []
            self._nursery.start_soon(self._stay_connected, self._protocol, self._reconnecting)

    async def new_game(self) -> None:
        await self._connect_again()
        self._position, self._unanswered = None, 0
        if self._protocol == "uci":
            self._tell("ucinewgame")
        else:
            self._tell(f"new\n{self._ping()}")
            self._game_ping = self._pings

    async def ask(self, request: SearchRequest) -> None:
        if self.gui.protocol == "uci" and request.purpose is Purpose.MOVE:
            same = self._position is None or request.position.board.board_fen() == self._position.board.board_fen()
            self._unanswered = self._unanswered + 1 if same else 1
            if self._unanswered > _MOST_UNANSWERED:
                # UCI cannot end a game, and Scid answers each `bestmove 0000` with another `go`. So this one waits.
                self.gui.say(_NO_MORE_MOVES)
                return
        await self._connect_again()
        if request.purpose is Purpose.ANALYSIS:
            self.gui.refuse(NO_ANALYSIS)
        elif self._refusal is not None:
            self.gui.refuse(self._refusal)
        elif request.purpose is Purpose.MOVE:
            self._position = request.position
            self._send_position()

    async def show(self, position: History) -> None:
        if self._position is not None and self._position.plies != position.plies:
            self._position = position
            self._tell(self._position_lines(position, ask=False))

    async def hurry(self) -> None:
        if self.gui.protocol == "uci":
            was_sent, self._unanswered = self._unanswered <= _MOST_UNANSWERED, 0
            if self._connection is not None and self.gui.move_request and was_sent:
                self._stale_moves += 1
                self._connection.send("stop")
            self.gui.refuse("" if self._connection is not None else NOT_MOVED_YET)

    async def cancel(self) -> None:
        if self._connection is not None and self._protocol == "xboard":
            self._connection.send(f"force\n{self._ping()}")

    async def took_back(self) -> None:
        if self._connection is not None:
            self._connection.send("undo")

    async def offer_draw(self, read_ns: int) -> None:
        self._tell_of_game("draw")

    async def game_over(self, result: xboard.Result, read_ns: int) -> None:
        self._tell_of_game(xboard.Result(result.result[:10], result.reason[:200]).line())

    async def _connect_again(self) -> None:
        """Connect even if the daemon has sent this GUI away, because the person now wants to play in it."""
        if self._protocol is None:
            self._closed_with = None
        await self.get_ready()

    async def _stay_connected(self, protocol: ProtocolName, scope: trio.CancelScope) -> None:
        retry_s, complained = _FIRST_RETRY_S, False
        with scope:
            while True:
                try:
                    stream = await take_seat(self._link, "gui", protocol)
                except InputError as error:
                    self._refusal = f"No game: {error}"
                    if self.gui.move_request or not self._was_seated:
                        self.gui.refuse(self._refusal)
                    return
                except OSError as error:
                    if not complained:
                        self.gui.say(f"Cannot reach {self._link.origin} ({error.strerror or error}). Trying again.")
                    complained = True
                else:
                    began_s, complained, self._was_seated = trio.current_time(), False, True
                    await self._use_connection(stream, protocol)
                    if self._leaving:
                        self._left.set()
                        return
                    if self._closed_with is not None:  # Coming straight back would push another GUI off the seat.
                        if self.gui.move_request or self._closed_with.status != MATCH_OVER:
                            self.gui.refuse(f"The daemon has closed this connection: {self._closed_with.message}")
                        self._protocol = None
                        return
                    if trio.current_time() - began_s > _LAST_RETRY_S:
                        retry_s = _FIRST_RETRY_S
                await trio.sleep(retry_s)
                retry_s = min(2 * retry_s, _LAST_RETRY_S)

    async def _use_connection(self, stream: trio.abc.Stream, protocol: ProtocolName) -> None:
        async with stream, trio.open_nursery() as nursery:
            connection = LineConnection(StreamTransport(nursery, stream, stream), nursery)
            connection.on_lines = lambda lines, _read_ns: self._hear(lines)
            connection.on_loss = lambda _cause: nursery.cancel_scope.cancel()
            self._connection, self._stale_moves, unsent, self._unsent = connection, 0, self._unsent, []
            connection.send("\n".join(["uci\nisready" if protocol == "uci" else "xboard\nprotover 2", *unsent]))
            if protocol == "xboard":
                connection.send(self._ping())
            self._send_position()
        if self._connection is connection:
            self._connection = None

    def _ping(self) -> str:
        """Return the next `ping`. Until it is answered, whatever arrives belongs to an earlier position."""
        self._pings += 1
        return f"ping {self._pings}"

    def _tell(self, lines: str) -> None:
        if self._connection is not None:
            self._connection.send(lines)
        else:
            self._unsent = [*self._unsent[-_MOST_UNSENT:], lines]

    def _tell_of_game(self, line: str) -> None:
        if self._position is not None and self._connection is None:
            self._tell(self._position_lines(self._position, ask=False))
        self._tell(line)

    def _send_position(self) -> None:
        if self._connection is not None and self._position is not None and self._unanswered <= _MOST_UNANSWERED:
            self._connection.send(self._position_lines(self._position, ask=self.gui.move_request is not None))

    def _position_lines(self, position: History, *, ask: bool) -> str:
        """Write a position, and with `ask` the open request. The daemon compares its clock with the game's."""
        clock = self.gui.request.limits.own if self.gui.request is not None else None
        # A request without any limit would be taken for analysis.
        limits = Limits(move_time_ns=NS_PER_S) if clock is None else Limits(own=clock)
        if self._protocol == "uci":
            variant = position.variant.name if position.variant.own_rules else VARIANT_OPTION.default
            lines = [
                uci.SetOption(VARIANT_OPTION.name, variant).line(),
                uci.SetOption(CHESS960_OPTION.name, str(position.variant.shuffled_start).lower()).line(),
                uci.Position(position.first_fen, tuple(move for move, _ in position.plies)).line(),
            ]
            return "\n".join([*lines, go_line(limits, position.board.turn)] if ask else lines)
        if clock is not None:  # `level` takes the time that is left, to the nearest second.
            limits.own = replace(clock, base_ns=round(clock.remaining_ns, -9))
        setup = GameSetup(limits=Limits(), fen=position.first_fen, moves=position.plies, variant=position.variant)
        lines = ["force", self._ping(), f"variant {position.variant.xboard_name}"]
        lines += position_lines(_SEAT_FEATURES, setup, chess.Board.fen, letter_castling=False)
        return "\n".join([*lines, *control_lines(_SEAT_FEATURES, limits), "go"] if ask else [*lines, "playother"])

    def _hear(self, lines: Sequence[str]) -> None:
        for line, following in zip_longest(lines, lines[1:], fillvalue=""):
            if line == xboard_replies.OfferDraw().line() and following.startswith("1/2-1/2"):
                continue  # The two lines are one agreement, which each GUI is told of in its own way.
            if isinstance(answer := parse_answer(line), Refused):
                self._closed_with = answer
            elif self._protocol == "uci":
                self._hear_uci(uci_replies.parse(line))
            else:
                self._hear_xboard(xboard_replies.parse(line))

    def _hear_uci(self, reply: uci_replies.Reply | None) -> None:
        match reply:
            case Info(string=text) if text:
                self.gui.say(text)
            case uci_replies.BestMove() if self._stale_moves:
                self._stale_moves -= 1
            case uci_replies.BestMove(token):
                self._pass_move_on(token)

    def _hear_xboard(self, reply: xboard_replies.Reply | None) -> None:
        is_current = self._last_pong == self._pings
        match reply:
            case xboard_replies.Pong(number):
                self._last_pong = number
            case xboard_replies.Move(token) if is_current:
                self._pass_move_on(token)
            case xboard_replies.Tell("tellusererror", text) if is_current:
                self.gui.refuse(text)
            case xboard_replies.Tell(_, text):
                self.gui.say(text)
            case xboard_replies.OfferDraw() if self._last_pong >= self._game_ping:
                self.gui.offer_draw()
            case xboard_replies.Claim(result, reason) if self._last_pong >= self._game_ping:
                self._position = None
                if result == "*":  # The daemon has already sent the reason as a message.
                    self.gui.refuse("")
                elif reason == Outcome(Ending.AGREEMENT).reason:
                    self.gui.agree_draw(reason)
                else:
                    self.gui.end(result, reason)

    def _pass_move_on(self, token: str) -> None:
        if (request := self.gui.move_request) is not None:
            if moves := request.position.read(token)[:1]:
                self._position, self._unanswered = request.position.after(moves[0]), 0
            self.gui.move(moves)
