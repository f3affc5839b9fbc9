"""Loads a `Config` from a file or a `Document`, checked and with all defaults filled in.

Each function raises `ConfigError` with every mistake that it finds. With `find_programs=False`, programs and their
folders need not be on this machine, and a program's bare name is not replaced by a path.

To load another root table, use `read_document` or `parse_document`, then `with_overrides` and `build`.
"""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from arbiter.config.parsing.document import Document, build, read_document
from arbiter.config.parsing.resolve import git_name, resolve, unique_names
from arbiter.config.tables.model import Config


def load_config(path: str | os.PathLike[str], overrides: Sequence[str] = (), *, find_programs: bool = True) -> Config:
    """Load a TOML file. Each override is `KEY=VALUE`, as `--set` takes it."""
    return config_from(read_document(path), overrides, find_programs=find_programs)


def config_from(document: Document, overrides: Sequence[str] = (), *, find_programs: bool = True) -> Config:
    """Load a document that has already been read, or was made from text or data."""
    document = with_changes(*with_includes(document, overrides), _player_names)
    return build(Config, document, partial(resolve, find_programs=find_programs))


def with_includes(document: Document, overrides: Sequence[str]) -> tuple[Document, Sequence[str]]:
    """Join the files that the document includes, after any override of `include`, and return the other overrides too.

    It reads any file that the document names, so it is not for a document from somebody who may not.
    """
    own = [each for each in overrides if re.split("[.=]", each)[0].strip() == "include"]
    if not own and "include" not in document.data:
        return document, overrides
    from arbiter.config.parsing.include import join_includes
    from arbiter.config.parsing.overrides import with_overrides

    return join_includes(with_overrides(document, own)), [each for each in overrides if each not in own]


def with_changes(
    document: Document, overrides: Sequence[str], names: Callable[[list[Any]], list[str]] | None = None
) -> Document:
    """Apply the overrides, and then `[each]`, which they may have changed. `names` gives the players' names."""
    if overrides:
        from arbiter.config.parsing.overrides import with_overrides

        document = with_overrides(document, overrides, names)
    if "each" in document.data:
        from arbiter.config.parsing.defaults import apply_each

        document = apply_each(document)
    return document


def _player_names(items: list[Any]) -> list[str]:
    """Return the names that the players will have, so that an override can pick one before the data is checked."""
    if not all(isinstance(item, dict) for item in items):
        return [""] * len(items)
    commands = [item.get("command") or item.get("builtin") or git_name(item.get("git")) for item in items]
    programs = [command[0] if isinstance(command, list | tuple) else command for command in commands]
    return unique_names([(str(item.get("name") or ""), str(each)) for item, each in zip(items, programs, strict=True)])
