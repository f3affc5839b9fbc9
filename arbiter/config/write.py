"""Tables back to TOML."""

from typing import Any

import msgspec

from arbiter.config.shapes import keys_of


def to_toml(table: msgspec.Struct) -> str:
    """Text that loads as an equal table. Keys at their defaults are left out."""
    import tomli_w

    return tomli_w.dumps(to_data(table))


def to_data(value: Any) -> Any:
    """The same as plain data. msgspec's `omit_defaults` would keep a table that only equals its default."""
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
