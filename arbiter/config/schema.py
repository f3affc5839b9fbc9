"""The JSON Schema that editors use to complete and check a config.

It is made from the loader's own view of the annotations. msgspec's schemas offer null, which TOML cannot spell.
"""

import inspect
import json
from typing import Any

from msgspec import NODEFAULT, Struct

from arbiter.config.parsing.scalars import choices_of
from arbiter.config.parsing.shapes import Shape, keys_of, shapes
from arbiter.config.tables.model import Config
from arbiter.config.write import to_data

Schema = dict[str, Any]

_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}
_BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum", "pattern": "pattern"}


def schema_text(root: type[Struct] = Config) -> str:
    """Return the schema. It has only the plain spelling of each value, though the loader also takes "UCI" or "100"."""
    tables: dict[str, Schema] = {}
    schema: Schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **_table(root, tables),
        "$defs": tables,
    }
    if root is Config:
        _add_joined_keys(schema)
    return json.dumps(schema, indent=2) + "\n"


def _add_joined_keys(schema: Schema) -> None:
    """Add `include` and `[each]`, which are gone by the time that a `Config` is built."""
    schema["properties"] |= {
        "include": {
            "description": "Files with more players, or any other tables.",
            "anyOf": [{"type": "array", "items": {"type": "string"}}, {"type": "string"}],
        },
        "each": {"description": "Defaults for every player.", "$ref": "#/$defs/Player"},
    }
    schema["required"].remove("players")  # They may be in another file.


def _table(table: type[Struct], tables: dict[str, Schema]) -> Schema:
    properties = {}
    for name, field in keys_of(table).items():
        properties[name] = _value(field.type, tables)
        if field.default not in (NODEFAULT, None) and not isinstance(field.default, Struct):
            properties[name]["default"] = to_data(field.default)
    return {
        "description": inspect.cleandoc(table.__doc__ or ""),
        "type": "object",
        "properties": properties,
        "required": [name for name, field in keys_of(table).items() if field.required],
        "additionalProperties": False,
    }


def _value(annotation: Any, tables: dict[str, Schema]) -> Schema:
    alternatives = list(shapes(annotation))
    options = [_shape(shape, tables) for shape in alternatives]
    schema = options[0] if len(options) == 1 else {"anyOf": options}
    descriptions = [meta.description for shape in alternatives for meta in shape.metas if meta.description]
    return {"description": descriptions[-1], **schema} if descriptions else schema


def _shape(shape: Shape, tables: dict[str, Schema]) -> Schema:
    if choices := choices_of(shape):
        return {"enum": list(choices)}
    if shape.is_table:
        name = shape.kind.__name__.removesuffix("Table")
        if name not in tables:
            tables[name] = {}  # This placeholder ends the recursion if a table contains its own kind.
            tables[name] = _table(shape.kind, tables)
        return {"$ref": f"#/$defs/{name}"}
    schema: Schema
    if shape.kind is tuple and shape.arguments[-1] is not ...:
        items = [_value(item, tables) for item in shape.arguments]
        return {"type": "array", "prefixItems": items, "minItems": len(items), "maxItems": len(items)}
    if shape.is_list:
        schema, unit = {"type": "array", "items": _value(shape.arguments[0], tables)}, "Items"
    elif shape.kind is dict:
        schema, unit = {"type": "object", "additionalProperties": _value(shape.arguments[1], tables)}, "Properties"
    else:
        schema, unit = {"type": _TYPES[shape.kind]} if shape.kind in _TYPES else {}, "Length"
    limits = {**_BOUNDS, "min_length": f"min{unit}", "max_length": f"max{unit}"}
    return schema | {keyword: shape.limit(name) for name, keyword in limits.items() if shape.limit(name) is not None}
