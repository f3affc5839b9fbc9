"""Reads the games of any number of PGN files, stores and folders, all in one form."""

import hashlib
import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from arbiter.errors import InputError
from arbiter.file_contents import SQLITE_MAGIC
from arbiter.formats.pgn.results import PgnResult, player_name, read_results
from arbiter.formats.unpacking import unpacked
from arbiter.os_errors import explain_os_error
from arbiter.tournament.caution import Caution

# A packing that we cannot read is listed too, so that its games cause an error and are not passed over.
_GAMES_NAME = re.compile(r"[^.].*\.(?:pgn(?:\.(?:gz|bz2|xz|zst|7z|rar))?|zip|sqlite3?|db)", re.IGNORECASE | re.DOTALL)
_STORE_MARK = slice(68, 72)  # SQLite keeps a file's application id here.
_HEAD_BYTES = 1 << 16
_BATCH = 200

_Stamp = tuple[str, str | None, str, str]  # These are a game's GameId, GameStartTime, White and Black.


class GameFile(Struct, frozen=True):
    games: Iterable[PgnResult]
    unit: str = "line"  # This is what a game's `line` counts.
    name: str = ""  # It is empty if there is no other file to tell it from.
    cautions: tuple[Caution, ...] = ()

    def place(self, game: PgnResult) -> str:
        return f"{self.unit} {game.line}" + (f" of {self.name}" if self.name else "")


def shown_name(path: Path) -> str:
    """Name a file. A name that is not in the system's encoding holds surrogates, which JSON cannot carry."""
    return str(path).encode("utf-8", "replace").decode()


def is_database(path: Path) -> bool:
    """Tell if a file is SQLite's. A pipe is not, and is left unread. Raises OSError."""
    return _head(path).startswith(SQLITE_MAGIC)


def _head(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with open(path, "rb") as file:
        return file.read(_STORE_MARK.stop)


class GameFiles:
    """The files that some paths name, each once. Iterating opens one after another. Raises InputError."""

    def __init__(self, paths: Sequence[Path], *, comments: bool = True) -> None:
        self._comments = comments  # Without them, a store is read much faster.
        self.paths: list[Path] = []
        self.warnings: list[str] = []
        self._pgn_paths: set[Path] = set()
        alike: dict[bytes, list[Path]] = {}
        named = list({os.path.realpath(each): each for path in paths for each in _files_at(path)}.values())
        for path in named:
            with explain_os_error(f"cannot read {path}"):
                if not is_database(path):
                    self._pgn_paths.add(path)
                if len(named) > 1 and path.is_file() and path in self._pgn_paths:
                    earlier = alike.setdefault(_digest(path, _HEAD_BYTES), [])
                    if twin := next((other for other in earlier if _digest(other) == _digest(path)), None):
                        self.warnings.append(f"Left out, as a copy of {shown_name(twin)}: {shown_name(path)}.")
                        continue
                    earlier.append(path)
            self.paths.append(path)
        self._must_hold_games = set(paths if len(named) > 1 else ())  # A lone file without games is an error.
        self.name = shown_name(paths[0]) if len(paths) == 1 else f"the set of {len(self.paths)} files"

    def __iter__(self) -> Iterator[GameFile]:
        stores = {path for path in self.paths if path not in self._pgn_paths}
        set_aside = _set_aside_stamps(stores) if stores else set()
        for path in self.paths:
            file = self._open_store(path) if path in stores else GameFile(self._pgn_games(path))
            if set_aside:
                file = replace(file, games=self._without(set_aside, file.games, path))
            yield replace(file, name=shown_name(path)) if len(self.paths) > 1 else file

    def _without(self, set_aside: set[_Stamp], games: Iterable[PgnResult], path: Path) -> Iterator[PgnResult]:
        """Leave out the games that a store has set aside, which an older copy of its PGN still has."""
        count = 0
        for game in games:
            if (game.game_id, game.tags.get("gamestarttime"), game.white, game.black) in set_aside:
                count += 1
            else:
                yield game
        if count:
            self.warnings.append(
                f"Left out, as a store has set them aside: {count} of the games of {shown_name(path)}."
            )

    def _pgn_games(self, path: Path) -> Iterator[PgnResult]:
        with explain_os_error(f"cannot read {path}"), open(path, "rb") as file:
            games = read_results(file, shown_name(path))
            if first := next(games, None):
                yield first
                yield from games
            elif path in self._must_hold_games:
                self.warnings.append(f"{shown_name(path)} is not a run's store, and holds no PGN game.")

    def _open_store(self, path: Path) -> GameFile:
        from arbiter.reports.from_store import report_from_store
        from arbiter.store.database import Store

        with Store.read(path) as store:
            cautions = report_from_store(store).cautions
        named = tuple(replace(each, message=f"In {shown_name(path)}: {each.message}") for each in cautions)
        return GameFile(self._stored_games(path), "game", cautions=named)

    def _stored_games(self, path: Path) -> Iterator[PgnResult]:
        """Read a store's games by way of their PGN, so that each looks exactly like its copy in the run's PGN file."""
        from arbiter.formats.pgn.writer import render
        from arbiter.store.database import Store
        from arbiter.store.saved_run import titled_output

        with Store.read(path) as store:
            output = titled_output(store.config())
            output = output if self._comments else replace(output, comments="none")
            records = store.records()
            while batch := list(islice(records, _BATCH)):
                text = "".join(render(record, output) for record in batch).encode()
                games = read_results(io.BufferedReader(io.BytesIO(text)), shown_name(path))
                yield from (replace(game, line=record.number) for game, record in zip(games, batch, strict=True))


def _set_aside_stamps(stores: Iterable[Path]) -> set[_Stamp]:
    """Find the games that do not count. A game may be restored, so of a store's copies the most amended one decides."""
    from arbiter.formats.pgn.writer import start_time_text
    from arbiter.play.spec import GameKey
    from arbiter.store.set_aside import AmendableStore

    def amendments(path: Path) -> int:
        with AmendableStore.read(path) as store:
            return len(store.get("amendments", list[object]) or ())

    games: dict[_Stamp, tuple[GameKey, int, str]] = {}
    for path in sorted(stores, key=amendments):
        with AmendableStore.read(path) as store:
            for stamp, (key, *facts) in list(games.items()) if store.is_amended else ():
                if (origin := store.origin(key)) is not None and [origin.started_ms, origin.run_id] == facts:
                    del games[stamp]
            for game in store.set_aside_records():
                names = player_name(game.white.name), player_name(game.black.name)
                games[str(game.key), start_time_text(game.started_ms), *names] = game.key, game.started_ms, game.run_id
    return set(games)


def _files_at(path: Path) -> list[Path]:
    """List a folder's files of games at any depth, without the hidden ones. Any other path is taken as it is."""
    if not path.is_dir():
        return [path]

    def refuse(error: OSError) -> None:
        raise error

    found = []
    with explain_os_error(f"cannot read {path}"):
        for folder, folders, names in os.walk(path, onerror=refuse):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            found += [Path(folder, name) for name in sorted(names) if _GAMES_NAME.fullmatch(name)]
        found = [each for each in found if _may_hold_games(each)]
    if not found:
        raise InputError(f"cannot read {path}: the folder holds no PGN file and no store")
    return found


def _may_hold_games(path: Path) -> bool:
    """Tell games from the other archives and databases of a folder, such as a daemon's queue."""
    import zipfile

    from arbiter.store.database import APPLICATION_ID

    if ".pgn" in path.name.lower() and not is_database(path):
        return True
    if path.suffix.lower() != ".zip":
        return _head(path)[_STORE_MARK] == APPLICATION_ID
    try:
        with zipfile.ZipFile(path) as archive:
            return any(name.lower().endswith(".pgn") for name in archive.namelist())
    except zipfile.BadZipFile:
        return True  # Reading it will say what is wrong.


def _digest(path: Path, size: int | None = None) -> bytes:
    """Hash a file's unpacked content, or the start of it."""
    with open(path, "rb") as file, unpacked(file, shown_name(path), (".pgn",)) as (content, _):
        return (hashlib.sha256(content.read(size)) if size else hashlib.file_digest(content, "sha256")).digest()
