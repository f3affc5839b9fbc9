"""A daemon's data folder. The client commands read it too, so this module imports little, to start quickly."""

import os
import secrets
from pathlib import Path

from arbiter.errors import InputError
from arbiter.os_errors import explain_os_error
from arbiter.protocol.seat import is_token
from arbiter.user_folders import daemon_folder

_SHORTEST_TOKEN = 16


class DataFolder:
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = Path(path or os.environ.get("ARBITER_DATA") or daemon_folder()).absolute()
        self.queue = self.path / "queue.sqlite"
        self.files = self.path / "files"  # A submitter can name only files in here, so the tokens are outside it.
        self.address = self.path / "daemon.json"
        self.origin = self.path / "origin.txt"  # It outlasts the daemon, for links that are made while none runs.

    def last_origin(self) -> str | None:
        with explain_os_error(f"cannot read {self.origin}"):
            return self.origin.read_text(encoding="utf-8", errors="replace").strip() if self.origin.exists() else None

    def match(self, number: int) -> Path:
        return self.path / "matches" / str(number)

    def token_file(self, role: str) -> Path:
        return self.path / f"{role}.token"

    def create(self) -> None:
        with explain_os_error(f"cannot make the data folder {self.path}"):
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.files.mkdir(exist_ok=True)
            if not self.queue.exists():
                self.queue.touch(mode=0o600)  # It holds the seats' tokens.

    def token(self, role: str) -> str:
        """Read a role's token, and make it first if there is none."""
        path = self.token_file(role)
        if not path.exists():
            self.write_private(path, secrets.token_hex(16) + "\n")
        token = self.read_token(role)
        if len(token) < _SHORTEST_TOKEN or not is_token(token):
            raise InputError(f"{path} must hold {_SHORTEST_TOKEN} or more letters or digits; remove it for a new token")
        return token

    def read_token(self, role: str) -> str:
        path = self.token_file(role)
        with explain_os_error(f"cannot read {path}"):
            return path.read_text(encoding="utf-8-sig", errors="replace").strip()

    def write_private(self, path: Path, text: str) -> None:
        """Write a file whole or not at all, so that other users can never read it."""
        draft = path.with_suffix(".new")
        with explain_os_error(f"cannot write {path}"):
            draft.unlink(missing_ok=True)
            with open(draft, "x", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, path)
