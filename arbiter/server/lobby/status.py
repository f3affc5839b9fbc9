"""What seats and games are given in the place of a match, when they belong to the lobby."""

from arbiter.config.tables.model import Config
from arbiter.play.events import Event, MovePlayed
from arbiter.play.record import GameRecord
from arbiter.server.events.hub import EventHub
from arbiter.server.events.live_game import LiveGame
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.stored import LOBBY, MatchEntry, MatchProgress


class LobbyStatus(MatchStatus):
    """It is always running, and its games stay out of the matches' event stream."""

    def __init__(self, hub: EventHub) -> None:
        entry = MatchEntry(id=LOBBY, config=Config(name="Lobby", players=()), submitted_ms=0, submitted_by="admin")
        super().__init__(entry, MatchProgress(state="running"), hub)

    def show(self, game: LiveGame) -> None:
        self.live[game.spec.key] = game

    def finished(self, record: GameRecord) -> None:
        self._hub.count(record)

    def event(self, event: Event) -> None:
        if isinstance(event, MovePlayed):
            self.live[event.key].add(event)
