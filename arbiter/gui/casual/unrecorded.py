"""Hearing a search that enters no record: analysis, pondering, or play after the record has ended."""

from collections.abc import Callable

from arbiter.engines.engine import Listener
from arbiter.engines.search import Search
from arbiter.protocol.search import Info


class UnrecordedSearch(Listener):
    """`on_end` gets the move, or None if the engine has exited. `on_decline` means that it will not move."""

    wants_thinking = True

    def __init__(
        self,
        on_info: Callable[[Info], None],
        on_end: Callable[[str | None], None],
        on_decline: Callable[[], None] = lambda: None,
    ) -> None:
        self._on_info, self._on_end, self._on_decline = on_info, on_end, on_decline
        self._answered = False

    def thinking(self, info: Info) -> None:
        self._on_info(info)

    def moved(self, token: str, search: Search, read_ns: int) -> None:
        self._answered = True
        self._on_end(token)

    def lost(self, cause: str) -> None:
        self._on_end(None)

    def resigned(self, read_ns: int) -> None:
        if not self._answered:
            self._answered = True
            self._on_decline()

    def claimed(self, result: str, reason: str, read_ns: int) -> None:
        self.resigned(read_ns)
