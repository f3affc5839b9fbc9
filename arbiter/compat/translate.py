"""Helpers for translating either peer's flags into a `Config`."""

import os
import re
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from arbiter.config.load import config_from
from arbiter.config.parsing.document import Document
from arbiter.config.parsing.programs import installed, is_path
from arbiter.config.tables.model import Config
from arbiter.config.write import config_to_toml
from arbiter.errors import InputError

Data = dict[str, Any]  # This is a table of a config, as TOML would give it. None leaves a key out.


def program_path(command: str, directory: str | None, notes: list[str], *, nearby_first: bool = False) -> str:
    """Return a program's path. A bare name means the program on PATH, or else the file of that name in the directory.

    With `nearby_first`, and on Windows, the order is the reverse. If both exist, a note says which one plays.
    """
    nearby = os.path.abspath(os.path.join(directory or "", command))
    if is_path(command) or (os.name == "nt" and (os.path.isfile(nearby) or os.path.isfile(f"{nearby}.exe"))):
        return nearby
    if not os.path.isfile(nearby):
        return installed(command) or command
    on_path = None if nearby_first else shutil.which(command)
    if on_path is None or os.path.samefile(on_path, nearby):
        return nearby
    notes.append(f"{command} means {on_path}, which is on PATH; for {nearby}, write ./{command}")
    return os.path.abspath(on_path)


def split_words(text: str) -> list[str]:
    """Split a command at blanks outside quotes. A backslash is no escape, because it may be part of a path."""
    words = re.findall(r"""(?:"[^"]*"|'[^']*'|\S)+""", text)
    return [re.sub(r""""([^"]*)"|'([^']*)'""", lambda quoted: quoted[0][1:-1], word) for word in words]


def tablebase_folders(text: str) -> list[str]:
    return [folder for folder in re.split(f"[;{os.pathsep}]", text) if folder]


def numbered(names: list[str]) -> list[str]:
    """Make names unique: the second use of a name gets `_2`, and so on."""
    unique: list[str] = []
    for name in names:
        candidate, count = name, 1
        while candidate in unique or (count > 1 and candidate in names):
            count += 1
            candidate = f"{name}_{count}"
        unique.append(candidate)
    return unique


def any_seed() -> int:
    return int.from_bytes(os.urandom(4), "big")


def checked_config(data: Mapping[str, Any], *, find_programs: bool) -> Config:
    """Validate a config's data. The result has no store, and has a PGN file only if the flags name one."""
    # A config's SPRT is for two players, but the peers allow more. The console judges it, so it is checked apart.
    if data["sprt"] is not None and len(data["players"]) > 2:
        pair = checked_config({**data, "players": data["players"][:2], "match": {}}, find_programs=False)
        return replace(checked_config({**data, "sprt": None}, find_programs=find_programs), sprt=pair.sprt)
    config = config_from(Document(data=data, folder=Path.cwd(), source="as a config"), find_programs=find_programs)
    pgn = config.output.pgn if data["output"].get("pgn") else None
    return replace(config, output=replace(config.output, pgn=pgn, store=None))


def print_config(config: Config) -> None:
    """Print a config as TOML, in UTF-8 whatever the locale. It has no name, so it takes that of its file."""
    if config.sprt is not None and len(config.players) > 2:
        raise InputError("-sprt: a config's [sprt] is for two players; leave it out, or name two engines")
    sys.stdout.flush()
    sys.stdout.buffer.write(config_to_toml(replace(config, name="")).encode("utf-8", "replace"))
    sys.stdout.buffer.flush()
