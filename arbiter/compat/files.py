"""Reads and writes the files that the peers' flags name, turning each failure into an InputError."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from io import IOBase
from typing import TypeVar

import msgspec

from arbiter.config.parsing.paths import identity, is_device
from arbiter.config.parsing.resolve import needed_files
from arbiter.config.tables.model import Config
from arbiter.errors import InputError
from arbiter.file_contents import precious_content
from arbiter.textfile import decode_text

_Data = TypeVar("_Data")
_MOST_JSON_BYTES = 64 * 2**20
_open_unbuffered = partial(open, buffering=0)


def read_json(path: str | os.PathLike[str], kind: type[_Data], *, prefix: str = "", if_blank: str = "") -> _Data:
    """Decode a JSON file. `prefix` begins each error message, and `if_blank` is the JSON that a blank file means."""
    try:
        with open(path, "rb") as file:
            content = file.read(_MOST_JSON_BYTES + 1)
        if len(content) > _MOST_JSON_BYTES:
            raise InputError(f"{prefix}{path} is larger than {_MOST_JSON_BYTES >> 20} MiB")
        return msgspec.json.decode(decode_text(content).rstrip() or if_blank, type=kind, strict=False)
    except (OSError, msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{prefix}cannot read {path}: {getattr(error, 'strerror', error)}") from None


def check_written_files(config: Config, paths: Mapping[str, str]) -> None:
    """Raise InputError if writing a file would ruin one that the match needs or that the user keeps.

    `paths` holds the files that no key of a config names, each under its flag. The config has checked the others.
    """
    roles = {identity(path): role for path, role in needed_files(config)}
    if config.output.pgn:
        roles[identity(config.output.pgn)] = "the PGN file"
    for flag, path in paths.items():
        if not path or is_device(path):
            continue
        if role := roles.get(identity(path)):
            raise InputError(f"{flag}: {path} is also {role}; name another file")
        with suppress(OSError):  # Opening the file will say what is wrong with it.
            if content := precious_content(path):
                raise InputError(f"{flag}: {path} holds {content}, which writing would damage; name another file")
        roles[identity(path)] = f"the file of {flag}"


@contextmanager
def text_writer(
    path: str, *, append: bool, opener: Callable[[str, str], IOBase] = _open_unbuffered
) -> Iterator[Callable[[str], None]]:
    """Create a file and its folders, and yield a function that writes text to it in UTF-8."""

    def write(text: str) -> None:
        with _write_errors(path):
            file.write(text.encode("utf-8", "replace"))

    with _write_errors(path):
        os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)
        file = opener(path, "ab" if append else "wb")
    try:
        yield write
    finally:
        with _write_errors(path):
            file.close()


@contextmanager
def _write_errors(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
