"""One expectation, judged. The fields are keys of the JSON that users read."""

from msgspec import Struct


class Finding(Struct, frozen=True):
    name: str  # This is the config's key, a scenario's step or a position's id.
    passed: bool
    message: str  # It says what was expected and what was seen, and can be read without the name.
