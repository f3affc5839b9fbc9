"""Unpacks the files that users give us: books, suites, lists of positions and PGN.

The packing is told from the first bytes, as a name may mislead. The libraries are imported only for a packed file,
because they would slow the start of every run.
"""

import io
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import PurePath
from typing import Any

from arbiter.errors import InputError
from arbiter.textfile import wide_encoding

_GZIP, _BZIP2, _XZ, _ZIP = b"\x1f\x8b\x08", b"BZh", b"\xfd7zXZ", (b"PK\x03\x04", b"PK\x05\x06")
_UNSUPPORTED = {b"7z\xbc\xaf": "7z", b"\x28\xb5\x2f\xfd": "zstd", b"\x50\x2a\x4d\x18": "zstd", b"Rar!": "rar"}
_TAR_MARK = slice(257, 265)
# Real books and games shrink to about a tenth. Below the first limit any ratio is allowed.
_ALWAYS_UNPACKED_BYTES = 32 << 20
_MOST_RATIO = 500


class _LimitedContent(io.RawIOBase):
    """The content of a packed file, which is refused as soon as it outgrows the bytes that it came from."""

    def __init__(self, content: io.BufferedIOBase, packed: io.BufferedReader, name: str) -> None:
        self._content, self._packed, self._name = content, packed, name
        self._size = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._content.readinto(memoryview(buffer)[: 1 << 20])
        self._size += count
        if self._size > _ALWAYS_UNPACKED_BYTES and self._packed.seekable():
            _check_ratio(self._size, self._packed.tell(), self._name)
        return count


def _check_ratio(size: int, packed_size: int, name: str) -> None:
    if size > max(_ALWAYS_UNPACKED_BYTES, _MOST_RATIO * packed_size):
        limits = f"over {_ALWAYS_UNPACKED_BYTES >> 20} MiB and over {_MOST_RATIO} times its size"
        raise InputError(f"{name} unpacks to {limits}; if that is right, unpack it yourself")


@contextmanager
def unpacked(file: io.BufferedReader, name: str, suffixes: Collection[str]) -> Iterator[tuple[io.BufferedReader, str]]:
    """Give a file's content as a stream, with the name that it has once unpacked. Raises InputError.

    A file that is not packed is given as it is. `suffixes` pick the wanted file out of a zip archive.
    """
    head = file.peek(6)
    if packing := _UNSUPPORTED.get(head[:4]):
        raise InputError(f"{name} is packed with {packing}; unpack it, or use gzip, bzip2, xz or zip")
    if not head.startswith((_GZIP, _BZIP2, _XZ, *_ZIP)):
        _refuse_tar(head, name)
        yield file, name
        return
    import bz2
    import gzip
    import lzma
    import zipfile

    try:
        if head.startswith(_ZIP):
            archive = zipfile.ZipFile(file)
            inner_name = _only_member(archive.namelist(), name, suffixes)
            member = archive.getinfo(inner_name)
            _check_ratio(member.file_size, member.compress_size, name)  # zipfile may unpack it all in one read.
            content: Any = archive.open(inner_name)
        else:
            inner_name = name.lower().removesuffix(".gz").removesuffix(".bz2").removesuffix(".xz")
            content = (gzip if head.startswith(_GZIP) else bz2 if head.startswith(_BZIP2) else lzma).open(file)
        limited: Any = _LimitedContent(content, file, name)
        with content, io.BufferedReader(limited) as stream:
            _refuse_tar(stream.peek(_TAR_MARK.stop), name)
            yield stream, inner_name
    except MemoryError:
        raise InputError(f"cannot unpack {name}: there is not enough memory") from None
    except (OSError, EOFError, RuntimeError, ValueError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise InputError(f"cannot unpack {name}: {error}") from None


def _refuse_tar(head: bytes, name: str) -> None:
    if head[_TAR_MARK] in (b"ustar\x0000", b"ustar  \0"):
        raise InputError(f"{name} is a tar archive; take the file out of it")


def _only_member(members: list[str], name: str, suffixes: Collection[str]) -> str:
    # macOS adds a hidden file for each real one.
    files = [each for each in members if not each.endswith("/") and not PurePath(each).name.startswith(".")]
    wanted = [each for each in files if PurePath(each.lower()).suffix in suffixes] or files
    if len(wanted) != 1:
        raise InputError(f"{name} must hold one file to read, and it holds {len(wanted)}: {wanted[:5]}")
    return wanted[0]


@contextmanager
def ascii_compatible(file: io.BufferedReader) -> Iterator[Callable[[int], bytes]]:
    """Give a `read` function for a text file, in whose bytes ASCII is ASCII and every line ends with LF.

    UTF-16 and UTF-32 become UTF-8. Other bytes pass unchanged, as a joined file may mix encodings. It closes the file.
    """
    wide = wide_encoding(file.peek(4))
    with io.TextIOWrapper(file, wide or "latin-1", "replace") as text:
        yield lambda size: text.read(size).encode("utf-8" if wide else "latin-1")
