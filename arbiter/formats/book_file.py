"""A book's bytes, whatever they were packed in."""

import io
import re
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import PurePath
from typing import IO

from arbiter.config.tables.openings import BookFormat
from arbiter.errors import InputError
from arbiter.textfile import wide_encoding

MOST_UNPACKED_BYTES = 8 << 30
_CHUNK_BYTES = 1 << 18
_HEAD_BYTES = 1 << 16
_ZIP_MARKS = (b"PK\x03\x04", b"PK\x05\x06")
_OTHER_ARCHIVES = {b"7z\xbc\xaf": "7z", b"\xfd7zX": "xz", b"\x28\xb5\x2f\xfd": "zstd", b"Rar!": "rar", b"BZh9": "bzip2"}
_SUFFIXES: dict[str, BookFormat] = {".epd": "epd", ".fen": "epd", ".pgn": "pgn", ".bin": "polyglot"}
_FIRST_ENTRY = re.compile(rb'^(?:\xef\xbb\xbf)?[ \t"]*(?:(\[\w+\s*"|1\s*\.)|(?:\w{1,8}/){7}|startpos)', re.MULTILINE)


class BookFile:
    """Random access to the content. What cannot be read in place is unpacked into a temporary file."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.name = PurePath(path).name.lower()  # Of the content, once unpacked.
        try:
            self._stream: IO[bytes] = open(path, "rb")  # noqa: SIM115 (it lives as long as the book)
        except (OSError, ValueError) as error:
            raise InputError(f"{path}: cannot read the book: {getattr(error, 'strerror', error)}") from None
        try:
            mark = self.read(0, 4)
            if mark in _OTHER_ARCHIVES:
                raise InputError(f"{path}: the book is packed with {_OTHER_ARCHIVES[mark]}; unpack it, or use gzip")
            if mark.startswith(b"\x1f\x8b\x08") or mark in _ZIP_MARKS:
                self._unpack(zipped=mark in _ZIP_MARKS)
        except BaseException:
            self.close()
            raise

    def read(self, offset: int, size: int) -> bytes:
        try:
            self._stream.seek(offset)
            return self._stream.read(size)
        except OSError as error:
            raise InputError(f"{self.path}: cannot read the book: {error.strerror or error}") from None

    def chunks(self) -> Iterator[bytes]:
        offset = 0
        while chunk := self.read(offset, _CHUNK_BYTES):
            offset += len(chunk)
            yield chunk

    def make_plain_text(self) -> None:
        """See to it that ASCII is one byte to a character, and that each line ends with LF or CRLF."""
        head = self.read(0, _HEAD_BYTES)
        wide = wide_encoding(head)
        if wide or re.search(rb"\r[^\r\n]", head):
            self._stream.seek(0)
            with io.TextIOWrapper(self._stream, encoding=wide or "latin-1", errors="replace") as text:
                self._replace(
                    part.encode("utf-8" if wide else "latin-1") for part in iter(lambda: text.read(_CHUNK_BYTES), "")
                )

    def close(self) -> None:
        self._stream.close()

    def _unpack(self, *, zipped: bool) -> None:
        import gzip
        import zipfile
        import zlib

        self._stream.seek(0)
        try:
            with ExitStack() as stack:
                content: IO[bytes] | gzip.GzipFile
                if zipped:
                    archive = stack.enter_context(zipfile.ZipFile(self._stream))
                    member = self._only_book(archive.namelist())
                    self.name = member.lower()
                    content = stack.enter_context(archive.open(member))
                else:
                    self.name = self.name.removesuffix(".gz")
                    content = stack.enter_context(gzip.GzipFile(fileobj=self._stream, mode="rb"))
                self._replace(iter(lambda: content.read(_CHUNK_BYTES), b""))
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            raise InputError(f"{self.path}: cannot unpack the book: {error}") from None

    def _only_book(self, names: list[str]) -> str:
        files = [name for name in names if not name.endswith("/") and not PurePath(name).name.startswith(".")]
        books = [name for name in files if PurePath(name.lower()).suffix in _SUFFIXES] or files
        if len(books) != 1:
            raise InputError(f"{self.path}: the archive must hold one book, and it holds {len(books)}: {books[:5]}")
        return books[0]

    def _replace(self, chunks: Iterator[bytes]) -> None:
        import tempfile

        try:
            with ExitStack() as on_failure:
                copy = on_failure.enter_context(tempfile.TemporaryFile())
                for chunk in chunks:
                    copy.write(chunk)
                    if copy.tell() > MOST_UNPACKED_BYTES:
                        limit = f"{MOST_UNPACKED_BYTES >> 30} GiB"
                        raise InputError(f"{self.path}: the book unpacks to more than {limit}; unpack it yourself")
                copy.flush()
                on_failure.pop_all()
        except OSError as error:
            raise InputError(f"{self.path}: cannot unpack the book: {error.strerror or error}") from None
        self._stream.close()
        self._stream = copy


def detect_format(file: BookFile) -> BookFormat:
    """By content first, as a name may mislead."""
    named = _SUFFIXES.get(PurePath(file.name).suffix)
    head = file.read(0, _HEAD_BYTES)
    encoding = wide_encoding(head)
    text = head.decode(encoding, errors="replace").encode("utf-8") if encoding else head
    if found := _FIRST_ENTRY.search(text.replace(b"\r", b"\n")):
        return "pgn" if found[1] else "epd"
    return named or ("polyglot" if b"\0" in text else "pgn")
