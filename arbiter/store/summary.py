"""The few facts of a game that standings and statistics need."""

import hashlib

from msgspec import Struct

from arbiter.play.record import GameRecord
from arbiter.play.spec import GameKey
from arbiter.rules.outcome import Ending, Result


class GameSummary(Struct, frozen=True, kw_only=True):
    key: GameKey
    number: int
    white: str
    black: str
    result: Result
    ending: Ending
    forfeited_by: bool | None = None  # True is White.
    plies: int = 0
    digest: str = ""  # This hash of the start position and the moves shows games that are the same.
    worker: str = ""  # This names the machine that played the game, if it was another one.


def summarize(record: GameRecord) -> GameSummary:
    text = " ".join([record.opening.fen or "startpos", *[move.uci for move in record.moves]])
    outcome = record.outcome
    return GameSummary(
        key=record.key,
        number=record.number,
        white=record.white.name,
        black=record.black.name,
        result=outcome.result,
        ending=outcome.ending,
        forfeited_by=outcome.forfeited_by,
        plies=len(record.moves),
        digest=hashlib.blake2b(text.encode(), digest_size=8).hexdigest(),
        worker=record.worker,
    )
