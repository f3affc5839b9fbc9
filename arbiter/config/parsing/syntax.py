"""Explains why a file could not be read as TOML, and says how to fix it.

`tomllib` reports only the first error, in a parser's terms. This module looks at the faulty line for the mistakes that
people commonly make. To find further errors, it blanks that line and parses again.

`tomllib` gives an error's place and cause only as text, so that text has to be matched here. If its wording changes,
only the hints get worse: the file has already been refused.
"""

import os
import re
from collections.abc import Iterator

from arbiter.config.parsing.limits import MAX_BYTES, OverLimit, load_toml
from arbiter.config.parsing.problems import Problem, shown, toml_string
from arbiter.config.parsing.suggest import closest

_MAX_REPORTED = 10
_PLACE = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)$")
_PAIR = re.compile(r"""\s*((?:"[^"]*"|[^="])+)=\s*(.*)""")
_STRING = re.compile(r""""(?:\\.|[^"\\])*"|'[^']*'""")
_CURLY_QUOTES = re.compile("[\u2018-\u201f\u00ab\u00bb]")


def why_unreadable(path: str, error: Exception) -> str:
    """Return the message for a file that could not be opened."""
    if os.path.isdir(path):
        return "it is a folder; name a TOML file in it"
    if not isinstance(error, FileNotFoundError):
        return f"cannot read it: {getattr(error, 'strerror', None) or error}"
    folder, name = os.path.split(path)
    try:
        guess = closest(name, [each for each in os.listdir(folder or ".") if ".toml" in each.lower()])
    except OSError:
        guess = None
    return f"no such file; did you mean {shown(os.path.join(folder, guess))}?" if guess else "no such file"


def syntax_problems(text: str, source: str) -> list[Problem]:
    """Return the first syntax error, and those after it for as long as each is confined to its own line."""
    if kind := _other_format(text):
        return [Problem((), f"it looks like {kind}, and a config is TOML text", source)]
    lines = text.split("\n")
    problems: list[Problem] = []
    # Each further error takes another parse of the whole text, so a long text gets fewer.
    for _ in range(min(_MAX_REPORTED, max(1, MAX_BYTES // len(text)))):
        try:
            load_toml("\n".join(lines))
            break
        except OverLimit as error:
            problems.append(Problem((), str(error), source, error.line))
            break
        except ValueError as error:
            message = str(error)
        place = _PLACE.search(message)
        if place is None:
            problems.append(Problem((), f"not TOML: {message}", source))
            break
        cause = message[: place.start()]
        number = int(place[1]) if place[1] else "\n".join(lines).rstrip().count("\n") + 1
        line = lines[number - 1][:1000]
        pair = _PAIR.fullmatch(line)
        hint = next(_hints(line, cause), None)
        if hint or not problems:
            column = f" at column {place[2]}" if place[2] else ""
            key = (pair[1].strip().strip('"'),) if pair and "." not in pair[1] else ()
            problems.append(Problem(key, hint or f"not TOML: {cause[:1].lower()}{cause[1:]}{column}", source, number))
        bare = _STRING.sub("", line)
        opens_more = bare.count("[") != bare.count("]") or bare.count("{") != bare.count("}")
        # Blanking a header, or a line that opens a list or table, would cause errors that the file does not have.
        if not hint or opens_more or line.lstrip().startswith("[") or not place[1]:
            break
        lines[number - 1] = ""
    return problems


def _other_format(text: str) -> str | None:
    """Return what kind of file the text seems to be, if it is plainly not TOML."""
    start = text.lstrip()
    if start.startswith(("SQLite format", "PK\x03")) or "\0" in start[:200]:
        return "a binary file"
    if start.startswith('[Event "'):
        return "PGN"
    if start.startswith("{\\rtf"):
        return "a word processor's file"
    return "JSON" if re.match(r'(\[\s*)?\{\s*"', start) else None


def _hints(line: str, cause: str) -> Iterator[str]:
    """Yield possible fixes for a faulty line, the likeliest first. `cause` is the message of `tomllib`."""
    text = line.strip()
    bare = _STRING.sub('""', text).partition("#")[0].strip()
    if _CURLY_QUOTES.search(bare):
        yield 'these are curly quotes; type straight ones (")'
    if odd := next((char for char in _STRING.sub("", line) if not char.isprintable() and char != "\t"), None):
        yield f"there is an invisible character (U+{ord(odd):04X}); delete it, or type a plain space"
    if text.startswith("```"):
        yield "this is a Markdown fence; delete it, and the one at the end"
    if text.startswith((";", "//")):
        yield "a comment starts with #"
    if header := re.fullmatch(r"\[\[?\s*([\w.-]+)\s*\]\]?", bare):
        if bare.count("[") != bare.count("]"):
            yield "the brackets do not match"
        elif header[1] == "players":
            yield "write [[players]], in double brackets, above each player"
        elif cause.startswith("Cannot"):
            yield f"[{header[1]}] is already defined above; put its keys in one place"
    if cause.startswith(("Cannot overwrite", "Duplicate")):
        yield "it is set twice in one table; remove one, or add the header of the table that it belongs to"
    if pair := _PAIR.fullmatch(text):
        yield from _pair_hints(pair[1].strip(), pair[2], bare.partition("=")[2].strip(), cause)
    elif re.match(r"[\w-]+\s*:", text):
        yield "write key = value, with an equals sign"
    if cause.startswith("Unclosed array"):
        yield "a list lacks a comma or its closing ], here or above"
    if not pair and re.fullmatch(r"[\w-]+\s+[^=]+", bare):
        yield "write key = value, with an equals sign"


def _pair_hints(name: str, value: str, bare: str, cause: str) -> Iterator[str]:
    """Yield fixes for a `name = value` line. `bare` is the value with its strings emptied and its comment cut."""
    if re.fullmatch(r"\w+( \w+)+", name):
        yield f"a key with spaces needs quotes: {shown(name)}"
    if (path := re.search(r'"([^"]*\\[^"]*)"', value)) and re.search(
        "Unescaped|hex value|Escaped|Illegal|Unterm", cause
    ):
        yield f"a backslash in double quotes starts an escape; use single quotes: {toml_string(path[1])}"
    if not bare:
        yield "the value is missing"
    if bare.lower() in ("true", "false") and not bare.islower():
        yield f"write {bare.lower()}, in lower case"
    if re.fullmatch(r"[+-]?[1-9]\d{0,2}([,. ]\d{3})+", bare):
        yield f"write {re.sub('[,. ]', '', bare)} with no separator, or a decimal with a point"
    if re.fullmatch(r"[+-]?\d*,\d+|[+-]?\.\d+|[+-]?0\d+", bare):
        yield f"write the number as {float(bare.replace(',', '.')):.15g}"
    if bare.replace('""', "").count('"') or bare.startswith("'"):
        yield "the closing quote is missing"
    if bare.endswith((",", ";")) and bare[0] not in "[{":
        yield f"remove the {shown(bare[-1])} at the end of the line"
    if bare[0] not in "\"'[{":
        yield f"text needs quotes: {name} = {toml_string(value.partition(' #')[0].strip())}"
    if bare.startswith("{") and bare.count("{") > bare.count("}"):
        yield "a { table } must end on the line where it starts"
    if bare.startswith("{") and (spaced := re.search(r"[{,]\s*(\w+(?: \w+)+)\s*=", bare)):
        yield f"a key with spaces needs quotes: {shown(spaced[1])}"
    if bare.startswith(("{", "[")) and cause.startswith("Invalid value"):
        yield "text needs quotes, and true and false are in lower case"
