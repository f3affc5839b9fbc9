"""Why the daemon turns a request down, in terms that belong to no protocol."""

from enum import StrEnum

from arbiter.rules.actions import RefusalReason


class ErrorCode(StrEnum):
    """The values are part of the API: they are the `error` of a reply."""

    BAD_REQUEST = "bad-request"
    BAD_CONFIG = "bad-config"
    UNAUTHORIZED = "unauthorized"
    FORBIDDEN = "forbidden"
    NOT_FOUND = "not-found"
    METHOD_NOT_ALLOWED = "method-not-allowed"
    TIMEOUT = "timeout"
    CONFLICT = "conflict"
    GONE = "gone"
    TOO_LARGE = "too-large"
    TOO_MANY = "too-many"
    UNAVAILABLE = "unavailable"


class Rejected(Exception):
    """A request was turned down. A `RefusalReason` as the code means that the state of a game forbids it."""

    def __init__(self, code: ErrorCode | RefusalReason, message: str, keys: tuple[str, ...] = ()) -> None:
        """`keys` are those of a config that are at fault, so that a form can name its own fields instead."""
        super().__init__(message)
        self.code, self.keys = code, keys

    def __reduce__(self) -> tuple[object, ...]:
        """Let it be pickled, as it is when a submission is refused in a child process."""
        return Rejected, (self.code, str(self), self.keys)
