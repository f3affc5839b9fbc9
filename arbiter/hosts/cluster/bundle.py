"""What the coordinator sends to workers, and how each of them will find its programs."""

import hashlib
import os
import re
import sys
import threading
from collections.abc import Iterator
from typing import IO

from arbiter.config.tables.model import Config
from arbiter.config.tables.player import PlayerTable
from arbiter.engines.spec import EngineSpec
from arbiter.errors import InputError
from arbiter.hosts.cluster import messages
from arbiter.play.events import WantedEvents
from arbiter.play.plan import player_specs

MOST_FILES = 10_000
MOST_BYTES = 4 * 2**30
CHUNK_BYTES = 8 * 2**20

_INTERPRETER = re.compile(
    r"(py|python|pypy|java|node|nodejs|deno|bun|perl|ruby|php|lua|luajit|julia|dotnet|mono|wine|uv|env|nice|taskset"
    r"|sh|bash|dash|zsh|pwsh|powershell|cmd)[\d.]*(\.exe)?",
    re.IGNORECASE,
)


class FileBundle:
    """The files of a run, with its manifest.

    They are copied to `spool` at the start, so that a worker which joins after a rebuild gets the same engine.
    """

    def __init__(self, config: Config, watch: WantedEvents, spool: IO[bytes]) -> None:
        """Read every file, which blocks. Raises InputError."""
        assert config.cluster is not None
        self._spool, self._reading = spool, threading.Lock()
        self._spans: dict[str, tuple[int, int]] = {}  # Each digest maps to its start and end in the spool.
        self._files: dict[str, messages.BundledFile] = {}
        self._folders: list[str] = []
        players = []
        for player, spec in zip(config.players, player_specs(config), strict=True):
            if spec.engine is None:
                raise InputError(f"players.{player.name}: only engines can play on a cluster")
            try:
                players.append(messages.BundledPlayer(spec, self._pack(player, spec.engine)))
            except OSError as error:
                raise InputError(f"players.{player.name}: cannot send {error.filename}: {error.strerror}") from None
            except ValueError as error:
                raise InputError(f"players.{player.name}: {error}") from None
        names = [player.name for player in config.players]
        reference = config.cluster.reference_player or names[-1]
        if reference not in names:
            raise InputError(f'cluster.reference_player: no player is named "{reference}"; they are {", ".join(names)}')
        self.manifest = messages.RunManifest(
            run=os.urandom(8).hex(),
            players=tuple(players),
            files=tuple(self._files.values()),
            folders=tuple(self._folders),
            rules=config.rules,
            adjudication=config.adjudication,
            watch=watch,
            reference_nps=config.cluster.reference_nps,
            reference_player=reference,
        )

    def size(self, digest: str) -> int:
        start, end = self._spans[digest]
        return end - start

    def chunk(self, digest: str, offset: int) -> bytes:
        start, end = self._spans[digest]
        with self._reading:
            self._spool.seek(start + offset)
            return self._spool.read(min(CHUNK_BYTES, end - start - offset))

    def _pack(self, player: PlayerTable, engine: EngineSpec) -> messages.Origin:
        if player.book is not None:
            self._add_file(player.book)
        for path in player.files:
            if os.path.isdir(path):
                self._add_folder(path)
            else:
                self._add_file(path)
        if player.builtin is not None:
            return messages.Builtin(player.builtin)
        for path in _named_files(engine):
            self._add_file(path)
        program = engine.command[0]
        if player.installed is not None:
            return messages.Installed(player.installed, file_digest(program))
        if program == sys.executable or _INTERPRETER.fullmatch(os.path.basename(program)):
            return messages.Interpreter(program == sys.executable)
        self._add_file(program)
        return messages.Bundled()

    def _add_folder(self, folder: str) -> None:
        def fail(error: OSError) -> None:
            raise error

        self._folders.append(os.path.normpath(folder))
        for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
            folders[:] = sorted(set(folders) - {"__pycache__", ".git"})
            for name in sorted(names):
                if os.path.isfile(path := os.path.join(parent, name)):
                    self._add_file(path)

    def _add_file(self, path: str) -> None:
        if (key := os.path.normpath(path)) in self._files:
            return
        start, size = self._spool.tell(), os.path.getsize(path)
        if not os.path.isfile(path):
            raise ValueError(f"cannot send {path}: it is neither a file nor a folder")
        if len(self._files) == MOST_FILES or start + size > MOST_BYTES:
            raise ValueError(
                f"{path} is over the limit of {MOST_FILES:,} files and {MOST_BYTES // 2**30} GiB that are sent; "
                "put large files on the workers, and name them by absolute paths"
            )
        hasher = hashlib.sha256()
        with open(path, "rb") as file:
            while data := file.read(CHUNK_BYTES):
                hasher.update(data)
                self._spool.write(data)
        self._spans.setdefault(hasher.hexdigest(), (start, self._spool.tell()))
        self._files[key] = messages.BundledFile(key, hasher.hexdigest(), os.access(path, os.X_OK))


def file_digest(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _named_files(engine: EngineSpec) -> Iterator[str]:
    """Yield the files that arguments and options name by a relative path, as `bot.py` or `--net=small.nnue` do."""
    if engine.directory is None:
        return
    for text in (*engine.command[1:], *(value for _, value in engine.options if isinstance(value, str))):
        for name in (text, text.partition("=")[2]):
            if not os.path.isabs(name) and os.path.isfile(path := os.path.join(engine.directory, name)):
                yield path
