"""The checks of an engine against the UCI specification."""

from collections.abc import Callable
from functools import partial

import chess
from msgspec.structs import replace

from arbiter.engines.errors import EngineUnfit
from arbiter.engines.options import find_option
from arbiter.engines.variants import UciChoice
from arbiter.protocol.options import Option
from arbiter.protocol.search import Info
from arbiter.protocol.uci import commands, replies
from arbiter.testing.probe import positions
from arbiter.testing.probe.checks import SETTLE_S, START_PATIENCE, Check, ProtocolChecks, check_declarations, timed
from arbiter.testing.probe.positions import BLACK_TO_MOVE, WHITE_TO_MOVE, ProbePosition
from arbiter.testing.probe.session import Breach, Inapplicable, Risk

_NODES = 3000
_RUNAWAY = 100  # A search that passes its limit this many times over has ignored it.
_HOUR_MS = 3_600_000


def _says(word: str) -> Callable[[str], bool]:
    return lambda line: line.lstrip("\ufeff").split()[:1] == [word]


_is_bestmove, _is_readyok = _says("bestmove"), _says("readyok")


class UciChecks(ProtocolChecks):
    quick_limits = "wtime 1000 btime 1000 winc 10 binc 10"

    async def shake_hands(self) -> None:
        session = self.session
        session.send("uci")
        await session.expect(_says("uciok"), "`uciok`", START_PATIENCE * session.patience_s)
        self._greeting = {line: replies.parse(line) for line in session.heard}
        self._ids = {each.field: each.text for each in self._greeting.values() if isinstance(each, replies.Id)}
        self._options = [each for each in map(replies.parse, session.heard) if isinstance(each, Option)]
        self.name = self._ids.get("name", "")
        await self._ready()

    def listed(self) -> dict[str, Check]:
        return {
            "handshake": self._handshake,
            "options": self._check_options,
            "unknown command": partial(self._ignores, "no-such-command"),
            "stop while idle": partial(self._ignores, "stop"),
            "start position": partial(self.moves_in, positions.START),
            "go depth": self._depth,
            "go nodes": self._nodes,
            "go movetime": partial(self.in_time, "movetime 100", 0.2, "a move just after 0.1 s"),
            "go mate": self._mate,
            "go with clocks": self._clocks,
            "go movestogo": partial(self.in_time, "wtime 500 btime 500 movestogo 1", 0.5, "a move within its 0.5 s"),
            "low clock": self._low_clock,
            "stop": self._stop,
            "stop right after go": self._stop_at_once,
            "go infinite with a mate in sight": partial(self._stop, positions.MATE_IN_ONE),
            "isready during a search": self._ready_in_search,
            **self.notation(),
            "legal PVs": self._variations,
            "ponderhit": partial(self._ponder, "ponderhit"),
            "ponder miss": partial(self._ponder, "stop"),
            "Chess960": self._chess960,
            "variants": self._variants,
            **self.exits(),
        }

    async def start_long_search(self) -> None:
        await self.go(WHITE_TO_MOVE, "infinite")
        await self.session.until(_is_bestmove, SETTLE_S)

    async def _handshake(self) -> str:
        if not self.name:
            raise Breach("sent no name; expected `id name` before `uciok`")
        if not self._ids.get("author"):
            raise Risk("sent no author; expected `id author` before `uciok`")
        return self.name

    async def _check_options(self) -> str:
        for line, reply in self._greeting.items():
            if reply is None and _says("option")(line):
                raise Breach(f"sent `{line[:200]}`; expected `option name N type T`, with a type that UCI has")
        check_declarations(self._options)
        for option in self._options:
            if option.kind not in ("button", "string"):  # Setting a button or a string may write files.
                self.session.send(commands.SetOption(option.name, option.default).line())
        await self._ready()
        return f"{len(self._options)} declared"

    async def _ignores(self, command: str) -> None:
        await self._ready(command)
        await self._ready()
        if any(map(_is_bestmove, self.session.heard)):
            raise Breach(f"answered `{command}` with `bestmove`; expected it to be ignored")

    async def _depth(self) -> None:
        await self.go(WHITE_TO_MOVE, "depth 2")
        await self._limited("depth", 2, runaway=12)
        if (depth := self._reported("depth") or 0) > 2:
            raise Risk(f"reported depth {depth}; expected it to stop at depth 2")

    async def _nodes(self) -> None:
        await self.go(WHITE_TO_MOVE, f"nodes {_NODES}")
        await self._limited("nodes", _NODES, runaway=_RUNAWAY * _NODES)
        if self._reported("depth") == 1:
            await self.search(WHITE_TO_MOVE, "depth 2")
            if self._reported("depth") == 2 and (self._reported("nodes") or _NODES) < _NODES / 4:
                raise Risk(f"stopped at depth 1, though depth 2 costs far less; expected a search of {_NODES} nodes")

    async def _limited(self, unit: str, limit: int, *, runaway: int) -> None:
        """Wait for a limited search to end. Its own reports tell a slow search from one that ignores the limit."""

        def decisive(line: str) -> bool:
            info = replies.parse(line)
            return _is_bestmove(line) or (isinstance(info, Info) and (getattr(info, unit) or 0) > runaway)

        patience_s = self.session.patience_s
        line = await self.session.until(decisive, patience_s)
        if line is not None and _is_bestmove(line):
            self._read(line, WHITE_TO_MOVE.board())
            return
        reached = self._reported(unit)
        if reached is None:
            raise Breach(f"expected `bestmove` at {unit} {limit}, and got none in {patience_s:g} s")
        if reached <= limit:
            raise Risk(f"reached only {unit} {reached} in {patience_s:g} s; expected `bestmove` at {unit} {limit}")
        raise Breach(f"searched on to {unit} {reached}; expected `bestmove` at {unit} {limit}")

    async def _mate(self) -> None:
        await self.search(positions.MATE_IN_ONE, "mate 1")

    async def _clocks(self) -> None:
        """Give the opponent hours, so that an engine which reads the wrong clock does not answer."""
        hours = 100 * _HOUR_MS
        await self.in_time(f"wtime 1000 btime {hours} winc 10 binc 10", 1.0, "a move within White's 1 s")
        await self.in_time(f"wtime {hours} btime 1000 winc 10 binc 10", 1.0, "a move within Black's 1 s", BLACK_TO_MOVE)

    async def _low_clock(self) -> None:
        await self.search(WHITE_TO_MOVE, "wtime 1 btime 1")
        await self.in_time("wtime 100 btime 100", 0.1, "a move within its 0.1 s")
        await self.in_time("wtime 200 btime 200 winc 2000 binc 2000", 0.2, "a move within 0.2 s: increments come later")

    async def _stop(self, setup: ProbePosition = WHITE_TO_MOVE) -> None:
        async def attempt() -> float:
            await self.go(setup, "infinite")
            await self._searches_on("`stop`")
            self.session.send("stop")
            took_s = await timed(self.move(setup.board()))
            await self._only_one_move()
            return took_s

        await self.best_of(attempt, 0.25, "`bestmove` at once after `stop`")

    async def _stop_at_once(self) -> None:
        for _ in range(3):  # The fault is a race, so one try may miss it.
            await self.go(WHITE_TO_MOVE, "infinite\nstop")
            await self.move(WHITE_TO_MOVE.board())

    async def _ready_in_search(self) -> None:
        session = self.session
        await self.go(WHITE_TO_MOVE, "infinite")
        if await session.until(_is_bestmove, SETTLE_S):
            raise Inapplicable("it ends `go infinite` by itself")
        session.send("isready")
        line = await session.expect(lambda line: _is_readyok(line) or _is_bestmove(line), "`readyok` during the search")
        if _is_bestmove(line):
            raise Breach("ended its search at `isready`; expected `readyok`, and the search to go on")
        await self._searches_on("`stop`")
        session.send("stop")
        await self.move(WHITE_TO_MOVE.board())

    async def _variations(self) -> str:
        count = 0
        for setup in (WHITE_TO_MOVE, *positions.FENS, positions.MUST_TAKE_EN_PASSANT):
            await self.search(setup, "movetime 60")
            for info in self._infos():
                board, count = setup.board(), count + bool(info.pv)
                for token in info.pv.split():
                    board.push(_legal(token, board, f"`pv {info.pv[:200]}`"))
        if not count:
            raise Inapplicable("it sends no PV")
        return f"{count} read"

    async def _ponder(self, ending: str) -> None:
        self._need("Ponder")
        await self._ready("setoption name Ponder value true")
        await self.go(WHITE_TO_MOVE, "ponder wtime 500 btime 500")
        await self._searches_on("`ponderhit` or `stop`")
        self.session.send(ending)
        await self.move(WHITE_TO_MOVE.board())
        await self._only_one_move()
        await self._ready("setoption name Ponder value false")

    async def _chess960(self) -> None:
        self._need("UCI_Chess960")
        await self._ready("setoption name UCI_Chess960 value true")
        await self.moves_in(*positions.CHESS960)
        await self._ready("setoption name UCI_Chess960 value false")

    async def _variants(self) -> str:
        played = []
        for setup in positions.OWN_RULES:
            try:
                choice = UciChoice(setup.variant, self._options)
            except EngineUnfit:
                continue
            await self._ready(f"setoption name {choice.option} value {choice.on}")
            await self.moves_in(replace(setup, fen=setup.variant.start_fen) if choice.needs_fen else setup)
            await self._ready(f"setoption name {choice.option} value {choice.off}")
            played.append(setup.variant.name)
        if not played:
            raise Inapplicable("it offers none that we referee")
        return ", ".join(played)

    def _need(self, option: str) -> None:
        if find_option(tuple(self._options), option) is None:
            raise Inapplicable(f"it has no {option} option")

    async def _ready(self, *before: str) -> None:
        self.session.send(*before, "isready")
        await self.session.expect(_is_readyok, "`readyok`", START_PATIENCE * self.session.patience_s)

    async def go(self, setup: ProbePosition, limits: str) -> None:
        await self._ready("ucinewgame")
        self.session.heard.clear()
        position = f"position fen {setup.fen}" if setup.fen else "position startpos"
        self.session.send(f"{position} moves {setup.moves}" if setup.moves else position, f"go {limits}")

    async def move(self, board: chess.Board, allowed_s: float = 1.0) -> chess.Move:
        return self._read(await self.session.expect(_is_bestmove, "`bestmove`"), board)

    async def _searches_on(self, until: str) -> None:
        if await self.session.until(_is_bestmove, SETTLE_S):
            raise Breach(f"sent `bestmove` unasked; expected none before {until}")

    async def _only_one_move(self) -> None:
        self.session.heard.clear()
        await self._ready()
        if any(map(_is_bestmove, self.session.heard)):
            raise Breach("sent a second `bestmove`; expected exactly one for each `go`")

    def _read(self, line: str, board: chess.Board) -> chess.Move:
        best = replies.parse(line)
        assert isinstance(best, replies.BestMove)
        move = _legal(best.token, board, f"`{line[:60]}`")
        if best.ponder not in (None, "0000", "(none)"):
            board.push(move)
            if best.ponder not in {reply.uci() for reply in board.legal_moves}:
                raise Risk(f"sent `{line[:60]}`; expected a legal move to ponder on, or none")
        return move

    def _infos(self) -> list[Info]:
        return [info for info in map(replies.parse, self.session.heard) if isinstance(info, Info)]

    def _reported(self, unit: str) -> int | None:
        return max((value for info in self._infos() if (value := getattr(info, unit)) is not None), default=None)


def _legal(token: str, board: chess.Board, where: str) -> chess.Move:
    """Return the move if it is legal and spelt exactly as UCI says. Our own reader forgives what others do not."""
    legal = {move.uci(): move for move in board.legal_moves}
    if token in legal:
        return legal[token]
    choices = ", ".join(sorted(legal)[:8]) + (", ..." if len(legal) > 8 else "")
    castling = [move.uci() for move in board.generate_castling_moves()]
    hint = f"; castling is {' or '.join(castling)}" if castling else ""
    raise Breach(f"sent {where}, but {token[:20] or 'that'} is not legal in {board.fen()}; expected {choices}{hint}")
