"""Reads a config into plain data, and builds a typed root table from that data."""

import os
from collections.abc import Callable, Container, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from arbiter.config.parsing.convert import INVALID, Converter
from arbiter.config.parsing.limits import MAX_BYTES, TOO_LARGE, OverLimit, check_data, load_toml
from arbiter.config.parsing.paths import absolute
from arbiter.config.parsing.problems import ConfigError, Key, Problem
from arbiter.textfile import decode_text

MOST_PLAYERS = 10_000
DEFAULT_STEM = "games"

Root = TypeVar("Root", bound=Struct)


class Origin(Struct, frozen=True):
    """Where a part of a document's data was written, if not at its own key in the document's own text."""

    file: "Document | None"  # None is the document's own text.
    key: Key


class Document(Struct, frozen=True, kw_only=True):
    """A config's unchecked data, with what is needed to resolve its paths and to say where a mistake is."""

    data: Mapping[str, Any]  # It is as TOML or JSON would give it. None stands for a key that is left out.
    folder: Path  # This is absolute, and relative paths count from it.
    source: str  # Messages call the document by this name.
    stem: str = DEFAULT_STEM  # A run and its files are named after this by default.
    text: str = ""
    path: str | None = None
    overridden: tuple[Key, ...] = ()  # The values of these keys come from `--set`, and not from the text.
    included: tuple[str, ...] = ()  # These are the paths of the files whose data was joined with the text's.
    origins: Mapping[Key, Origin] = {}  # An entry holds for its key and for all below it.
    inherited: Mapping[Key, Key] = {}  # A player's key that `[each]` gave it maps to the key in that table.

    def __post_init__(self) -> None:
        """Raise ConfigError if the data is past the limits, so that whatever walks it later is safe."""
        try:
            check_data(self.data)
        except OverLimit as error:
            raise ConfigError([Problem((), str(error), self.source)]) from None

    def error(self, problems: Sequence[Problem]) -> ConfigError:
        """Return an error that lists the problems in the file's order, each with its source and line."""
        from arbiter.config.parsing.locate import key_lines

        lines_of, overridden = cache(key_lines), set(self.overridden)
        located: dict[Problem, None] = {}  # A mistake in `[each]` is found in every player, and reported once.
        for problem in problems:
            file, key = self._written_at(problem.key, overridden)
            if file is None:
                located[replace(problem, key=key, source="--set")] = None
                continue
            lines = lines_of(file.text)
            # A key that is absent is reported at its table.
            line = next((lines[key[:end]] for end in range(len(key), 0, -1) if key[:end] in lines), None)
            located[replace(problem, key=key, source=file.source, line=line)] = None

        def order(problem: Problem) -> tuple[bool, str, int]:
            is_included = problem.line is not None and problem.source != self.source
            return problem.line is None, problem.source if is_included else "", problem.line or 0

        return ConfigError(sorted(located, key=order))

    def folder_finder(self) -> Callable[[Key], Path]:
        """Return a function that gives the folder from which the relative path at a key counts."""
        overridden = set(self.overridden)
        return lambda key: (self._written_at(key, overridden)[0] or self).folder if self.included else self.folder

    def _written_at(self, key: Key, overridden: Container[Key]) -> "tuple[Document | None, Key]":
        """Return the file in which a value was written, or None for `--set`, and its key there."""
        if start := _longest_start(key, self.inherited):
            key = self.inherited[start] + key[len(start) :]
        if _longest_start(key, overridden):
            return None, key
        if not (start := _longest_start(key, self.origins)):
            return self, key
        origin = self.origins[start]
        key = origin.key + key[len(start) :]
        return (self, key) if origin.file is None else origin.file._written_at(key, ())


def _longest_start(key: Key, known: Container[Key]) -> Key:
    return next((key[:end] for end in range(len(key), 0, -1) if key[:end] in known), ())


def read_document(path: str | os.PathLike[str]) -> Document:
    """Read a TOML file, or a pipe. Raises ConfigError."""
    source = os.fspath(path)
    try:
        full = Path(absolute(source, Path() if os.path.isabs(source) else Path.cwd()))
        with open(full, "rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        from arbiter.config.parsing.syntax import why_unreadable

        raise ConfigError([Problem((), why_unreadable(source, error), source)]) from None
    if len(content) > MAX_BYTES:
        raise ConfigError([Problem((), TOO_LARGE, source)])
    if not full.is_file() or source == "/dev/stdin":  # A pipe has no folder and no name.
        return parse_document(decode_text(content), folder=Path.cwd(), source=source)
    document = parse_document(decode_text(content), folder=full.parent, source=source, stem=full.stem)
    return replace(document, path=str(full))


def parse_document(text: str, *, folder: Path, source: str, stem: str = DEFAULT_STEM) -> Document:
    """Parse TOML text. Raises ConfigError."""
    text = text.removeprefix("\ufeff")
    try:
        data = load_toml(text)
    except ValueError:
        from arbiter.config.parsing.syntax import syntax_problems

        raise ConfigError(syntax_problems(text, source)) from None
    return Document(data=data, folder=folder.absolute(), source=source, stem=stem, text=text)


def build(
    root: type[Root], document: Document, resolve: Callable[[Root, Document, list[Problem]], Root] | None = None
) -> Root:
    """Check a document against a root table, or raise ConfigError with all that is wrong.

    `resolve` completes the result and appends its own problems. It also sees a root whose bad keys were left out.
    """
    # Players are counted first, because checking each takes time, and each is later started once.
    if isinstance(players := document.data.get("players"), list | tuple) and len(players) > MOST_PLAYERS:
        message = f"there may be {MOST_PLAYERS:,} at most, and there are {len(players):,}"
        raise document.error([Problem(("players",), message)])
    converter = Converter(root, document.folder_finder())
    built: Root = converter.convert(document.data, root)
    problems = converter.problems
    if built is not INVALID and resolve is not None:
        further: list[Problem] = []
        built = resolve(built, document, further)
        reported = {problem.key for problem in problems}
        problems += [problem for problem in further if problem.key not in reported]
    if problems:
        raise document.error(problems)
    return built
