"""What plays against a GUI, or carries its game to where it is played."""

from collections.abc import Iterable, Sequence

import trio

from arbiter.engines.engine_side import events
from arbiter.engines.engine_side.events import Event, Notice, SearchRequest
from arbiter.engines.engine_side.history import History
from arbiter.engines.engine_side.side import EngineSide
from arbiter.gui.position import gui_may_stop_at
from arbiter.protocol.options import Option
from arbiter.protocol.xboard.commands import Result
from arbiter.rules.outcome import Ending, Outcome

_GRACE_S = 0.5  # A search gets this long to finish when more work is waiting, as in a piped script.
_HURRY_S = 2.0


class Backend:
    """`handle` calls one method for each event of the GUI, whose next line waits for it. Subclasses fill those in."""

    gui: EngineSide  # The backend answers through it. It is set before the first event.

    async def handle_all(self, stream: Iterable[Event]) -> None:
        for event in stream:
            await self.handle(event)

    async def handle(self, event: Event) -> None:
        match event:
            case Notice.HANDSHAKE:
                self.gui.introduce("Chess Arbiter", await self.options())
            case Notice.READY_CHECK:
                await self.get_ready()
            case Notice.NEW_GAME:
                await self.new_game()
            case Notice.TAKEN_BACK:
                await self.took_back()
            case Notice.MOVE_NOW:
                await self.hurry()
            case Notice.FINISH_SEARCH:
                await self._finish_search()
            case SearchRequest():
                await self.ask(event)
            case events.CancelSearch(was_requested=True):
                await self.cancel()
            case events.OptionChange(name, value):
                await self.set_option(name, value)
            case events.PositionShown(position, final) if final or gui_may_stop_at(position):
                await self.show(position)
            case events.PositionSet(position):
                await self.set_up(position)
            case events.DrawOffer(read_ns):
                await self.offer_draw(read_ns)
            case events.GameOver(result, read_ns):
                await self.game_over(result, read_ns)
                await self.cancel()
            case events.HintRequest(_, expected) if expected is not None:
                self.gui.hint(expected)
            case events.BadMove(token, reason):
                self.gui.reject_move(token, reason)
            case events.BadPosition(reason, token):
                self.gui.say(f"{token} is illegal: {reason}" if token else f"The position is refused: {reason}")
            case events.Replaying(position):  # In a daemon, other games share the loop.
                _ = position.plies  # This writes the SAN a few moves at a time, and not all at the end.
                await trio.lowlevel.checkpoint()

    async def close(self) -> None: ...

    async def options(self) -> Sequence[Option]:
        """List the options for the GUI, under their UCI names."""
        return ()

    async def set_option(self, name: str, value: str | None) -> None:
        """Set an option. A value of None presses a button."""

    async def get_ready(self) -> None:
        """Do slow preparations now, while the GUI waits off the clock."""

    async def new_game(self) -> None: ...

    async def ask(self, request: SearchRequest) -> None:
        """Answer a request, now or later, with `gui.move`, `gui.refuse` or `gui.end`."""

    async def show(self, position: History) -> None:
        """Look at the GUI's board, where the person may have made a move to which no answer is wanted."""

    async def set_up(self, position: History) -> None:
        """Look at a position that the GUI has sent as a FEN."""

    async def hurry(self) -> None:
        """Answer the open request at once."""

    async def cancel(self) -> None:
        """Stop thinking, without an answer."""

    async def took_back(self) -> None:
        """Note that the person has taken a move back."""

    async def offer_draw(self, read_ns: int) -> None: ...

    async def game_over(self, result: Result, read_ns: int) -> None:
        """Note that the GUI has ended its game."""

    async def _finish_search(self) -> None:
        """Wait a moment for the answer, then hurry it, and in the end answer without a move."""
        if self.gui.move_request is not None:
            await self._wait_for_answer(_GRACE_S)
        if self.gui.request is not None:
            await self.hurry()
            await self._wait_for_answer(_HURRY_S)
        if self.gui.request is not None:
            self.gui.refuse("")
            await self.cancel()

    async def _wait_for_answer(self, within_s: float) -> None:
        answered = trio.Event()
        self.gui.on_answer = answered.set
        if self.gui.request is not None:
            with trio.move_on_after(within_s):
                await answered.wait()


def announce_outcome(gui: EngineSide, outcome: Outcome) -> None:
    if outcome.ending is Ending.AGREEMENT:
        gui.agree_draw(outcome.reason)
    else:
        gui.end(outcome.result, outcome.reason)
