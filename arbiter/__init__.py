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
    from arbiter.api import load_config, run, run_async
    from arbiter.config.tables.model import Config
    from arbiter.errors import ArbiterError, InputError, RunError
    from arbiter.testing.match import RunResult
    from arbiter.tournament.finding import Finding
    from arbiter.tournament.report import Report
else:
    _HOMES = {
        "ArbiterError": "errors",
        "Config": "config.tables.model",
        "Finding": "tournament.finding",
        "InputError": "errors",
        "Report": "tournament.report",
        "RunError": "errors",
        "RunResult": "testing.match",
        "load_config": "api",
        "run": "api",
        "run_async": "api",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, *(name for name in globals() if name.startswith("__"))]
