"""The `[[players]]` tables."""

import unicodedata
from collections.abc import Iterator
from typing import Annotated, Literal

from arbiter.config.tables.git import GitSource
from arbiter.config.tables.table import ConfigTable, Mistake, doc, line_doc, path_doc
from arbiter.config.tables.time import Time
from arbiter.engines.spec import OptionValue, WarmupLimits
from arbiter.protocol import ProtocolName
from arbiter.protocol.text import one_line
from arbiter.rules.timecontrol import NS_PER_S

MAX_NAME_LENGTH = 200
PROCESS_KEYS = ("dir", "temp_dir", "env", "stderr", "files", "installed", "warmup", "book", "book_depth")
ENGINE_KEYS = ("protocol", "options", "init", "ponder", "reuse", "white_pov", "trust_claims", "castling_fen")


def name_in_pgn(name: str) -> str:
    """Return a player's name as it is after being written to a PGN file and read back."""
    return unicodedata.normalize("NFC", one_line(name)).replace("\xa0", " ").strip() or "?"


class Warmup(ConfigTable, frozen=True):
    """The limits of a search that each new process of an engine makes off the clock."""

    nodes: Annotated[int, doc("Nodes to search.", ge=1, le=10**15)] | None = None
    depth: Annotated[int, doc("Plies to search.", ge=1, le=1000)] | None = None
    move_time: Annotated[float, doc("Seconds to search.", ge=0.001, le=3600)] | None = None

    def mistakes(self) -> Iterator[Mistake]:
        if self == Warmup():
            yield Mistake("", "the search needs a limit, as warmup = { nodes = 1 }")

    def limits(self) -> WarmupLimits:
        move_time_ns = None if self.move_time is None else round(self.move_time * NS_PER_S)
        return WarmupLimits(nodes=self.nodes, depth=self.depth, move_time_ns=move_time_ns)


class PlayerTable(ConfigTable, frozen=True):
    """One player: an engine with a command, a built-in engine, or a seat at the daemon."""

    name: Annotated[str, line_doc("The name in results; by default the program's.", max_length=MAX_NAME_LENGTH)] = ""
    command: Annotated[
        str | tuple[str, ...] | None, doc("A path, a name on PATH, or a list with arguments. No shell.")
    ] = None
    builtin: Annotated[Literal["random", "search"] | None, doc("A built-in engine, in place of a command.")] = None
    human: Annotated[bool, doc("A seat at the daemon for a person, in place of a command.")] = False
    member: Annotated[str | None, line_doc("A member of the daemon who plays here, in place of a command.")] = None
    remote: Annotated[bool, doc("A seat at the daemon for an engine on another machine.")] = False
    protocol: Annotated[ProtocolName | None, doc("Left out, it is detected.")] = None
    options: Annotated[dict[str, OptionValue], line_doc("The engine's options; true presses a button.")] = {}
    time: Annotated[Time | None, doc("Odds: overrides [time].")] = None
    dir: Annotated[str | None, path_doc("The engine's working directory.")] = None
    temp_dir: Annotated[bool, doc("Run in a private temporary folder; the default for a bare name alone.")] = False
    env: Annotated[dict[str, str], line_doc("Variables added to the engine's environment.")] = {}
    init: Annotated[tuple[str, ...], line_doc("Lines sent to the engine before the handshake.")] = ()
    ponder: Annotated[bool, doc("Think on the opponent's time.")] = False
    reuse: Annotated[bool, doc("Keep the process between games.")] = True
    white_pov: Annotated[bool, doc("The engine scores from White's side, not its own.")] = False
    trust_claims: Annotated[bool, doc("Accept the engine's result claims unchecked.")] = False
    castling_fen: Annotated[
        Literal["shredder", "x-fen"], doc("Chess960 castling rights as rook files (HAha), or as KQkq.")
    ] = "shredder"
    stderr: Annotated[str | None, path_doc("A file to which the engine's standard error is appended.")] = None
    strict_options: Annotated[bool, doc("If false, an option that cannot be set is only a warning.")] = True
    strict_limits: Annotated[bool, doc("If false, a limit that XBoard cannot carry is only a warning.")] = True
    files: Annotated[tuple[str, ...], path_doc("On a cluster: files that are sent to workers with the program.")] = ()
    installed: Annotated[
        str | None, line_doc("On a cluster: where workers already have the program, which is then not sent.")
    ] = None
    warmup: Annotated[Warmup | None, doc("A search off the clock, for an engine whose first one is slow.")] = None
    git: GitSource | None = None
    book: Annotated[str | None, path_doc("A Polyglot book, from which this engine's moves are played.")] = None
    book_depth: Annotated[int, doc("Use the book only for this many of the game's first moves.", ge=1)] | None = None
    withdrawn: Annotated[bool, doc("Leave the player out of a round robin or gauntlet, and its games too.")] = False

    @property
    def is_seat(self) -> bool:
        return self.human or self.remote or self.member is not None

    def mistakes(self) -> Iterator[Mistake]:
        keys = ("command", "builtin", "git", "human", "remote")
        kinds = [key for key in keys if getattr(self, key) not in (None, False)]
        if self.member is not None and not self.human:  # A member is a person, so `human` may stand beside it.
            kinds.append("member")
        if len(kinds) > 1:
            yield Mistake(kinds[1], f"it takes the place of {kinds[0]}; keep one of the two")
        elif self.is_seat:
            yield from self._inapplicable_keys()
        elif not self.command and self.builtin is None and self.git is None:
            yield Mistake(
                "command",
                'a player needs one, as command = "stockfish" or builtin = "search"',
                depends_on=("builtin", "git"),
            )
        if self.book_depth is not None and self.book is None and not self.is_seat:
            yield Mistake("book_depth", 'it limits a book; add book = "own.bin", or remove it', depends_on=("book",))
        if self.temp_dir and self.dir is not None:
            yield Mistake("temp_dir", "it takes the place of dir; keep one of the two")
        if any("=" in name for name in self.env):
            yield Mistake("env", 'the name of a variable cannot hold "="')

    def _inapplicable_keys(self) -> Iterator[Mistake]:
        """Yield a mistake for each key that is set although it means nothing for this kind of seat."""
        plain = PlayerTable()
        for key in PROCESS_KEYS + (() if self.remote else ENGINE_KEYS):
            if getattr(self, key) != getattr(plain, key):
                holder = "an engine" if key in ENGINE_KEYS else "a program that the arbiter starts"
                yield Mistake(key, f"only {holder} has it; remove it")
