"""Plain data that says how to run an engine and how long it may search."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from arbiter.protocol.options import Option
from arbiter.rules.variant import STANDARD, Variant

ProtocolName = Literal["uci", "xboard"]
OptionValue = bool | int | float | str


class EngineDeadlines(Struct, frozen=True, omit_defaults=True):
    """How long each wait may last. None of it is on a game's clock."""

    start_s: float = 60.0
    detect_s: float = 2.0
    features_s: float = 8.0
    ready_s: float = 60.0
    search_s: float = 300.0
    stop_s: float = 5.0
    quit_s: float = 1.5
    terminate_s: float = 0.5


class EngineSpec(Struct, frozen=True, omit_defaults=True):
    """Equal specs make interchangeable engines, so this is also the key of the pool."""

    name: str
    command: tuple[str, ...]  # The program, as an absolute path, and its arguments.
    protocol: ProtocolName | None = None  # None: detect it.
    options: tuple[tuple[str, OptionValue], ...] = ()
    directory: str | None = None  # None: a private temporary folder.
    environment: tuple[tuple[str, str], ...] = ()
    init: tuple[str, ...] = ()
    ponder: bool = False
    reuse: bool = True
    white_pov: bool = False
    castling_fen: Literal["shredder", "x-fen"] = "shredder"
    stderr_file: str | None = None
    strict_options: bool = True  # False: an option that cannot be set is a warning.
    deadlines: EngineDeadlines = EngineDeadlines()


class Identity(Struct, frozen=True):
    """What an engine said of itself in the handshake."""

    protocol: ProtocolName
    name: str = ""
    author: str = ""
    options: tuple[Option, ...] = ()
    warnings: tuple[str, ...] = ()


class ClockReading(Struct, gc=False):
    remaining_ns: int
    increment_ns: int = 0
    moves_to_go: int | None = None
    base_ns: int = 0  # What the present stage began with.
    stage: int = 0  # Changes when the engine needs to be told of a different control.


class Limits(Struct, gc=False):
    """What bounds one search. With nothing set, it runs until it is stopped."""

    own: ClockReading | None = None
    other: ClockReading | None = None
    move_time_ns: int | None = None
    nodes: int | None = None
    depth: int | None = None
    mate: int | None = None  # These two are UCI's alone.
    searchmoves: tuple[str, ...] = ()


class GameSetup(Struct):
    """What an engine is told before a game."""

    limits: Limits  # As for its first move.
    fen: str | None = None  # None is the standard start.
    moves: Sequence[tuple[str, str]] = ()  # Already played, each as UCI and SAN.
    variant: Variant = STANDARD
    opponent: str = ""
    opponent_is_person: bool = False
    options: tuple[tuple[str, OptionValue], ...] = ()  # For this game, such as a seed.
