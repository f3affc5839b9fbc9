"""The seat of a person, who acts through `Seat.act`, through a chess GUI, or both."""

from contextlib import AbstractContextManager

import trio

from arbiter.engines.transport.stream import Transport
from arbiter.gui.seated.backend import MatchEnd, SeatedGui
from arbiter.play.player import Player, PlayerContext
from arbiter.protocol import ProtocolName
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.seats.game import SeatedGame
from arbiter.server.seats.seat import MATCH_ENDINGS, Seat


class _PersonPlayer(SeatedGui):
    """A person's player, which is also ready when the person has said so without a GUI."""

    def __init__(self, seat: Seat) -> None:
        super().__init__()
        self._seat = seat

    async def prepare(self, context: PlayerContext) -> None:
        self.sit(context)
        if self._seat.declared_ready:
            self.mark_ready()
        await super().prepare(context)


class PersonSeat(Seat):
    kind, role = "human", "gui"

    def __init__(self, status: MatchStatus, name: str, grace_s: float) -> None:
        super().__init__(status, name, grace_s)
        self._gui = _PersonPlayer(self)
        self._heard_from = False

    def declare_ready(self) -> None:
        super().declare_ready()
        if self.declared_ready:
            self._gui.mark_ready()

    def heard_from(self) -> None:
        self._heard_from = True
        if self.away_since is not None:
            self._set_away(None)
        if self.game is not None and self.game.resumed and self.game.waiting:
            self.declare_ready()  # The person was ready before the restart, and need not say so again.

    def following(self) -> AbstractContextManager[None]:
        return self._present()

    def player(self, nursery: trio.Nursery) -> Player:
        return self._gui

    def join(self, game: SeatedGame) -> None:
        super().join(game)
        self.declared_ready |= game.resumed and self._heard_from

    def give_up(self) -> None:
        self._gui.give_up()

    async def _talk(self, transport: Transport, nursery: trio.Nursery, protocol: ProtocolName) -> None:
        async def close_after_match() -> None:
            """Keep the GUI for the grace time after the match's end.

            A UCI GUI hears the result only when it next asks for a move, and a failed match may be resumed.
            """
            while True:
                await self.changes.until(lambda: self.status.ended)
                self._gui.end_match(self._match_end())
                if not await self.changes.until(lambda: not self.status.ended, self.grace_s):
                    break
                self._gui.end_match(None)
            talking.cancel_scope.cancel()

        self.heard_from()
        self._gui.end_match(self._match_end() if self.status.ended else None)
        async with trio.open_nursery() as talking:
            talking.start_soon(close_after_match)
            await self._gui.serve(transport)
            talking.cancel_scope.cancel()

    def _match_end(self) -> MatchEnd:
        news = f"The match {MATCH_ENDINGS[self.status.state]}."
        played = (game.live.game() for game in (self.game, self.previous) if game is not None and game.begun)
        game = next(played, self.stored_game)
        if game is None or game.outcome is None:
            return MatchEnd(news)
        result, reason = game.outcome.result, game.outcome.reason
        return MatchEnd(f"{news} Your last game: {result} ({reason})", [m.san for m in game.moves], result, reason)
