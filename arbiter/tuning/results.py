"""Writes a tune's values to be used again: as a parameter file, and as a player's `options`."""

import json
import re

from arbiter.config.parameter_files import COLUMNS, JSON_KEYS
from arbiter.tuning.report import ParameterReport, TuneReport


def as_parameter_file(tune: TuneReport) -> str:
    """Write the file of the tune's rule, with the tuned values as the start."""
    if tune.rule == "weather-factory":
        tables = {p.name: {theirs: _field(p, ours) for theirs, ours in JSON_KEYS.items()} for p in tune.parameters}
        return json.dumps(tables, indent=4, ensure_ascii=False)
    columns, comma = COLUMNS[tune.rule], ", " if tune.rule == "openbench" else ","
    return "\n".join(
        comma.join([_csv_name(p.name), *(str(_field(p, key)) for key in columns)]) for p in tune.parameters
    )


def as_options(tune: TuneReport) -> str:
    """Write a line of TOML."""
    return f"options = {{ {', '.join(f'{_toml_key(p.name)} = {p.value}' for p in tune.parameters)} }}"


def _field(parameter: ParameterReport, key: str) -> object:
    value = getattr(parameter, "value" if key == "start" else key)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _csv_name(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""')) if re.search(r'[,;"]|^(#|//)', name) else name


def _toml_key(name: str) -> str:
    return name if re.fullmatch(r"[\w-]+", name, re.ASCII) else json.dumps(name, ensure_ascii=False)
