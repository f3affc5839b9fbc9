"""The XBoard driver: version 2, with the fallbacks for version 1.

An XBoard engine keeps the game itself, and begins to think as soon as a move makes it its turn. So moves are not sent
when they are played, but kept in `_unsent` until `go`, when the clocks can go ahead of them. One move alone starts the
search. Any other number is sent in force mode, in which the engine only notes moves, and is followed by `go`.

Engines complain of commands in many ways, and only the quoted command shows what they mean. So after a set-up the
driver waits for a `pong`, and then looks for its own lines among the complaints.
"""

import re
from collections import deque
from collections.abc import Sequence

import chess
import trio
from msgspec.structs import replace

from arbiter.engines.engine import Engine
from arbiter.engines.errors import EngineRefused, EngineUnfit
from arbiter.engines.quirks import quirks_of_name
from arbiter.engines.search import Search
from arbiter.engines.spec import EngineSpec, GameSetup, Identity, Limits
from arbiter.engines.transport.lines import LineConnection
from arbiter.engines.xboard import setup as xboard_setup
from arbiter.engines.xboard.features import Negotiation
from arbiter.protocol.options import Option
from arbiter.protocol.search import Info
from arbiter.protocol.text import one_line
from arbiter.protocol.xboard import commands, replies, results
from arbiter.protocol.xboard.features import Features
from arbiter.protocol.xboard.thinking import continues_variation
from arbiter.rules.variant import CHESS960

_PAUSE_S = 0.1  # Without `ping`, only a pause separates one command's output from the next's.
_CASTLING_TRIAL = "1r2k1r1/pppppppp/8/8/8/8/PPPPPPPP/1R2K1R1 w GBgb - 0 1"
_MOST_LINE_CHARACTERS = 16_384
_ILLEGAL_POSITION = "illegal position"
_WORD = re.compile(r"[\w=+#@-]+")


class XBoardEngine(Engine):
    def __init__(self, spec: EngineSpec, connection: LineConnection) -> None:
        super().__init__(spec, connection)
        self._negotiation = Negotiation(connection)
        self._features = self._negotiation.features
        self._pings = self._last_pong = 0
        self._complaints: deque[str] = deque(maxlen=64)
        self._depth_word: str | None = None
        self._in_game = self._thinking = self._analysing = False
        self._forced = True
        self._letter_castling = False
        self._knows_letters: bool | None = None
        self._white_to_move = True
        self._plays_white = True
        self._own_move_due = False  # The next push is the move that the engine has just made.
        self._unsent: list[str] = []
        self._awaiting_reply_to = ""
        self._stage = 0
        self._counts_nodes = False
        # If Black moves first under a control with moves to go, an engine would count White's first move as its second.
        # So this position is kept, and White's engine is given the one after Black's move as move one.
        self._period_start: chess.Board | None = None
        self._info: Info | None = None

    async def handshake(self) -> None:
        await self._negotiation.run(self.spec, self.quirks)
        name = self._features["myname"][:200]
        self.identity = Identity(protocol="xboard", name=name, options=self._negotiation.options())
        self.identity = replace(self.identity, warnings=self._set_spec_options())
        self.plays_again = self._features["reuse"] == "1"
        self.reusable &= self.plays_again
        if lines := quirks_of_name(name).after_xboard_handshake:
            self.connection.send("\n".join(lines))
        await self._synchronise(self.spec.deadlines.start_s)

    @property
    def variants(self) -> str:
        """The engine's `variants` feature."""
        return self._features["variants"]

    async def new_game(self, setup: GameSetup) -> None:
        features, limits, variant = self._features, setup.limits, setup.variant
        variant_lines = xboard_setup.variant_lines(features, variant)
        warnings = xboard_setup.check_limits(features, limits, strict=self.spec.strict_limits)
        self.identity = replace(
            self.identity, warnings=tuple(dict.fromkeys([*self.identity.warnings, *warnings.values()]))
        )
        self.identity = replace(self.identity, no_nodes_warning=warnings.get("nodes", ""))
        control = xboard_setup.control_lines(features, limits)
        self._counts_nodes = xboard_setup.counts_nodes(features, limits)
        self._letter_castling = variant.shuffled_start and await self._reads_letter_castling()
        position = xboard_setup.position_lines(features, setup, self._fen, letter_castling=self._letter_castling)
        self._set_game_options(setup)
        lines = ["new", *variant_lines, "force", *position, *control, "post"]
        lines += ["hard"] if self.spec.ponder else ["hard", "easy"]  # In old engines `easy` is a toggle.
        if features["name"] == "1" and setup.opponent:
            lines.append(commands.Text("name", setup.opponent).line())
        self._complaints.clear()
        self.connection.send("\n".join(lines))
        await self._synchronise(self.spec.deadlines.ready_s)
        for line in position:
            if line.removeprefix("usermove ") in self._complaints:
                raise EngineRefused(f"refuses `{line}` in setting up the position")
        if position and _ILLEGAL_POSITION in self._complaints:
            raise EngineRefused("calls the position illegal")
        await self._check_control(control)
        if limits.depth is not None:
            await self._limit_depth(limits.depth)
        starts_white = setup.fen is None or setup.fen.split()[1] == "w"
        self._white_to_move = starts_white == (len(setup.moves) % 2 == 0)
        self._plays_white = not self._white_to_move
        self._stage = limits.own.stage if limits.own else 0
        start = xboard_setup.period_start(setup) if features["setboard"] == "1" else None
        self._period_start = None if self._white_to_move else start
        self._in_game, self._forced, self._own_move_due, self._unsent = True, True, False, []

    def push(self, uci: str, san: str) -> None:
        self._white_to_move = not self._white_to_move
        if self._own_move_due:
            self._own_move_due = False
        elif self._period_start is None or not self._begin_period(self._period_start, uci):
            self._unsent.append(xboard_setup.move_line(self._features, uci, san, letter_castling=self._letter_castling))

    def _begin_period(self, start: chess.Board, uci: str) -> bool:
        """Give White's engine the position after Black's first move. Return whether its FENs can express that."""
        start.push_uci(uci)
        start.fullmove_number, self._period_start = 1, None
        try:
            self._unsent += xboard_setup.setboard_lines(self._features, start, self._fen(start))
        except EngineUnfit:
            return False
        return True

    def go(self, limits: Limits) -> int:
        lines = []
        if limits.own is not None and limits.own.stage != self._stage and not self._counts_nodes:
            self._stage = limits.own.stage
            lines.append(xboard_setup.level_line(limits.own, limits.own.remaining_ns))
        if self._features["time"] == "1":
            lines += xboard_setup.NODE_CLOCK_LINES if self._counts_nodes else xboard_setup.clock_lines(limits)
        if not self._forced and len(self._unsent) != 1:  # Only a single move sets it thinking by itself.
            lines.append("force")
            self._forced = True
        lines += self._unsent
        if self._forced:
            lines.append("go")
            self._period_start = None
        self._awaiting_reply_to = self._unsent[-1].removeprefix("usermove ") if self._unsent else ""
        self._unsent, self._forced, self._thinking, self._info = [], False, True, None
        self._plays_white = self._white_to_move
        return self.connection.send("\n".join(lines))

    def analyse(self) -> None:
        """Search the present position until `end_game`, for `listener.thinking`. No move comes of it."""
        if self._features["analyze"] != "1":
            raise EngineUnfit("cannot analyse")
        self.connection.send("\n".join(["force", *self._unsent, "analyze"]))
        self._unsent, self._forced, self._analysing = [], True, True

    def move_now(self) -> None:
        if self._thinking:
            self.connection.send("?")

    def offer_draw(self) -> None:
        if self._features["draw"] == "1":
            self.connection.send("draw")

    async def end_game(self, result: str = "*", reason: str = "") -> None:
        was_thinking, was_analysing = self._thinking, self._analysing
        self._in_game = self._thinking = self._analysing = False
        self.connection.send(("exit\n" if was_analysing else "") + commands.Result(result, reason).line() + "\nforce")
        if was_thinking:  # Some engines read nothing while they think, and a late move could enter the next game.
            self.reusable = False
        elif self.reusable:
            self.reusable = False
            await self._synchronise(self.spec.deadlines.stop_s)
            self.reusable = True

    def _option_line(self, option: Option, text: str) -> str:
        if command := self._negotiation.command_for(option):
            return f"{command} {one_line(text)}"
        if option.kind == "check":
            text = "1" if text == "true" else "0"
        return commands.SetOption(option.name, None if option.kind == "button" else text).line()

    async def _synchronise(self, within_s: float) -> None:
        if self._features["ping"] != "1":
            await trio.sleep(_PAUSE_S)
            await self.connection.wait(lambda: False, 0)
            return
        self._pings += 1
        self.connection.send(f"ping {self._pings}")
        await self.connection.expect(lambda: self._last_pong == self._pings, within_s, "`pong`")

    async def _reads_letter_castling(self) -> bool:
        """Find out whether the engine reads Chess960 castling as `O-O`, by trying it once before a game.

        The protocol demands that, but Fairy-Stockfish reads only the king taking its own rook.
        """
        if self._knows_letters is None:
            trial = GameSetup(limits=Limits(), fen=_CASTLING_TRIAL, moves=[("e1g1", "O-O")], variant=CHESS960)
            lines = xboard_setup.position_lines(self._features, trial, self._fen, letter_castling=True)
            self._complaints.clear()
            self.connection.send("\n".join(["new", "variant fischerandom", "force", *lines]))
            await self._synchronise(self.spec.deadlines.ready_s)
            self._knows_letters = "O-O" not in self._complaints
        return self._knows_letters

    async def _check_control(self, control: list[str]) -> None:
        """Deal with an engine that has just refused a limit, and would otherwise play under one of its own."""
        refused = {complaint.partition(" ")[0] for complaint in self._complaints}
        for word, _, value in (line.partition(" ") for line in control):
            if word == "nps" and word in refused:
                raise EngineUnfit("cannot be given a node limit, as it refuses `nps`", "use time")
            if word == "st" and word in refused:  # The specification has this for engines that predate `st`.
                self.connection.send(commands.Level(1, max(1, int(value)), 0).line())

    async def _limit_depth(self, depth: int) -> None:
        for word in (self._depth_word,) if self._depth_word else ("sd", "depth"):
            self._complaints.clear()
            self.connection.send(f"{word} {depth}")
            await self._synchronise(self.spec.deadlines.ready_s)
            if not any(complaint.split()[:1] == [word] for complaint in self._complaints):
                self._depth_word = word
                return
        raise EngineUnfit("cannot be given a depth, as it refuses both `sd` and `depth`", "use time")

    def _handle(self, lines: Sequence[str], read_ns: int) -> None:
        for line in lines:
            reply = replies.parse(line[:_MOST_LINE_CHARACTERS])
            match reply:
                case None:
                    self._hear_noise(line[:_MOST_LINE_CHARACTERS], read_ns)
                case Info():
                    self._note_thinking(reply)
                case replies.Pong(number):
                    self._last_pong = number
                case Features():
                    self._negotiation.hear(reply)
                case replies.IllegalMove(subject) | replies.Error(_, subject):
                    self._complained(subject.removeprefix("usermove "), read_ns)
                case replies.Tell("tellusererror", text) if text.lower().startswith(_ILLEGAL_POSITION):
                    self._complaints.append(_ILLEGAL_POSITION)
                case _ if self._in_game:
                    self._handle_play(reply, read_ns)

    def _hear_noise(self, line: str, read_ns: int) -> None:
        if not self._in_game:
            self._negotiation.hear_noise(line)
        elif self._thinking and self._info is not None and self._info.pv and continues_variation(line):
            self._info.pv = " ".join([self._info.pv, *line.split()])[:_MOST_LINE_CHARACTERS]
        elif line.startswith(("Illegal", "Error")):
            self._doubt_last_move(line, read_ns)
        elif claim := results.parse_doubtful(line[:200]):
            self.listener.may_have_claimed(self._result_of(claim), claim.reason, read_ns)

    def _result_of(self, claim: results.Claim) -> str:
        if claim.result in ("win", "mate", "loss"):
            return "1-0" if self._plays_white == (claim.result != "loss") else "0-1"
        return claim.result

    def _note_thinking(self, info: Info) -> None:
        if self.listener.wants_thinking and self._in_game:
            self.listener.thinking(replace(info))
        if self._thinking:
            if self._info is not None:
                info.fill_from(self._info)
            self._info = info

    def _complained(self, subject: str, read_ns: int) -> None:
        """Note an error or an `Illegal move`. Some engines say that of any command, so only its subject counts."""
        self._complaints.append(subject[:200])
        self._negotiation.hear_complaint(subject)
        if self._thinking and self._awaiting_reply_to and subject.strip("'\".!") == self._awaiting_reply_to:
            self.listener.rejected_move(self._awaiting_reply_to, read_ns)
        else:
            self._doubt_last_move(subject, read_ns)

    def _doubt_last_move(self, complaint: str, read_ns: int) -> None:
        """Pass on a complaint that names the opponent's move among other words, or names nothing."""
        move = self._awaiting_reply_to
        if self._thinking and move and (not complaint.strip(".!") or move in _WORD.findall(complaint)):
            self.listener.may_have_rejected(move, read_ns)

    def _handle_play(self, reply: replies.Reply, read_ns: int) -> None:
        match reply:
            case replies.Move(token) if self._thinking:
                self._thinking, self._own_move_due = False, True
                search = Search(thinking=self._info, for_opponent=self.spec.white_pov and not self._plays_white)
                self.listener.moved(token, search, read_ns)
            case replies.Move(token):
                self.listener.warned("stray-move", f"sent `move {token[:20]}` out of turn; it was ignored")
            case replies.OfferDraw():
                self.listener.offered_draw(read_ns)
            case replies.Resign() | replies.Claim("loss"):
                self.listener.resigned(read_ns)
            case replies.Claim():
                self.listener.claimed(self._result_of(reply), reply.reason, read_ns)
