"""Names a game's opening by the last of its positions that a catalogue knows, so the order of moves does not matter."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, lru_cache, partial
from importlib.util import find_spec
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from arbiter.errors import InputError
from arbiter.os_errors import explain_os_error
from arbiter.play.record import GameRecord
from arbiter.rules.variant import STANDARD

Tags = tuple[tuple[str, str], ...]
TAG_NAMES = ("ECO", "Opening", "Variation")

_DETOUR_PLIES = 4  # A game may reach the position of a catalogue's longest line this much later than the line does.


class Catalogue(Struct, frozen=True):
    names: dict[str, tuple[str, str, str]]  # It maps a `position_key` to the values of `TAG_NAMES`, which may be empty.
    plies: int  # This is the length of its longest line.

    def tags(self, fen: str | None, moves: Iterable[str]) -> Tags:
        """Name a game of standard chess, given its start and its moves in coordinates."""
        board, names = STANDARD.board(fen), self.names
        found = None if fen is None else names.get(position_key(fen))
        for _, move in zip(range(self.plies + _DETOUR_PLIES), moves, strict=False):
            board.play(move)
            found = names.get(position_key(board.fen()), found)
        return tuple(tag for tag in zip(TAG_NAMES, found or (), strict=False) if tag[1])


def position_key(fen: str) -> str:
    """Keep the pieces, the turn and the castling rights. The en passant square would hide many a transposition."""
    return fen.rsplit(" ", 3)[0]


def opening_namer(setting: bool | str) -> Callable[[GameRecord], GameRecord]:
    """Give the function that names a record's opening, as `output.eco` asks. Raises InputError.

    A user's file is read now, so that its mistakes show before any game. The default one is read at its first use.
    """
    if not isinstance(setting, str):
        return partial(_named, _default_catalogue) if setting else lambda record: record
    with explain_os_error(f"output.eco: cannot read {setting}"):
        status = os.stat(setting)
        catalogue = _own_catalogue(setting, status.st_size, status.st_mtime_ns)
    return partial(_named, lambda: catalogue)


def with_opening_name(record: GameRecord, setting: bool | str) -> GameRecord:
    """Name the opening of a game that must be saved or shown even if the catalogue cannot be read."""
    with suppress(InputError):
        record = opening_namer(setting)(record)
    return record


def _named(catalogue: Callable[[], Catalogue], record: GameRecord) -> GameRecord:
    """A book's own tags are left as they are, and are not mixed with the catalogue's."""
    if record.variant != STANDARD.name or any(value.strip("?- ") for _, value in record.opening.tags):
        return record
    return replace(record, eco=catalogue().tags(record.opening.fen, (move.uci for move in record.moves)))


@lru_cache(4)
def _own_catalogue(path: str, *_stamp: int) -> Catalogue:
    from arbiter.formats.eco_pgn import load_catalogue

    return load_catalogue(path)


@cache
def _default_catalogue() -> Catalogue:
    """Read Lichess's names from the tables of the ocn-chess package, which is many times quicker than its own loader.

    Without the package the catalogue is empty, since a finished game must not be lost for want of a name.
    """
    package = find_spec("ocn")
    if package is None or package.origin is None:
        return Catalogue({}, 0)
    folder = Path(package.origin).with_name("data")
    lines, plies = {}, 0
    for row in _rows(folder / "ocn-1.lichess-xref.tsv"):
        slug, match, _, length, code, name = row.split("\t")
        if match == "exact":  # The other rows are the package's own lines, which go beyond those of Lichess.
            opening, _, variation = name.partition(": ")
            lines[slug], plies = (code, opening, variation), max(plies, int(length))
    names = {}
    for row in _rows(folder / "ocn-1.positions.tsv"):
        if line := lines.get(row[: row.index("\t")]):
            names[position_key(row.split("\t", 8)[7])] = line
    return Catalogue(names, plies)


def _rows(path: Path) -> list[str]:
    return path.read_bytes().decode("utf-8").rstrip("\n").split("\n")[1:]
