"""Warnings that a run's figures should not be trusted, drawn from its finished games. Each is given once."""

import os
from collections import OrderedDict
from collections.abc import Iterator, Sequence

from arbiter.config.tables.model import Config
from arbiter.hosts.processors import cpu_count
from arbiter.play.record import GameRecord
from arbiter.play.spec import PlayerSpec
from arbiter.rules.outcome import Ending
from arbiter.store.summary import GameSummary

_REMEMBERED_GAMES = 4096
_LEAST_REPEATED_PLIES = 10  # Two forfeits on the first move are alike, and mean nothing.

RunWarning = tuple[str, str]  # It holds a kind and a message.


class RunWarnings:
    def __init__(self, config: Config, players: Sequence[PlayerSpec]) -> None:
        self._seen: OrderedDict[tuple[str, str, str], int] | None = OrderedDict()
        self._programs: dict[str, tuple[str, tuple[int, int] | None]] = {}
        self._games_at_once = 0
        if config.cluster is None:  # A cluster's workers have their own programs and processors.
            self._games_at_once = config.match.concurrency
            for player in players:
                if player.engine is not None and player.engine.command:
                    self._programs[player.name] = player.engine.command[0], _file_version(player.engine.command[0])

    def after(self, record: GameRecord, summary: GameSummary) -> list[RunWarning]:
        """Return the new warnings that this finished game gives cause for."""
        return [*self._repeat(record, summary), *self._rebuilt(summary), *self._crowded(summary)]

    def _repeat(self, record: GameRecord, summary: GameSummary) -> Iterator[RunWarning]:
        if self._seen is None or summary.plies - len(record.opening.moves) < _LEAST_REPEATED_PLIES:
            return
        first = self._seen.setdefault((summary.white, summary.black, summary.digest), summary.number)
        if first != summary.number:
            self._seen = None
            yield (
                "repeated-game",
                f"game {summary.number} repeats game {first} move for move, and repeats make the statistics "
                "look surer than they are; use an opening book with at least one opening for each pair of games",
            )
        elif len(self._seen) > _REMEMBERED_GAMES:
            self._seen.popitem(last=False)

    def _rebuilt(self, summary: GameSummary) -> Iterator[RunWarning]:
        for name in (summary.white, summary.black):
            path, version = self._programs.get(name, ("", None))
            if version is not None and _file_version(path) != version:
                del self._programs[name]
                yield (
                    "changed-program",
                    f"{path} has changed during the run, by game {summary.number}: whenever {name} is started "
                    "again, the new program plays under that name; test a copy that no build overwrites",
                )

    def _crowded(self, summary: GameSummary) -> Iterator[RunWarning]:
        if summary.ending is not Ending.TIME or not self._games_at_once:
            return
        games, cpus, self._games_at_once = self._games_at_once, cpu_count(), 0
        if games > cpus:
            yield (
                "crowded",
                f"game {summary.number} was lost on time with more games at once ({games}) than processors "
                f"({cpus}), so the engine may have been waiting for one; lower match.concurrency",
            )


def _file_version(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
