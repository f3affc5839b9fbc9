"""A worker's files: contents kept by hash, and laid out for each run as they lie on the coordinator."""

import os
import shutil
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from arbiter.config.parsing.programs import find_program, installed
from arbiter.engines import builtin
from arbiter.engines.spec import EngineSpec
from arbiter.errors import RunError
from arbiter.hosts.cluster.bundle import file_digest
from arbiter.hosts.cluster.messages import Builtin, BundledPlayer, Installed, Interpreter, RunManifest
from arbiter.play.spec import OwnBook

_KEPT_S = 24 * 3600


class FileCache:
    def __init__(self, folder: str) -> None:
        self.folder = Path(folder, "arbiter")
        self._contents = self.folder / "sha256"
        self._contents.mkdir(mode=0o700, parents=True, exist_ok=True)

    def missing(self, digests: Iterable[str]) -> list[str]:
        """Return the digests that the cache lacks, and delete the files that no run has asked for in a day."""
        absent = []
        for digest in digests:
            try:
                os.utime(self._contents / digest)
            except FileNotFoundError:
                absent.append(digest)
        for path in self._contents.iterdir():
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - _KEPT_S:
                    path.unlink()
        return absent

    def receive(self, run: str, digest: str, offset: int, data: bytes, size: int) -> None:
        """Write the next chunk of a file. The file enters the cache only once it is whole and has the right hash."""
        partial = self._contents / f"{digest}.{run}"
        with open(partial, "r+b" if offset else "wb") as file:
            file.seek(offset)
            file.write(data)
        if offset + len(data) >= size:
            if file_digest(str(partial)) != digest:
                partial.unlink()
                raise RunError("a file was damaged on its way")
            partial.replace(self._contents / digest)

    def copy(self, digest: str, target: Path) -> None:
        """Copy a file out of the cache. A link would not do, because an engine may write to its files."""
        shutil.copyfile(self._contents / digest, target)


class RunFiles:
    """The coordinator's paths, mirrored under `root`, so that every relative path leads where it did."""

    def __init__(self, manifest: RunManifest, root: Path) -> None:
        self._manifest, self._root = manifest, root
        self._sent = {file.path for file in manifest.files}

    def unpack(self, cache: FileCache) -> None:
        for folder in self._manifest.folders:
            self._mirrored(folder).mkdir(parents=True, exist_ok=True)
        for file in self._manifest.files:
            target = self._mirrored(file.path)
            target.parent.mkdir(parents=True, exist_ok=True)
            cache.copy(file.digest, target)
            target.chmod(0o700 if file.executable else 0o600)

    def engine(self, player: BundledPlayer) -> EngineSpec:
        """Return the engine's spec with this worker's paths. Raises RunError if its program is not here."""
        engine = player.spec.engine
        assert engine is not None
        directory = None if engine.directory is None else self._mirrored(engine.directory)
        if directory is not None:
            directory.mkdir(parents=True, exist_ok=True)
        if isinstance(player.origin, Builtin):
            command = builtin.command(player.origin.kind)
        else:
            command = (self._program(player, engine.command[0]), *map(self._moved, engine.command[1:]))
        return replace(
            engine,
            command=command,
            options=tuple((name, self._moved(x) if isinstance(x, str) else x) for name, x in engine.options),
            directory=None if directory is None else str(directory),
            environment=tuple((name, self._moved(value)) for name, value in engine.environment),
            stderr_file=None,
        )

    def book(self, book: OwnBook | None) -> OwnBook | None:
        return None if book is None else replace(book, path=str(self._mirrored(book.path)))

    def _program(self, player: BundledPlayer, original: str) -> str:
        origin, name = player.origin, player.spec.name
        if isinstance(origin, Interpreter):
            found = sys.executable if origin.is_own_python else shutil.which(original)
            if (found := found or installed(os.path.basename(original))) is None:
                raise RunError(f"{name} needs {os.path.basename(original)}, which is not on its PATH")
            return found
        if not isinstance(origin, Installed):
            return str(self._mirrored(original))
        try:
            program = find_program(origin.program, folder=Path.cwd())
        except ValueError:
            raise RunError(f"{name} is not installed there as {origin.program}") from None
        if (digest := file_digest(program)) != origin.digest:
            raise RunError(
                f"its {program} is not the program of {name}: the SHA-256 hash is {digest[:16]}, "
                f"and that of {original} is {origin.digest[:16]}"
            )
        return program

    def _moved(self, text: str) -> str:
        """Replace the absolute path of something that was sent, alone or after `=`, with its path on this worker."""
        for path in (text, text.partition("=")[2]):
            if os.path.isabs(path) and (
                os.path.normpath(path) in self._sent or any(map(Path(path).is_relative_to, self._manifest.folders))
            ):
                ending = os.sep if path.endswith(("/", os.sep)) else ""
                return f"{text.removesuffix(path)}{self._mirrored(path)}{ending}"
        return text

    def _mirrored(self, path: str) -> Path:
        whole = Path(os.path.normpath(path))
        return self._root.joinpath("".join(filter(str.isalnum, whole.drive)), *whole.parts[1:])
