"""Writes a stream of games in one of the formats, and accounts for every game and position."""

from collections.abc import Callable, Iterable
from typing import BinaryIO, Protocol, get_args

from msgspec import Struct, field

from arbiter.formats.training.binpack import BinpackWriter
from arbiter.formats.training.bullet import BulletformatWriter, BulletTextWriter
from arbiter.formats.training.game import LeftOut, PositionFilter, Reason, TrainingGame
from arbiter.formats.training.viriformat import ViriformatWriter

_MOST_VARIANTS = 20  # Further names are counted together, so that no file can fill the memory with them.
_LONGEST_NAME = 40
_MOST_DAMAGE_SHOWN = 5
_CLEAR_LEAD_CP = 200


class Writer(Protocol):
    def add(self, game: TrainingGame) -> int:
        """Write a game, and return the number of positions that were kept."""

    def finish(self) -> None: ...


_WRITERS: dict[str, Callable[[BinaryIO, PositionFilter], Writer]] = {
    "viriformat": lambda file, _: ViriformatWriter(file),
    "bulletformat": BulletformatWriter,
    "bullet-text": BulletTextWriter,
    "binpack": BinpackWriter,
}


class Counts(Struct):
    """What became of the input. It is also the JSON of the command."""

    games: int = 0
    positions: int = 0
    games_left_out: dict[Reason, int] = field(default_factory=lambda: dict.fromkeys(get_args(Reason), 0))
    variants: dict[str, int] = {}
    unscored_positions: int = 0
    filtered_positions: int = 0
    warnings: list[str] = []


class Export:
    def __init__(self, file: BinaryIO, format_name: str, unwanted: PositionFilter) -> None:
        self.counts = Counts()
        self._writer = _WRITERS[format_name](file, unwanted)

    def add_file(self, games: Iterable[TrainingGame | LeftOut], name: str) -> None:
        counts, agreed, disputed = self.counts, 0, 0
        is_empty = True
        for game in games:
            is_empty = False
            if isinstance(game, LeftOut):
                self._leave_out(game)
                continue
            unscored, written = game.scores.count(None), self._writer.add(game)
            counts.games += 1
            counts.positions += written
            counts.unscored_positions += unscored
            counts.filtered_positions += len(game.moves) - unscored - written
            # When one side is clearly ahead, the last two scores have opposite signs, unless they are misread.
            first, second = (score or 0 for score in [0, *game.scores][-2:])
            if min(abs(first), abs(second)) >= _CLEAR_LEAD_CP:
                agreed, disputed = agreed + (first * second < 0), disputed + (first * second > 0)
        if is_empty:
            counts.warnings.append(f"no game was found in {name}")
        if disputed > agreed:
            counts.warnings.append(
                f"the scores in {name} may be from the wrong side: in {disputed:,} of {agreed + disputed:,} games that "
                "end with a clear lead, the two sides differ on who has it; see --white-scores"
            )

    def finish(self) -> None:
        self._writer.finish()

    def _leave_out(self, game: LeftOut) -> None:
        counts = self.counts
        counts.games_left_out[game.reason] += 1
        if game.reason == "variant":
            name = game.detail[:_LONGEST_NAME]
            name = name if name in counts.variants or len(counts.variants) < _MOST_VARIANTS else "others"
            counts.variants[name] = counts.variants.get(name, 0) + 1
        elif game.reason == "damaged" and counts.games_left_out["damaged"] <= _MOST_DAMAGE_SHOWN:
            counts.warnings.append(f"{game.detail}; the game is left out")
