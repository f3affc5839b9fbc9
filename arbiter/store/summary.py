"""The few facts of a game that standings and statistics need."""

import hashlib

from msgspec import Struct

from arbiter.play.record import GameRecord
from arbiter.play.spec import GameKey
from arbiter.rules.outcome import Ending, Result


class GameSummary(Struct, frozen=True):
    key: GameKey
    number: int
    white: str
    black: str
    result: Result
    ending: Ending
    forfeited_by: bool | None = None  # True is White.
    plies: int = 0
    digest: str = ""  # Of the start position and the moves.
    worker: str = ""  # The machine that played it, if not this one.


def summarize(record: GameRecord) -> GameSummary:
    text = " ".join([record.opening.fen or "startpos", *[move.uci for move in record.moves]])
    outcome = record.outcome
    return GameSummary(
        record.key,
        record.number,
        record.white.name,
        record.black.name,
        outcome.result,
        outcome.ending,
        outcome.forfeited_by,
        len(record.moves),
        hashlib.blake2b(text.encode(), digest_size=8).hexdigest(),
        record.worker,
    )
