"""The ways in which working with an engine fails. Each is named for what the caller should conclude."""


class EngineError(Exception):
    """An engine has failed. The message completes a sentence that begins with the engine's name."""


class EngineGone(EngineError):
    """The engine has exited, closed a pipe, or stopped reading its input."""


class EngineStalled(EngineError):
    """The engine is running but missed a deadline."""


class EngineUnfit(EngineError):
    """The engine works, but cannot do what is asked: an option, a limit, a variant or a position."""


class EngineRefused(EngineError):
    """The engine calls a legal move or position illegal."""


class CannotLaunch(EngineError):
    """The system would not start the program, through no fault of the engine."""
