"""All that can be seen of one match, whether it is in a daemon's queue or a lone run."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import msgspec
import trio

from arbiter.play.events import Event, GameStarted, MovePlayed
from arbiter.play.record import GameRecord
from arbiter.play.spec import GameKey
from arbiter.server.events.live_game import LiveGame
from arbiter.server.stored import MatchEntry, MatchProgress, MatchState
from arbiter.tournament.broadcast.games import GameUnderWay
from arbiter.tournament.length import expected_games, is_open_ended
from arbiter.tournament.observer import RunObserver
from arbiter.tournament.report import Report, with_honest_figures
from arbiter.tournament.run import Run
from arbiter.waiting import Changes

if TYPE_CHECKING:
    from arbiter.server.events.hub import EventHub

_MOST_WARNINGS = 50


class MatchStatus(RunObserver):
    """Observes the match's run while one is attached, and keeps its last report afterwards."""

    def __init__(self, entry: MatchEntry, progress: MatchProgress, hub: "EventHub") -> None:
        """The entry's config must name both output files."""
        self.entry, self.id, self.config, self.progress = entry, entry.id, entry.config, progress
        self.live: dict[GameKey, LiveGame] = {}
        self.interrupted: set[str] = set()  # The keys of seats' games cut off by a restart. They count as under way.
        self.changes = Changes()
        self.on_state: Sequence[Callable[[], None]] = ()  # These are called after each change of state.
        self._hub = hub
        self._run: Run | None = None
        self._reported_games = -1
        self._has_honest_figures = False
        self._rate_from = (0.0, 0)  # The time left is estimated from this time and number of games.

    @property
    def state(self) -> MatchState:
        return self.progress.state

    @property
    def ended(self) -> bool:
        return self.state in ("finished", "cancelled", "failed")

    @property
    def playing(self) -> list[LiveGame]:
        return [game for game in self.live.values() if not game.over]

    def under_way(self) -> list[GameUnderWay]:
        """Give the games for a broadcast. One that is over stays among them until it is stored."""
        return [game.under_way() for game in self.live.values()]

    def set_state(self, state: MatchState) -> None:
        self.progress.state = state
        self._rate_from = trio.current_time(), self.progress.games
        self._changed()
        for callback in self.on_state:
            callback()

    def attach(self, run: Run) -> None:
        self._run, self._reported_games = run, -1
        self._count(run)
        self._rate_from = trio.current_time(), self.progress.games

    def detach(self) -> None:
        """Let go of the run: keep its report, and drop the games that were cut off."""
        self.report()
        self._run = None
        for game in self.live.values():
            self._hub.game_dropped(game)
            game.end(None)
        self.live.clear()
        self._changed()

    def take_report(self, report: Report) -> None:
        note_report(self.progress, report)
        self._changed()

    def report(self) -> msgspec.Raw:
        """Give the report as JSON. It is built only when asked for, and once for each number of games."""
        if self._run is not None and self._reported_games != self.progress.games:
            note_report(self.progress, self._run.report())
            self._reported_games = self.progress.games
        elif not self._has_honest_figures and (saved := msgspec.json.decode(self.progress.report, type=Report | None)):
            # The queue may hold a report that an earlier release saved.
            self.progress.report = msgspec.Raw(msgspec.json.encode(with_honest_figures(saved)))
        self._has_honest_figures = True
        return self.progress.report

    def summary(self) -> dict[str, object]:
        config, progress = self.config, self.progress
        expected = None if self._run is None or self.ended else expected_games(self._run)
        return {
            "id": self.id,
            "name": config.name,
            "state": progress.state,
            "format": config.match.format,
            "players": [player.name for player in config.without_withdrawn().players],
            "seats": [player.name for player in config.without_withdrawn().players if player.is_seat],
            "games": progress.games,
            "scheduled": progress.scheduled,
            "open_ended": is_open_ended(config),
            "expected_games": expected,
            "playing": len(self.playing),
            "time_left_s": self._time_left_s(expected),
            "submitted_ms": self.entry.submitted_ms,
            "submitted_by": self.entry.submitted_by,
            "error": progress.error,
            "bad_config": progress.state == "failed" and progress.bad_config,
            "passed": all(each.passed for each in progress.expectations) if progress.expectations else None,
        }

    def details(self) -> dict[str, object]:
        more = {"report": self.report(), "expectations": self.progress.expectations, "warnings": self.progress.warnings}
        return self.summary() | more

    def show(self, game: LiveGame) -> None:
        self.live[game.spec.key] = game
        self._hub.board_changed(game)
        self._changed()

    def game_over(self, key: GameKey) -> None:
        if key in self.live:
            self.live[key].over = True

    def event(self, event: Event) -> None:
        if isinstance(event, MovePlayed):
            if (game := self.live.get(event.key)) is not None:
                game.add(event)
                self._hub.board_changed(game)
        elif isinstance(event, GameStarted):
            self.show(LiveGame(self.id, event.spec))

    def finished(self, record: GameRecord) -> None:
        self.interrupted.discard(str(record.key))
        if (game := self.live.pop(record.key, None)) is not None:
            game.end(record.outcome)
        self._hub.game_finished(self.id, record, game)
        if self._run is not None:
            self._count(self._run)

    def warned(self, kind: str, message: str) -> None:
        self._reported_games = -1  # The warning may be one of the report's cautions.
        warnings = self.progress.warnings
        if message not in warnings and len(warnings) < _MOST_WARNINGS:
            warnings.append(message)
            self._changed()

    def _count(self, run: Run) -> None:
        self.progress.games, self.progress.scheduled = run.scoreboard.games, run.schedule.total
        self._changed()

    def _changed(self) -> None:
        self.changes.announce()
        self._hub.match_changed(self)

    def _time_left_s(self, expected: int | None) -> int | None:
        (since, games_then), progress = self._rate_from, self.progress
        if progress.state != "running" or expected is None or progress.games <= games_then:
            return None
        each_s = (trio.current_time() - since) / (progress.games - games_then)
        return round(each_s * max(0, expected - progress.games))


def note_report(progress: MatchProgress, report: Report) -> None:
    progress.games, progress.scheduled = report.games, report.scheduled or 0
    progress.report = msgspec.Raw(msgspec.json.encode(report))
