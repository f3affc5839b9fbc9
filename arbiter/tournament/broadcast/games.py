"""What a broadcast shows, in its file and through the API alike.

A viewer looks only now and then, and keeps a game as it last saw it. So a game that simply vanished would never get its
result, and the latest finished games follow those under way.
"""

import time
from collections.abc import Sequence

from msgspec import Struct, field
from msgspec.structs import replace

from arbiter.config.tables.output import Output
from arbiter.file_contents import BROADCAST_TAG
from arbiter.formats.eco import with_opening_name
from arbiter.formats.pgn import writer as pgn_writer
from arbiter.play.events import MovePlayed
from arbiter.play.record import GameRecord, MoveRecord, PlayerRecord
from arbiter.play.spec import GameSpec
from arbiter.rules.outcome import Ending, Outcome
from arbiter.rules.variant import VARIANTS
from arbiter.store.database import Store

_FEWEST_FINISHED = 64


class GameUnderWay(Struct):
    spec: GameSpec
    played: list[MoveRecord] = []  # These moves follow the opening.
    started_ms: int = field(default_factory=lambda: time.time_ns() // 1_000_000)

    def add(self, event: MovePlayed) -> None:
        """Take a move. A game may begin again on another worker, and a move after a lost one cannot be shown."""
        place = event.ply - len(self.spec.opening.moves) - 1
        if 0 <= place <= len(self.played):
            self.played[place:] = [event.move]

    def copy(self) -> "GameUnderWay":
        """Give the game as it stands, for another thread to read."""
        return replace(self, played=self.played.copy())


def finished_to_show(under_way: int) -> int:
    """Say how many finished games follow so many games under way. They are enough for all of those to end twice."""
    return max(_FEWEST_FINISHED, 2 * under_way)


def latest_games(store: Store, count: int) -> list[GameRecord]:
    """Read the games that were saved last, the earliest of them first. It blocks."""
    last = store.count()
    return list(store.records_with(range(max(1, last - count + 1), last + 1)))


def in_order(games: Sequence[GameUnderWay]) -> list[GameUnderWay]:
    return sorted(games, key=lambda game: game.spec.number)


def broadcast_text(output: Output, under_way: Sequence[GameUnderWay], store: Store | None) -> str:
    """Write the games under way, and then the latest of the store. It blocks."""
    finished = [] if store is None else latest_games(store, finished_to_show(len(under_way)))
    stored = {record.key for record in finished}
    texts = [text_under_way(game, output) for game in in_order(under_way) if game.spec.key not in stored]
    return "".join([*texts, *(text_finished(record, output) for record in reversed(finished))])


def text_under_way(game: GameUnderWay, output: Output) -> str:
    spec, played = game.spec, game.played
    # Anybody may read a broadcast, so it must not tell a player at a seat what the opponent thinks.
    if spec.white.engine is None or spec.black.engine is None:
        played = [replace(move, info=None, lines=()) for move in played]
    board = VARIANTS[spec.rules.variant].board(spec.opening.fen)
    record = GameRecord(
        key=spec.key,
        number=spec.number,
        white=PlayerRecord(spec.white.name, spec.white.time),
        black=PlayerRecord(spec.black.name, spec.black.time),
        opening=spec.opening,
        moves=[*(MoveRecord(*board.play(move)) for move in spec.opening.moves), *played],
        outcome=Outcome(Ending.ABORTED),
        final_fen="",
        started_ms=game.started_ms,
        duration_ns=0,
        variant=spec.rules.variant,
        armageddon=spec.armageddon,
    )
    return _text(with_opening_name(record, output.eco), output, under_way=True)


def text_finished(record: GameRecord, output: Output) -> str:
    return _text(record, output, under_way=False)


def _text(record: GameRecord, output: Output, *, under_way: bool) -> str:
    text = pgn_writer.render(record, replace(output, comments="commands", details=()), under_way=under_way)
    return text.replace("\n\n", f"\n{BROADCAST_TAG}\n\n", 1)
