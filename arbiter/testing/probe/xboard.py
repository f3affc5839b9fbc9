"""The checks of an engine against the XBoard protocol's specification."""

from collections.abc import Callable
from functools import partial

import chess
from msgspec.structs import replace

from arbiter.engines.errors import EngineStalled, EngineUnfit
from arbiter.engines.spec import GameSetup, Limits
from arbiter.engines.variants import listed_name
from arbiter.engines.xboard import setup as xboard_setup
from arbiter.engines.xboard.features import Negotiation
from arbiter.errors import InputError
from arbiter.protocol.search import Info
from arbiter.protocol.xboard import replies
from arbiter.protocol.xboard.features import Features, parse_option
from arbiter.rules.notation import IllegalMove, read_move
from arbiter.rules.variant import STANDARD, variant_of
from arbiter.testing.probe import positions
from arbiter.testing.probe.checks import SETTLE_S, START_PATIENCE, Check, ProtocolChecks, check_declarations
from arbiter.testing.probe.positions import BLACK_TO_MOVE, WHITE_TO_MOVE, ProbePosition
from arbiter.testing.probe.session import Breach, Inapplicable, Risk

# Limits are commands with commas between them.
_BLITZ = "level 0 0:01 0, time 100, otim 100"
_LONG = "level 0 60 0, time 360000, otim 360000"
_UNKNOWN = "nosuchcommand"


def _is(*kinds: type) -> Callable[[str], bool]:
    return lambda line: isinstance(replies.parse(line), kinds)


_is_move, _is_refusal = _is(replies.Move), _is(replies.IllegalMove, replies.Error)


class XBoardChecks(ProtocolChecks):
    quick_limits = _BLITZ

    async def shake_hands(self) -> None:
        session = self.session
        negotiation = Negotiation(session.connection)
        self._features, self._pings = negotiation.features, 0
        self._declared: list[str] = []

        def hear(line: str) -> None:
            match replies.parse(line):
                case Features(pairs) as features:
                    self._declared += [value for key, value in pairs if key == "option"]
                    negotiation.hear(features)
                case replies.IllegalMove(subject) | replies.Error(_, subject):
                    negotiation.hear_complaint(subject)
                case None:
                    negotiation.hear_noise(line)

        session.on_line = hear
        waits = {"features_s": 2 * session.patience_s, "start_s": START_PATIENCE * session.patience_s}
        try:
            await negotiation.run(replace(self.spec, deadlines=replace(self.spec.deadlines, **waits)))
        except EngineStalled as stall:
            raise Breach(f"{stall}; expected the features to end") from None
        session.on_line = lambda _line: None
        self.name = self._features["myname"]
        self._variants = self._features["variants"].replace(",", " ").split()
        if self._variants and not {"normal", "chess"} & set(self._variants):
            raise InputError(f"{self.spec.name} does not play chess: its variants do not list `normal`")
        await self._synchronise()
        if not self._features["done"]:  # Any silent program gets this far, so ask for a move as proof.
            await self.search(positions.START)

    def listed(self) -> dict[str, Check]:
        return {
            "handshake": self._handshake,
            "options": self._options,
            "ping": self._ping,
            "unknown command": self._unknown_command,
            "illegal move": self._illegal_move,
            "force mode": self._force_mode,
            "plays Black after new": partial(self._answers_moves, "easy"),
            "sd": self._depth,
            "st": self._move_time,
            "nps": self._nodes,
            "level with moves": partial(self.in_time, "level 40 0:02 0, time 200, otim 200", 2.0, "2 s at most"),
            "level with an increment": self._increment,
            "low clock": partial(self.in_time, "level 0 1 0, time 10, otim 10", 0.1, "a move within its 0.1 s"),
            "move now": self._move_now,
            "ping during a search": self._ping_in_search,
            **self.notation(),
            "legal PVs": self._variations,
            "undo and remove": self._take_back,
            "ponder": partial(self._answers_moves, "hard"),
            "Chess960": self._chess960,
            "variants": self._own_rules,
            **self.exits(),
        }

    async def start_long_search(self) -> None:
        await self.go(WHITE_TO_MOVE, _LONG)
        await self.session.until(_is_move, SETTLE_S)

    async def quit_in_search(self) -> None:
        try:
            await super().quit_in_search()
        except Breach as breach:
            if self.session.process.exit_status is not None:
                raise
            raise Risk(str(breach)) from None  # An engine may leave its input unread while it thinks.

    async def _handshake(self) -> str:
        if self._features["done"] != "1":
            raise Risk("sent no `feature done=1`; expected it, or a GUI waits for seconds and may assume version 1")
        if lacking := [name for name in ("ping", "setboard") if self._features[name] != "1"]:
            raise Risk(f"does not announce `{lacking[0]}=1`; expected it, as some controllers refuse such an engine")
        return self.name

    async def _options(self) -> str:
        options = {text: parse_option(text) for text in self._declared}
        for text, option in options.items():
            if option is None:
                raise Breach(f'declared `option="{text[:200]}"`; expected a name and a kind, as "Hash -spin 16 1 64"')
        check_declarations([option for option in options.values() if option])
        return f"{len(options)} declared"

    async def _ping(self) -> None:
        self._need("ping")
        await self._synchronise()
        first = replies.Pong(self._pings)
        await self.session.until(lambda line: replies.parse(line) == first, SETTLE_S / 3)
        await self._synchronise()
        if [replies.parse(line) for line in self.session.heard].count(first) > 1:
            raise Breach("sent a `pong` twice; expected one for each `ping`")

    async def _unknown_command(self) -> None:
        await self._set_up(positions.START)
        await self._synchronise(_UNKNOWN)
        if any(map(_is(replies.IllegalMove), self.session.heard)):
            raise Risk(f"called it an illegal move, which some GUIs forfeit; expected `Error (...): {_UNKNOWN}`")

    async def _illegal_move(self) -> None:
        await self._set_up(positions.START)
        self.session.send(xboard_setup.move_line(self._features, "e2e5", "e5"))
        refusal = await self.session.expect(_is_refusal, "`Illegal move: e2e5`")
        await self._synchronise()
        if not any(line.lower().startswith("illegal move") for line in self.session.heard):
            raise Risk(f"answered `{refusal[:80]}`; expected `Illegal move: e2e5`, which GUIs look for")

    async def _force_mode(self) -> None:
        await self._set_up(BLACK_TO_MOVE, _BLITZ)
        if await self.session.until(_is_move, SETTLE_S):
            raise Breach("moved in force mode; expected no move before `go`")

    async def _answers_moves(self, pondering: str) -> None:
        """Check that the engine answers each move without `go`, as it must outside force mode."""
        level, *clocks = self._commands(_BLITZ)
        await self._synchronise("new", level, "hard", pondering)
        board = STANDARD.position()
        for token in ("a2a3", "h2h3", "a1a2"):
            move = next((move for move in board.legal_moves if move.uci() == token), next(iter(board.legal_moves)))
            self.session.send(*clocks, self._move_line(board, move))
            board.push(move)
            board.push(await self.move(board))
            if pondering == "hard" and await self.session.until(_is_move, SETTLE_S / 3):
                raise Breach("moved twice; expected it to wait for the opponent's move")
        await self._synchronise("result * {probe}", "force", "easy")

    async def _depth(self) -> None:
        self.session.reusable = False  # Many engines keep `sd`, `st` and `nps` beyond `new`.
        await self._set_up(WHITE_TO_MOVE, _LONG)
        await self._synchronise("sd 2")
        if any(map(_is_refusal, self.session.heard)):
            raise Risk("refused `sd`; expected it, as no other command limits the depth")
        self.session.send("go")
        await self.move(WHITE_TO_MOVE.board())

    async def _move_time(self) -> None:
        self.session.reusable = False
        await self.in_time("st 1", 1.1, "a move within 1 s")

    async def _nodes(self) -> None:
        self._need("nps")
        self.session.reusable = False
        await self.search(WHITE_TO_MOVE, "nps 3000, st 1")

    async def _increment(self) -> None:
        await self.in_time("level 0 0:01 1, time 100, otim 100", 1.0, "a move within its 1 s", BLACK_TO_MOVE)

    async def _move_now(self) -> None:
        await self.start_long_search()
        if any(map(_is_move, self.session.heard)):
            raise Inapplicable("it moves at once")
        self.session.send("?")
        if not await self.session.until(_is_move, patience_s := self.session.patience_s):
            raise Risk(f"made no move in {patience_s:g} s; expected one after `?`, or nothing can end its search")

    async def _ping_in_search(self) -> None:
        self._need("ping")
        await self.go(WHITE_TO_MOVE, "level 0 0:10 0, time 1000, otim 1000")
        await self._synchronise(thinking_s=10)
        if not any(map(_is_move, self.session.heard)):
            raise Breach("sent `pong` while it was thinking; expected its move first")

    async def _variations(self) -> str:
        count = 0
        for setup in (WHITE_TO_MOVE, *positions.FENS):
            await self.search(setup)
            for info in map(replies.parse, self.session.heard):
                if isinstance(info, Info) and info.pv:
                    count += 1
                    _follow(info.pv, setup.board())
        if not count:
            raise Inapplicable("it sends no PV")
        return f"{count} read"

    async def _take_back(self) -> None:
        """Take back three moves to a position in check, so that an engine which failed to do so moves illegally."""
        for back in (("undo",) * 3, ("remove", "undo")):
            self.session.forget()
            await self._set_up(ProbePosition(None, "e2e4 f7f5 d1h5 g7g6 h5f3 a7a6"), _BLITZ)
            await self._synchronise(*back)
            if any(map(_is_refusal, self.session.heard)):
                raise Risk(f"refused `{back[0]}`; expected it to take back, or a person cannot")
            self.session.send("go")
            await self.move(ProbePosition(None, "e2e4 f7f5 d1h5").board())

    async def _chess960(self) -> None:
        if "fischerandom" not in self._variants:
            raise Inapplicable("its variants do not list fischerandom")
        await self.moves_in(*positions.CHESS960)

    async def _own_rules(self) -> str:
        setups = [setup for setup in positions.OWN_RULES if listed_name(setup.variant, self._variants)]
        if not setups:
            raise Inapplicable("it offers none that we referee")
        await self.moves_in(*setups)
        return ", ".join(setup.variant.name for setup in setups)

    def _need(self, feature: str) -> None:
        if self._features[feature] != "1":
            raise Inapplicable(f"it does not announce {feature}=1")

    def _commands(self, limits: str) -> list[str]:
        """Split limits into commands, and leave out the clocks if the engine has asked not to be told them."""
        lines = limits.split(", ") if limits else []
        return [line for line in lines if self._features["time"] == "1" or not line.startswith(("time", "otim"))]

    def _move_line(self, board: chess.Board, move: chess.Move) -> str:
        return xboard_setup.move_line(self._features, move.uci(), board.san(move))

    async def _synchronise(self, *before: str, thinking_s: float = 0) -> None:
        session = self.session
        if before:
            session.send(*before)
        if self._features["ping"] != "1":  # Without `ping`, only a pause tells that nothing more is coming.
            await session.until(lambda _line: False, SETTLE_S)
            return
        self._pings += 1
        session.send(f"ping {self._pings}")
        pong = replies.Pong(self._pings)
        starting = self._pings == 1 or "new" in before
        within_s = thinking_s + session.patience_s * (START_PATIENCE if starting else 1)
        await session.expect(lambda line: replies.parse(line) == pong, "`pong`", within_s)

    async def _set_up(self, setup: ProbePosition, limits: str = "") -> None:
        board, moves = setup.start(), []
        for token in setup.moves.split():
            moves.append((token, board.san_and_push(board.parse_uci(token))))
        game = GameSetup(limits=Limits(), fen=setup.fen, moves=moves, variant=setup.variant)
        try:
            position = xboard_setup.position_lines(
                self._features, game, setup.variant.shredder_fen, letter_castling=setup.variant.shuffled_start
            )
        except EngineUnfit:
            raise Inapplicable("it has no `setboard`, and `edit` cannot express the position") from None
        variant = xboard_setup.variant_lines(self._features, setup.variant)
        await self._synchronise("force")  # What the last game still had to say is not about this one.
        self.session.forget()
        await self._synchronise("new", *variant, "force", "hard", "easy", "post", *position, *self._commands(limits))
        for reply in map(replies.parse, self.session.heard):
            match reply:
                case replies.Move():
                    raise Breach("moved in force mode; expected no move before `go`")
                case replies.IllegalMove(subject) | replies.Error(_, subject):
                    if subject in position or f"usermove {subject}" in position:
                        raise Breach(f"refused `{subject}`, which is legal; expected it to be accepted")
        self.session.heard.clear()

    async def go(self, setup: ProbePosition, limits: str) -> None:
        """Set up and start a search. Some engines ignore `time` in force mode, so `level` must give the same time."""
        await self._set_up(setup, limits)
        self.session.send("go")

    async def move(self, board: chess.Board, allowed_s: float = 1.0) -> chess.Move:
        wanted = _is(replies.Move, replies.Resign, replies.Claim)
        line = await self.session.expect(wanted, "a move", allowed_s + self.session.patience_s)
        reply = replies.parse(line)
        if not isinstance(reply, replies.Move):
            if isinstance(reply, replies.Resign) or "resign" in line.lower():
                raise Inapplicable("it resigned")
            raise Breach(f"claimed `{line[:80]}` in {board.fen()}; expected a move")
        try:
            move = read_move(board, reply.token)
        except IllegalMove as illegal:
            raise Breach(f"sent `{line[:60]}` in {board.fen()}, but {illegal}; expected a legal move") from None
        if board.is_castling(move) and not reply.token.startswith("O-O"):
            if variant_of(board).shuffled_start:
                raise Risk(f"castled with `{reply.token}`; expected O-O or O-O-O in Chess960")
            if reply.token != move.uci():
                raise Risk(f"castled with `{reply.token}`; expected {move.uci()}")
        return move


def _follow(pv: str, board: chess.Board) -> None:
    """Raise Risk for an illegal move in a PV. A PV is free text, so only moves in coordinates are judged."""
    for token in pv.split():
        try:
            move = chess.Move.from_uci(token)
        except ValueError:
            return
        if not move or board.is_legal(chess.Move(move.from_square, move.to_square, chess.QUEEN)) > bool(move.promotion):
            return  # After a pass, or a promotion without its letter, the rest cannot be followed.
        if not board.is_legal(move):
            raise Risk(f"showed `{pv[:200]}`, but {token} is not legal in {board.fen()}; expected a legal variation")
        board.push(move)
