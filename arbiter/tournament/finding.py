"""One expectation, judged. The fields are keys of the JSON that users read."""

from msgspec import Struct


class Finding(Struct, frozen=True):
    name: str  # The config's key, a scenario's step or a position's id.
    passed: bool
    message: str  # Complete without the name: what was expected, and what was seen.
