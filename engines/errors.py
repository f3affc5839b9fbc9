"""The ways in which working with an engine fails. Each is named for what the caller should conclude."""


class EngineError(Exception):
    """An engine has failed. The message completes a sentence that begins with the engine's name."""


class EngineGone(EngineError):
    """The engine has exited, closed a pipe, or stopped reading its input."""


class EngineStalled(EngineError):
    """The engine is running but missed a deadline. `awaited` is the reply that it did not send, if it is one word."""

    def __init__(self, message: str, awaited: str = "") -> None:
        super().__init__(message)
        self.awaited = awaited


class NoProtocolAnswered(EngineStalled):
    """The engine answered in neither protocol. `fault` is the message without its advice on what to put in a config."""

    def __init__(self, waited_s: float) -> None:
        self.fault = f"answered neither `uci` nor `xboard` within {waited_s:g} s"
        super().__init__(f'{self.fault}; for an XBoard engine of version 1, set protocol = "xboard"')


class EngineUnfit(EngineError):
    """The engine works, but cannot do what is asked: an option, a limit, a variant or a position."""

    def __init__(self, problem: str, advice: str = "") -> None:
        super().__init__(f"{problem}; {advice}" if advice else problem)
        self.problem = problem  # The message without its advice on how to set a match up.


class VariantLacking(EngineUnfit):
    """The engine does not have the variant of the game."""


class EngineRefused(EngineError):
    """The engine calls a legal move or position illegal."""


class CannotLaunch(EngineError):
    """The system would not start the program, through no fault of the engine."""
