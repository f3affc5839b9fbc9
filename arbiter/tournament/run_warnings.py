"""The cautions that a run keeps in its store, and finding them in its config and games. Each is given once."""

from collections import OrderedDict, defaultdict
from collections.abc import Iterator, Sequence

from arbiter.config.tables.model import Config
from arbiter.engines.program_files import stamp_of
from arbiter.hosts.processors import cpu_count
from arbiter.play.record import GameRecord
from arbiter.play.spec import PlayerSpec
from arbiter.rules.outcome import Ending
from arbiter.store.database import Store
from arbiter.store.fingerprint import Fingerprint, facts_by_player
from arbiter.store.summary import GameSummary
from arbiter.tournament.caution import Caution

_REMEMBERED_GAMES = 4096
_LEAST_REPEATED_PLIES = 10  # Two forfeits on the first move are alike, and mean nothing.


class RunCautions:
    """Collects a run's cautions. Those that a store lacks, as an older release's does, are found again."""

    def __init__(self, config: Config, facts: Fingerprint, store: Store | None = None) -> None:
        has_games = store is not None and store.count()
        self.all = (store.get("cautions", list[Caution]) or []) if store and has_games else []
        self._store = store
        self._is_self_play = config.match.format == "self-play"
        self._seen: OrderedDict[tuple[str, str, str], int] | None = None
        if not self._has("repeated-game"):
            self._seen = OrderedDict()
        # A cluster's workers have their own processors.
        self._games_at_once = config.match.concurrency if config.cluster is None and not self._has("crowded") else 0
        for caution in same_programs(config, facts):
            self.add(caution)

    def add(self, caution: Caution) -> None:
        if caution not in self.all:
            self.all.append(caution)

    def add_stored(self, summary: GameSummary) -> None:
        """Take a game that was in the store already."""
        self.all += self._repeat(summary, None)

    def after(self, record: GameRecord, summary: GameSummary) -> list[Caution]:
        """Take a game that has just finished, and return the new cautions."""
        new = [*self._repeat(summary, record), *self._crowded(summary)]
        self.all += new
        return new

    def _has(self, kind: str) -> bool:
        return any(caution.kind == kind for caution in self.all)

    def _repeat(self, summary: GameSummary, record: GameRecord | None) -> Iterator[Caution]:
        if self._seen is None or summary.plies < _LEAST_REPEATED_PLIES:
            return
        first = self._seen.setdefault((summary.white, summary.black, summary.digest), summary.number)
        if len(self._seen) > _REMEMBERED_GAMES:
            self._seen.popitem(last=False)
        if first == summary.number:
            return
        # Only the record says how many of the moves were the book's, and it is slow to unpack.
        record = record or (self._store.record(summary.key) if self._store else None)
        if record is not None and summary.plies - len(record.opening.moves) >= _LEAST_REPEATED_PLIES:
            self._seen = None
            advice = (
                "self-play gains nothing by a repeat; use more openings, as with more random_plies"
                if self._is_self_play
                else "repeats make the statistics look surer than they are; "
                "use an opening book with at least one opening for each pair of games"
            )
            yield Caution(
                "repeated-game",
                f"game {summary.number} repeats game {first} move for move, and {advice}",
            )

    def _crowded(self, summary: GameSummary) -> Iterator[Caution]:
        if summary.ending is not Ending.TIME or not self._games_at_once:
            return
        games, cpus, self._games_at_once = self._games_at_once, cpu_count(), 0
        if games > cpus:
            yield Caution(
                "crowded",
                f"game {summary.number} was lost on time with more games at once ({games}) than processors "
                f"({cpus}), so the engine may have been waiting for one; lower match.concurrency",
            )


def same_programs(config: Config, facts: Fingerprint) -> Iterator[Caution]:
    """Yield a caution for each group of engines that the fingerprint cannot tell apart."""
    if config.tune is not None:  # Its two sides are meant to be the same program.
        return
    own_facts, groups = facts_by_player(config, facts), defaultdict(list)
    for player in config.players:
        if not player.is_seat and own_facts[player.name]:
            groups[frozenset(own_facts[player.name].items()), player.installed].append(player)
    for group in groups.values():
        # One program may find different files in different working folders.
        by_folder, has_folders = defaultdict(list), len({player.dir for player in group} - {None}) > 1
        for player in group:
            by_folder[player.dir if has_folders else None].append(player.name)
        for names in by_folder.values():
            if len(names) > 1:
                yield Caution(
                    "same-program",
                    f"{', '.join(names[:-1])} and {names[-1]} are the same program with the same settings, "
                    "so any difference between them is chance",
                    tuple(names),
                )


class RebuildWarnings:
    """Names a rebuilt program once, in a run that plays on regardless, as a stand-in's does."""

    def __init__(self, players: Sequence[PlayerSpec]) -> None:
        paths = {player.name: player.engine.command[0] for player in players if player.engine is not None}
        self._programs = {name: (path, stamp_of(path)) for name, path in paths.items()}

    def after(self, summary: GameSummary) -> Iterator[Caution]:
        for name in (summary.white, summary.black):
            path, stamp = self._programs.get(name, ("", ()))
            if stamp and stamp_of(path)[:2] != stamp[:2]:  # Without a digest, only the size and the time are evidence.
                del self._programs[name]
                yield Caution(
                    "changed-program",
                    f"{path} has changed during the run, by game {summary.number}: whenever {name} is started "
                    "again, the new program plays under that name; test a copy that no build overwrites",
                    (name,),
                )
