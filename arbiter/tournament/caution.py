"""One reason to doubt a run's figures. The fields are keys of the JSON that users read, and of a store's records."""

from msgspec import Struct


class Caution(Struct, frozen=True):
    kind: str  # This is a fixed word for programs.
    message: str  # This is for people, and can be read without the kind.
    players: tuple[str, ...] = ()  # They are the players whom it concerns, if it does not concern all.
