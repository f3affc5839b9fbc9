"""Plain data that says how to run an engine and how long it may search."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from arbiter.protocol import ProtocolName
from arbiter.protocol.options import Option
from arbiter.rules.variant import STANDARD, Variant, VariantName

OptionValue = bool | int | float | str
NumericOptions = tuple[tuple[str, ...], tuple[float, ...]]  # These are names, and a value for each.
Stamp = tuple[int, ...]  # It holds what `stat` says of a file's version, and is empty if the file is gone.


class ProgramFile(Struct, frozen=True):
    """A program, script or network, as it was when the run began."""

    path: str
    stamp: Stamp
    digest: str


class EngineDeadlines(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """How many seconds each wait for an engine may last. None of this time is on a game's clock."""

    start_s: float = 60.0
    detect_s: float = 2.0
    features_s: float = 8.0
    ready_s: float = 60.0
    search_s: float = 300.0
    stop_s: float = 5.0
    quit_s: float = 1.5
    terminate_s: float = 0.5


class WarmupLimits(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """What bounds the search that a new process makes before its first game."""

    nodes: int | None = None
    depth: int | None = None
    move_time_ns: int | None = None
    variant: VariantName = "standard"  # An engine may have a network for each variant, and loads the one in use.


class EngineSpec(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """How to start and set up an engine. Engines with equal specs are interchangeable, so the pool reuses by spec."""

    name: str
    command: tuple[str, ...]  # The first word is the program, as an absolute path.
    protocol: ProtocolName | None = None  # If this is None, the protocol is detected.
    options: tuple[tuple[str, OptionValue], ...] = ()
    directory: str | None = None  # If this is None, the engine runs in a private temporary folder.
    environment: tuple[tuple[str, str], ...] = ()
    init: tuple[str, ...] = ()
    ponder: bool = False
    reuse: bool = True
    white_pov: bool = False
    castling_fen: Literal["shredder", "x-fen"] = "shredder"
    stderr_file: str | None = None
    strict_options: bool = True  # If this is False, an option that cannot be set is a warning.
    strict_limits: bool = True  # If this is False, so is a limit that XBoard cannot carry.
    deadlines: EngineDeadlines = EngineDeadlines()
    files: tuple[ProgramFile, ...] = ()  # The engine is started only while these are unchanged.
    warmup: WarmupLimits | None = None


class Identity(Struct, frozen=True, kw_only=True):
    """What an engine said of itself in the handshake."""

    protocol: ProtocolName
    name: str = ""
    author: str = ""
    options: tuple[Option, ...] = ()
    warnings: tuple[str, ...] = ()
    no_nodes_warning: str = ""  # The one of `warnings`, if any, which says that a node limit cannot be given.


class ClockReading(Struct, gc=False):
    """One side's clock, as an engine is told it."""

    remaining_ns: int
    increment_ns: int = 0
    moves_to_go: int | None = None
    base_ns: int = 0  # The present stage began with this much time.
    stage: int = 0  # This changes when the engine needs to be told of a different control.


class Limits(Struct, gc=False):
    """What bounds one search. With nothing set, it runs until it is stopped."""

    own: ClockReading | None = None
    other: ClockReading | None = None
    move_time_ns: int | None = None
    nodes: int | None = None
    depth: int | None = None
    mate: int | None = None  # Only UCI has `mate` and `searchmoves`.
    searchmoves: tuple[str, ...] = ()

    @property
    def is_endless(self) -> bool:
        return (self.own, self.move_time_ns, self.nodes, self.depth, self.mate) == (None,) * 5


class GameSetup(Struct, kw_only=True):
    """What an engine is told before a game."""

    limits: Limits  # These are the limits of the engine's first move.
    fen: str | None = None  # None is the standard start.
    moves: Sequence[tuple[str, str]] = ()  # The moves already played are each given in UCI and in SAN.
    variant: Variant = STANDARD
    opponent: str = ""
    opponent_is_person: bool = False
    options: tuple[tuple[str, OptionValue], ...] = ()  # These options, such as a seed, are set for this game.
    tuned: NumericOptions = ((), ())  # So are these, which may be many, and whose ranges were checked beforehand.
