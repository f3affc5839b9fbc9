"""Writes a config back as TOML."""

from typing import Any

import msgspec

from arbiter.config.parsing.shapes import keys_of
from arbiter.config.tables.model import Config


def config_to_toml(config: Config) -> str:
    """Return text that loads as an equal config. Keys at their defaults are left out."""
    import tomli_w

    data = to_data(config)
    # An SPRT changes the default number of games, so that number is always written.
    if config.sprt is not None:
        data.setdefault("match", {})["games"] = config.match.games
    return tomli_w.dumps(data)


def to_data(value: Any) -> Any:
    """Return a table as plain data, without the values that equal their defaults.

    msgspec's `omit_defaults` is not enough, since it keeps some values that equal their default without being that
    object.
    """
    if isinstance(value, msgspec.Struct):
        data = {}
        for name, field in keys_of(type(value)).items():
            default = field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
            if (item := getattr(value, field.name)) is not None and item != default:
                data[name] = to_data(item)
        return data
    if isinstance(value, dict):
        return {str(name): to_data(item) for name, item in value.items()}
    if isinstance(value, tuple | list):
        return [to_data(item) for item in value]
    return msgspec.to_builtins(value)
