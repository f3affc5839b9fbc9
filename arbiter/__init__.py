"""Chess Arbiter: a referee for chess engines and people.

The names in `__all__` are the whole public API. Each is imported at its first use.
"""

TYPE_CHECKING = False  # Type checkers take it as true, and `typing` is slow to import.

__all__ = [
    "ArbiterError",
    "Config",
    "Finding",
    "InputError",
    "Report",
    "RunError",
    "RunResult",
    "load_config",
    "run",
    "run_async",
]

if TYPE_CHECKING:
    from arbiter.api import Config, Finding, Report, RunResult, load_config, run, run_async
    from arbiter.errors import ArbiterError, InputError, RunError
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module("arbiter.errors" if name.endswith("Error") else "arbiter.api"), name)

    def __dir__() -> list[str]:
        return [*__all__, *(name for name in globals() if name.startswith("__"))]
