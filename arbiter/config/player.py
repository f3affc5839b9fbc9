"""`[[players]]`."""

from collections.abc import Iterator
from typing import Annotated, Literal

from arbiter.config.table import Mistake, Table, doc, line_doc, path_doc
from arbiter.config.time import Time
from engines.spec import OptionValue, ProtocolName

MAX_NAME_LENGTH = 200


class Player(Table, frozen=True):
    """One player: an engine with a command, or a built-in engine."""

    name: Annotated[str, line_doc("The name in results; by default the program's.", max_length=MAX_NAME_LENGTH)] = ""
    command: Annotated[
        str | tuple[str, ...] | None, doc("A path, a name on PATH, or a list with arguments. No shell.")
    ] = None
    builtin: Annotated[Literal["random", "search"] | None, doc("A built-in engine, in place of a command.")] = None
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
    files: Annotated[tuple[str, ...], path_doc("On a cluster: files that are sent to workers with the program.")] = ()
    installed: Annotated[
        str | None, line_doc("On a cluster: where workers already have the program, which is then not sent.")
    ] = None

    def mistakes(self) -> Iterator[Mistake]:
        if self.command is not None and self.builtin is not None:
            yield Mistake("builtin", "it takes the place of command; keep one of the two")
        elif not self.command and self.builtin is None:
            yield Mistake("command", 'a player needs one, as command = "stockfish" or builtin = "search"')
        if self.temp_dir and self.dir is not None:
            yield Mistake("temp_dir", "it takes the place of dir; keep one of the two")
        if any("=" in name for name in self.env):
            yield Mistake("env", 'the name of a variable cannot hold "="')
