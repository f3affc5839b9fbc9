"""The two ways in which a command fails without being a bug."""


class ArbiterError(Exception):
    """A failure whose message is written for the user."""

    exit_code = 3


class InputError(ArbiterError):
    """Bad usage, config or input file. Nothing was played."""

    exit_code = 2


class RunError(ArbiterError):
    """The run could not go on. What was finished is saved."""


class RunStopped(RunError):
    """A stop after which a saved run can go on. Only its owner knows if it is saved, and adds the `remedy` if so."""

    def __init__(self, message: str, *, remedy: str = "Run again to go on.") -> None:
        super().__init__(message)
        self.remedy = remedy


def first_cause(error: BaseException) -> BaseException:
    """Return the error itself, out of the groups in which trio's nurseries wrap it."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
