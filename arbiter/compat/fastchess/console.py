"""Prints and saves what fastchess does during a match."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable

from arbiter.cli.output.background_writer import BackgroundWriter
from arbiter.cli.output.runlog import RunLog
from arbiter.compat.fastchess import pgn as fastchess_pgn
from arbiter.compat.fastchess import results
from arbiter.compat.fastchess.complaints import Complaint, game_complaints, option_complaints
from arbiter.compat.fastchess.score import FastchessScore
from arbiter.compat.fastchess.settings import OUTPUTS, Settings, save_settings
from arbiter.compat.session import CRASHES, PeerConsole, is_due
from arbiter.config.tables.model import Config
from arbiter.engines.spec import Identity
from arbiter.errors import RunError
from arbiter.play.events import Event
from arbiter.play.record import GameRecord
from arbiter.protocol.text import one_line
from arbiter.rules.outcome import Ending
from arbiter.stats.sprt import SprtStatus, judge
from arbiter.store.pgn_file import PgnFile


class FastchessConsole(PeerConsole):
    def __init__(self, settings: Settings, config: Config, out: BackgroundWriter, log: RunLog | None) -> None:
        super().__init__(config, out)
        self._settings, self._log = settings, log
        self._own_output = OUTPUTS[settings.output] == "fastchess"
        self._score = FastchessScore(settings)
        self._heading = ""
        self._crc = self._summed_bytes = 0
        self._forfeits: dict[str, Counter[str]] = defaultdict(Counter)
        self.begun = self.failed = False
        self.schedule.already_played = self._score.has

    def begin(self, identities: list[Identity | None]) -> None:
        settings, resumed = self._settings, self._score.games > 0
        self._heading = results.heading(settings, identities)
        pgn, epd = settings.pgn, settings.epd
        self.open_files(epd.file, append_pgn=pgn.append_file or resumed, append_epd=epd.append_file or resumed)
        self.begun = True
        for engine, identity in zip(settings.engines, identities, strict=True):
            self._complain(option_complaints(engine, identity) if identity else ())
        if resumed:
            self._report(0, 1, score=False, ratings=False)

    def event(self, event: Event) -> None:
        super().event(event)
        if self._log is not None:
            self._log.event(event)

    def conclude(self, record: GameRecord, white: int, black: int) -> None:
        settings, outcome = self._settings, record.outcome
        self._log_game(record)
        self._complain(game_complaints(record))
        if outcome.ending in CRASHES and not settings.recover:
            self.out.line(
                f"Game {record.number} stalled / disconnected and no recover option set for engine, "
                "stopping tournament."
            )
            self._fail()
        if not self.failed:
            self._save(record)
        self.say_finished(record, fastchess_pgn.reason(record))
        if self.failed:  # The game is neither in the file nor in the score, so resuming plays it again.
            return
        if record.incident is not None and (outcome.ending is Ending.TIME or outcome.ending in CRASHES):
            self._forfeits[record.incident.player]["time" if outcome.ending is Ending.TIME else "crash"] += 1
        counted = self._score.add(record.number, white, black, outcome.result)
        games, last = self._score.games, self._score.games == self.schedule.total
        place = (record.number + 1) // 2 if settings.report_penta else games
        ratings = last or (counted and is_due(place, settings.ratinginterval))
        self._report(*sorted((white, black)), score=last or is_due(games, settings.scoreinterval), ratings=ratings)
        if is_due(games, settings.autosaveinterval):
            self.save_progress()

    def save_progress(self) -> None:
        self._settings.stats = self._score.stats()
        try:
            save_settings(self._settings)
        except RunError as error:  # The match goes on, because its games matter more than resuming it.
            self._settings.autosaveinterval = 0
            self.out.line(f"Warning; {one_line(str(error))}")

    def end(self) -> None:
        if self._forfeits and self._own_output:
            self.out.line("")
            for name, counts in self._forfeits.items():
                self.out.line(f"Player: {name}\n  Timeouts: {counts['time']}\n  Crashed: {counts['crash']}")
            self.out.line("")

    def _report(self, first: int, second: int, *, score: bool, ratings: bool) -> None:
        """Print two engines' score and ratings, as asked. A decided SPRT is printed in full, and ends play."""
        test, tally = self.config.sprt, self._score.tallies[first, second]
        status = None if test is None else judge(test, self._score.counts(tally))
        score_line = results.score_line(self.names[first], self.names[second], tally)
        self._print(score_line if score else None, status, ratings=ratings)
        if status is not None and status.verdict:
            self._print(score_line, status, ratings=True)
            verdict = f"SPRT ({results.hypotheses(status)}) completed - {status.verdict} was accepted"
            self.out.line(verdict if self._own_output else "Tournament finished")
            self.stop()

    def _print(self, score_line: str | None, status: SprtStatus | None, *, ratings: bool) -> None:
        if score_line is not None and not self._own_output:
            self.out.line(score_line)
        if ratings and self._own_output:
            self.out.line(results.own_block(self._heading, self.names, self._score, status))
        elif ratings:
            self.out.line(results.cutechess_block(self.names, self._score, status))

    def _save(self, record: GameRecord) -> None:
        form = self._settings.pgn
        if self.pgn is not None:
            text = fastchess_pgn.render(record, self.roster(record), form, self.config.output.details)
            self.pgn.append(text)
            if form.crc:
                self.out.line(f"File {one_line(form.file)} has CRC32: {self._checksum(self.pgn, text):#x}")
        if self.write_epd is not None:
            self.write_epd(fastchess_pgn.final_position(record))

    def _checksum(self, pgn: PgnFile, text: str) -> int:
        """Return the CRC-32 of the whole file, reading any part before this game that has not been summed yet."""
        data = text.encode("utf-8", "replace")
        if pgn.size - self._summed_bytes > len(data):
            with open(pgn.path, "rb") as file:
                file.seek(self._summed_bytes)
                while block := file.read(min(2**20, pgn.size - len(data) - file.tell())):
                    self._crc = zlib.crc32(block, self._crc)
        self._crc, self._summed_bytes = zlib.crc32(data, self._crc), pgn.size
        return self._crc

    def _log_game(self, record: GameRecord) -> None:
        if (log := self._log) is None:
            return
        log.finished(record)
        for ply, move in enumerate(record.moves if self._settings.show_latency else (), start=1):
            if move.spent_ns is not None and move.info is not None and move.info.time_ms is not None:
                log.log("info", "latency", game=record.number, ply=ply, ms=move.spent_ns // 10**6 - move.info.time_ms)

    def _complain(self, complaints: Iterable[Complaint]) -> None:
        for parts in complaints:
            self.out.line("Warning; " + (" :: " if self._settings.test_env else "\n").join(map(one_line, parts)))
            if self._settings.strict:
                self._fail()
                return

    def _fail(self) -> None:
        self.failed = True
        self.stop()
