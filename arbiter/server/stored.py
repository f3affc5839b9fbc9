"""What the queue's file holds, as JSON. The names of the fields are its format, so none is renamed or removed."""

import time
from typing import Literal

from msgspec import Raw, Struct

from arbiter.config.tables.model import Config
from arbiter.rules.outcome import Outcome, Result
from arbiter.rules.variant import VariantName

MatchState = Literal["queued", "running", "paused", "finished", "cancelled", "failed"]
LOBBY = 0  # The lobby's games have this in the place of a match's number.


class MatchEntry(Struct, frozen=True, kw_only=True):
    """A match as it was submitted."""

    id: int
    config: Config  # An output file that is None is in the match's own folder, wherever the data folder is now.
    submitted_ms: int
    submitted_by: str  # The role of the token that submitted it.
    tokens: dict[str, str] = {}  # Each seat's token, by the name of its player.
    served: str = ""  # A digest of the config, if `arbiter serve` was started with it.
    label: str = ""  # If the store is the match's own, this tells its run from other submissions of the config.


class ExpectationResult(Struct, frozen=True):
    passed: bool
    message: str


class MatchProgress(Struct, kw_only=True):
    """How far a match has got. It is kept here so that a match can be shown without opening its store."""

    state: MatchState = "queued"
    games: int = 0
    scheduled: int = 0
    report: Raw = Raw(b"null")
    error: str | None = None
    expectations: list[ExpectationResult] = []
    warnings: list[str] = []
    bad_config: bool = False  # The error is in the config, or in an engine that does not fit it.


class SeatedGameStatus(Struct, frozen=True):
    """What is saved of a seat's game besides its moves."""

    started_ms: int
    offer_by: bool | None = None  # True is White.
    outcome: Outcome | None = None  # If set, the game is over but may not have reached the match's store.
    spent_ns: int = 0  # The person to move had used this much of the turn when the daemon was stopped.


class LobbyPlayer(Struct, frozen=True):
    name: str
    person: int | None = None  # The id in `people`. A listed engine has None.


class LobbyGameEntry(Struct, frozen=True):
    """A game of the lobby that has not ended."""

    white: LobbyPlayer
    black: LobbyPlayer
    time: str
    allow_undo: bool
    seed: int
    variant: VariantName = "standard"


class PastGameSummary(Struct, frozen=True, kw_only=True):
    white: str
    black: str
    time: str
    result: Result
    reason: str
    plies: int
    started_ms: int
    variant: str = "standard"


def now_ms() -> int:
    """Give the time since 1970, as these records hold it."""
    return time.time_ns() // 1_000_000
