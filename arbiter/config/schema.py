"""The JSON Schema that editors use to complete and check a config."""

import json
from typing import Any

import msgspec

from arbiter.config.model import Config


def schema_text(root: type[msgspec.Struct] = Config) -> str:
    """It describes the plain spelling of each value; the loader also takes others, such as "UCI" and "100"."""
    generated = msgspec.json.schema(root)
    definitions = _for_toml(generated["$defs"])
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **definitions[root.__name__]}
    if json.dumps(generated["$ref"]) not in json.dumps(definitions):
        del definitions[root.__name__]
    return json.dumps({**schema, "$defs": definitions}, indent=2) + "\n"


def _for_toml(node: Any) -> Any:
    """TOML has no null, so editors must not offer it."""
    if isinstance(node, list):
        return [_for_toml(item) for item in node if item != {"type": "null"}]
    if not isinstance(node, dict):
        return node
    cleaned = {key: _for_toml(value) for key, value in node.items() if value is not None}
    if len(cleaned.get("anyOf", ())) == 1:
        cleaned = cleaned.pop("anyOf")[0] | cleaned
    return cleaned
