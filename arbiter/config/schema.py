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
    """It describes the plain spelling of each value; the loader also takes others, such as "UCI" and "100"."""
    tables: dict[str, Schema] = {}
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **_table(root, tables), "$defs": tables}
    return json.dumps(schema, indent=2) + "\n"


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
    forms = list(shapes(annotation))
    options = [_form(form, tables) for form in forms]
    schema = options[0] if len(options) == 1 else {"anyOf": options}
    descriptions = [meta.description for form in forms for meta in form.metas if meta.description]
    return {"description": descriptions[-1], **schema} if descriptions else schema


def _form(form: Shape, tables: dict[str, Schema]) -> Schema:
    if choices := choices_of(form):
        return {"enum": list(choices)}
    if form.is_table:
        name = form.kind.__name__.removesuffix("Table")
        if name not in tables:
            tables[name] = {}  # A table may hold its own kind.
            tables[name] = _table(form.kind, tables)
        return {"$ref": f"#/$defs/{name}"}
    schema: Schema
    if form.kind is tuple and form.arguments[-1] is not ...:
        items = [_value(item, tables) for item in form.arguments]
        return {"type": "array", "prefixItems": items, "minItems": len(items), "maxItems": len(items)}
    if form.is_list:
        schema, unit = {"type": "array", "items": _value(form.arguments[0], tables)}, "Items"
    elif form.kind is dict:
        schema, unit = {"type": "object", "additionalProperties": _value(form.arguments[1], tables)}, "Properties"
    else:
        schema, unit = {"type": _TYPES[form.kind]} if form.kind in _TYPES else {}, "Length"
    limits = {**_BOUNDS, "min_length": f"min{unit}", "max_length": f"max{unit}"}
    return schema | {keyword: form.limit(name) for name, keyword in limits.items() if form.limit(name) is not None}
