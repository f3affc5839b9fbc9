"""A run's progress: a live bar on a terminal, plain lines elsewhere."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, cast

from arbiter.cli.output.background_writer import BackgroundWriter
from arbiter.play.record import GameRecord
from arbiter.protocol.text import one_line
from arbiter.reports.tune import value_text
from arbiter.stats.wording import estimate_text
from arbiter.tournament.length import expected_games, is_open_ended
from arbiter.tournament.observer import RunObserver
from arbiter.tournament.run import Run
from arbiter.tournament.schedules import tuner_of

_REDRAW_S = 0.1


def of_total(run: Run) -> str:
    """Return the words that follow a count of games. An SPRT without `match.games` has no total to name."""
    return "" if is_open_ended(run.config) else f" of {run.schedule.total}"


def game_line(record: GameRecord, run: Run) -> str:
    outcome = record.outcome
    players = f"{record.white.name} vs {record.black.name}"
    # Set-aside games keep their numbers, so an amended run has numbers beyond its total.
    place = f" ({run.scoreboard.games}{of_total(run)})" if run.amendments else of_total(run)
    return one_line(f"Game {record.number}{place}: {players} {outcome.result} ({outcome.reason})")


def score_line(run: Run) -> str:
    """Return the score of the first of two players, or an empty text if there are more players.

    A tune has the values that have moved most in its place.
    """
    scoreboard = run.scoreboard
    if (tuner := tuner_of(run.schedule)) is not None:
        return one_line(", ".join(f"{name} {value_text(value)}" for name, value in tuner.most_moved))
    if len(scoreboard.names) != 2:
        return ""
    text = "{} +{} ={} -{}".format(one_line(scoreboard.names[0]), *scoreboard.wdl)
    if status := scoreboard.sprt:
        text += f", LLR {status.llr:.2f} ({status.lower:.2f}, {status.upper:.2f})"
    return text


def elo_line(run: Run) -> str:
    """Return the first of two players' Elo so far, as the report would give it, or an empty text if there is none."""
    if len(run.scoreboard.names) != 2 or run.config.tune is not None:
        return ""
    report = run.report()
    figures = report.statistics
    if figures is None or figures.elo is None or figures.honest_los is None:
        return ""
    estimate = " ".join(estimate_text(figures.elo, figures.honest_elo_lo, figures.honest_elo_hi))
    kinds = ", ".join(dict.fromkeys(caution.kind for caution in report.cautions))
    text = f"Elo of {report.players[0]} after {report.games} games: {estimate}"
    return one_line(f"{text}; caution: {kinds}" if kinds else text)


class PlainProgress(RunObserver):
    def __init__(self, run: Run, writer: BackgroundWriter) -> None:
        self._run = run
        self.say = writer.line

    def finished(self, record: GameRecord) -> None:
        score = score_line(self._run)
        self.say(game_line(record, self._run) + (f"  [{score}]" if score else ""))
        scoreboard = self._run.scoreboard
        # An interval takes longer to work out than a very short game to play, so a long run gets it less often.
        if scoreboard.games % (20 if scoreboard.games <= 1000 else 100) == 0 and (elo := elo_line(self._run)):
            self.say(elo)


class LiveProgress(RunObserver):
    """A progress bar. It is drawn only when a game ends, so it never takes the processor from a running game."""

    def __init__(self, run: Run, writer: BackgroundWriter) -> None:
        from rich import progress
        from rich.console import Console

        self._run, self._drawn_s = run, 0.0
        self.bar = progress.Progress(
            progress.BarColumn(bar_width=24),
            progress.MofNCompleteColumn(separator="/" if run.config.sprt is None else " of about "),
            progress.TimeRemainingColumn(),
            progress.TextColumn("{task.description}", markup=False),
            console=Console(file=cast(IO[str], writer)),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
            speed_estimate_period=3600,
        )
        self._task = self.bar.add_task(score_line(run), total=expected_games(run), completed=run.scoreboard.games)
        self._lines: list[str] = []

    def say(self, line: str) -> None:
        self._lines.append(line)
        self.draw()

    def finished(self, record: GameRecord) -> None:
        self._lines.append(game_line(record, self._run))
        if time.monotonic() - self._drawn_s >= _REDRAW_S or record.duration_ns >= _REDRAW_S * 1e9:
            self.draw()

    def draw(self) -> None:
        run, lines, self._lines = self._run, self._lines, []
        # Given a new total, `update` would forget the speed so far, and an SPRT's total changes often.
        self.bar.tasks[0].total = expected_games(run)
        self.bar.update(self._task, description=score_line(run), completed=run.scoreboard.games)
        if lines:
            self.bar.console.out("\n".join(lines), highlight=False)
        self.bar.refresh()
        self._drawn_s = time.monotonic()


@contextmanager
def open_progress(run: Run, writer: BackgroundWriter) -> Iterator[PlainProgress | LiveProgress]:
    if not writer.isatty():
        yield PlainProgress(run, writer)
        return
    live = LiveProgress(run, writer)
    with live.bar:
        try:
            yield live
        finally:
            live.draw()
