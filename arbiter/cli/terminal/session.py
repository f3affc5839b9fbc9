"""The person's commands, and the loop that shows what comes of them."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress

import trio

from arbiter.cli.terminal.screen import Screen
from arbiter.cli.terminal.seat import TerminalSeat, View
from arbiter.protocol.text import BYTE_ORDER_MARK, LineSplitter

_ACTIONS = ("offer", "accept", "decline", "claim", "resign", "undo", "done", "ready")
_SYNONYMS = {"draw": "offer", "exit": "quit", "?": "help"}
_HELP = (
    "Moves: e4, Nf3, O-O, e8=Q, or e2e4, e7e8q",
    "Draws: offer, accept, decline, claim, claim MOVE",
    "Where moves wait to be confirmed: done, undo",
    "Also: resign, board, fen, quit",
)
_LONGEST_LINE_BYTES = 1024


async def play_at(table: TerminalSeat) -> None:
    """Until the last game is over or the person leaves."""
    typed = os.isatty(0)
    session = _Session(table, Screen(typed=typed), typed)
    try:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(session.screen.tick)
            nursery.start_soon(session.follow)
            nursery.start_soon(session.obey_input, nursery.cancel_scope)
            await table.run()
            nursery.cancel_scope.cancel()
    finally:
        session.refresh()
        session.screen.close()


class _Session:
    """Piped lines come too early, so a move or an answer waits for its turn, and what follows waits too."""

    def __init__(self, table: TerminalSeat, screen: Screen, typed: bool) -> None:
        self._table, self.screen, self._typed = table, screen, typed

    async def follow(self) -> None:
        self.screen.say("Type a move, or `help`.")
        while True:
            changed = self._table.changed
            self.refresh()
            await changed.wait()

    def refresh(self) -> None:
        notes, self._table.notes = self._table.notes, []
        view = self._table.view
        if view.verdict is not None:
            self.screen.show(view)
        for note in notes:
            self.screen.say(note)
        self.screen.show(view)
        self.screen.prompt()

    async def obey_input(self, scope: trio.CancelScope) -> None:
        await self._until(lambda view: view.game or self._typed)
        async for line in _input_lines():
            self.screen.entered()
            if not await self._obey(line):
                break
            self.refresh()
        else:
            if not self._typed:  # Show the reply to the last move.
                await self._until(lambda view: view.is_own_turn or view.phase != "playing")
        scope.cancel()

    async def _obey(self, line: str) -> bool:
        """Whether to go on."""
        first, *rest = line.split() or [""]
        match word := _SYNONYMS.get(first.lower(), first.lower()):
            case "quit":
                return False
            case "help":
                for text in _HELP:
                    self.screen.say(text)
            case "" | "board":
                self.screen.draw()
            case "fen":
                self.screen.say(self._table.view.fen)
            case _ if word in _ACTIONS:
                await self._act(word, rest[0] if rest and word == "claim" else None)
            case _:
                await self._act("move", "".join([first, *rest]).lstrip("0123456789.") if "." in first else line)
        return True

    async def _act(self, action: str, move: str | None) -> None:
        table = self._table
        if not self._typed:
            await self._until(lambda view: view.phase != "idle" and view.verdict is None)
            if table.view.phase == "waiting" and not table.view.ready:
                await table.act("ready")
            if action == "ready":
                return
            await self._until(lambda view: view.phase == "playing")
            if action in ("move", "accept", "decline"):
                await self._until(lambda view: view.is_own_turn or view.verdict is not None)
            self.refresh()
        if not table.view.game:
            self.screen.say("The game has not begun yet.")
        elif (refusal := await table.act(action, move)) is not None:
            self.screen.say(f"Refused: {refusal}.")

    async def _until(self, condition: Callable[[View], object]) -> None:
        while not condition(self._table.view):
            await self._table.changed.wait()


def _input_lines() -> trio.MemoryReceiveChannel[str]:
    """Read by a thread, as Windows cannot wait on a console; and unbuffered, so that it holds no lock at exit."""
    sender, receiver = trio.open_memory_channel[str](0)
    token = trio.lowlevel.current_trio_token()

    def send(line: str) -> None:
        trio.from_thread.run(sender.send, line.lstrip(BYTE_ORDER_MARK).strip(), trio_token=token)

    def read() -> None:
        splitter = LineSplitter(_LONGEST_LINE_BYTES)
        with suppress(trio.RunFinishedError, trio.Cancelled):
            with suppress(OSError):
                while chunk := os.read(0, _LONGEST_LINE_BYTES):
                    for line in splitter.feed(chunk):
                        send(line)
            if splitter.rest():
                send(splitter.rest())
            token.run_sync_soon(sender.close)

    threading.Thread(target=read, daemon=True).start()
    return receiver
