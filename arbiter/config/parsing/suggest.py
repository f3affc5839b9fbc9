"""Guesses which key or value was meant. It is imported only when a config has an inexact spelling."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from msgspec import Struct

from arbiter.config.parsing.problems import either, shown
from arbiter.config.parsing.shapes import keys_of, shapes

# These are other programs' words for our keys and values. They lead to a suggestion, and are never accepted.
_OTHER_WORDS = {
    "players": ("engine", "engines"),
    "command": ("cmd", "path", "exe", "executable", "program", "binary", "engine", "args", "arguments"),
    "dir": ("cwd", "directory", "folder", "workingdirectory", "workdir"),
    "env": ("environment",),
    "init": ("initstr",),
    "time": ("clock", "timecontrol"),
    "control": ("tc", "timecontrol", "increment", "inc", "base"),
    "move_time": ("st",),
    "margin_ms": ("timemargin",),
    "depth": ("plies",),
    "match": ("tournament",),
    "games": ("rounds",),
    "concurrency": ("threads", "jobs", "parallel"),
    "seed": ("srand",),
    "openings": ("book",),
    "file": ("path", "book"),
    "pgn": ("pgnout", "file"),
    "xboard": ("cecp", "winboard", "wb"),
    "chess960": ("frc", "fischerandom", "fischerrandom", "960"),
}


def normalized(word: str) -> str:
    """Return the word in lower case, without spaces, hyphens and underscores."""
    return re.sub(r"[\s_\-\u2010-\u2015]", "", unicodedata.normalize("NFKC", word)).casefold()


def closest(word: str, candidates: Iterable[str]) -> str | None:
    """Return the candidate that was most likely meant, or None if none is close."""
    from difflib import get_close_matches

    known = {normalized(candidate): candidate for candidate in candidates}
    word = normalized(word[:100])
    if word in known:
        return known[word]
    for candidate in known.values():
        if word in _OTHER_WORDS.get(candidate, ()):
            return candidate
    return next((known[match] for match in get_close_matches(word, known, n=1, cutoff=0.7)), None)


def unknown_key(name: str, table: type[Struct], root: type[Struct]) -> str:
    """Return the message for a key that `table` does not have, saying where it belongs or what was likely meant."""
    own = keys_of(table)
    tables = list(_tables(root, (), "", ()))
    guess = closest(name, own)
    places = [
        f"in {place}" if place else "above the first [table]" for place, other in tables if name in keys_of(other)
    ]
    if places and normalized(guess or "") != normalized(name):
        also = f", or did you mean {shown(guess)}?" if guess else ""
        return f"unknown key here; it belongs {either(places)}{also}"
    if guess:
        return f"unknown key; did you mean {shown(guess)}?"
    for place, other in tables:
        if place and (guess := closest(name, keys_of(other))):
            return f"unknown key; did you mean {shown(guess)} in {place}?"
    option = f"an engine's option goes in options = {{ {shown(name)} = ... }}, and " if "options" in own else ""
    return f"unknown key; {option}the keys here are {', '.join(own)}"


def _tables(
    table: type[Struct], path: tuple[str, ...], header: str, outer: tuple[type[Struct], ...]
) -> Iterator[tuple[str, type[Struct]]]:
    """Yield this table and each kind of table below it, with its header. A kind is not repeated at a greater depth."""
    yield header, table
    inner: list[tuple[tuple[str, ...], str, type[Struct]]] = []
    for name, field in keys_of(table).items():
        for shape in shapes(field.type):
            pattern = "[[{}]]" if shape.is_list else "[{}]"
            for item in shapes(shape.arguments[0]) if shape.is_list and shape.arguments else (shape,):
                if item.is_table and item.kind not in (*outer, table):
                    inner.append(((*path, name), pattern.format(".".join((*path, name))), item.kind))
    for inner_path, inner_header, kind in inner:
        yield from _tables(kind, inner_path, inner_header, (*outer, table, *(each[2] for each in inner)))
