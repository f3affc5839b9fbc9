"""Having an engine solve a suite of positions."""

import math
from collections.abc import Sequence

import chess
import trio
from msgspec.structs import replace

from arbiter.config.parsing.document import Document, build
from arbiter.config.parsing.problems import Problem
from arbiter.config.parsing.resolve import resolve_players
from arbiter.config.tables.player import PlayerTable
from arbiter.config.tables.suite import SuiteFile
from arbiter.engines.engine import Listener
from arbiter.engines.errors import EngineError, EngineUnfit
from arbiter.engines.launcher import StartFailed, gather_evidence
from arbiter.engines.pool import EnginePool
from arbiter.engines.runner import EngineRunner
from arbiter.engines.search import Search
from arbiter.engines.spec import GameSetup
from arbiter.errors import RunError
from arbiter.formats.slips import Slips
from arbiter.hosts.host import HostSetup
from arbiter.hosts.local import open_local_host
from arbiter.play.engine_player import limits_of
from arbiter.play.plan import player_spec
from arbiter.play.spec import Opening
from arbiter.rules.clock import Clock
from arbiter.rules.notation import IllegalMove, read_move
from arbiter.rules.ruleset import RuleSet
from arbiter.rules.variant import VARIANTS
from arbiter.testing.epd import Puzzle, read_puzzles
from arbiter.testing.results import CaseVerdict
from arbiter.tournament.finding import Finding


def load_suite(document: Document, *, find_programs: bool = True) -> tuple[SuiteFile, list[Puzzle], str | None]:
    """Read a suite's file and its positions, with a warning if those have slips. Raises ConfigError."""
    puzzles: list[Puzzle] = []
    warning = None

    def resolve(file: SuiteFile, document: Document, problems: list[Problem]) -> SuiteFile:
        nonlocal warning
        slips = Slips(file.suite.file)
        found, faults = read_puzzles(file.suite.file, VARIANTS[file.suite.variant], slips)
        warning = slips.take_warning()
        puzzles.extend([] if faults else found)
        problems += [Problem(("suite", "file"), fault) for fault in faults]
        if puzzles and (file.suite.min_solved or 0) > len(puzzles):
            problems.append(Problem(("suite", "min_solved"), f"there are only {len(puzzles)} positions; lower it"))
        players = resolve_players(file.players, document.folder, problems, find_programs=find_programs)
        return replace(file, players=players)

    suite = build(SuiteFile, document, resolve)
    return suite, puzzles, warning


async def take_suite(file: SuiteFile, puzzles: Sequence[Puzzle], player: PlayerTable) -> CaseVerdict:
    """Have an engine solve every position. Each is a new game, so their order does not count.

    Raises InputError if the engine cannot take the suite.
    """
    suite, solver = file.suite, _Solver(file, player)
    waiting, findings = iter(enumerate(puzzles)), dict[int, Finding]()
    async with open_local_host(HostSetup(suite.concurrency)) as host:
        await host.check(solver.player, RuleSet(variant=suite.variant), Opening())

        async def work() -> None:
            for index, puzzle in waiting:
                solved, message = await solver.solve(puzzle, host.pool)
                findings[index] = Finding(puzzle.name, solved, f"{puzzle.name}: {message}")

        async with trio.open_nursery() as nursery:
            for _ in range(min(suite.concurrency, len(puzzles))):
                nursery.start_soon(work)
    solved = sum(finding.passed for finding in findings.values())
    needed = suite.min_solved or max(1, math.ceil(round((suite.min_score or 1) * len(puzzles), 9)))
    summary = f"solved {solved} of {len(puzzles)}, needs {needed}"
    return CaseVerdict(summary, solved >= needed, tuple(findings[index] for index in range(len(puzzles))))


class _Answer(Listener):
    token: str | None = None
    search: Search
    instead = ""  # What the engine did in place of moving.

    def moved(self, token: str, search: Search, read_ns: int) -> None:
        self.token, self.search = token, search

    def resigned(self, read_ns: int) -> None:
        self.instead = "resigned"

    def claimed(self, result: str, reason: str, read_ns: int) -> None:
        self.instead = f"claimed {result}"


class _Solver:
    def __init__(self, file: SuiteFile, player: PlayerTable) -> None:
        self.player = player_spec(player, file.time, file.deadlines)
        time = self.player.time
        self._limits, self._variant = limits_of(Clock(time), Clock(time)), VARIANTS[file.suite.variant]
        # A late answer still counts: a suite tests the move, and a match tests the clock.
        allowance_ns = Clock(time).allowance_ns()
        self._patience_s = file.deadlines.search if allowance_ns is None else allowance_ns / 1e9 + file.deadlines.stop

    async def solve(self, puzzle: Puzzle, pool: EnginePool) -> tuple[bool, str]:
        """Return whether the engine solves the puzzle, and what it did."""
        assert self.player.engine is not None
        runner, answer = EngineRunner(self.player.engine, pool), _Answer()
        setup = GameSetup(limits=self._limits, fen=puzzle.fen, variant=self._variant)
        try:
            engine = await runner.new_game(setup, 1 if self.player.seeded else None)
            runner.search((), self._limits, answer)
            await engine.connection.expect(lambda: answer.token is not None or answer.instead, self._patience_s, "move")
        except StartFailed as error:
            raise RunError(f"{self.player.name} {error}") from None
        except EngineError as error:
            fate = runner.engine and (await gather_evidence(runner.engine.connection, 0)).exit_reason
            runner.abandon()
            problem = error.problem if isinstance(error, EngineUnfit) else error
            return False, f"the engine {fate or problem} ({puzzle.fen})"
        await runner.end_game()
        await runner.release()
        solved, message = self._judge(puzzle, answer)
        return solved, message if solved else f"{message} ({puzzle.fen})"

    def _judge(self, puzzle: Puzzle, answer: _Answer) -> tuple[bool, str]:
        if answer.token is None:
            return False, f"{answer.instead}; expected a move"
        board = self._variant.position(puzzle.fen)
        try:
            move = read_move(board, answer.token)
        except IllegalMove as illegal:
            return False, f"played {answer.token[:20]}, which is illegal: {illegal}"
        played = f"played {board.san(move)}"
        if puzzle.best and move not in puzzle.best:
            return False, f"{played}; expected {' or '.join(map(board.san, puzzle.best))}"
        if move in puzzle.avoid:
            return False, f"{played}; expected any move but {' or '.join(map(board.san, puzzle.avoid))}"
        if puzzle.mate_in is None:
            return True, played
        mate_in = self._announced_mate(board, move, answer.search)
        played += " and saw no mate" if mate_in is None else f" with mate in {mate_in}"
        if mate_in is None or mate_in > puzzle.mate_in:
            return False, f"{played}; expected mate in {puzzle.mate_in}"
        return True, played

    def _announced_mate(self, board: chess.Board, move: chess.Move, search: Search) -> int | None:
        """Return the length of the mate that the move begins. Only the engine's word shows one longer than a move."""
        if board.san(move).endswith("#"):  # In some variants, that sign is also for a move that loses.
            board = board.copy(stack=False)
            board.push(move)
            return None if board.is_variant_win() else 1
        info = search.summary()
        mate = None if info is None or info.score is None else info.score.mate
        return max(2, mate) if mate is not None and mate > 0 else None
