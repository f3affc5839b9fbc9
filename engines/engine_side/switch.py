"""Following a controller's choice between UCI and XBoard."""

from collections.abc import Iterator

from arbiter.engines.engine_side.events import Event, Notice
from arbiter.engines.engine_side.side import EngineSide, SideSettings
from arbiter.engines.engine_side.uci import UciSide
from arbiter.engines.engine_side.xboard import XBoardSide
from arbiter.protocol.text import BYTE_ORDER_MARK
from arbiter.protocol.uci import commands as uci
from arbiter.protocol.xboard import commands as xboard

_GREETINGS: dict[str, type[EngineSide]] = {"uci": UciSide, "xboard": XBoardSide, "protover": XBoardSide}


class ProtocolSwitch:
    """Passes each line to the side of the protocol that the controller speaks.

    Arena sends `xboard` and then `uci`, and Scid the reverse, so the latest greeting wins. A controller that has sent
    both greetings, or neither, shows its choice with a command that only one protocol has.
    """

    def __init__(self, settings: SideSettings) -> None:
        self._settings = settings
        self._sides: dict[type[EngineSide], EngineSide] = {}
        self.side: EngineSide | None = None

    def receive(self, text: str, read_ns: int) -> Iterator[Event]:
        if not (line := text.lstrip(BYTE_ORDER_MARK).strip()):
            return
        if isinstance(self.side, UciSide) and xboard.parse(line) is None:
            line = uci.skip_unknown_words(line)
        word = line.split(maxsplit=1)[0]
        if word == "quit":
            yield Notice.QUIT
            return
        kind = _GREETINGS.get(word) or self._guess(line)
        if kind is not None and type(self.side) is not kind:
            if self.side is not None:
                yield from self.side.finish_search()
            self.side = self._sides[kind] = self._sides.get(kind) or kind(self._settings)
            yield Notice.PROTOCOL_CHOSEN
        if self.side is not None:
            yield from self.side.receive(line, read_ns)

    def leave(self) -> Iterator[Event]:
        """End the game under way, once the controller has quit."""
        return iter(()) if self.side is None else self.side.leave()

    def _guess(self, line: str) -> type[EngineSide] | None:
        if len(self._sides) == 1:
            return None
        is_uci, is_xboard = uci.parse(line) is not None, xboard.parse(line) is not None
        if is_uci and (not is_xboard or self.side is None):
            return UciSide
        return XBoardSide if is_xboard and not is_uci else None
