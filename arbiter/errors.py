"""The two ways in which a command fails without being a bug."""


class ArbiterError(Exception):
    """A failure whose message is written for the user."""

    exit_code = 3


class InputError(ArbiterError):
    """Bad usage, config or input file. Nothing was played."""

    exit_code = 2


class RunError(ArbiterError):
    """The run could not go on. What was finished is saved."""


def first_cause(error: BaseException) -> BaseException:
    """Return the error itself, out of the groups in which trio's nurseries wrap it."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
