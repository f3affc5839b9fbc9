"""`max_score`: drawing an opening's random plies again until the first player finds the position level enough.

The engine is asked through a game of one move, which is never saved or shown. So it is asked wherever the run's games
are played, within the same limits on concurrency, and in either protocol.
"""

from math import inf

from msgspec.structs import replace

from arbiter.config.tables.model import Config
from arbiter.config.tables.refereeing import Adjudication
from arbiter.config.tables.tune import Tune
from arbiter.errors import RunStopped
from arbiter.hosts.host import Host, OnWarning
from arbiter.play.record import GameRecord
from arbiter.play.spec import GameKey, GameSpec, Opening, PlayerSpec, TunedValues
from arbiter.tournament.openings.book import Book

_MOST_ATTEMPTS = 200
_MOST_WITHOUT_SCORE = 5  # An engine may give no score now and then, as for a forced move or after a crash.
_NO_STAGE = -1


class ScoreLimit:
    def __init__(self, config: Config, book: Book, player: PlayerSpec) -> None:
        time = config.openings.score_time
        self._config, self._book = config, book
        self._player = player if time is None else replace(player, time=time.time_control())
        self._has_warned = False
        self._tuned = None if config.tune is None else _start_values(config.tune)

    async def opening(self, index: int, host: Host, warn: OnWarning) -> Opening:
        """Give the first attempt at this opening that is within the limit, or else the most level of them all."""
        limit = self._config.openings.max_score
        assert limit is not None
        best, least, without_score = self._book.opening(index), inf, 0
        for attempt in range(_MOST_ATTEMPTS):
            opening = self._book.opening(index, attempt)
            record = await host.play(self._trial(index, opening))
            if (score := _first_score(record)) is None:
                without_score += 1
                if without_score == _MOST_WITHOUT_SCORE:
                    raise self._no_score(record)
            elif abs(score) <= limit:
                return opening
            else:
                without_score = 0
                if abs(score) < least:
                    best, least = opening, abs(score)
        # To stop here would end the run for good, since a resume may not change the limit.
        if not self._has_warned:
            self._has_warned = True
            warn(
                "opening-score",
                f"opening {index + 1} was not within openings.max_score = {limit} in {_MOST_ATTEMPTS} tries; "
                "in such a case the most level try is played",
            )
        return best

    def _trial(self, index: int, opening: Opening) -> GameSpec:
        return GameSpec(
            white=self._player,
            black=self._player,
            # No game of the run has this key. It is a second leg, as a cluster holds a first one back for its partner.
            key=GameKey(_NO_STAGE, 0, index, 1),
            opening=opening,
            rules=self._config.rules,
            adjudication=Adjudication(max_moves=1),
            tuned=self._tuned,
        )

    def _no_score(self, record: GameRecord) -> RunStopped:
        cause = "" if record.outcome.forfeited_by is None else f" ({record.outcome.reason})"
        return RunStopped(
            f"openings.max_score: {self._player.name} gave no score for {_MOST_WITHOUT_SCORE} openings in a row{cause}",
            remedy="The first player must be an engine that reports scores.",
        )


def _start_values(tune: Tune) -> TunedValues:
    """Give a tune's values at its start. Without them, an engine would judge with those of its last game."""
    values = tuple(round(each.start) if each.type == "int" else each.start for each in tune.by_name.values())
    return TunedValues(tuple(tune.by_name), values, values)


def _first_score(record: GameRecord) -> int | None:
    """Give the score of the first search, in centipawns. A mate is beyond any limit."""
    played = record.moves[len(record.opening.moves) :]
    score = played[0].info.score if played and played[0].info is not None else None
    return None if score is None else score.ordinal_cp
