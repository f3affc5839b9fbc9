"""Prints and saves what cutechess-cli does during a match."""

import time
from collections.abc import Iterator

from arbiter.cli.output.background_writer import BackgroundWriter
from arbiter.compat.cutechess import pgn as cutechess_pgn
from arbiter.compat.cutechess.engine import CutechessEngine, is_withheld
from arbiter.compat.cutechess.options import CutechessOptions
from arbiter.compat.cutechess.ordered_pgn import OrderedPgn
from arbiter.compat.cutechess.results import PlayerResults, bracket_text, match_text, table_text, tally_text
from arbiter.compat.engine_options import OptionFault, option_faults
from arbiter.compat.pgn import clock_text
from arbiter.compat.session import CRASHES, PeerConsole, is_due
from arbiter.engines.spec import Identity
from arbiter.formats.eco import with_opening_name
from arbiter.play.events import Event, ProtocolLine
from arbiter.play.plan import player_specs
from arbiter.play.record import GameRecord, MoveRecord, PlayerRecord
from arbiter.play.spec import GameSpec
from arbiter.protocol.text import one_line
from arbiter.rules.game import Game
from arbiter.rules.outcome import Ending, Outcome
from arbiter.rules.read_only_game import PlayerRules
from arbiter.rules.variant import VARIANTS
from arbiter.stats.sprt import judge


class CutechessConsole(PeerConsole):
    def __init__(self, options: CutechessOptions, out: BackgroundWriter, errors: BackgroundWriter) -> None:
        super().__init__(options.config, out)
        self._options, self._errors = options, errors
        self._results = [PlayerResults(clock_text(player.time) or "inf") for player in player_specs(self.config)]
        self._games = 0
        self._began_s = time.monotonic()
        self._ordered_pgn: OrderedPgn | None = None

    def begin(self, identities: list[Identity | None]) -> None:
        for index, (engine, identity) in enumerate(zip(self._options.engines, identities, strict=True)):
            own_name = one_line(identity.name) if identity else ""
            self.names[index] = engine.name.strip() or own_name or self.names[index]
            for warning in _engine_warnings(self.names[index], engine, identity) if identity else ():
                self._warn(warning)
        for note in self._options.notes:
            self._warn(note)
        self.open_files(self._options.epd)
        if self.pgn is not None:
            self._ordered_pgn = OrderedPgn(self.pgn)
            self.files.callback(self._ordered_pgn.sort)

    def event(self, event: Event) -> None:
        if not isinstance(event, ProtocolLine):
            super().event(event)
        elif self._options.engines[index := self.indexes[event.player]].debug:
            elapsed_ms = int(1000 * (time.monotonic() - self._began_s))
            self.out.line(f"{elapsed_ms} {event.direction}{self.names[index]}({index}): {one_line(event.line)}")

    def warned(self, kind: str, message: str) -> None:
        if kind != "option":  # `begin` prints those, because only then are the engines' own names known.
            self._warn(message)

    def conclude(self, record: GameRecord, white: int, black: int) -> None:
        options, outcome = self._options, record.outcome
        reason = cutechess_pgn.reason(outcome, VARIANTS[record.variant])
        self._save(record)
        for warning in record.warnings:
            self._warn(f"{warning.player} {warning.message}")
        self._results[white].add(True, outcome, reason)
        self._results[black].add(False, outcome, reason)
        self.say_finished(record, reason)
        self._count_game()
        crashed = outcome.ending in CRASHES
        if crashed and record.incident is not None:
            self._warn(f"{record.incident.player} {record.incident.cause}")
        test = self.config.sprt
        decided = test is not None and judge(test, self._results[0].total.wdl[::-1]).verdict
        if decided or (crashed and not options.recover):
            self.stop()

    def save_unfinished(self) -> None:
        """Save the games that were cut off, because scripts find the pairs by their places in the file."""
        for spec, started_ms in self.under_way.values():
            self._save(with_opening_name(_cut_off(spec, started_ms), True), in_pgn=not self._options.finished_only)

    def end(self) -> None:
        """Print the games that were cut off, and any final results that the last game did not print."""
        for number, (spec, _) in self.under_way.items():
            players = self.versus(spec.white.name, spec.black.name)
            self.out.line(f"Finished game {number} ({players}): * {{No result}}")
            for name in (spec.white.name, spec.black.name):
                self._results[self.indexes[name]].reasons["No result"] += 1
            self._count_game()
        if not is_due(self._games, self._options.rating_interval):
            self.out.line(self._ratings())
        if not is_due(self._games, self._options.outcome_interval):
            self.out.line(self._outcomes())
        self.out.line("Finished match")

    def _save(self, record: GameRecord, *, in_pgn: bool = True) -> None:
        if self._ordered_pgn is not None and in_pgn:
            text = cutechess_pgn.render(record, self.roster(record), minimal=self._options.minimal_pgn)
            self._ordered_pgn.append(record.number, text)
        if self.write_epd is not None:
            self.write_epd(cutechess_pgn.final_position(record))

    def _count_game(self) -> None:
        self._games += 1
        if len(self.names) == 2:
            self.out.line(f"Score of {self.names[0]} vs {self.names[1]}: {tally_text(self._results[0].total)}")
        if is_due(self._games, self._options.rating_interval):
            self.out.line(self._ratings())
        if is_due(self._games, self._options.outcome_interval):
            self.out.line(self._outcomes())

    def _ratings(self) -> str:
        match = self.config.match
        if match.format == "knockout":
            return bracket_text(self.names, self.schedule.bracket())
        if len(self.names) == 2:
            return f"{match_text(self.names[0], self._results[0])}\n{self._sprt_line()}"
        challengers = match.challengers if match.format == "gauntlet" else 0
        return f"{table_text(self.names, self._results, self._options.columns, challengers)}\n{self._sprt_line()}"

    def _sprt_line(self) -> str:
        if self.config.sprt is None:
            return "SPRT: llr 0 (0.0%), lbound -inf, ubound inf"
        status = judge(self.config.sprt, self._results[0].total.wdl[::-1])
        verdict = f" - {status.verdict} was accepted" if status.verdict else ""
        bounds = f"lbound {status.lower:.3g}, ubound {status.upper:.3g}"
        return f"SPRT: llr {status.llr:.3g} ({status.llr / status.upper:.1%}), {bounds}{verdict}"

    def _outcomes(self) -> str:
        lines = [""]
        for name, results in zip(self.names, self._results, strict=True):
            lines.append(f"Player: {name}")
            lines += [f'   "{reason}": {count}' for reason, count in sorted(results.reasons.items())]
        return "\n".join(lines)

    def _warn(self, message: str) -> None:
        self._errors.line(f"Warning: {one_line(message)}")


def _engine_warnings(name: str, engine: CutechessEngine, identity: Identity) -> Iterator[str]:
    """Yield the warnings of an engine's check, in the peer's words wherever it has the same warning."""
    faults = list(option_faults(identity, engine.options, is_withheld))
    yield from (_option_warning(name, fault) for fault in faults)
    for warning in identity.warnings:
        if warning == identity.no_nodes_warning:
            yield f"{name} doesn't support the nps command"
        elif all(warning != fault.warning for fault in faults):
            yield f"{name} {warning}"


def _option_warning(engine: str, fault: OptionFault) -> str:
    """Word a fault. Scripts search for the first two forms, so those are the peer's to the letter."""
    if fault.kind == "unknown":
        return f"{engine} doesn't have option {fault.name}"
    if fault.kind == "invalid":
        return f"Invalid value for option {fault.name}: {fault.value}"
    return f"option.{fault.name}={fault.value} is set for {engine}, though cutechess-cli would leave it out"


def _cut_off(spec: GameSpec, started_ms: int) -> GameRecord:
    """Return a record of an unfinished game. It has only the book moves, as the console is not told of the others."""
    game = Game(
        spec.rules, PlayerRules(spec.white.time), PlayerRules(spec.black.time), spec.opening.fen, spec.opening.moves
    )
    return GameRecord(
        key=spec.key,
        number=spec.number,
        white=PlayerRecord(spec.white.name, spec.white.time),
        black=PlayerRecord(spec.black.name, spec.black.time),
        opening=spec.opening,
        moves=[MoveRecord(ply.uci, ply.san) for ply in game.plies],
        outcome=Outcome(Ending.ABORTED),
        final_fen=game.board.shredder_fen(),
        started_ms=started_ms,
        duration_ns=max(0, time.time_ns() - started_ms * 10**6),
        variant=spec.rules.variant,
    )
