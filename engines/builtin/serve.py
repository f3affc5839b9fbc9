"""The engine's main loop, which follows the controller's choice of protocol."""

from arbiter.engines.builtin.session import Session
from arbiter.engines.builtin.stdio import StandardStreams
from arbiter.engines.builtin.uci_session import UciSession
from arbiter.engines.builtin.xboard_session import XBoardSession
from arbiter.protocol.uci import commands as uci
from arbiter.protocol.xboard import commands as xboard


def serve(kind: str) -> None:
    """Obey until `quit`. The latest greeting wins: Arena tries `xboard` and then `uci`, and Scid the reverse."""
    console = StandardStreams()
    session: Session | None = None
    while True:
        line = console.read() if session is None else session.next_line()
        word = next(iter(line.split(maxsplit=1)), "")
        if word == "quit":
            return
        if word == "uci" or (session is None and uci.parse(line)):
            session = session if isinstance(session, UciSession) else UciSession(console, kind)
        elif word in ("xboard", "protover") or (session is None and xboard.parse(line)):
            session = session if isinstance(session, XBoardSession) else XBoardSession(console, kind)
        if session is not None:
            session.obey(line)
