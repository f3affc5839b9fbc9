"""The engine's side of XBoard (CECP), versions 1 and 2."""

import re
from collections.abc import Callable

import chess
from msgspec.structs import replace

from arbiter.engines.builtin.xboard_edit import Editor
from arbiter.engines.spec import Limits
from arbiter.engines.timing import now_ns
from arbiter.gui.backend import CHESS960_OPTION, Backend, Face, Purpose, Request
from arbiter.gui.position import MAX_PLIES, Shown
from arbiter.gui.xboard_limits import XBoardLimits
from arbiter.protocol.search import Info
from arbiter.protocol.text import braced
from arbiter.protocol.xboard import replies
from arbiter.protocol.xboard.commands import (
    Bare,
    Command,
    Level,
    MoveTime,
    Number,
    Result,
    SetOption,
    Text,
    UserMove,
    parse,
)
from arbiter.protocol.xboard.features import Features, option_text
from arbiter.protocol.xboard.thinking import thinking_line
from arbiter.rules.notation import IllegalMove, read_variation
from arbiter.rules.variant import CHESS960, STANDARD

_ON = ("ping", "setboard", "usermove", "playother", "time", "draw", "analyze", "name", "nps", "reuse")
_OFF = ("colors", "sigint", "sigterm")
_FEATURE_FOR_OPTION = {"Hash": ("memory", "1"), "Threads": ("smp", "1"), "SyzygyPath": ("egt", "syzygy")}
_SET_BY_COMMANDS = ("Ponder", CHESS960_OPTION.name, "UCI_Opponent", "UCI_AnalyseMode")
_ECHOED_CHARACTERS = 200
_MOST_DUE_PONGS = 1000
_CENTISECOND_NS = 10_000_000
# XBoard looks for these anywhere in a line, and takes them for a claim or for an engine that did not start.
_TRIGGERS = re.compile(
    r"not found|No such file|No remote|Permission denied|unknown host|can't alloc"
    r"|llegal move|offer(?=.*draw)"
)


class XBoardFace(Face):
    protocol = "xboard"

    def __init__(self, backend: Backend, send: Callable[[bytes], None]) -> None:
        super().__init__(backend, send)
        self._limits = XBoardLimits()
        self._posting = self._analysing = False
        self._variant = STANDARD
        self._editor: Editor | None = None
        self._positions = [Shown.at()]  # One for each ply; none after a position that is not legal.
        self._side: chess.Color | None = chess.BLACK  # None is force mode.
        self._named_turn: chess.Color | None = None  # By `white` or `black`.
        self._asked_by: str | None = None  # The person's move, if that and not `go` made the request.
        self._due_pongs: list[str] = []
        self._guess: str | None = None
        self._gui_has_ended = False  # A result from us could now be taken for that of the next game.

    async def obey(self, line: str, read_ns: int) -> None:
        if self._editor is not None:
            self._edit(self._editor, line)
        elif (command := parse(line)) is None:
            self._complain("unknown command", line)
        else:
            await self._execute(command, read_ns)
        if self._analysing and self._editor is None and self._positions and self.request is None:
            await self._ask(Request(self._positions[-1], Limits(), read_ns, Purpose.ANALYSIS))

    async def leave(self) -> None:
        if self._analysing:
            await self._cancel()
        await self.settle()
        await self._show()

    def move(self, token: str, *, guess: str | None = None) -> None:
        request = self.request
        if request is None or request.purpose is not Purpose.MOVE:
            return
        board = request.position.board
        self.write(replies.Move(board.xboard(read_variation(board, token)[0])).line())
        self._limits.charge(len(request.position.plies), now_ns() - request.read_ns)
        self._positions.append(request.position.after(token))
        self._guess = guess
        self._close_request()

    def refuse(self, reason: str) -> None:
        if self.request is not None and self._asked_by is not None and reason:
            self._positions.pop()  # The GUI takes the move back.
            self.write(replies.IllegalMove(self._asked_by, re.sub("[()]", "", reason)).line())
        elif reason:
            self._tell("tellusererror", reason)
        if self.request is not None and self.request.purpose is Purpose.MOVE:
            self._close_request()

    def end(self, result: str, reason: str) -> None:
        if self.request is not None and self.request.purpose is Purpose.MOVE:
            self._close_request()
        if self._gui_has_ended:
            return
        if result == "*":  # GUIs pass over that one.
            self.say(reason)
        self.write(f"{result} {braced(reason)}")

    def say(self, text: str) -> None:
        self._tell("telluser", text)

    def think(self, info: Info) -> None:
        if self.request is not None and (self._posting or self._analysing):
            board, tokens = self.request.position.board.copy(stack=False), []
            for move in read_variation(board, info.pv):
                tokens.append(board.xboard(move))
                board.push(move)
            if line := thinking_line(replace(info, pv=" ".join(tokens))):
                self.write(line)

    def offer_draw(self) -> None:
        if not self._gui_has_ended:
            self.write(replies.OfferDraw().line())

    async def _execute(self, command: Command, read_ns: int) -> None:
        match command:
            case Bare(word):
                await self._execute_word(word, read_ns)
            case UserMove(token):
                await self._user_move(token, read_ns)
            case Number(word, value):
                await self._execute_number(word, value)
            case Level() | MoveTime():
                self._limits.set_control(command, max(0, len(self._positions) - 1))
            case Text("setboard", fen):
                await self._cancel()
                self._set_up(fen)
            case Text("variant", "normal" | "fischerandom" as variant):
                await self._cancel()
                self._variant = CHESS960 if variant == CHESS960.xboard_name else STANDARD
                self._set_up(chess.STARTING_FEN)
            case Text("variant"):
                await self._cancel()
                self._positions = []
                self._complain("unsupported variant", command.line())
            case Text("name", name):
                await self.backend.set_option("UCI_Opponent", f"none none human {name}")
            case Text("egtpath", text) if text.startswith("syzygy "):
                await self.backend.set_option("SyzygyPath", text.removeprefix("syzygy "))
            case SetOption(name, value):
                await self.backend.set_option(name, value)
            case Result(result, reason):
                self._side, self._gui_has_ended = None, True
                await self._show()
                self._close_request()
                await self.backend.claim(result, reason, read_ns)
                await self.backend.cancel()

    async def _execute_number(self, word: str, value: int) -> None:
        match word:
            case "protover":
                await self._announce_features()
            case "ping" if self.request is not None and not self._analysing:
                self._due_pongs = [*self._due_pongs[-_MOST_DUE_PONGS:], replies.Pong(value).line()]
            case "ping":
                await self.backend.get_ready()
                self.write(replies.Pong(value).line())
            case "time":
                self._limits.own_ns = value * _CENTISECOND_NS
            case "otim":
                self._limits.other_ns = value * _CENTISECOND_NS
            case "sd" | "depth":
                self._limits.depth = max(value, 1)
            case "nps":
                self._limits.nodes_per_s = value
            case "memory" | "cores":
                await self.backend.set_option("Hash" if word == "memory" else "Threads", str(value))

    async def _execute_word(self, word: str, read_ns: int) -> None:
        match word:
            case "new":
                self._gui_has_ended = True
                await self._cancel()
                await self._show()
                await self.backend.new_game()
                self._variant, self._side = STANDARD, chess.BLACK
                self._limits.reset()
                self._set_up(chess.STARTING_FEN)
            case "force" | "analyze" | "exit":
                await self._cancel()
                self._side, self._analysing = None, word == "analyze" or (word == "force" and self._analysing)
            case "go" | "playother":
                await self._take_side(read_ns, to_move=word == "go")
            case "white" | "black":
                await self._cancel()
                self._named_turn = word == "white"
                self._side = None if self._side is None else not self._named_turn
            case "undo" | "remove":
                await self._take_back(word)
            case "edit":
                await self._cancel()
                board = self._positions[-1].board if self._positions else chess.Board.empty()
                self._editor = Editor(board, board.turn if self._named_turn is None else self._named_turn)
            case "?" if self.request is not None and not self._analysing:
                await self.backend.hurry()
            case "post" | "nopost":
                self._posting = word == "post"
            case "hard" | "easy":
                await self.backend.set_option("Ponder", "true" if word == "hard" else "false")
            case "draw":
                await self._show()
                await self.backend.offer_draw(read_ns)
            case "hint" if self._guess is not None and self._positions:
                board = self._positions[-1].board
                self.write(*(f"Hint: {board.xboard(move)}" for move in read_variation(board, self._guess)))

    async def _announce_features(self) -> None:
        self.write(Features((("done", "0"),)).line())
        options = await self.backend.options()
        variants = "normal,fischerandom" if CHESS960_OPTION in options else "normal"
        pairs = [("myname", self.backend.name), ("variants", variants)]
        pairs += [(key, "1") for key in _ON] + [(key, "0") for key in _OFF]
        lines = [Features(tuple(pairs))] + [
            Features((_FEATURE_FOR_OPTION.get(option.name, ("option", option_text(option))),))
            for option in options
            if option.name not in _SET_BY_COMMANDS
        ]
        self.write(*(features.line() for features in lines), Features((("done", "1"),)).line())

    def _tell(self, word: str, text: str) -> None:
        text = _TRIGGERS.sub(lambda found: found[0].upper(), text)
        self.write(replies.Tell(word, braced(text)[1:-1]).line())

    def _complain(self, kind: str, line: str) -> None:
        self.write(replies.Error(kind, line[:_ECHOED_CHARACTERS]).line())

    def _set_up(self, fen: str) -> None:
        self._named_turn = self._guess = None
        self._gui_has_ended = False
        self._limits.first_ply = 0
        try:
            self._positions = [Shown.at(fen, self._variant)]
        except ValueError:
            self._positions = []
            self._tell("tellusererror", "Illegal position")

    def _settle_turn(self) -> None:
        """Obey `white` or `black` only now: XBoard sends one after the other, and the history must survive that."""
        turn, self._named_turn = self._named_turn, None
        if self._positions and turn is not None and turn != self._positions[-1].board.turn:
            board = self._positions[-1].board.copy(stack=False)
            board.turn, board.ep_square = turn, None
            self._set_up(board.fen())

    def _edit(self, editor: Editor, line: str) -> None:
        if line == ".":
            self._editor = None
            self._set_up(editor.fen())
        elif not editor.apply(line):
            self._complain("unknown command", line)

    async def _take_back(self, word: str) -> None:
        plies = 1 if word == "undo" else 2
        if len(self._positions) <= plies:
            self._complain("command not legal now", word)
            return
        await self._cancel()
        del self._positions[-plies:]
        self._guess = None
        if not self._analysing:
            await self.backend.took_back()

    async def _user_move(self, token: str, read_ns: int) -> None:
        if self._analysing:
            await self._cancel()
        await self.settle()
        self._settle_turn()
        token = token[:_ECHOED_CHARACTERS]
        try:
            if not self._positions:
                raise IllegalMove("there is no position to play from")
            if len(self._positions) > MAX_PLIES:
                raise IllegalMove(f"a game has at most {MAX_PLIES} plies")
            position = self._positions[-1].after(token)
        except IllegalMove as illegal:
            self.write(replies.IllegalMove(token, str(illegal)).line())
            return
        self._positions.append(position)
        self._guess = None
        if self._side == position.board.turn and not self._analysing:
            await self._ask_for_move(read_ns, token)
        elif position.looks_over:
            await self._show()

    async def _take_side(self, read_ns: int, *, to_move: bool) -> None:
        if self._analysing or not to_move:
            await self._cancel()
        self._analysing = False
        await self.settle()
        self._settle_turn()
        if not self._positions:
            self._complain("illegal position", "go" if to_move else "playother")
            return
        self._side = self._positions[-1].board.turn == to_move
        await (self._ask_for_move(read_ns, None) if to_move else self._show())

    async def _ask_for_move(self, read_ns: int, asked_by: str | None) -> None:
        self._asked_by, self._gui_has_ended, position = asked_by, False, self._positions[-1]
        await self._ask(Request(position, self._limits.at(len(position.plies)), read_ns))

    async def _show(self) -> None:
        if self._positions and self.request is None and not self._analysing:
            await self.backend.show(self._positions[-1])

    async def _cancel(self) -> None:
        if self.request is not None:
            self._close_request()
            await self.backend.cancel()

    def _close_request(self) -> None:
        super()._close_request()
        self.write(*self._due_pongs)
        self._asked_by, self._due_pongs = None, []
