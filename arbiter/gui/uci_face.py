"""The engine's side of UCI."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import chess
import msgspec
import trio

from arbiter.engines.spec import ClockReading, Limits
from arbiter.gui.backend import CHESS960_OPTION, Backend, Face, Purpose, Request
from arbiter.gui.position import MAX_PLIES, Shown
from arbiter.protocol.search import Info
from arbiter.protocol.uci.commands import Bare, Go, Position, SetOption, parse
from arbiter.protocol.uci.info import info_line
from arbiter.protocol.uci.replies import BestMove, Id, Ok, option_line
from arbiter.rules.notation import IllegalMove, read_variation
from arbiter.rules.timecontrol import NS_PER_MS
from arbiter.rules.variant import CHESS960, STANDARD, variant_of

_NO_MOVE = BestMove("0000").line()
_PLIES_AT_ONCE = 16  # In a daemon, other games share the loop.
_MOST_SEARCHMOVES = 256


class UciFace(Face):
    protocol = "uci"

    def __init__(self, backend: Backend, send: Callable[[bytes], None]) -> None:
        super().__init__(backend, send)
        self._variant = STANDARD
        self._command: Position | None = Position()
        self._position: Shown | None = Shown.at()  # None after one that is not legal.
        self._fault = ""
        self._unsearched = False  # No `go` has followed the position.
        self._open_ended = False  # No `bestmove` may be sent before `stop` or `ponderhit`.
        self._held_answer: str | None = None
        self._pondered: Request | None = None

    async def obey(self, line: str, read_ns: int) -> None:
        match parse(line):
            case Bare("uci"):
                await self._introduce()
            case Bare("isready"):
                if self.request is None:
                    await self.backend.get_ready()
                self.write(Ok("readyok").line())
            case Bare("ucinewgame"):
                await self.leave()
                await self._set_position(Position())
                await self.backend.new_game()
            case Bare("stop"):
                self._release()
                if self.request is not None:
                    await self.backend.hurry()
            case Bare("ponderhit"):
                await self._ponder_hit(read_ns)
            case SetOption(name, value) if name.lower() == CHESS960_OPTION.name.lower():
                self._variant = CHESS960 if (value or "").lower() == "true" else STANDARD
                self._command = None
            case SetOption(name, value):
                await self.backend.set_option(name, "" if value == "<empty>" else value)
            case Position() as position:
                await self._set_position(position)
                self._unsearched = True
                if self.request is None and self._position is not None and self._position.looks_over:
                    await self.backend.show(self._position)
            case Go() as go:
                await self._go(go, read_ns)

    async def settle(self) -> None:
        self._release()
        await super().settle()

    async def leave(self) -> None:
        await self.settle()
        if self._unsearched and self._position is not None:
            await self.backend.show(self._position)
        self._unsearched = False

    def move(self, token: str, *, guess: str | None = None) -> None:
        if self.request is None:
            return
        position = self.request.position
        moves = read_variation(position.board, f"{token} {guess or ''}")
        if len(moves) > 1 and position.after(moves[0].uci()).after(moves[1].uci()).looks_over:
            del moves[1:]  # Or the position that the GUI ponders on would pass for the person's last move.
        self._answer(BestMove(*self._written(position.board, moves)).line() if moves else _NO_MOVE)

    def refuse(self, reason: str) -> None:
        if reason:
            self.say(reason)
        if self.request is not None:
            self._answer(_NO_MOVE)

    def end(self, result: str, reason: str) -> None:
        self.refuse(f"Game over: {result} ({reason})")

    def say(self, text: str) -> None:
        self.write(info_line(Info(string=text)))

    def think(self, info: Info) -> None:
        if self.request is not None:
            board = self.request.position.board
            pv = " ".join(self._written(board, read_variation(board, info.pv)))
            self.write(info_line(msgspec.structs.replace(info, pv=pv)))

    def offer_draw(self) -> None:
        self.say("Your opponent offers a draw, which a UCI GUI cannot accept. A move declines it.")

    async def _introduce(self) -> None:
        options = await self.backend.options()
        ids = Id("name", self.backend.name).line(), Id("author", "the Chess Arbiter project").line()
        self.write(*ids, *map(option_line, options), Ok("uciok").line())

    async def _set_position(self, command: Position) -> None:
        known, position = self._command, self._position
        self._command, self._position, token = command, None, ""
        try:
            if len(command.moves) > MAX_PLIES:
                raise ValueError(f"a game has at most {MAX_PLIES} plies")
            played = 0 if known is None else len(known.moves)
            if known is None or position is None or (known.fen, known.moves) != (command.fen, command.moves[:played]):
                position, played = Shown.at(command.fen, self._variant), 0
            for token in command.moves[played:]:
                position = position.after(token)
                if len(position.plies) % _PLIES_AT_ONCE == 0:
                    await trio.lowlevel.checkpoint()
            self._position = position
        except IllegalMove as illegal:
            self._fault = f"{token[:20]} is illegal: {illegal}"
        except ValueError as error:
            self._fault = f"The position is refused: {str(error)[:200]}"

    async def _go(self, go: Go, read_ns: int) -> None:
        await self.settle()
        self._unsearched, self._open_ended = False, go.ponder or go.infinite
        if self._position is None:
            self.say(self._fault)
            self._answer(_NO_MOVE)
            return
        limits = _limits(go, self._position.board)
        endless = go.infinite or (not go.ponder and _is_endless(limits))
        purpose = Purpose.ANALYSIS if endless else Purpose.PONDER if go.ponder else Purpose.MOVE
        request = Request(self._position, limits, read_ns, purpose)
        self._pondered = request if purpose is Purpose.PONDER else None
        await self._ask(request)

    async def _ponder_hit(self, read_ns: int) -> None:
        if self._open_ended and self._position is None:
            self._release()
        elif self._open_ended and self._pondered is not None:
            self._open_ended, self._held_answer = False, None
            await self._ask(replace(self._pondered, purpose=Purpose.MOVE, read_ns=read_ns))

    def _answer(self, line: str) -> None:
        self._close_request()
        if self._open_ended:
            self._held_answer = line
        else:
            self.write(line)

    def _release(self) -> None:
        held, self._held_answer, self._open_ended = self._held_answer, None, False
        if held is not None:
            self.write(held)

    def _written(self, board: chess.Board, moves: Iterable[chess.Move]) -> list[str]:
        board, style, tokens = board.copy(stack=False), self.backend.castling, []
        for move in moves:
            if style == "O-O" and board.is_castling(move):
                tokens.append("O-O" if board.is_kingside_castling(move) else "O-O-O")
            else:
                tokens.append(board.uci(move, chess960=variant_of(board).shuffled_start or style == "king-takes-rook"))
            board.push(move)
        return tokens


def _is_endless(limits: Limits) -> bool:
    return all(limit is None for limit in (limits.own, limits.move_time_ns, limits.nodes, limits.depth, limits.mate))


def _limits(go: Go, board: chess.Board) -> Limits:
    def reading(time_ms: int | None, increment_ms: int) -> ClockReading | None:
        if time_ms is None:
            return None
        moves_to_go = go.movestogo if go.movestogo and go.movestogo > 0 else None
        return ClockReading(max(time_ms, 1) * NS_PER_MS, max(increment_ms, 0) * NS_PER_MS, moves_to_go)

    def positive(number: int | None) -> int | None:
        return None if number is None else max(number, 1)

    clocks = reading(go.btime, go.binc), reading(go.wtime, go.winc)
    return Limits(
        clocks[board.turn],
        clocks[not board.turn],
        None if go.movetime is None else max(go.movetime, 1) * NS_PER_MS,
        positive(go.nodes),
        positive(go.depth),
        positive(go.mate),
        tuple(move.uci() for token in go.searchmoves[:_MOST_SEARCHMOVES] for move in read_variation(board, token)),
    )
