"""Playing a config and judging it by its `[expect]`, for the Python API and for `arbiter test`."""

from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from arbiter.config.parsing.resolve import refuse_seats
from arbiter.config.tables.model import Config
from arbiter.config.tables.output import Log
from arbiter.play.record import GameRecord
from arbiter.testing.evidence import forfeit_lines
from arbiter.testing.results import CaseVerdict
from arbiter.tournament.expectations import check_expectations, moves_digest
from arbiter.tournament.finding import Finding
from arbiter.tournament.observer import RunObserver
from arbiter.tournament.report import Report
from arbiter.tournament.runner import open_match

_MOST_NOTES = 3


class RunResult(Struct, frozen=True):
    """A finished match or tournament."""

    report: Report
    digest: str  # This is the digest of the moves, in the form that `[expect]` takes.
    findings: tuple[Finding, ...]  # Each expectation has one.

    @property
    def passed(self) -> bool:
        """Whether every expectation holds."""
        return all(finding.passed for finding in self.findings)

    @property
    def failures(self) -> list[str]:
        """The message of each expectation that does not hold."""
        return [finding.message for finding in self.findings if not finding.passed]


async def play_match(
    config: Config, *, save: bool = False, fresh: bool = False, observer: RunObserver | None = None
) -> RunResult:
    """Play a config to its end and judge it. Without `save`, neither store nor PGN file is read or written."""
    refuse_seats(config)
    if not save:
        config = replace(config, output=replace(config.output, pgn=None, store=None))
    config = replace(config, log=Log())  # Nothing is logged here, so the host need not report the engines' traffic.
    with open_match(config, observer or RunObserver(), fresh=fresh) as runner:
        run = runner.run
        if config.output.store is None:
            run.kept_summaries = []
        await runner.play()
        return RunResult(run.report(), moves_digest(run), tuple(check_expectations(run)))


async def judge_match(config: Config) -> CaseVerdict:
    notes = _Notes()
    result = await play_match(config, observer=notes)
    summary = f"{result.report.games} games, digest {result.digest}"
    return CaseVerdict(summary, result.passed, result.findings, tuple(chain(*notes.notes)))


class _Notes(RunObserver):
    """Collects the first forfeits and warnings, which often explain a failure."""

    def __init__(self) -> None:
        self.notes: list[list[str]] = []

    def finished(self, record: GameRecord) -> None:
        if record.incident is not None and len(self.notes) < _MOST_NOTES:
            self.notes.append(forfeit_lines(record))

    def warned(self, kind: str, message: str) -> None:
        if len(self.notes) < _MOST_NOTES:
            self.notes.append([f"warning: {message}"])
