"""Workarounds for named engines.

To add one, add a row to `_BY_PROGRAM` (if it is needed before the engine has said a word) or to `_BY_NAME`, with a
comment that says what goes wrong without it. If no field of `Quirks` fits, add a field whose default changes nothing,
and read it in the launcher or the driver. Then describe it in docs/engines.md, and test it with the real engine in
tests/engines/test_debian_engines.py.

A precaution that harms no engine needs no row: the drivers take it for all. So it is with the short wait between `go`
and `stop` in uci.py, and with the trial of Chess960 castling in xboard/driver.py.
"""

import os

from msgspec import Struct

from arbiter.engines.spec import EngineSpec


class Quirks(Struct, frozen=True, kw_only=True):
    """How one engine must be treated differently. The defaults suit an engine that follows its protocol."""

    # If there are any, the protocol is not detected: it is UCI if the command has one of these flags, else XBoard.
    uci_flags: tuple[str, ...] = ()
    # If this is set, `xboard` is sent again and again until the engine writes a line that ends with this text.
    xboard_greeting: str | None = None
    # These commands are sent at the end of the XBoard handshake.
    after_xboard_handshake: tuple[str, ...] = ()


# The key is how the program's file name begins, in lower case.
_BY_PROGRAM = {
    # GNU Chess 6 can hang for good if it is addressed in the wrong protocol. It also loses input while it starts, and
    # answers the first `xboard` that reaches it with "Chess".
    "gnuchess": Quirks(uci_flags=("--uci", "-u"), xboard_greeting="Chess"),
}

# The key is how the name that the engine gives in the handshake begins.
_BY_NAME = {
    # Until Fairy-Max has parsed a move, an unknown command such as `result` makes it read uninitialised memory.
    "Fairy-Max": Quirks(after_xboard_handshake=("new", "force", "e2e4")),
}


def quirks_of_program(spec: EngineSpec) -> Quirks:
    """Return the quirks that apply before the handshake, when only the engine's command is known."""
    return _look_up(_BY_PROGRAM, os.path.basename(spec.command[0]).lower() if spec.command else "")


def quirks_of_name(name: str) -> Quirks:
    """Return the quirks that apply once the engine has given its name."""
    return _look_up(_BY_NAME, name)


def _look_up(table: dict[str, Quirks], text: str) -> Quirks:
    return next((quirks for start, quirks in table.items() if text.startswith(start)), Quirks())
