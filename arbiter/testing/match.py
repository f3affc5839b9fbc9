"""Playing a config and judging it by its `[expect]`, for the Python API and for `arbiter test`."""

import os
from itertools import chain, count
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from arbiter.config.parsing.resolve import refuse_seats
from arbiter.config.tables.model import Config
from arbiter.config.tables.output import Log
from arbiter.errors import RunError, first_cause
from arbiter.play.record import GameRecord
from arbiter.testing.evidence import forfeit_lines
from arbiter.testing.results import CaseVerdict
from arbiter.tournament.expectations import check_expectations, moves_digest
from arbiter.tournament.finding import Finding
from arbiter.tournament.observer import RunObserver
from arbiter.tournament.report import Report
from arbiter.tournament.runner import open_match

_MOST_NOTES = 3
_NOT_KEPT = "No game was saved; --keep FOLDER keeps a test's games."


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
    config: Config,
    *,
    save: bool = False,
    fresh: bool = False,
    resumable: bool = True,
    observer: RunObserver | None = None,
) -> RunResult:
    """Play a config to its end and judge it. Without `save`, neither store nor PGN file is read or written.

    If it is not `resumable`, no error advises running again, even though its games are saved.
    """
    refuse_seats(config)
    if not save:
        config = replace(config, output=replace(config.output, pgn=None, store=None))
    config = replace(config, log=Log())  # Nothing is logged here, so the host need not report the engines' traffic.
    with open_match(config, observer or RunObserver(), fresh=fresh) as runner:
        run = runner.run
        run.resumable &= resumable
        if config.output.store is None:
            run.kept_summaries = []
        await runner.play()
        return RunResult(run.report(), moves_digest(run), tuple(check_expectations(run)))


async def judge_match(config: Config, keep: Path | None = None, stem: str = "") -> CaseVerdict:
    """Play a match as a test. With `keep`, its games go to new files in that folder, which are named after `stem`."""
    notes, kept = _Notes(), ""
    if keep is not None:
        pgn, store = _unused_paths(keep, stem)
        config, kept = replace(config, output=replace(config.output, pgn=pgn, store=store)), pgn
    try:
        result = await play_match(config, save=bool(kept), resumable=False, observer=notes)
    except Exception as raised:
        if not isinstance(error := first_cause(raised), RunError):
            raise
        advice = f"Any finished games are in {kept}." if kept else _NOT_KEPT
        raise RunError("\n".join([str(error), advice, *chain(*notes.notes)])) from None
    cautions = result.report.cautions
    summary = f"{result.report.games} games, digest {result.digest}" + (f", kept in {kept}" if kept else "")
    warnings = [f"warning: {text}" for text in notes.warnings if all(text != each.message for each in cautions)]
    return CaseVerdict(summary, result.passed, result.findings, (*chain(*notes.notes), *warnings), cautions)


def _unused_paths(folder: Path, stem: str) -> tuple[str, str]:
    """Name a PGN file and a store that do not exist yet, so that a test neither resumes a run nor disturbs one."""
    names = (os.path.abspath(folder / (stem if number == 1 else f"{stem}-{number}")) for number in count(1))
    paths = ((f"{name}.pgn", f"{name}.sqlite") for name in names)
    return next(both for both in paths if not any(map(os.path.lexists, both)))


class _Notes(RunObserver):
    """Collects the first forfeits and warnings, which often explain a failure."""

    def __init__(self) -> None:
        self.notes: list[list[str]] = []
        self.warnings: list[str] = []

    def finished(self, record: GameRecord) -> None:
        if record.incident is not None and len(self.notes) < _MOST_NOTES:
            self.notes.append(forfeit_lines(record))

    def warned(self, kind: str, message: str) -> None:
        if len(self.warnings) < _MOST_NOTES:
            self.warnings.append(message)
