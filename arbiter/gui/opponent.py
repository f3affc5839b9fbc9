"""The engine behind a casual game, kept in step with a GUI that may jump to any position at any time."""

from contextlib import suppress

import trio
from msgspec.structs import replace

from arbiter.engines.engine import Engine, Listener
from arbiter.engines.engine_side.history import History
from arbiter.engines.engine_side.side import CHESS960_OPTION
from arbiter.engines.errors import EngineError, EngineUnfit
from arbiter.engines.launcher import StartFailed
from arbiter.engines.options import checked_option, find_option
from arbiter.engines.pool import EnginePool
from arbiter.engines.spec import ClockReading, EngineSpec, GameSetup, Limits, OptionValue
from arbiter.engines.uci import UciEngine
from arbiter.errors import RunError
from arbiter.gui.position import opening_fen
from arbiter.protocol.options import Option
from arbiter.rules.timecontrol import NS_PER_MS, NS_PER_S
from arbiter.rules.variant import CHESS960

_NS_PER_NODE = 1000
_MOVES_ON_A_CLOCK = 20  # An engine spends about this share of its clock on one move.


class Opponent:
    """Its methods raise RunError if the engine does not start, and EngineError for what goes wrong later."""

    def __init__(self, spec: EngineSpec, pool: EnginePool, nursery: trio.Nursery) -> None:
        self.spec, self._pool, self._nursery = spec, pool, nursery
        self.engine: Engine | None = None
        self.person = ""
        self._launch, self._launched, self._failure = trio.CancelScope(), trio.Event(), ""
        self._launched.set()
        self._seed: int | None = None
        self._chosen: dict[str, OptionValue] = {}  # By the GUI. A restarted engine gets them again.
        self._unsent: dict[str, OptionValue] = {}
        self._known: History | None = None  # The position that the engine has, if it can go on from there.
        self._game_key: object = None  # What the engine was told at `new_game`; None if it needs another.
        self._busy = False  # With a search whose move has not been played.
        self._timer = trio.CancelScope()

    async def start(self) -> Engine:
        """The start goes on if the caller gives up waiting."""
        if self.engine is not None and self.engine.connection.loss:
            await self.close()
        if self.engine is None:
            if self._launched.is_set():
                self._launched, self._launch = trio.Event(), trio.CancelScope()
                self._nursery.start_soon(self._start_process)
            await self._launched.wait()
        if self.engine is None:
            raise RunError(f"{self.spec.name} {self._failure}")
        return self.engine

    async def _start_process(self) -> None:
        with self._launch:
            try:
                self.engine = await self._pool.start(self.spec)
            except (EngineError, StartFailed) as error:
                self._failure = str(error)
        self._unsent, self._known, self._game_key, self._busy = dict(self._chosen), None, None, False
        self._launched.set()

    async def close(self) -> None:
        self._launch.cancel()
        engine, self.engine = self.engine, None
        if engine is not None:
            engine.reusable = False
            await self._pool.release(engine, hurry=True)

    async def options(self) -> list[Option]:
        """With the config's values as their defaults, which many GUIs send back."""
        identity = (await self.start()).identity
        options = {option.name: option for option in identity.options}
        for name, value in self.spec.options:
            with suppress(EngineUnfit):
                option, text = checked_option(identity.options, name, value)
                options[option.name] = replace(option, default=text)
        if identity.protocol == "xboard":
            for alias in ("memory", "cores"):
                options.pop(alias, None)
            if "Hash" in options and not options["Hash"].default:
                options["Hash"] = replace(options["Hash"], default="16")
        if identity.protocol == "xboard" or "Ponder" in options:
            options["Ponder"] = Option("Ponder", "check", str(self.spec.ponder).lower())
        if options.pop(CHESS960_OPTION.name, None) or (identity.protocol == "xboard" and await self._takes_chess960()):
            options[CHESS960_OPTION.name] = CHESS960_OPTION
        return list(options.values())

    async def set_option(self, name: str, value: str | None) -> None:
        """It takes effect before the next search."""
        engine = await self.start()
        if name.lower() == "ponder":
            self._set_ponder(engine, (value or "").lower() in ("true", "1"))
            return
        option, text = checked_option(engine.identity.options, name, value or "")
        self._unsent[option.name] = text
        if option.kind != "button":
            self._chosen[option.name] = text

    async def get_ready(self) -> None:
        """Do now what would otherwise be on the clock."""
        if self._unsent and not self._busy:
            await self.rest()
            await self._send_options()

    async def begin_game(self, seed: int | None) -> None:
        await self.rest()
        if self._game_key is not None and not self.spec.reuse:
            await self.close()
        self._game_key, self._seed = None, seed

    async def search(self, position: History, limits: Limits, listener: Listener, *, offer: bool = False) -> None:
        """Once its move has been played, call `played`. With `offer`, it is offered a draw."""
        engine = await self.start()
        stop_after_ns = None
        if not isinstance(engine, UciEngine):
            limits, stop_after_ns = _for_xboard(limits)
        engine = await self._tell(position, limits)
        engine.listener, self._busy = listener, True
        if offer:
            engine.offer_draw()
        engine.go(limits)
        if stop_after_ns is not None:
            self._timer = trio.CancelScope()
            self._nursery.start_soon(self._stop_later, engine, self._timer, stop_after_ns)

    async def analyse(self, position: History, limits: Limits, listener: Listener) -> None:
        """A UCI engine ends with a move, and an XBoard engine does not."""
        if isinstance(await self.start(), UciEngine):
            await self.search(position, replace(limits, own=None, other=None, move_time_ns=None), listener)
        else:
            engine = await self._tell(position, Limits())
            engine.listener, self._busy = listener, True
            engine.analyse()

    def played(self, position: History) -> None:
        """The position after the engine's move."""
        self._timer.cancel()
        if self.engine is not None:
            self.engine.push(*position.last_ply)
            self._known, self._busy = position, False

    def ponder(self, limits: Limits, guess: History | None = None) -> bool:
        """Whether it now ponders on the reply that it expects, which must lead to `guess` if that is given."""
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
        engine.listener = Listener()
        try:
            await engine.end_game(result, reason)
        except EngineError:
            await self.close()
        if not isinstance(engine, UciEngine):
            self._game_key = None
            if not engine.reusable:
                await self.close()

    async def _tell(self, position: History, limits: Limits) -> Engine:
        engine, known = await self.start(), self._known
        is_uci = isinstance(engine, UciEngine)
        key = (position.variant, None if is_uci else _control_of(limits))
        same_game = key == self._game_key and not self._busy and not self._unsent
        if (
            same_game
            and known
            and (position.first_fen, position.plies[: len(known.plies)]) == (known.first_fen, known.plies)
        ):
            for ply in position.plies[len(known.plies) :]:
                engine.push(*ply)
            return engine
        await self.rest()
        engine = await self._send_options()
        seed = () if self._seed is None or "Seed" in self._chosen else (("Seed", self._seed % 2**31),)
        setup = GameSetup(
            limits=limits,
            fen=opening_fen(position),
            moves=position.plies,
            variant=position.variant,
            opponent=self.person,
            opponent_is_person=True,
            options=seed,
        )
        if isinstance(engine, UciEngine) and key == self._game_key:
            engine.set_position(setup)
        else:
            self._game_key = None
            await engine.new_game(setup)
        self._game_key = key
        return engine

    async def _takes_chess960(self) -> bool:
        try:
            await self._tell(History.start(variant=CHESS960), Limits())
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


def _for_xboard(limits: Limits) -> tuple[Limits, int | None]:
    """The nearest limits that every XBoard engine takes, and when to ask it for its move."""
    depth = limits.depth or (None if limits.mate is None else 2 * limits.mate)
    time_ns = limits.move_time_ns or (None if limits.nodes is None else limits.nodes * _NS_PER_NODE)
    if time_ns is None:
        return Limits(limits.own, limits.other, depth=depth), None
    if time_ns % NS_PER_S == 0:
        return Limits(move_time_ns=time_ns, depth=depth), time_ns
    clock = ClockReading(max(time_ns * _MOVES_ON_A_CLOCK, 200 * NS_PER_MS))
    return Limits(clock, clock, depth=depth), time_ns


def _control_of(limits: Limits) -> object:
    """What an XBoard engine is told only before a game."""
    own = limits.own
    return limits.depth, limits.move_time_ns, own and (own.increment_ns, own.moves_to_go is None)
