"""Workarounds for named engines.

An engine is known by what it says, since its file may have any name. To add a workaround, add a row to `_BY_NAME`,
with a comment that says what goes wrong without it.
If no field of `Quirks` fits, add a field whose default changes nothing, and read it in the launcher or the driver.
Then describe it in docs/reference/engines.md, and test it with the real engine in tests/engines/test_debian_engines.py.

A precaution that harms no engine needs no row: the drivers take it for all. So it is with the short wait between `go`
and `stop` in uci.py, and with the trial of Chess960 castling in xboard/driver.py.
"""

from msgspec import Struct


class Quirks(Struct, frozen=True, kw_only=True):
    """How one engine must be treated differently. The defaults suit an engine that follows its protocol."""

    # If this is set, the XBoard greeting is sent again and again until the engine answers.
    loses_first_input: bool = False
    # These commands are sent at the end of the XBoard handshake.
    after_xboard_handshake: tuple[str, ...] = ()
    # In these variants `setboard` reads only the fields of chess. Pockets then go in the `holding` command.
    plain_fen_in: tuple[str, ...] = ()


# The key is how the name that the engine gives in the handshake, or its banner, begins.
_BY_NAME = {
    # GNU Chess 6 loses input while it starts. With `--xboard` it says nothing until a line gets through.
    "GNU Chess": Quirks(loses_first_input=True),
    # Until Fairy-Max has parsed a move, an unknown command such as `result` makes it read uninitialised memory.
    "Fairy-Max": Quirks(after_xboard_handshake=("new", "force", "e2e4")),
    # Sjeng passes over the pockets in a FEN, and then refuses the drops.
    "Sjeng": Quirks(plain_fen_in=("crazyhouse",)),
    # Sjaak II takes the check counts in a FEN for the move counters.
    "Sjaak II": Quirks(plain_fen_in=("3check",)),
}


def quirks_of_name(name: str) -> Quirks:
    """Return the quirks that apply once the engine has given its name."""
    return next((quirks for start, quirks in _BY_NAME.items() if name.startswith(start)), Quirks())


def quirks_of_banner(line: str) -> Quirks:
    """Return the quirks that a line before the handshake reveals. Under XBoard, GNU Chess's banner is just "Chess"."""
    return quirks_of_name("GNU Chess" if line.strip() == "Chess" else line)
