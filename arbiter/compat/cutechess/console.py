"""What cutechess-cli prints and saves during a match."""

import time
from collections.abc import Callable

from arbiter.cli.background_writer import BackgroundWriter
from arbiter.compat.cutechess import pgn as cutechess_pgn
from arbiter.compat.cutechess.options import Options
from arbiter.compat.cutechess.ordered_pgn import OrderedPgn
from arbiter.compat.cutechess.results import Card, bracket_text, match_text, table_text, tally_text
from arbiter.compat.pgn import clock_text, roster
from arbiter.compat.session import CRASHES, Console
from arbiter.engines.spec import Identity
from arbiter.play.events import Event, ProtocolLine
from arbiter.play.plan import player_specs
from arbiter.play.record import GameRecord, MoveRecord, PlayerRecord
from arbiter.play.spec import GameSpec
from arbiter.protocol.text import one_line
from arbiter.rules.game import Game
from arbiter.rules.outcome import Ending, Outcome
from arbiter.rules.read_only_game import PlayerRules
from arbiter.stats.sprt import judge


class CutechessConsole(Console):
    def __init__(self, options: Options, out: BackgroundWriter, errors: BackgroundWriter) -> None:
        super().__init__(options.config, out)
        self._options, self._errors = options, errors
        self._cards = [Card(clock_text(player.time) or "inf") for player in player_specs(self.config)]
        self._games = 0
        self._began_s = time.monotonic()
        self._pgn: OrderedPgn | None = None
        self._write_epd: Callable[[str], None] | None = None

    def begin(self, identities: list[Identity | None]) -> None:
        for index, (engine, identity) in enumerate(zip(self._options.engines, identities, strict=True)):
            own_name = one_line(identity.name) if identity else ""
            self.names[index] = engine.name.strip() or own_name or self.names[index]
            for warning in identity.warnings if identity else ():
                self._warn(f"{self.names[index]} {warning}")
        if file := self.open_pgn():
            self._pgn = OrderedPgn(file)
            self.files.callback(self._pgn.sort)
        self._write_epd = self.open_text(self._options.epd) if self._options.epd else None
        if self.config.openings.order == "random":
            self.out.line("Indexing opening suite...")

    def event(self, event: Event) -> None:
        if not isinstance(event, ProtocolLine):
            super().event(event)
        elif self._options.engines[index := self.indexes[event.player]].debug:
            elapsed_ms = int(1000 * (time.monotonic() - self._began_s))
            self.out.line(f"{elapsed_ms} {event.direction}{self.names[index]}({index}): {one_line(event.line)}")

    def warned(self, kind: str, message: str) -> None:
        self._warn(message)

    def conclude(self, record: GameRecord, white: int, black: int) -> None:
        options, outcome, reason = self._options, record.outcome, cutechess_pgn.reason(record.outcome)
        self._save(record)
        for warning in record.warnings:
            self._warn(f"{warning.player} {warning.message}")
        self._cards[white].add(True, outcome, reason)
        self._cards[black].add(False, outcome, reason)
        self.say_finished(record, reason)
        self._count_game()
        crashed = outcome.ending in CRASHES
        if crashed and record.incident is not None:
            self._warn(f"{record.incident.player} {record.incident.cause}")
        test = self.config.sprt
        if (crashed and not options.recover) or (test is not None and judge(test, self._cards[0].counts).verdict):
            self.stop()

    def save_unfinished(self) -> None:
        """They keep the places of the games after them, by which scripts find the pairs."""
        for spec, started_ms in self.under_way.values():
            self._save(_cut_off(spec, started_ms), in_pgn=not self._options.finished_only)

    def end(self) -> None:
        for number, (spec, _) in self.under_way.items():
            players = self.versus(spec.white.name, spec.black.name)
            self.out.line(f"Finished game {number} ({players}): * {{No result}}")
            for name in (spec.white.name, spec.black.name):
                self._cards[self.indexes[name]].reasons["No result"] += 1
            self._count_game()
        if not self._due(self._options.rating_interval):
            self.out.line(self._ratings())
        if not self._due(self._options.outcome_interval):
            self.out.line(self._outcomes())
        self.out.line("Finished match")

    def _save(self, record: GameRecord, *, in_pgn: bool = True) -> None:
        if self._pgn is not None and in_pgn:
            round_number = self.schedule.round_of(record.key, record.number)
            white, black = (self.names[self.indexes[player.name]] for player in (record.white, record.black))
            tags = roster(record, self.config.output, round_number, white, black)
            self._pgn.append(record.number, cutechess_pgn.render(record, tags, minimal=self._options.minimal_pgn))
        if self._write_epd is not None:
            self._write_epd(cutechess_pgn.final_position(record))

    def _count_game(self) -> None:
        self._games += 1
        if len(self.names) == 2:
            self.out.line(f"Score of {self.names[0]} vs {self.names[1]}: {tally_text(self._cards[0].counts)}")
        if self._due(self._options.rating_interval):
            self.out.line(self._ratings())
        if self._due(self._options.outcome_interval):
            self.out.line(self._outcomes())

    def _due(self, interval: int) -> bool:
        return interval > 0 and self._games % interval == 0

    def _ratings(self) -> str:
        match = self.config.match
        if match.format == "knockout":
            return bracket_text(self.names, self.schedule.bracket())
        if len(self.names) == 2:
            return f"{match_text(self.names[0], self._cards[0])}\n{self._test()}"
        challengers = match.challengers if match.format == "gauntlet" else 0
        return f"{table_text(self.names, self._cards, self._options.columns, challengers)}\n{self._test()}"

    def _test(self) -> str:
        if self.config.sprt is None:
            return "SPRT: llr 0 (0.0%), lbound -inf, ubound inf"
        status = judge(self.config.sprt, self._cards[0].counts)
        verdict = f" - {status.verdict} was accepted" if status.verdict else ""
        bounds = f"lbound {status.lower:.3g}, ubound {status.upper:.3g}"
        return f"SPRT: llr {status.llr:.3g} ({status.llr / status.upper:.1%}), {bounds}{verdict}"

    def _outcomes(self) -> str:
        lines = [""]
        for name, card in zip(self.names, self._cards, strict=True):
            lines += [f"Player: {name}", *(f'   "{reason}": {count}' for reason, count in sorted(card.reasons.items()))]
        return "\n".join(lines)

    def _warn(self, message: str) -> None:
        self._errors.line(f"Warning: {one_line(message)}")


def _cut_off(spec: GameSpec, started_ms: int) -> GameRecord:
    """With its book moves alone: to know the others, the console would have to hear of every move."""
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
        final_fen=game.board.variant.shredder_fen(game.board.position()),
        started_ms=started_ms,
        duration_ns=max(0, time.time_ns() - started_ms * 10**6),
        variant=spec.rules.variant,
    )
