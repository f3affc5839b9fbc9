"""The engine's main loop, which settles on a protocol."""

from engines.builtin.console import Console
from engines.builtin.uci_session import UciSession


def serve(kind: str) -> None:
    session = UciSession(Console(), kind)
    while (line := session.next_line()).split()[:1] != ["quit"]:
        session.obey(line)
