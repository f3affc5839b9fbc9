"""The backend of `arbiter-engine`. Its own options choose between casual play and a seat."""

from collections.abc import Sequence
from typing import get_args

import trio
from msgspec.structs import replace

from arbiter.config.tables.gui import NOT_A_LINK, Castling, GuiConfig
from arbiter.engines.engine_side.events import Event, Notice, OptionChange, SearchRequest
from arbiter.engines.options import find_option
from arbiter.engines.pool import EnginePool, open_pool
from arbiter.engines.transport.stream import Transport
from arbiter.errors import InputError
from arbiter.gui.backend import Backend
from arbiter.gui.casual.backend import ANALYSE_MODE, CasualBackend
from arbiter.gui.connection import GuiConnection
from arbiter.gui.seated.relay import RelayBackend
from arbiter.gui.settings import load_settings, with_choices
from arbiter.protocol.options import Option
from arbiter.protocol.seat import parse_link
from arbiter.protocol.text import one_line

_CONFIG, _SEAT, _OPPONENT = "Arbiter Config", "Arbiter Seat", "Arbiter Opponent"
_PERSON, _PGN, _CASTLING = "Arbiter Player", "Arbiter PGN", "Arbiter Castling"
_UCI_HANDSHAKE_S = 4.0  # PyChess waits five seconds for `uciok`. An XBoard GUI can be asked to wait.


async def serve_gui(transport: Transport, config: str | None, seat: str | None) -> str | None:
    """Pose as an engine until the GUI quits. Return what is wrong with the config or the link, if anything."""
    async with open_pool(1) as pool, trio.open_nursery() as nursery:
        lock = trio.Lock()
        backend = _BackendSwitch(pool, nursery, lock, config, seat)
        connection = GuiConnection(transport, backend, lock)
        await connection.run()
        async with lock:
            await backend.handle_all(connection.switch.leave())
            await backend.close()
        nursery.cancel_scope.cancel()
    return backend.fault


def _alias(name: str) -> str:
    return name.replace(" ", "")


class _BadConfigBackend(Backend):
    """Gives what is wrong with the config in place of each move, because a GUI shows no standard error."""

    def __init__(self, cause: str) -> None:
        self.cause = cause

    async def ask(self, request: SearchRequest) -> None:
        self.gui.refuse(self.cause)


class _BackendSwitch(Backend):
    def __init__(
        self, pool: EnginePool, nursery: trio.Nursery, lock: trio.Lock, config: str | None, seat: str | None
    ) -> None:
        self._pool, self._nursery, self._lock = pool, nursery, lock
        self._given = {_CONFIG: config or "", _SEAT: seat or ""}
        self._chosen: dict[str, str] = {}
        self._inner = Backend()
        self._config = load_settings(None)
        self._open()
        self._own_options = self._describe()
        # Under XBoard, python-chess cuts an option's name at the first space.
        self._aliases = [replace(option, name=_alias(option.name)) for option in self._own_options]

    @property
    def fault(self) -> str | None:
        return self._inner.cause if isinstance(self._inner, _BadConfigBackend) else None

    async def handle(self, event: Event) -> None:
        """Handle what concerns the options, and pass everything else on."""
        self._inner.gui, self.gui.castling = self.gui, self._setting(_CASTLING) or self._config.gui.castling
        if event is Notice.HANDSHAKE or isinstance(event, OptionChange):
            await super().handle(event)
        else:
            await self._inner.handle(event)

    async def close(self) -> None:
        await self._inner.close()

    async def options(self) -> Sequence[Option]:
        theirs: Sequence[Option] = ()
        with trio.move_on_after(_UCI_HANDSHAKE_S if self.gui.protocol == "uci" else float("inf")):
            theirs = await self._inner.options()
        own = [*self._own_options, *(self._aliases if self.gui.protocol == "xboard" else ())]
        listed = [*own, *(each for each in theirs if not find_option(own, each.name))]
        return listed if find_option(listed, ANALYSE_MODE.name) else [*own, ANALYSE_MODE, *listed[len(own) :]]

    async def set_option(self, name: str, value: str | None) -> None:
        option = find_option([*self._own_options, *self._aliases], name)
        if option is None:
            await self._inner.set_option(name, value)
            return
        text = one_line(value or "")
        if option.choices:
            text = next((choice for choice in option.choices if choice.lower() == text.lower()), "")
            if not text:
                self.gui.say(f"{option.name} is one of: {', '.join(option.choices)}")
                return
        text = "" if text == option.default else text  # GUIs send the defaults back, even for another config.
        if text == self._chosen.get(option.name, ""):
            return
        self._chosen[option.name] = text
        if _alias(option.name) in map(_alias, (_CONFIG, _SEAT, _OPPONENT)):
            await self.handle_all(self.gui.finish_search())
            await self.close()
            self._open()
            if self.fault is not None:
                self.gui.say(self.fault)
        elif isinstance(self._inner, CasualBackend):
            self._inner.games.config = self._chosen_config()

    def _setting(self, name: str) -> str | None:
        return self._chosen.get(_alias(name)) or self._chosen.get(name) or self._given.get(name) or None

    def _open(self) -> None:
        try:
            self._config = load_settings(self._setting(_CONFIG))
        except InputError as error:
            self._inner = _BadConfigBackend(str(error))
            return
        if (seat := self._setting(_SEAT) or self._config.gui.seat) is None:
            self._inner = CasualBackend(self._chosen_config(), self._pool, self._nursery, self._lock)
        elif (link := parse_link(seat)) is not None:
            self._inner = RelayBackend(link, self._nursery)
        else:
            self._inner = _BadConfigBackend(NOT_A_LINK)

    def _chosen_config(self) -> GuiConfig:
        return with_choices(self._config, *map(self._setting, (_PERSON, _OPPONENT, _PGN)))

    def _describe(self) -> list[Option]:
        """List our own options. The seat's link is not given as a default, because GUIs log what an engine says."""
        config = self._config
        person, *engines = (player.name for player in config.players)
        options = [
            Option(_CONFIG, "string", self._given[_CONFIG]),
            Option(_SEAT, "string"),
            Option(_PERSON, "string", person),
            Option(_PGN, "string", config.output.pgn or ""),
            Option(_CASTLING, "combo", config.gui.castling, choices=get_args(Castling)),
        ]
        return options + [Option(_OPPONENT, "combo", engines[0], choices=tuple(engines))] * (len(engines) > 1)
