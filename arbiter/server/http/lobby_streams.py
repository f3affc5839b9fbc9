"""The lobby's two streams of server-sent events: all that concerns one person, and one game for a watcher."""

from collections import deque

import trio

from arbiter.server.events.sse import HEARTBEAT, LIVE_HEARTBEAT_S, Write, event_text
from arbiter.server.lobby import events
from arbiter.server.lobby.lobby import Lobby
from arbiter.server.lobby.person import Person
from arbiter.server.lobby.tables.table import Table
from arbiter.waiting import Changes

_EVENT_GAP_S = 0.02  # Changes that come closer together than this are sent as one event.
_REST_S_PER_PERSON = 0.01
_MOST_UNSENT = 32  # A client that does not read loses the older removals, and costs no more memory.


class LobbyStream:
    """Sends a person the lobby and the own seat, and keeps that person online meanwhile.

    One stream carries both, since a browser has only six connections to a host for all its tabs.
    """

    def __init__(self, lobby: Lobby, person: Person, write: Write) -> None:
        self._lobby, self._person, self._write = lobby, person, write
        self._writing = trio.Lock()
        self._scope = trio.CancelScope()
        self._own_news = Changes()
        self._removals: deque[events.ProposalRemoved] = deque(maxlen=_MOST_UNSENT)

    async def run(self) -> None:
        with self._scope, self._lobby.visit(self._person, self._hear):
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._send_lobby)
                nursery.start_soon(self._send_removals)
                await self._send_seat()

    def _hear(self, event: events.LobbyEvent) -> None:
        match event:
            case events.Dismissed():
                self._scope.cancel()
            case events.ProposalRemoved(proposal) if self._person.name in (proposal.by, proposal.to):
                self._removals.append(event)
                self._own_news.announce()
            case events.Proposed(proposal) if self._person.name in (proposal.by, proposal.to):
                self._own_news.announce()
            case events.GameBegan() | events.GameEnded():
                self._own_news.announce()

    async def _send_lobby(self) -> None:
        while True:
            version, own_news = self._lobby.changes.count, self._own_news.count
            view = self._lobby.view(self._person)
            await self._send("lobby", view)
            await trio.sleep(_EVENT_GAP_S)
            # Everybody gets the whole lobby, so the work grows with the square of the crowd. A rest that grows with the
            # crowd keeps it to about 100 views a second in all. Only news for this very person cuts the rest short.
            if not await self._own_news.after(own_news, _REST_S_PER_PERSON * len(view.online)):
                await self._lobby.changes.after(version)

    async def _send_removals(self) -> None:
        while await self._own_news.until(lambda: self._removals):
            await self._send("proposal-removed", self._removals.popleft())

    async def _send_seat(self) -> None:
        seat = self._person.seat
        while True:
            view = seat.view()
            await self._send("seat", view)
            await trio.sleep(_EVENT_GAP_S)
            while not await seat.changes.after(view.version, view.heartbeat_s):
                async with self._writing:
                    await self._write(HEARTBEAT)

    async def _send(self, name: str, data: object) -> None:
        text = event_text(name, data) + b"\n"
        async with self._writing:
            await self._write(text)


async def send_game(table: Table, write: Write) -> None:
    """Send a game now and after each move, until it is over."""
    while True:
        version, over = table.changes.count, table.over
        await write(event_text("game", table.game()) + b"\n")
        if over:
            return
        await trio.sleep(_EVENT_GAP_S)
        while not await table.changes.after(version, LIVE_HEARTBEAT_S):
            await write(HEARTBEAT)
