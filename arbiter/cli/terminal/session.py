"""The person's commands, and the loop that shows what comes of them."""

import os
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress

import trio

from arbiter.cli.terminal.screen import Screen
from arbiter.cli.terminal.seat import TerminalSeat
from arbiter.config.parsing.problems import shown
from arbiter.protocol.text import BYTE_ORDER_MARK, LineSplitter
from arbiter.server.seats.actions import ACTION_NAMES
from arbiter.server.seats.view import SeatView

_SYNONYMS = {"draw": "offer", "exit": "quit", "?": "help"}
_HELP = (
    "Moves: e4, Nf3, O-O, e8=Q, or e2e4, e7e8q",
    "In crazyhouse, a drop: N@f3, P@e4. In antichess, also e8=K",
    "Draws: offer, accept, decline, claim, claim MOVE",
    "Where moves wait to be confirmed: done, undo",
    "Also: resign, board, fen, quit",
)
_LONGEST_LINE_BYTES = 1024
_MOST_LETTERS_IN_MOVE = 3  # A move without a digit is castling, which may be typed as OOO.


async def play_at(seat: TerminalSeat) -> None:
    """Let the person play until the last game is over or the person leaves."""
    typed = os.isatty(0)
    session = _Session(seat, Screen(typed=typed), typed)
    try:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(session.screen.tick)
            nursery.start_soon(session.follow)
            nursery.start_soon(session.obey_input, nursery.cancel_scope)
            await seat.run()
            nursery.cancel_scope.cancel()
    finally:
        session.refresh()
        session.screen.drop_prompt()


class _Session:
    """Reads commands and keeps the screen current.

    Lines from a pipe all arrive at once, so a piped move or answer to an offer waits for the person's turn.
    """

    def __init__(self, seat: TerminalSeat, screen: Screen, typed: bool) -> None:
        self._seat, self.screen, self._typed = seat, screen, typed

    async def follow(self) -> None:
        self.screen.say("Type `help` for the commands." if self._seat.lobby_help else "Type a move, or `help`.")
        while True:
            self.refresh()
            await self._seat.changes.after(self._seat.changes.count)

    def refresh(self) -> None:
        notes, self._seat.notes = self._seat.notes, []
        view, seen_s = self._seat.view, self._seat.seen_s
        if view.outcome is not None:  # The result comes before the note that the game was saved.
            self.screen.show(view, seen_s)
        for note in notes:
            self.screen.say(note)
        self.screen.show(view, seen_s)
        if (watched := self._seat.watched) is not None:
            self._seat.watched = None
            self.screen.show_watched(watched)
        self.screen.prompt()

    async def obey_input(self, scope: trio.CancelScope) -> None:
        await self._until(lambda view: view.game or self._typed or self._seat.lobby_help)
        async with aclosing(_input_lines()) as lines:
            async for line in lines:
                self.screen.entered()
                if not await self._obey(line.lstrip(BYTE_ORDER_MARK).strip()):
                    break
                self.refresh()
            else:
                if not self._typed:  # Show the reply to the last move.
                    await self._until(lambda view: view.is_own_turn or view.phase != "playing")
        scope.cancel()

    async def _obey(self, line: str) -> bool:
        """Carry out one line, and return whether to go on."""
        first, *rest = line.split() or [""]
        word = _SYNONYMS.get(first.lower(), first.lower())
        if (answer := await self._seat.command(word, rest)) is not None:
            self.refresh()
            for text in answer:
                self.screen.say(text)
            return True
        match word:
            case "quit":
                return False
            case "help":
                for text in _HELP + self._seat.lobby_help:
                    self.screen.say(text)
            case "" | "board":
                self.screen.draw()
            case "fen":
                self.screen.say(self._seat.view.fen)
            case _ if word in ACTION_NAMES and word != "move":
                await self._act(word, rest[0] if rest and word == "claim" else None)
            case _ if word.isalpha() and len(word) > _MOST_LETTERS_IN_MOVE:
                self.screen.say(f"Refused: {shown(first)} is neither a move nor a command; `help` lists them.")
            case _:
                await self._act("move", "".join([first, *rest]).lstrip("0123456789.") if "." in first else line)
        return True

    async def _act(self, action: str, move: str | None) -> None:
        seat = self._seat
        if not self._typed:
            await self._until(lambda view: view.phase != "idle" and view.outcome is None)
            if seat.view.phase == "waiting" and not seat.view.ready:
                await seat.act("ready")
            if action == "ready":
                return
            await self._until(lambda view: view.phase == "playing")
            if action in ("move", "accept", "decline"):
                await self._until(lambda view: view.is_own_turn or view.outcome is not None)
            self.refresh()
        if not seat.view.game:
            lobby = "You have no game, and that is no command of the lobby; `help` lists them."
            self.screen.say(lobby if seat.lobby_help else "The game has not begun yet.")
        elif (refusal := await seat.act(action, move)) is not None:
            self.screen.say(f"Refused: {refusal}.")

    async def _until(self, condition: Callable[[SeatView], object]) -> None:
        await self._seat.changes.until(lambda: condition(self._seat.view))


async def _input_lines() -> AsyncGenerator[str, None]:
    """Give the lines of standard input.

    A thread reads them, since Windows cannot wait on a console. It bypasses `sys.stdin`, so it holds no lock at exit.
    """
    splitter = LineSplitter(_LONGEST_LINE_BYTES)
    with suppress(OSError):  # Input that cannot be read has ended.
        while chunk := await trio.to_thread.run_sync(os.read, 0, _LONGEST_LINE_BYTES, abandon_on_cancel=True):
            for line in splitter.feed(chunk):
                await trio.lowlevel.checkpoint()  # The game goes on between two lines that arrived together.
                yield line
    if last := splitter.rest():
        yield last
