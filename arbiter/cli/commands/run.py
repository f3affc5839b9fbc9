"""`arbiter run`."""

import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Annotated

import msgspec
import trio
from cyclopts import Parameter

from arbiter.cli.interrupts import run_until_interrupted
from arbiter.cli.main import INTERRUPTED, is_closed_pipe
from arbiter.cli.output.background_writer import BackgroundWriter
from arbiter.cli.output.progress import of_total, open_progress
from arbiter.cli.output.runlog import RunLog, open_log, print_note
from arbiter.config.load import load_config
from arbiter.config.parsing.resolve import refuse_seats
from arbiter.config.tables.model import Config
from arbiter.errors import RunError
from arbiter.protocol.text import one_line
from arbiter.reports.sprt_block import render_block
from arbiter.reports.text import render_report
from arbiter.tournament.amending import NO_REPLAYS, Replays
from arbiter.tournament.expectations import check_expectations, moves_digest
from arbiter.tournament.finding import Finding
from arbiter.tournament.observer import RunObserver
from arbiter.tournament.programs import with_builds
from arbiter.tournament.run import Run
from arbiter.tournament.runner import MatchRunner, open_match

_LINGER_S = 2  # A program that polls the API of --watch gets this long to fetch the final standings.


def command(
    config: Path,
    /,
    *,
    overrides: Annotated[tuple[str, ...], Parameter(name="--set")] = (),
    fresh: bool = False,
    replay: tuple[str, ...] = (),
    replay_forfeits: bool = False,
    json: bool = False,
    watch: bool = False,
    quiet: bool = False,
) -> int:
    """Play a match or tournament. Run again, it plays only the games that are missing.

    The exit code is 1 if something in its `[expect]` does not hold.

    Parameters
    ----------
    config
        A TOML file.
    overrides
        KEY=VALUE, as match.games=100. It may be given several times.
    fresh
        Set the saved run aside, and start anew.
    replay
        A player of a round robin or gauntlet, which may have changed. Set its games aside, and play them again.
        It may be given several times.
    replay_forfeits
        Set the forfeited games of a round robin or gauntlet aside, and play them again.
    json
        Print only the final report, as JSON.
    watch
        Print a link at which a browser shows the games live. A finished run is shown until Ctrl-C.
    quiet
        Print no progress, only the final report.
    """
    settings, replays = load_config(config, overrides), Replays(replay, replay_forfeits)
    return play_config(settings, str(config), fresh=fresh, json=json, watch=watch, quiet=quiet, replays=replays)


def play_config(
    settings: Config,
    source: str,
    *,
    fresh: bool,
    json: bool,
    watch: bool,
    quiet: bool = False,
    needs_h1: bool = False,
    replays: Replays = NO_REPLAYS,
) -> int:
    """Play a loaded config, print its report, and return the exit code. Messages call the config `source`.

    With `needs_h1`, the report ends with the SPRT's block, and the exit code is 1 for any other verdict.
    """
    refuse_seats(settings)
    settings = with_builds(settings, fresh=fresh, replayed=replays.players, tell=print_note)
    with BackgroundWriter(sys.stdout) as out, open_log(settings.log) as log:
        with open_match(settings, log, fresh=fresh, replays=replays, moves=watch, may_fork=True) as runner:
            run, notes = runner.run, BackgroundWriter(sys.stderr) if json else out
            for note in () if quiet else _notes(run):
                notes.line(note)
            if run.finished:
                run_until_interrupted(runner.correct_broadcast)
            if watch and run.finished:
                run_until_interrupted(lambda: _show_finished(run, log, notes))
            progress = None if json or quiet else out
            completed = run.finished or _play(runner, log, progress, notes if watch else None, source)
            findings = check_expectations(run) if completed else []
            digest = moves_digest(run) if completed else None
            block = render_block(run.report(), run.config) if needs_h1 else None
            if json:
                notes.close()
                out.encoding = "utf-8"
                report = run.report()
                whole = msgspec.structs.asdict(report) | {"digest": digest, "findings": findings}
                whole |= {"parameters": report.tune.values} if report.tune else {}
                whole |= {"block": block, "store": run.config.output.store} if block else {}
                out.write(msgspec.json.format(msgspec.json.encode(whole)).decode() + "\n", may_drop=False)
            else:
                out.write(_text(run, digest, findings) + (f"\n\n{block}\n" if block else "\n"), may_drop=False)
        out.close(hurry=not completed)
    # A reader of the text may leave when it has seen enough, as `head` does. JSON is of use only whole.
    if completed and out.failure is not None and (json or not is_closed_pipe(out.failure)):
        raise RunError(
            f"cannot write the output: {out.failure.strerror}\nThe games are saved: run it again for the report."
        )
    if completed:
        is_accepted = run.scoreboard.sprt is not None and run.scoreboard.sprt.verdict == "H1"
        return 0 if all(finding.passed for finding in findings) and (is_accepted or not needs_h1) else 1
    print(f"Interrupted, with {run.scoreboard.games} games saved. Run it again to go on.", file=sys.stderr)
    return INTERRUPTED


def _text(run: Run, digest: str | None, findings: list[Finding]) -> str:
    lines = ["", render_report(run.report()), ""]
    lines += [f"Digest of the moves: {digest}"] if digest else []
    lines += [f"TRF: {run.fide_director.trf_path}"] if run.fide_director else []
    lines += [f"Games: {run.config.output.pgn}", *([""] if findings else [])]
    lines += [f"{'PASS' if finding.passed else 'FAIL'} {one_line(finding.message)}" for finding in findings]
    return "\n".join(lines)


def _notes(run: Run) -> list[str]:
    notes = [*map(one_line, run.notes), *(f"Set aside: {path}" for path in run.saved.set_aside)]
    if run.finished:
        notes.append("This run is finished. To play it anew, use --fresh.")
    elif run.resumed_games:
        notes.append(f"Resuming after {run.resumed_games}{of_total(run)} games.")
    if not run.finished and sys.stdout.isatty():  # Somebody who is watching can still save hours of play.
        notes += [f"Caution: {one_line(caution.message)}" for caution in run.cautions.all]
    return notes


def _play(
    runner: MatchRunner, log: RunLog, out: BackgroundWriter | None, watch: BackgroundWriter | None, source: str
) -> bool:
    """Play with a progress display on `out`, and return whether the run reached its end.

    With `watch`, a page shows the games, and its link is written there.
    """
    run = runner.run

    async def play() -> None:
        async with runner.start(source=source) as checked, AsyncExitStack() as cleanup:
            observers: list[RunObserver] = []
            if watch is not None:
                observers.append(await cleanup.enter_async_context(_show_live(run, log, watch)))
            if out is not None:
                progress = cleanup.enter_context(open_progress(run, out))
                observers.insert(0, progress)
                if out.isatty() and sys.stderr.isatty() and run.config.log.file is None:
                    log.write_line = progress.say  # The log would otherwise be written across the bar.
            await checked.play(*observers)

    # Ctrl-C may come after the last game, while the engines quit or the page is told.
    return run_until_interrupted(play) or run.finished


@asynccontextmanager
async def _show_live(run: Run, log: RunLog, notes: BackgroundWriter) -> AsyncIterator[RunObserver]:
    """Serve the page while the block plays the games, which the yielded observer must be told of."""
    from arbiter.server.watch import watch_run  # Only --watch needs the server, which is slow to import.

    async with watch_run(run, log.log) as watched:
        notes.line(f"Watch: {watched.link}")
        yield watched.status
        watched.finish()
        await trio.sleep(_LINGER_S)


async def _show_finished(run: Run, log: RunLog, notes: BackgroundWriter) -> None:
    """Serve the page of a finished run, until cancelled."""
    from arbiter.server.watch import watch_run

    async with watch_run(run, log.log) as watched:
        watched.finish()
        notes.line(f"Watch: {watched.link}\nPress Ctrl-C to stop.")
        await trio.sleep_forever()
