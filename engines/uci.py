"""The UCI driver.

UCI's replies do not say which `go` they answer. So at most one search is ever under way, and `_State` says what its
`bestmove` will mean. A search that is no longer wanted, such as pondering on a wrong guess, is stopped, and the next
one is sent only when its `bestmove` has come and been thrown away.

Reading `info` lines is the largest cost of a move. Unless the listener wants them, they are kept as bytes or text,
and go to the listener with the move, in a `Search` that parses only what is asked for.
"""

from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache, partial

import chess
import trio
from msgspec.structs import replace

from arbiter.engines.engine import Engine
from arbiter.engines.errors import EngineError, EngineUnfit
from arbiter.engines.options import find_option
from arbiter.engines.search import Search
from arbiter.engines.spec import EngineSpec, GameSetup, Identity, Limits
from arbiter.engines.timing import now_ns
from arbiter.engines.transport.lines import LineConnection
from arbiter.engines.uci_prefixed import PrefixedMoves
from arbiter.protocol.options import Option
from arbiter.protocol.search import Info
from arbiter.protocol.uci import commands, replies
from arbiter.protocol.uci.info import essentials, parse_info
from arbiter.rules.timecontrol import NS_PER_MS
from arbiter.rules.variant import STANDARD, Variant

_EMPTY = "<empty>"
_MOST_OPTIONS = 10_000
_MOST_INFO_LINES = 512
_MOST_INFO_CHARACTERS = 8192
_EARLIEST_INTERRUPT_NS = 10 * NS_PER_MS  # Ethereal loses a `stop` that comes right behind `go`.
_STOP_AGAIN_S = 0.2


class _State(Enum):
    IDLE = auto()
    SEARCHING = auto()
    PONDERING = auto()
    STOPPING = auto()  # A `bestmove` is owed, and will be thrown away.


# Looking a member up in its enum is slow, and a move would do so six times.
_IDLE, _SEARCHING, _PONDERING, _STOPPING = _State.IDLE, _State.SEARCHING, _State.PONDERING, _State.STOPPING


class UciEngine(Engine):
    def __init__(self, spec: EngineSpec, connection: LineConnection) -> None:
        super().__init__(spec, connection)
        self.greeted = False  # Whether `uci` has been sent.
        self.spoke_uci = self.said_uciok = False
        self._ids: dict[str, str] = {}
        self._options: dict[str, Option] = {}
        self._take_empty_word: set[str] = set()  # The options whose declarations have the word `<empty>`.
        self._prefixed = PrefixedMoves(connection, self._stop_and_wait)
        self._limits = Limits()
        self._unusable: str | None = None
        self._ready = False
        self._variant, self._needs_fen = STANDARD, False
        self._variant_option = self._variant_off = ""  # The option that chose the variant, and its value for chess.
        self._state = _IDLE
        self._position = ""
        self._separator = ""
        self._white_to_move = True
        self._last_move = ""
        self._after_stop: str | None = None
        self._searches = 0
        self._search_began_ns = 0
        self._infos: list[str] = []
        self._unsplit = bytearray()

    def greet(self) -> None:
        if not self.greeted:
            self.greeted = True
            self.connection.send("uci")

    async def handshake(self) -> None:
        self.greet()
        await self.connection.expect(lambda: self.said_uciok, self.spec.deadlines.start_s, "`uciok`")
        wanted = [name for name, _ in self.spec.options] + ["Ponder"] * self.spec.ponder
        maybe_early = not self._options or not all(find_option(self._options.values(), name) for name in wanted)
        if maybe_early:
            # Some engines say `uciok` as they start, or before their options. By `readyok` they have said everything.
            await self._synchronise("", self.spec.deadlines.start_s)
        options = tuple(self._options.values())
        self.identity = Identity(protocol="uci", options=options)
        ponder = find_option(options, "Ponder")
        if ponder is None and self.spec.ponder and self.spec.strict_options:
            raise EngineUnfit("cannot ponder, as it has no Ponder option; set ponder = false")
        if ponder is not None and ponder.kind == "check" and ponder.default != str(self.spec.ponder).lower():
            self.set_option("Ponder", self.spec.ponder)
        self.identity = replace(self.identity, warnings=self._set_spec_options())
        if self._options or not maybe_early:  # Otherwise nothing has been set since the last `readyok`.
            await self._synchronise("", self.spec.deadlines.start_s)
        name, author, options = self._ids.get("name", ""), self._ids.get("author", ""), tuple(self._options.values())
        self.identity = replace(self.identity, name=name, author=author, options=options)
        if self._unusable is not None:
            raise EngineUnfit(self._unusable)

    async def new_game(self, setup: GameSetup) -> None:
        options = self.identity.options
        if setup.variant != self._variant:
            self._change_variant(setup.variant)
        if setup.opponent and find_option(options, "UCI_Opponent") and "UCI_Opponent" not in dict(self.spec.options):
            kind = "human" if setup.opponent_is_person else "computer"
            self.set_option("UCI_Opponent", f"none none {kind} {setup.opponent}")
        self._set_game_options(setup)
        self.set_position(setup)
        await self._synchronise("ucinewgame\n", self.spec.deadlines.ready_s)

    def _change_variant(self, variant: Variant) -> None:
        from arbiter.engines.variants import UciChoice

        new = UciChoice(variant, self.identity.options)
        if self._variant_option not in ("", new.option):
            self.set_option(self._variant_option, self._variant_off)
        if new.option:
            self.set_option(new.option, new.on)
        self._variant, self._needs_fen = variant, new.needs_fen
        self._variant_option, self._variant_off = new.option, new.off

    def set_position(self, setup: GameSetup) -> None:
        """Go to another position of the same game, keeping what the engine has learnt."""
        board = setup.variant.position(setup.fen) if setup.fen or self._needs_fen else None
        self._position = commands.Position(None if board is None else self._fen(board)).line()
        self._white_to_move = board is None or board.turn
        self._separator = " moves "
        for uci, san in setup.moves:
            self.push(uci, san)

    def push(self, uci: str, san: str) -> None:
        self._position = f"{self._position}{self._separator}{uci}"
        self._separator = " "
        self._last_move = uci
        self._white_to_move = not self._white_to_move

    def go(self, limits: Limits) -> int:
        self._limits = limits
        if self._state is _PONDERING and self._last_move == self.expected:
            self._state = _SEARCHING
            return self._interrupt("ponderhit")
        search = f"{self._position}\n{go_line(limits, self._white_to_move)}"
        if self._state is _IDLE:
            return self._begin(search, _SEARCHING)
        self._after_stop = search
        return self._abandon()

    def ponder(self, limits: Limits, board: chess.Board) -> None:
        if self._state is not _IDLE or self.expected is None or not _leaves_a_search(board, self.expected):
            return
        go = go_line(limits, not self._white_to_move, ponder=True)
        self._begin(f"{self._position}{self._separator}{self.expected}\n{go}", _PONDERING)

    def move_now(self) -> None:
        if self._state is _SEARCHING:
            self._interrupt("stop")

    async def end_game(self, result: str = "*", reason: str = "") -> None:
        self._after_stop = None
        if self._state is not _IDLE:
            self._abandon()
            try:
                await self.connection.expect(lambda: self._state is _IDLE, self.spec.deadlines.stop_s, "`bestmove`")
            except EngineError:
                self.reusable = False
                raise

    def _option_line(self, option: Option, text: str) -> str:
        if option.kind == "string" and text in ("", _EMPTY):
            # An engine may know the word for one option alone: Stockfish 15 takes it for the name of its log file.
            # Without the word, the last blank stays, because Fruit and its descendants look for "value ".
            word = _EMPTY if option.name in self._take_empty_word else ""
            return f"{commands.SetOption(option.name, '').line()} {word}"
        return commands.SetOption(option.name, None if option.kind == "button" else text).line()

    async def _synchronise(self, before: str, within_s: float) -> None:
        self._ready = False
        self.connection.send(before + "isready")
        await self.connection.expect(lambda: self._ready, within_s, "`readyok`")

    def _begin(self, search: str, state: _State) -> int:
        self._state, self._infos, self._unsplit = state, [], bytearray()
        self._searches += 1
        if not self.listener.wants_thinking:
            self.connection.buffer_until(self._unsplit, until=b"bestmove")
        self._search_began_ns = sent_ns = self.connection.send(search)
        return sent_ns

    def _abandon(self) -> int:
        """Stop a search whose move is not wanted, and return when `stop` is sent."""
        if self._state is _STOPPING:
            return now_ns()
        self._state = _STOPPING
        self.connection.nursery.start_soon(self._repeat_stop, self._searches)
        return self._interrupt("stop")

    def _interrupt(self, command: str) -> int:
        """Send `stop` or `ponderhit`, once the engine has surely begun its search. Return when it is sent."""
        due_ns = self._search_began_ns + _EARLIEST_INTERRUPT_NS
        if self._infos or self._unsplit or now_ns() >= due_ns:
            return self.connection.send(command)
        self.connection.nursery.start_soon(self._send_later, command, due_ns, self._searches)
        return due_ns

    async def _send_later(self, command: str, due_ns: int, search: int) -> None:
        await trio.sleep_until(due_ns / 1e9)
        if self._owes_move(search):
            self.connection.send(command)

    async def _repeat_stop(self, search: int) -> None:
        """Send `stop` again a few times, in case the engine has lost it."""
        for _ in range(3):
            await trio.sleep(_STOP_AGAIN_S)
            if self._searches != search or self._state is not _STOPPING or self.connection.loss:
                return
            self.connection.send("stop")

    def _handle(self, lines: Sequence[str], read_ns: int) -> None:
        for line in lines:
            if line[:5] == "info ":
                self._note_info(line)
            elif type(reply := replies.parse(line)) is replies.BestMove:
                self._best_move(reply, read_ns)
            elif reply is not None:
                self._handle_reply(reply, line, read_ns)
        # One of these lines may have begun a search, and a later one added to it or ended it. Buffering more would
        # then put lines out of order.
        if self._infos or self._state is _IDLE:
            self.connection.stop_buffering()

    def _note_info(self, line: str) -> None:
        """Keep an `info` line as text, since only the last few are ever parsed."""
        infos = self._infos
        infos.append(line[:_MOST_INFO_CHARACTERS])
        if len(infos) >= _MOST_INFO_LINES:
            infos[:] = essentials(Search(self._unsplit, infos).lines())
            self._unsplit.clear()
        if self.listener.wants_thinking and self._state in (_SEARCHING, _PONDERING):
            self.listener.thinking(parse_info(infos[-1]))

    def _handle_reply(self, reply: replies.Reply, line: str, read_ns: int) -> None:
        match reply:
            case Info():
                self._note_info(line)
            case replies.Ok("readyok"):
                self._ready = True
            case replies.Ok():
                self.spoke_uci = self.said_uciok = True
            case replies.Id(field, text):
                self.spoke_uci, self._ids[field] = True, text[:200]
            case Option(name) if len(self._options) < _MOST_OPTIONS:
                self.spoke_uci = True
                self._options.setdefault(name, reply)
                if _EMPTY in line:
                    self._take_empty_word.add(name)
            case replies.PrefixedMove(best) if self._state in (_SEARCHING, _STOPPING):
                play, is_due = partial(self._late_move, best, read_ns), partial(self._owes_move, self._searches)
                self._prefixed.hear(play, is_due, self._limits, self._search_began_ns)
            case replies.Protection("registration"):
                self.connection.send("register later")
            case replies.Protection():
                self._unusable = "reports a copy protection error"

    def _owes_move(self, search: int) -> bool:
        return self._searches == search and self._state is not _IDLE

    async def _stop_and_wait(self) -> None:
        self.listener.warned("stray-move", "wrote `bestmove` behind other words and fell silent, so it was sent `stop`")
        search, self._ready = self._searches, False
        self.connection.stop_buffering()
        self.connection.send("stop\nisready")
        within_s = self.spec.deadlines.search_s
        await self.connection.expect(lambda: self._ready or not self._owes_move(search), within_s, "`readyok`")

    def _late_move(self, best: replies.BestMove, read_ns: int) -> None:
        self.connection.stop_buffering()
        self._best_move(best, read_ns)

    def _best_move(self, best: replies.BestMove, read_ns: int) -> None:
        state, self._state = self._state, _IDLE
        if state is _SEARCHING:
            search = Search(self._unsplit, self._infos, None, self.spec.white_pov and not self._white_to_move)
            # Start new buffers, so that lines after `bestmove` do not count toward this search.
            self.expected, self._infos, self._unsplit = best.ponder, [], bytearray()
            self.listener.moved(best.token, search, read_ns)
        elif state is _STOPPING:
            question, self._after_stop = self._after_stop, None
            if question is not None:
                self._begin(question, _SEARCHING)
        else:
            when = "while pondering" if state is _PONDERING else "unasked"
            self.listener.warned("stray-move", f"sent `bestmove {best.token[:20]}` {when}; it was ignored")


def go_line(limits: Limits, as_white: bool, *, ponder: bool = False) -> str:
    go, own = "go ponder" if ponder else "go", limits.own
    if own is None:
        return go + _other_limits(
            0, 0, None, limits.move_time_ns, limits.depth, limits.nodes, limits.mate, limits.searchmoves,
            infinite=not ponder and limits.is_endless,
        )  # fmt: skip
    other = limits.other or own  # Some engines need both clocks.
    white, black = (own, other) if as_white else (other, own)
    rest = _other_limits(
        white.increment_ns, black.increment_ns, own.moves_to_go, limits.move_time_ns,
        limits.depth, limits.nodes, limits.mate, limits.searchmoves,
    )  # fmt: skip
    # No time is sent as less than 1 ms, because several engines take zero for no limit.
    return f"{go} wtime {white.remaining_ns // NS_PER_MS or 1} btime {black.remaining_ns // NS_PER_MS or 1}{rest}"


@lru_cache(maxsize=256)
def _other_limits(
    white_increment_ns: int,
    black_increment_ns: int,
    moves_to_go: int | None,
    move_time_ns: int | None,
    depth: int | None,
    nodes: int | None,
    mate: int | None,
    searchmoves: tuple[str, ...],
    *,
    infinite: bool = False,
) -> str:
    """Return the words of `go` that follow the clocks. They seldom change from move to move."""
    go = commands.Go(
        winc=white_increment_ns // NS_PER_MS,
        binc=black_increment_ns // NS_PER_MS,
        movestogo=moves_to_go,
        movetime=None if move_time_ns is None else max(1, move_time_ns // NS_PER_MS),
        depth=depth,
        nodes=nodes,
        mate=mate,
        infinite=infinite,
        searchmoves=searchmoves,
    )
    return go.line().removeprefix("go")


def _leaves_a_search(board: chess.Board, token: str) -> bool:
    """Return whether a move is legal and does not end the game. Some engines hang if they ponder on any other."""
    try:
        move = board.parse_uci(token)
    except ValueError:
        return False
    if not move:
        return False
    board.push(move)
    finished = board.is_game_over()
    board.pop()
    return not finished
