"""The engine's side of XBoard (CECP), versions 1 and 2.

Unlike UCI, XBoard has the engine keep the game: the moves, the clocks and the colour that it plays. A search begins
with `go`, or with any move that makes it that colour's turn. In *force mode* the engine plays neither colour. A `ping`
that arrives during a search for a move is answered only after that move, as the protocol demands.
"""

import re
from collections.abc import Iterator, Sequence

import chess
from msgspec.structs import replace

from arbiter.engines.engine_side import events
from arbiter.engines.engine_side.events import Event, Notice, OptionChange, Purpose, SearchRequest
from arbiter.engines.engine_side.history import History
from arbiter.engines.engine_side.side import CHESS960_OPTION, VARIANT_OPTION, EngineSide, SideSettings, write_moves
from arbiter.engines.engine_side.xboard_clock import XBoardClock
from arbiter.engines.engine_side.xboard_dialect import Dialect
from arbiter.engines.engine_side.xboard_edit import PositionEditor
from arbiter.engines.spec import Limits
from arbiter.protocol.options import Option
from arbiter.protocol.search import Info
from arbiter.protocol.text import braced
from arbiter.protocol.xboard import commands, replies
from arbiter.protocol.xboard.commands import Bare, Number, Text
from arbiter.protocol.xboard.features import Features, option_text
from arbiter.protocol.xboard.thinking import thinking_line
from arbiter.rules.notation import IllegalMove
from arbiter.rules.outcome import loss_for
from arbiter.rules.variant import CHESS960, STANDARD, VARIANTS

_FEATURES_ON = ("ping", "setboard", "usermove", "playother", "time", "draw", "analyze", "name", "nps", "reuse")
_FEATURES_OFF = ("colors", "sigint", "sigterm")
_FEATURE_FOR_OPTION = {"Hash": ("memory", "1"), "Threads": ("smp", "1"), "SyzygyPath": ("egt", "syzygy")}
_SET_BY_COMMANDS = ("Ponder", CHESS960_OPTION.name, VARIANT_OPTION.name, "UCI_Opponent", "UCI_AnalyseMode")
_VARIANTS = {variant.xboard_name: variant for variant in VARIANTS.values()}
# XBoard must be told the start of these variants, and one of its own whose moves they have.
_UNKNOWN_TO_XBOARD = {"antichess": "giveaway", "kingofthehill": "fairy", "horde": "fairy", "racingkings": "fairy"}
_ECHOED_CHARACTERS = 200
_MOST_DUE_PONGS = 1000
_EMPTY_BOARD = "8/8/8/8/8/8/8/8"


class XBoardSide(EngineSide):
    protocol = "xboard"

    def __init__(self, settings: SideSettings) -> None:
        super().__init__(settings)
        self.position: History | None = History.start()  # None after a position that cannot be played.
        self.colour: chess.Color | None = chess.BLACK  # The colour that the engine plays. None is force mode.
        self.analysing = self._posting = False
        self._clock, self._dialect = XBoardClock(), Dialect()
        self._variant = STANDARD
        self._editor: PositionEditor | None = None
        self._named_turn: chess.Color | None = None  # The side to move, as `white` or `black` has named it.
        self._asked_by: str | None = None  # The controller's move, if that and not `go` made the request.
        self._due_pongs: list[str] = []
        self._expected: chess.Move | None = None
        self._game_is_over = False  # A result sent now could be taken for that of the controller's next game.

    def receive(self, line: str, read_ns: int) -> Iterator[Event]:
        if self._editor is not None:
            self._edit(self._editor, line)
        elif (command := commands.parse(line)) is None:
            self.complain("unknown command", line)
        else:
            yield from self._execute(command, read_ns)
        if self.analysing and self._editor is None and self.position is not None and self.request is None:
            self.request = SearchRequest(
                position=self.position, limits=Limits(), read_ns=read_ns, purpose=Purpose.ANALYSIS, open_ended=True
            )
            yield self.request

    def leave(self) -> Iterator[Event]:
        yield from self._end_search()
        yield from self._show()

    def introduce(self, name: str, options: Sequence[Option]) -> None:
        variants = [STANDARD, CHESS960] if CHESS960_OPTION in options else [STANDARD]
        listed = [choice for option in options if option.name == VARIANT_OPTION.name for choice in option.choices]
        variants += [variant for variant in VARIANTS.values() if variant.own_rules and variant.name in listed]
        pairs = [("myname", name), ("variants", ",".join(variant.xboard_name for variant in variants))]
        pairs += [(key, "1") for key in _FEATURES_ON] + [(key, "0") for key in _FEATURES_OFF]
        lines = [Features(tuple(pairs))] + [
            Features((_FEATURE_FOR_OPTION.get(option.name, ("option", option_text(option))),))
            for option in options
            if option.name not in _SET_BY_COMMANDS
        ]
        self._write(*(features.line() for features in lines), Features((("done", "1"),)).line())

    def move(self, moves: Sequence[chess.Move], claim: tuple[str, str] | None = None) -> None:
        if (request := self.move_request) is None:
            return
        if moves:
            self._write(replies.Move(request.position.board.xboard(moves[0])).line())
            self._clock.charge(request.position.ply_count, self._settings.now_ns() - request.read_ns)
            self.position, self._expected = request.position.after(moves[0]), moves[1] if moves[1:] else None
        if claim is not None:
            self._write_result(*claim)
        self._close_request()

    def refuse(self, reason: str) -> None:
        if reason and self.request is not None and self._asked_by is not None:
            self.position = self.request.position.previous  # The controller takes a rejected move back.
            self.reject_move(self._asked_by, re.sub("[()]", "", reason))
            if self._dialect.is_xboard or self._dialect.is_pychess:  # XBoard cuts the reason off. PyChess hides it.
                self._tell("tellusererror", reason)
        elif reason:
            self._tell("tellusererror", reason)
            if self._dialect.is_gnome_chess and self.request is not None:  # Only this makes it stop waiting for a move.
                self.reject_move("go")
        self.move(())

    def end(self, result: str, reason: str) -> None:
        self.move(())
        self._write_result(result, reason)

    def agree_draw(self, reason: str) -> None:
        # A GUI that checks claims would take the result alone for a false one. XBoard checks them only between engines,
        # and would show a person a box that says that a draw is on offer.
        self.move(())
        if self._game_is_over or (self._dialect.is_xboard and not self._dialect.faces_engine):
            self._write_result("1/2-1/2", reason)
        else:
            self._write_result("1/2-1/2", reason, replies.OfferDraw().line())

    def say(self, text: str) -> None:
        self._tell("tellusererror" if self._dialect.is_pychess else "telluser", text)

    def report(self, info: Info, pv: Sequence[chess.Move]) -> None:
        if self.request is not None and (self._posting or self.analysing):
            info = replace(info, pv=write_moves(self.request.position, pv, chess.Board.xboard))
            if line := thinking_line(info):
                self._write(line)

    def offer_draw(self) -> None:
        if not self._game_is_over:
            self._write(replies.OfferDraw().line())

    def reopen(self, request: SearchRequest) -> bool:
        if self.request is None and self.position is request.position and self.colour == self.position.board.turn:
            self.request = request
        return self.request is request

    def hint(self, move: chess.Move) -> None:
        if self.position is not None:
            self._write(f"Hint: {self.position.board.xboard(move)}")

    def reject_move(self, token: str, reason: str = "") -> None:
        self._write(replies.IllegalMove(token, reason).line())

    def complain(self, kind: str, line: str) -> None:
        """Answer a command with an error."""
        self._write(replies.Error(kind, line[:_ECHOED_CHARACTERS]).line())

    def _execute(self, command: commands.Command, read_ns: int) -> Iterator[Event]:
        match command:
            case Bare(word):
                self._dialect.note_command(word)
                yield from self._execute_word(word, read_ns)
            case commands.UserMove(token):
                yield from self._user_move(token[:_ECHOED_CHARACTERS], read_ns)
            case Number("protover"):
                self._dialect.note_command("protover")
                self._write(Features((("done", "0"),)).line())  # The controller then waits for the features.
                yield Notice.HANDSHAKE
            case Number("ping", number) if self.move_request is not None:
                self._due_pongs = [*self._due_pongs[-_MOST_DUE_PONGS:], replies.Pong(number).line()]
            case Number("ping", number):
                yield Notice.READY_CHECK
                self._write(replies.Pong(number).line())
            case Number("memory" | "cores" as word, number):
                yield OptionChange("Hash" if word == "memory" else "Threads", str(number), implied=True)
            case Number() | commands.Level() | commands.MoveTime():
                self._clock.obey(command, 0 if self.position is None else self.position.ply_count)
            case Text("setboard", fen):
                yield self._cancel()
                self._set_up(fen)
                if self.position is not None and not self.analysing:
                    yield events.PositionSet(self.position)
            case Text("accepted" | "rejected" as word, feature):
                self._dialect.note(feature, accepted=word == "accepted")
            case Text("variant", name) if name in _VARIANTS:
                yield self._cancel()
                self._variant = _VARIANTS[name]
                self._set_up(None)
                if self._dialect.is_xboard and (parent := _UNKNOWN_TO_XBOARD.get(name)):
                    self._write(f"setup (PNBRQKpnbrqk) 8x8+0_{parent} {self._variant.start_fen}")
            case Text("variant"):
                yield self._cancel()
                self.position = None
                self.complain("unsupported variant", command.line())
            case Text("name", name):
                yield OptionChange("UCI_Opponent", f"none none human {name}", implied=True)
            case Text("egtpath", text) if text.startswith("syzygy "):
                yield OptionChange("SyzygyPath", text.removeprefix("syzygy "), implied=True)
            case commands.SetOption(name, value):
                yield OptionChange(name, value)
            case commands.Result():
                self.colour, self._game_is_over = None, True
                yield from self._show()
                self._close_request()
                yield events.GameOver(command, read_ns)

    def _execute_word(self, word: str, read_ns: int) -> Iterator[Event]:
        match word:
            case "new":
                self._game_is_over = True
                yield self._cancel()
                yield from self._show()
                yield Notice.NEW_GAME
                self._variant, self.colour = STANDARD, chess.BLACK
                self._clock.reset()
                self._dialect.faces_engine = False
                self._set_up(None)
            case "force" | "analyze" | "exit":
                yield self._cancel()
                self.colour, self.analysing = None, word == "analyze" or (word == "force" and self.analysing)
            case "go" | "playother":
                yield from self._take_colour(word, read_ns)
            case "white" | "black":
                yield self._cancel()
                self._named_turn = word == "white"
                self.colour = None if self.colour is None else not self._named_turn
            case "undo" | "remove":
                yield from self._take_back(word)
            case "edit":
                yield self._cancel()
                self._editor = PositionEditor(self.position, self._named_turn)
            case "?" if self.move_request is not None:
                yield Notice.MOVE_NOW
            case "computer":
                self._dialect.faces_engine = True
            case "post" | "nopost":
                self._posting = word == "post"
            case "hard" | "easy":
                yield OptionChange("Ponder", "true" if word == "hard" else "false", implied=True)
            case "draw":
                yield from self._show()
                yield events.DrawOffer(read_ns)
            case "hint" if self.position is not None:
                yield events.HintRequest(self.position, self._expected)

    def _tell(self, word: str, text: str) -> None:
        self._write(replies.Tell(word, self._dialect.message(braced(text)[1:-1])).line())

    def _write_result(self, result: str, reason: str, *lines_before: str) -> None:
        if self._game_is_over:
            return
        if result == "*":  # GUIs do not show the reason for this result.
            self.say(reason)
        self._write(*lines_before, f"{result} {braced(self._dialect.reason(reason))}")
        ignores_results = self._dialect.is_pychess or self._dialect.is_gnome_chess
        if ignores_results and result != "*" and self.position and any(self.position.board.legal_moves):
            self.say(f"Game over: {result} ({reason})")
            if self.colour is not None and result == loss_for(self.colour):
                self._write("resign")

    def _set_up(self, fen: str | None) -> None:
        self._named_turn = self._expected = None
        self._game_is_over, self._clock.first_ply = False, 0
        try:
            self.position = self._settings.start(fen, self._variant)
        except ValueError:
            self.position = None
            if not (self._dialect.is_pychess and (fen or "").startswith(_EMPTY_BOARD)):  # So it stops an analysis.
                self._tell("tellusererror", "Illegal position")

    def _apply_named_turn(self) -> None:
        """Obey `white` or `black`, which changes the side to move and so begins a new history.

        XBoard sends one right after the other, and the history must survive that. So they count only when play goes on.
        """
        turn, self._named_turn = self._named_turn, None
        if self.position is not None and turn is not None and turn != self.position.board.turn:
            board = self.position.board.copy(stack=False)
            board.turn, board.ep_square = turn, None
            self._set_up(board.fen())

    def _edit(self, editor: PositionEditor, line: str) -> None:
        if line == ".":
            self._editor = None
            self._set_up(editor.fen())
        elif not editor.apply(line):
            self.complain("unknown command", line)

    def _take_back(self, word: str) -> Iterator[Event]:
        earlier = self.position and self.position.previous
        if word == "remove":
            earlier = earlier and earlier.previous
        if earlier is None:
            self.complain("command not legal now", word)
            return
        yield self._cancel()
        self.position, self._expected = earlier, None
        if not self.analysing:
            yield Notice.TAKEN_BACK

    def _user_move(self, token: str, read_ns: int) -> Iterator[Event]:
        yield from self._end_search()
        self._apply_named_turn()
        try:
            if self.position is None:
                raise IllegalMove("there is no position to play from")
            if self.position.ply_count >= self._settings.max_plies:
                raise IllegalMove(f"a game has at most {self._settings.max_plies} plies")
            self.position, self._expected = self.position.after(token), None
        except IllegalMove as illegal:
            yield events.BadMove(token, str(illegal))
            return
        if self.colour == self.position.board.turn and not self.analysing:
            yield self._ask_for_move(self.position, read_ns, token)
        else:
            yield from self._show(final=False)

    def _take_colour(self, word: str, read_ns: int) -> Iterator[Event]:
        """Obey `go`, which gives the engine the side to move, or `playother`, which gives it the other side."""
        if self.analysing or word == "playother":
            yield self._cancel()
        self.analysing = False
        yield from self.finish_search()
        self._apply_named_turn()
        if self.position is None:
            self.complain("illegal position", word)
        elif word == "go":
            self.colour = self.position.board.turn
            yield self._ask_for_move(self.position, read_ns, None)
        else:
            self.colour = not self.position.board.turn
            yield from self._show()

    def _ask_for_move(self, position: History, read_ns: int, asked_by: str | None) -> SearchRequest:
        self._asked_by, self._game_is_over, clock = asked_by, False, self._clock
        self.request = SearchRequest(
            position=position, limits=clock.limits(position.ply_count), read_ns=read_ns, nodes_per_s=clock.nodes_per_s
        )
        return self.request

    def _show(self, *, final: bool = True) -> Iterator[Event]:
        if self.position is not None and self.request is None and not self.analysing:
            yield events.PositionShown(self.position, final)

    def _end_search(self) -> Iterator[Event]:
        """Cancel analysis, which has no answer, or have a request for a move answered."""
        if self.analysing:
            yield self._cancel()
        yield from self.finish_search()

    def _cancel(self) -> events.CancelSearch:
        was_requested = self.request is not None
        self._close_request()
        return events.CancelSearch(was_requested)

    def _close_request(self) -> None:
        super()._close_request()
        self._write(*self._due_pongs)
        self._asked_by, self._due_pongs = None, []
