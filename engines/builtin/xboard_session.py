"""The engine's side of XBoard (CECP), versions 1 and 2."""

import time

import chess

from arbiter.engines.builtin.game import Game
from arbiter.engines.builtin.limits import SearchLimits
from arbiter.engines.builtin.search import quick_search
from arbiter.engines.builtin.session import SEED, Session, Thought
from arbiter.engines.builtin.stdio import StandardStreams
from arbiter.engines.builtin.xboard_clock import XBoardClock
from arbiter.engines.builtin.xboard_edit import Editor
from arbiter.protocol.search import Info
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
from arbiter.protocol.xboard.replies import Claim, Error, IllegalMove, Move, OfferDraw, Pong, Tell
from arbiter.protocol.xboard.thinking import thinking_line
from arbiter.rules.variant import CHESS960, STANDARD

_ON = ("ping", "setboard", "usermove", "playother", "time", "draw", "analyze", "nps", "reuse")
_OFF = ("colors", "sigint", "sigterm")
_ACCEPTS_DRAW_BELOW_CP = -100
_ECHOED_CHARACTERS = 200


class XBoardSession(Session):
    def __init__(self, console: StandardStreams, kind: str) -> None:
        super().__init__(console, kind)
        self._clock = XBoardClock()
        self._posting = self._may_ponder = self._analysing = False
        self._editor: Editor | None = None
        self._guess: chess.Move | None = None  # The reply that it is pondering on.
        self._held_info: Info | None = None  # What pondering has found: it is shown only if the guess was right.
        self._due_pongs: list[str] = []
        self._game: Game | None = None  # None after a position that is not legal.
        self._side: chess.Color | None = None  # None is force mode.
        self._named_turn: chess.Color | None = None  # By `white` or `black`.
        self._turn_started_ns = 0
        self._new_game()

    def obey(self, line: str) -> None:
        if not line:
            return
        if self._editor is not None:
            self._edit(self._editor, line)
        elif (command := parse(line)) is None:
            self._complain("unknown command", line)
        else:
            self._execute(command)
        if self._analysing and self._editor is None and self._game is not None:
            self.think(self._game, SearchLimits(), Thought(open_ended=True))

    def obey_while_thinking(self, line: str, thought: Thought) -> None:
        on_move = not thought.open_ended
        match parse(line):
            case None if line:
                self._complain("unknown command", line)
            case None:
                pass
            case Bare("?"):
                thought.stopped = on_move
            case Number("ping", number) if on_move:
                self._due_pongs.append(Pong(number).line())
            case UserMove(token) if self._guess is not None and self._legal_move(token) == self._guess:
                self._ponder_hit(self._guess, thought)
            case Bare("force" | "new" | "undo" | "remove" | "edit" | "analyze") | Text("setboard") | Result():
                thought.stopped = thought.abandoned = True
                self.put_off(line, thought)
            case (Bare("easy") | Number("sd" | "depth" | "nps") | Level() | MoveTime() | SetOption()) as command if (
                on_move
            ):
                self._execute(command)  # These count from the next move on.
            case (
                Bare("post" | "nopost" | "hard" | "draw" | "hint" | "bk" | "." | "random" | "computer")
                | Number("ping" | "time" | "otim")
                | Text("accepted" | "rejected" | "name" | "rating" | "ics")
            ) as command:
                self._execute(command)
            case _:
                self.put_off(line, thought)

    def report(self, info: Info) -> None:
        if self._guess is not None:
            self._held_info = info
        elif (self._posting or self._analysing) and (line := thinking_line(info)):
            self.console.write(line)

    def notation(self, board: chess.Board, move: chess.Move) -> str:
        return board.xboard(move)

    def _execute(self, command: Command) -> None:
        match command:
            case Bare(word):
                self._execute_word(word)
            case UserMove(token):
                self._user_move(token)
            case Number("protover"):
                self._announce_features()
            case Number("ping", number):
                self.console.write(Pong(number).line())
            case Number("time", centiseconds):
                self._clock.remaining_ms = centiseconds * 10
            case Number("sd" | "depth", depth):
                self._clock.depth = depth
            case Number("nps", rate):
                self._clock.nodes_per_s = rate
            case Level() | MoveTime():
                self._clock.set_control(command, self._ply)
            case Text("setboard", fen):
                self._set_up(fen)
            case Text("variant", "normal" | "fischerandom" as variant):
                self._variant = CHESS960 if variant == CHESS960.xboard_name else STANDARD
                self._set_up(chess.STARTING_FEN)
            case Text("variant"):
                self._game = None
                self._complain("unsupported variant", command.line())
            case SetOption(name, value):
                if name.lower() != "seed":
                    self._complain("unknown option", command.line())
                elif not self.set_seed(value):
                    self._complain(f"Seed is a whole number from {SEED.minimum} to {SEED.maximum}", command.line())
            case Result():
                self._side = None

    def _execute_word(self, word: str) -> None:
        match word:
            case "new":
                self._new_game()
            case "force":
                self._side = None
            case "go" | "playother":
                self._take_side(to_move=word == "go")
            case "white" | "black":
                self._named_turn = word == "white"
                self._side = None if self._side is None else not self._named_turn
            case "undo" | "remove":
                self._take_back(word)
            case "edit":
                board = chess.Board.empty() if self._game is None else self._game.board
                self._editor = Editor(board, board.turn if self._named_turn is None else self._named_turn)
            case "post" | "nopost":
                self._posting = word == "post"
            case "hard" | "easy":
                self._may_ponder = word == "hard"
            case "analyze" | "exit":
                self._analysing, self._side = word == "analyze", None
            case "draw":
                self._consider_draw()
            case "hint" if self._game is not None and self._game.ending() is None:
                self.console.write(Tell("Hint:", self._game.board.xboard(quick_search(self._game).moves[0])).line())

    def _announce_features(self) -> None:
        switches = [(key, "1") for key in _ON] + [(key, "0") for key in _OFF]
        texts = ("myname", self.name), ("variants", "normal,fischerandom"), ("option", option_text(SEED))
        self.console.write(Features((*switches, *texts, ("done", "1"))).line())

    def _complain(self, kind: str, line: str) -> None:
        self.console.write(Error(kind, line[:_ECHOED_CHARACTERS]).line())

    # The position

    @property
    def _ply(self) -> int:
        return 0 if self._game is None else len(self._game.board.move_stack)

    def _new_game(self) -> None:
        self._variant = STANDARD
        self._side = chess.BLACK
        self._clock.reset()
        self._set_up(chess.STARTING_FEN)

    def _set_up(self, fen: str) -> None:
        self._named_turn = None
        self._clock.first_ply = 0
        try:
            self._game = Game(fen, self._variant)
        except ValueError:
            self._game = None
            self.console.write(Tell("tellusererror", "Illegal position").line())

    def _settle_turn(self) -> None:
        """Obey `white` or `black` only now: XBoard sends one after the other, and the history must survive that."""
        turn, self._named_turn = self._named_turn, None
        if self._game is not None and turn is not None and turn != self._game.board.turn:
            board = self._game.board.copy(stack=False)
            board.turn, board.ep_square = turn, None
            self._set_up(board.fen())

    def _edit(self, editor: Editor, line: str) -> None:
        if line == ".":
            self._editor = None
            self._set_up(editor.fen())
        elif not editor.apply(line):
            self._complain("unknown command", line)

    def _take_back(self, word: str) -> None:
        plies = 1 if word == "undo" else 2
        if self._game is None or self._ply < plies:
            self._complain("command not legal now", word)
        else:
            self._game.take_back(plies)

    def _legal_move(self, token: str) -> chess.Move | None:
        try:
            return None if self._game is None else self._game.parse(token)
        except ValueError:
            return None

    # Play

    def _user_move(self, token: str) -> None:
        self._settle_turn()
        move = self._legal_move(token)
        if move is None or self._game is None:
            self.console.write(IllegalMove(token[:_ECHOED_CHARACTERS]).line())
            return
        self._game.push(move)
        if self._side == self._game.board.turn and not self._analysing:
            self._play(self._game)

    def _take_side(self, *, to_move: bool) -> None:
        self._settle_turn()
        if self._game is None:
            self._complain("illegal position", "go" if to_move else "playother")
            return
        self._analysing = False
        self._side = self._game.board.turn == to_move
        if to_move:
            self._play(self._game)

    def _play(self, game: Game) -> None:
        """Make a move, and one more for each reply that pondering guesses."""
        if self._claim_ending(game):
            return
        thought = Thought()
        self._start_turn(thought)
        moves = self.think(game, self._clock.limits(self._ply), thought)
        while not thought.abandoned and not thought.open_ended:
            self._make_move(game, moves[0])
            if not self._ponders_on(game, moves[1:2]):
                break
            thought, self._guess, self._held_info = Thought(open_ended=True), moves[1], None
            moves = self.think(game.after(moves[1]), self._clock.limits(self._ply + 1), thought)
            self._guess = None
        self._answer_pings()

    def _start_turn(self, thought: Thought) -> None:
        self._turn_started_ns = self.console.received_ns
        self.start_clock(thought, self._clock.time_ms(self._ply))

    def _make_move(self, game: Game, move: chess.Move) -> None:
        self.console.write(Move(game.board.xboard(move)).line())
        self._clock.charge(self._ply, (time.perf_counter_ns() - self._turn_started_ns) // 1_000_000)
        game.push(move)
        self._claim_ending(game)
        self._answer_pings()

    def _ponders_on(self, game: Game, guess: tuple[chess.Move, ...]) -> bool:
        # With `nps`, the number of nodes is not known until the clock is.
        if not guess or not self._may_ponder or self.has_put_off or self._clock.nodes_per_s > 0:
            return False
        return game.ending() is None and game.after(guess[0]).ending() is None

    def _ponder_hit(self, move: chess.Move, thought: Thought) -> None:
        assert self._game is not None
        self._game.push(move)
        self._guess = None
        self._start_turn(thought)
        if self._held_info is not None:
            self.report(self._held_info)

    def _answer_pings(self) -> None:
        self.console.write(*self._due_pongs)
        self._due_pongs.clear()

    def _claim_ending(self, game: Game) -> bool:
        if ending := game.ending():
            self.console.write(Claim(*ending).line())
        return ending is not None

    def _consider_draw(self) -> None:
        game = self._game
        if game is None or self._analysing or game.ending() is not None or (score := quick_search(game).score) is None:
            return
        own_turn = self._side in (None, game.board.turn)
        if (score.ordinal_cp if own_turn else -score.ordinal_cp) < _ACCEPTS_DRAW_BELOW_CP:
            self.console.write(OfferDraw().line())
