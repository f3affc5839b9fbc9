"""Reads the files that go with a rating list, in Ordo's formats: anchors, aliases, and lists of names."""

import csv
from collections.abc import Iterator
from math import nan
from pathlib import Path

from arbiter.errors import InputError
from arbiter.formats.pgn.results import player_name
from arbiter.os_errors import explain_os_error
from arbiter.textfile import decode_text

MOST_ELO = 10_000

_MOST_BYTES = 16 << 20
_HEADINGS = frozenset({"name", "player", "engine", "anchor", "main"})
_QUOTES = str.maketrans("\u201c\u201d\u201e", '"""')

Anchors = list[tuple[str, float, float]]  # Each has a name, a rating and its standard deviation.


def read_elo(text: str, where: str, least: float = -MOST_ELO) -> float:
    try:
        value = float(text.replace("\u2212", "-"))
    except ValueError:
        value = nan
    if not least <= value <= MOST_ELO:
        raise InputError(f'{where}: "{text}" is not a number from {least:g} to {MOST_ELO}, such as 2800 or 35.5')
    return value


def read_anchors(path: Path, *, loose: bool) -> Anchors:
    """Read rows of a name and a rating. A loose anchor's row also has the rating's standard deviation."""
    anchors = []
    for where, row in _rows(path):
        if len(row) != 2 + loose:
            form = '"Name",2800,20' if loose else '"Name",2800'
            hint = "\nQuote a name that has a comma, and write decimals with a point."
            hint += "" if loose else " Rows with an uncertainty are for --loose-anchors."
            raise InputError(f"{where}: expected a row such as {form}, and found {len(row)} values{hint}")
        error = read_elo(row[2], where, least=0) if loose else 0
        anchors.append((player_name(row[0]), read_elo(row[1], where), error))
    if not anchors:
        raise InputError(f"{path} holds no anchor")
    return anchors


def read_aliases(path: Path) -> dict[str, str]:
    """Read rows of a main name and its aliases, and give the main name of each alias."""
    mains: dict[str, str] = {}
    for where, row in _rows(path):
        main, *aliases = map(player_name, row)
        for alias in aliases:
            if alias != main and mains.setdefault(alias, main) != main:
                raise InputError(f'{where}: "{alias}" is an alias of both "{mains[alias]}" and "{main}"')
            while main in mains:  # A main name may be an alias in an earlier row.
                if (main := mains[main]) == alias:
                    raise InputError(f'{where}: "{alias}" and "{row[0]}" are aliases of each other')
    for alias, main in mains.items():
        while main in mains:
            main = mains[alias] = mains[main]
    return mains


def read_names(path: Path) -> list[str]:
    """Read a name from each line. It needs no quotes, even if it has a comma."""
    return [player_name(line) for line in read_list(path)]


def read_list(path: Path) -> list[str]:
    """Read a value from each line, without any quotes around it or the empty cells of a spreadsheet."""
    lines = (line.strip(" \t,;") for _, line in _lines(path))
    quoted = ((line, len(line) > 1 and line[0] == line[-1] == '"') for line in lines)
    return [line[1:-1].replace('""', '"') if is_quoted else line for line, is_quoted in quoted]


def _lines(path: Path) -> list[tuple[int, str]]:
    with explain_os_error(f"cannot read {path}"), open(path, "rb") as file:
        data = file.read(_MOST_BYTES + 1)
    if len(data) > _MOST_BYTES:
        raise InputError(f"{path} is larger than {_MOST_BYTES >> 20} MiB; is it the right file?")
    text = decode_text(data).translate(_QUOTES).replace("\x1a", "").replace("\xa0", " ")
    if "\0" in text:
        raise InputError(f"{path} is not text; save it as CSV")
    return [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip(' \t,;"')]


def _rows(path: Path) -> Iterator[tuple[str, list[str]]]:
    """Give the values of each row that has any, with its place. Spreadsheets also divide them by tabs or semicolons."""
    lines = [(number, line.strip()) for number, line in _lines(path) if not line.startswith("sep=")]

    def split(line: str, delimiter: str) -> list[str]:
        try:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        except csv.Error as error:
            raise InputError(f"cannot read {path}: {error}") from None
        return [cell.strip() for cell in cells if cell.strip()]

    def count_split_rows(delimiter: str) -> int:
        return sum(len(split(line, delimiter)) > 1 and f",{delimiter}" not in line for _, line in lines)

    delimiter = max("\t;,", key=count_split_rows)
    for place, (number, line) in enumerate(lines):
        row = split(line, delimiter)
        is_heading = place == 0 and row and row[0].lower() in _HEADINGS and not row[-1][-1].isdigit()
        if row and not is_heading:
            yield f"{path}, line {number}", row
