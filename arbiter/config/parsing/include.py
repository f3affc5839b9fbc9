"""Joins a config with the files that its `include` names.

Tables are joined key by key: the including file wins over what it includes, and a later file over an earlier one.
Players, and a daemon's engines, are listed one after the other, the including file's first. The joined document notes
which file each part came from, so that a path counts from that file's folder and a mistake names that file's line.
"""

import os
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from arbiter.config.parsing.defaults import is_decided
from arbiter.config.parsing.document import Document, Origin, read_document
from arbiter.config.parsing.limits import MAX_BYTES
from arbiter.config.parsing.paths import absolute, identity, is_device
from arbiter.config.parsing.problems import Key, Problem, shown
from arbiter.config.parsing.scalars import check_text

MOST_FILES = 100
MOST_LEVELS = 10
_MOST_CHARACTERS = 4 * MAX_BYTES
_JOINED_LISTS = (("players",), ("engines",))


def join_includes(document: Document) -> Document:
    """Return the document with its included files' data, and without the key `include`. Raises ConfigError."""
    reader = _Reader()
    joined = reader.join(document, {identity(document.path): document.source} if document.path else {"": ""})
    return replace(joined, included=tuple(reader.paths.values()))


class _Reader:
    def __init__(self) -> None:
        self.paths: dict[object, str] = {}  # The key is a file's identity.
        self._characters = 0

    def join(self, document: Document, chain: dict[object, str]) -> Document:
        """`chain` has the identity and name of each file on the way to this one, itself included."""
        data = dict(document.data)
        written = data.pop("include", None)
        if written is None:
            return replace(document, data=data)
        is_list = isinstance(written, list | tuple)
        files = []
        for index, name in enumerate(written if is_list else [written]):
            try:
                files.append(self._read(name, document, chain))
            except ValueError as error:
                raise document.error([Problem(("include", index) if is_list else ("include",), str(error))]) from None
        origins: dict[Key, Origin] = {}
        for file in filter(None, files):
            _append_lists(data, file, origins)
        for file in filter(None, reversed(files)):
            data = _filled(data, file.data, (), file, origins)
        return replace(document, data=data, origins=origins)

    def _read(self, name: object, parent: Document, chain: dict[object, str]) -> Document | None:
        """Read one included file, or return None if it has been read already. Raises ValueError or ConfigError."""
        if not isinstance(name, str):
            raise ValueError(f'expected a path, as include = ["engines.toml"], not {shown(name)}')
        check_text(name, frozenset({"path"}))
        path = absolute(name, parent.folder)
        file_id = identity(path)
        if file_id in chain:
            raise ValueError(f"the files include each other: {' > '.join(filter(None, [*chain.values(), path]))}")
        if file_id in self.paths:
            return None
        if len(chain) > MOST_LEVELS:
            raise ValueError(f"includes are nested too deeply; the limit is {MOST_LEVELS} levels")
        if len(self.paths) == MOST_FILES:
            raise ValueError(f"too many files are included; the limit is {MOST_FILES}")
        if is_device(path):  # Reading a pipe could wait for ever.
            raise ValueError(f"{path} is not a regular file")
        if not os.path.isfile(path):
            raise ValueError(f"{path} {'is a folder' if os.path.isdir(path) else 'does not exist'}")
        self.paths[file_id] = path
        file = read_document(path)
        self._characters += len(file.text)
        if self._characters > _MOST_CHARACTERS:
            raise ValueError("the included files are larger than 4 MiB in all, which is the limit")
        return self.join(file, chain | {file_id: path})


def _append_lists(data: dict[str, Any], file: Document, origins: dict[Key, Origin]) -> None:
    for (name,) in _JOINED_LISTS:
        own, more = data.get(name) or [], file.data.get(name)
        if more is not None and not isinstance(more, list):
            raise file.error([Problem((name,), f"it is a list of tables; write [[{name}]] above each")])
        if more and isinstance(own, list):
            origins.update({(name, len(own) + index): Origin(file, (name, index)) for index in range(len(more))})
            data[name] = [*own, *more]


def _filled(
    own: Mapping[str, Any], other: Mapping[str, Any], key: Key, file: Document, origins: dict[Key, Origin]
) -> dict[str, Any]:
    """Return the table `own`, at `key`, with the keys that only `other` has. That table is from `file`."""
    table = dict(own)
    for name, value in other.items():
        inner = (*key, name)
        if not is_decided(own, key[-1] if key else "", name):
            table[name], origins[inner] = value, Origin(file, inner)
        elif isinstance(own.get(name), Mapping) and isinstance(value, Mapping):
            table[name] = _filled(own[name], value, inner, file, origins)
    return table
