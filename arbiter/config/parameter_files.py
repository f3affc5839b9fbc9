"""Reads the parameter files of OpenBench, fishtest and weather-factory, which are told apart by their shape."""

import csv
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from arbiter.config.parsing.convert import Converter
from arbiter.config.parsing.problems import shown
from arbiter.config.parsing.scalars import check_text
from arbiter.config.tables.tune import MOST_PARAMETERS, Tune, TunedParameter, UpdateRule
from arbiter.textfile import decode_text

MOST_BYTES = 4 * 2**20

COLUMNS: dict[UpdateRule, tuple[str, ...]] = {
    "openbench": ("type", "start", "min", "max", "c_end", "r_end"),
    "fishtest": ("start", "min", "max", "c_end", "r_end"),
}
"""The fields of a line that follow the name."""
JSON_KEYS = {"value": "start", "min_value": "min", "max_value": "max", "step": "c_end"}
"""weather-factory's keys, and ours for each."""

_Entry = tuple[str, str, dict[str, Any]]  # These are where a parameter stands, its name, and its values by our keys.


class ParameterFile(Struct, frozen=True):
    rule: UpdateRule
    parameters: dict[str, TunedParameter]
    settings: dict[str, Any]  # These fields of `Tune` come from the tool's other files.


def read_parameter_file(path: str) -> ParameterFile:
    """Raises ValueError, which names the file, and the line or the parameter at fault."""
    text = _read(path)
    rule: UpdateRule
    if text.lstrip().startswith("{"):
        rule, entries = "weather-factory", list(_json_entries(path, text))
    else:
        rule, entries = _line_entries(path, text)
    if not 1 <= len(entries) <= MOST_PARAMETERS:
        raise ValueError(f"{path} has {len(entries):,} parameters, and a tune takes 1 to {MOST_PARAMETERS:,}")
    own_keys = {ours: theirs for theirs, ours in JSON_KEYS.items()} if rule == "weather-factory" else {}
    parameters = {}
    for place, name, values in entries:
        if not name:
            raise ValueError(f"{place}: the name is empty")
        if name in parameters:
            raise ValueError(f"{place}: {shown(name)} is listed twice; keep one")
        try:
            check_text(name, frozenset({"line"}))
        except ValueError as error:
            raise ValueError(f"{place}: {error}") from None
        parameters[name] = _converted(values, TunedParameter, place, own_keys)
    return ParameterFile(rule, parameters, _settings_beside(path) if rule == "weather-factory" else {})


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None
    if len(content) > MOST_BYTES:
        raise ValueError(f"{path} is larger than {MOST_BYTES // 2**20} MiB")
    return decode_text(content)


def _converted(values: dict[str, Any], table: type[Struct], place: str, own_keys: dict[str, str]) -> Any:
    """Check values as if they stood in a config. `own_keys` has the file's names for our keys, where they differ."""
    converter = Converter(table, lambda _key: Path())
    built = converter.convert(values, table)
    for problem in converter.problems:
        key = str(problem.key[0])
        raise ValueError(f"{place}: {own_keys.get(key, key)}: {problem.message}")
    return built


def _line_entries(path: str, text: str) -> tuple[UpdateRule, list[_Entry]]:
    rule: UpdateRule | None = None
    entries: list[_Entry] = []
    for number, line in enumerate(text.split("\n"), 1):
        place = f"{path}, line {number}"
        if line.lstrip().startswith(("#", "//", "sep=")) or not (fields := _fields(line, place)):
            continue
        if rule is None:
            is_typed = len(fields) == 7 or any(each.lower() in ("int", "float") for each in fields[1:2])
            rule = "openbench" if is_typed else "fishtest"
            if len(fields) > 5 and not any(character.isdigit() for each in fields for character in each):
                _check_headings(fields[1:], COLUMNS[rule], place)
                continue
        if len(fields) != 1 + len(COLUMNS[rule]):
            expected = " or ".join(f'"name, {", ".join(COLUMNS[each])}"' for each in ([rule] if entries else COLUMNS))
            raise ValueError(f"{place}: expected {expected}, not {shown(line.strip())}")
        entries.append((place, " ".join(fields[0].split()), dict(zip(COLUMNS[rule], fields[1:], strict=True))))
        if len(entries) > MOST_PARAMETERS:
            raise ValueError(f"{path} has more than {MOST_PARAMETERS:,} parameters")
    return rule or "openbench", entries


def _check_headings(headings: list[str], columns: tuple[str, ...], place: str) -> None:
    """Headings may be any words, but must not show that the columns stand in another order."""
    for heading, column in zip(headings, columns, strict=False):
        if heading.lower() in columns and heading.lower() != column:
            raise ValueError(f"{place}: the columns must be in the order name, {', '.join(columns)}")


def _fields(line: str, place: str) -> list[str]:
    """Split a line. A spreadsheet may have saved it with quotes, tabs or semicolons, and then with decimal commas."""
    delimiter = next((each for each in ";,\t" if line.count(each) >= 5), ",")
    try:
        fields = [each.strip() for each in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
    except csv.Error as error:
        raise ValueError(f"{place}: {error}") from None
    while fields and not fields[-1]:
        fields.pop()
    numbers = "".join(fields[1:])
    if "," in numbers and "." in numbers:
        raise ValueError(f"{place}: its numbers have both commas and points; write no separator of thousands")
    return fields


def _json_object(path: str, text: str) -> dict[str, Any]:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        table: dict[str, Any] = {}
        for key, value in pairs:
            if key in table:
                raise ValueError(f"{shown(key)} is listed twice; keep one")
            table[key] = value
        return table

    try:
        data = json.loads(text, object_pairs_hook=without_repeats)
    except RecursionError:
        raise ValueError(f"{path} is nested too deeply") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    if not isinstance(data, dict):
        raise ValueError(f"{path}: expected a JSON object")
    return data


def _json_entries(path: str, text: str) -> Iterator[_Entry]:
    for name, values in _json_object(path, text).items():
        place = f"{path}, {shown(name)}"
        if not isinstance(values, dict) or values.keys() != JSON_KEYS.keys() or None in values.values():
            raise ValueError(
                f"{place}: expected an object with {', '.join(JSON_KEYS)}, as in weather-factory's config.json"
            )
        yield place, name.strip(), {JSON_KEYS[key]: value for key, value in values.items()}


def _settings_beside(path: str) -> dict[str, Any]:
    """Read weather-factory's constants, and the games of its iteration, from its files in the same folder."""
    settings = {}
    if os.path.isfile(spsa := os.path.join(os.path.dirname(path), "spsa.json")):
        data = _json_object(spsa, _read(spsa))
        known = {key: data[key] for key in ("a", "c", "A", "alpha", "gamma") if key in data}
        tune = _converted(known | {"parameters": {}}, Tune, spsa, {})
        settings = {key: getattr(tune, key) for key in ("a", "c", "a_games", "alpha", "gamma")}
    if os.path.isfile(cutechess := os.path.join(os.path.dirname(path), "cutechess.json")):
        games = _json_object(cutechess, _read(cutechess)).get("games", 16)
        if not isinstance(games, int) or games % 2 or not 2 <= games <= 10**6:
            raise ValueError(f"{cutechess}: games: expected an even number from 2 to 1,000,000, not {shown(games)}")
        settings["pairs"] = games // 2
    return settings
