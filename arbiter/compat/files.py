"""Reads and writes the files that the peers' flags name, turning each failure into an InputError."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import IOBase
from typing import TypeVar

import msgspec

from arbiter.errors import InputError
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
