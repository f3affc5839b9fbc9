"""The engine behind a casual game, kept in step with a GUI that may jump to any position at any time.

A driver follows one game move by move, while a GUI sends whole positions. So `_known` remembers the position that the
engine has. If the next one only adds moves to it, they are passed on. Otherwise the engine is stopped and set up anew.
"""

from contextlib import suppress

import trio
from msgspec.structs import replace

from arbiter.engines.engine import Engine, Listener
from arbiter.engines.engine_side.history import History
from arbiter.engines.engine_side.side import CHESS960_OPTION, VARIANT_OPTION
from arbiter.engines.errors import EngineUnfit
from arbiter.engines.launcher import StartFailed
from arbiter.engines.options import checked_option, find_option
from arbiter.engines.pool import EnginePool
from arbiter.engines.runner import EngineRunner
from arbiter.engines.spec import ClockReading, EngineSpec, GameSetup, Limits, OptionValue
from arbiter.engines.uci import UciEngine
from arbiter.engines.variants import UciChoice, xboard_name
from arbiter.engines.xboard.driver import XBoardEngine
from arbiter.errors import RunError
from arbiter.gui.position import opening_fen
from arbiter.protocol.options import Option
from arbiter.rules.read_only_game import Ply
from arbiter.rules.timecontrol import NS_PER_MS, NS_PER_S
from arbiter.rules.variant import CHESS960, VARIANTS, Variant

_NS_PER_NODE = 1000  # Most XBoard engines take no node limit, so it is turned into time at this rate.
_MOVES_ON_A_CLOCK = 20  # An engine spends about this share of its clock on one move.


class Opponent(EngineRunner):
    """Its methods raise RunError if the engine does not start, and EngineError for what goes wrong later."""

    def __init__(self, spec: EngineSpec, pool: EnginePool, nursery: trio.Nursery) -> None:
        super().__init__(spec, pool)
        self._nursery = nursery
        self.person = ""  # The name by which the engine knows its opponent.
        self._launch, self._launched, self._failure = trio.CancelScope(), trio.Event(), ""
        self._launched.set()
        self._seed: int | None = None
        self._chosen: dict[str, OptionValue] = {}  # The GUI has set these, and a restarted engine gets them again.
        self._unsent: dict[str, OptionValue] = {}
        self._known: History | None = None  # The position that the engine has, if it can go on from there.
        self._game_key: object = None  # What the engine was told at `new_game`; None if it needs another.
        self._busy = False  # There is a search whose move has not been played.
        self._timer = trio.CancelScope()

    async def start(self) -> Engine:
        """Return the engine, which is started if need be. The start goes on even if the caller stops waiting."""
        if self.engine is not None and self.engine.connection.loss:
            await self.close()
        if self.engine is None:
            if self._launched.is_set():
                self._launched, self._launch = trio.Event(), trio.CancelScope()
                self._nursery.start_soon(self._start_process)
            await self._launched.wait()
        if self.engine is None:
            raise RunError(self._failure)
        return self.engine

    async def _start_process(self) -> None:
        with self._launch:
            try:
                await super().start()
            except (RunError, StartFailed) as error:
                self._failure = f"{self.spec.name} {error}" if isinstance(error, StartFailed) else str(error)
        self._unsent, self._known, self._game_key, self._busy = dict(self._chosen), None, None, False
        self._launched.set()

    async def close(self) -> None:
        self._launch.cancel()
        await self.release(quickly=True)

    async def options(self) -> list[Option]:
        """List the engine's options. Their defaults are the config's values, because many GUIs send defaults back."""
        engine = await self.start()
        identity = engine.identity
        options = {option.name: option for option in identity.options}
        for name, value in self.spec.options:
            with suppress(EngineUnfit):
                option, text = checked_option(identity.options, name, value)
                options[option.name] = replace(option, default=text)
        if identity.protocol == "xboard":
            for alias in ("memory", "cores", "egtpath syzygy"):
                options.pop(alias, None)
            if "Hash" in options and not options["Hash"].default:
                options["Hash"] = replace(options["Hash"], default="16")
        if identity.protocol == "xboard" or "Ponder" in options:
            options["Ponder"] = Option("Ponder", "check", str(self.spec.ponder).lower())
        if options.pop(CHESS960_OPTION.name, None) or (identity.protocol == "xboard" and await self._takes_chess960()):
            options[CHESS960_OPTION.name] = CHESS960_OPTION
        options.pop(VARIANT_OPTION.name, None)  # The engine's own list may have variants that we cannot referee.
        if names := [name for name, variant in VARIANTS.items() if variant.own_rules and _plays(engine, variant)]:
            options[VARIANT_OPTION.name] = replace(VARIANT_OPTION, choices=(VARIANT_OPTION.default, *names))
        return list(options.values())

    async def set_option(self, name: str, value: str | None) -> None:
        """Check an option's value, and keep it until the engine is at rest."""
        engine = await self.start()
        if name.lower() == "ponder":
            self._set_ponder(engine, (value or "").lower() in ("true", "1"))
            return
        option, text = checked_option(engine.identity.options, name, value or "")
        self._unsent[option.name] = text
        if option.kind != "button":
            self._chosen[option.name] = text

    async def get_ready(self) -> None:
        """Send the options that are waiting, which would otherwise be done on the clock."""
        if self._unsent and not self._busy:
            await self.rest()
            await self._send_options()

    async def begin_game(self, seed: int | None) -> None:
        await self.rest()
        if self._game_key is not None and not self.spec.reuse:
            await self.close()
        self._game_key, self._seed = None, seed

    async def find_move(self, position: History, limits: Limits, listener: Listener, *, offer: bool = False) -> None:
        """Start a search, after a draw offer if there is one. Once its move has been played, call `played`."""
        limits, stop_after_ns = (limits, None) if isinstance(await self.start(), UciEngine) else _for_xboard(limits)
        engine = await self._go_to(position, limits)
        self._busy = True
        self.search(_plies(position), limits, listener, draw_offered=offer)
        if stop_after_ns is not None:
            self._timer = trio.CancelScope()
            self._nursery.start_soon(self._stop_later, engine, self._timer, stop_after_ns)

    async def analyse(self, position: History, limits: Limits, listener: Listener) -> None:
        """Start an analysis. A UCI engine ends it with a move, and an XBoard engine does not."""
        if isinstance(await self.start(), UciEngine):
            await self.find_move(position, replace(limits, own=None, other=None, move_time_ns=None), listener)
        elif isinstance(engine := await self._go_to(position, Limits()), XBoardEngine):
            self.catch_up(_plies(position))
            engine.listener, self._busy = listener, True
            engine.analyse()

    def played(self, position: History) -> None:
        """Note the position after the engine's move."""
        self._timer.cancel()
        if self.engine is not None:
            self.catch_up(_plies(position))
            self._known, self._busy = position, False

    def ponder(self, limits: Limits, guess: History | None = None) -> bool:
        """Have a UCI engine ponder on the reply that it expects, and return whether it does.

        If the GUI names a position to ponder on, that reply must lead to it.
        """
        engine, known = self.engine, self._known
        if not isinstance(engine, UciEngine) or known is None or self._busy or engine.expected is None:
            return False
        if guess is not None:
            moves = [uci for uci, _ in guess.plies]
            if guess.first_fen != known.first_fen or moves != [*(uci for uci, _ in known.plies), engine.expected]:
                return False
        engine.ponder(limits, known.board)
        return True

    async def rest(self, result: str = "*", reason: str = "") -> None:
        """Stop all thinking. It never fails: an engine that will not stop is replaced when it is next needed."""
        self._timer.cancel()
        engine, self._known, self._busy = self.engine, None, False
        if engine is None or self._game_key is None:
            return
        await self.end_game(result, reason)
        if not isinstance(engine, UciEngine):
            self._game_key = None
            if not engine.reusable:
                await self.close()

    async def _go_to(self, position: History, limits: Limits) -> Engine:
        """Set the engine up for a position, unless it only lacks some moves, which `catch_up` gives it."""
        engine, known = await self.start(), self._known
        is_uci = isinstance(engine, UciEngine)
        key = (position.variant, None if is_uci else _control_of(limits))
        same_game = key == self._game_key and not self._busy and not self._unsent
        if (
            same_game
            and known
            and (position.first_fen, position.plies[: len(known.plies)]) == (known.first_fen, known.plies)
        ):
            return engine
        await self.rest()
        engine = await self._send_options()
        setup = GameSetup(
            limits=limits,
            fen=opening_fen(position),
            moves=position.plies,
            variant=position.variant,
            opponent=self.person,
            opponent_is_person=True,
        )
        if isinstance(engine, UciEngine) and key == self._game_key:
            engine.set_position(setup)  # Without `ucinewgame`, the engine keeps its hash table.
            self._plies_told = position.ply_count
        else:
            self._game_key = None
            await self.new_game(setup, None if "Seed" in self._chosen else self._seed)
        self._game_key = key
        return engine

    async def _takes_chess960(self) -> bool:
        try:
            await self._go_to(History.start(variant=CHESS960), Limits())
        except EngineUnfit:
            return False
        await self.rest()
        return True

    async def _send_options(self) -> Engine:
        engine = await self.start()
        unsent, self._unsent = self._unsent, {}
        for name, value in unsent.items():
            engine.set_option(name, value)
        return engine

    def _set_ponder(self, engine: Engine, ponder: bool) -> None:
        is_uci = isinstance(engine, UciEngine)
        if ponder == self.spec.ponder or (is_uci and find_option(engine.identity.options, "Ponder") is None):
            return
        self.spec = engine.spec = replace(self.spec, ponder=ponder)
        if is_uci:
            self._unsent["Ponder"] = ponder
        elif not self._busy:
            engine.connection.send("hard" if ponder else "easy")

    @staticmethod
    async def _stop_later(engine: Engine, timer: trio.CancelScope, after_ns: int) -> None:
        with timer:
            await trio.sleep(after_ns / NS_PER_S)
            engine.move_now()


def _plays(engine: Engine, variant: Variant) -> bool:
    try:
        if isinstance(engine, XBoardEngine):
            xboard_name(variant, engine.variants)
        else:
            UciChoice(variant, engine.identity.options)
    except EngineUnfit:
        return False
    return True


def _plies(position: History) -> list[Ply]:
    return [Ply(uci, san) for uci, san in position.plies]


def _for_xboard(limits: Limits) -> tuple[Limits, int | None]:
    """Return the nearest limits that every XBoard engine takes, and after how long to ask it for its move."""
    depth = limits.depth or (None if limits.mate is None else 2 * limits.mate)
    time_ns = limits.move_time_ns or (None if limits.nodes is None else limits.nodes * _NS_PER_NODE)
    if time_ns is None:
        return Limits(limits.own, limits.other, depth=depth), None
    if time_ns % NS_PER_S == 0:
        return Limits(move_time_ns=time_ns, depth=depth), time_ns
    clock = ClockReading(max(time_ns * _MOVES_ON_A_CLOCK, 200 * NS_PER_MS))
    return Limits(clock, clock, depth=depth), time_ns


def _control_of(limits: Limits) -> object:
    """Return the part of the limits that an XBoard engine is told only before a game."""
    own = limits.own
    return limits.depth, limits.move_time_ns, own and (own.increment_ns, own.moves_to_go is None)
