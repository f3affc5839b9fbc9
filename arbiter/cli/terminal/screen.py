"""What the person sees. It scrolls, so that it reads the same in a terminal, a pipe and a screen reader."""

import trio
from rich.console import Console

from arbiter.cli.terminal.drawing import board_lines, clock_line, move_text
from arbiter.cli.terminal.seat import View
from arbiter.protocol.text import one_line
from arbiter.rules.outcome import side_name

_TICK_S = 0.1
_PROMPT = "> "
_SAVE_CURSOR, _RESTORE_CURSOR, _UP, _CLEAR_LINE, _CLEAR_BELOW = "\x1b7", "\x1b8", "\x1b[A", "\r\x1b[K", "\r\x1b[J"


class Screen:
    """In a terminal the clocks tick, on the line above the prompt."""

    def __init__(self, *, typed: bool) -> None:
        self._console = console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
        self._live = typed and console.is_terminal and not console.is_dumb_terminal and not console.legacy_windows
        self._view = View("idle")
        self._clocks: str | None = None  # As they stand above the prompt; None while there is no prompt.

    def say(self, text: str) -> None:
        self._drop_prompt()
        self._console.print(one_line(text))

    def show(self, view: View) -> None:
        """Whatever is new."""
        before, self._view = self._view, view
        is_new = view.game != before.game
        if view.game and is_new:
            self.say(f"You play {side_name(view.side)} against {view.names[not view.side]}.")
        if view.game and (is_new or view.fen != before.fen):
            self.draw()
        for text in _news(View("idle") if is_new else before, view):
            self.say(text)

    def draw(self) -> None:
        view, console = self._view, self._console
        if not view.game:
            return
        self.say("")
        if view.last_move or view.unconfirmed:
            self.say(move_text(view))
        colours = console.color_system in ("256", "truecolor") and not console.no_color
        for line in board_lines(view, colours=colours, figures=console.encoding.startswith("utf")):
            console.print(line)
        if not self._live:
            console.print(self._clock_line())

    def prompt(self) -> None:
        if self._live and self._clocks is None:
            self._clocks = self._clock_line()
            self._write(f"{self._clocks}\n{_PROMPT}")

    def entered(self) -> None:
        """The person's Enter has moved the cursor on."""
        self._clocks = None

    def close(self) -> None:
        self._drop_prompt()

    async def tick(self) -> None:
        while self._live:
            await trio.sleep(_TICK_S)
            if self._clocks is not None and (clocks := self._clock_line()) != self._clocks:
                self._clocks = clocks
                self._write(f"{_SAVE_CURSOR}{_UP}{_CLEAR_LINE}{clocks}{_RESTORE_CURSOR}")

    def _clock_line(self) -> str:
        line = clock_line(self._view, trio.current_time()) if self._view.game else ""
        return line[: self._console.width - 1] if self._live else line

    def _drop_prompt(self) -> None:
        if self._clocks is not None:
            self._clocks = None
            self._write(_UP + _CLEAR_BELOW)

    def _write(self, text: str) -> None:
        self._console.file.write(text)
        self._console.file.flush()


def _news(before: View, view: View) -> list[str]:
    if view.verdict is not None:
        return [f"Game over: {view.verdict}"] if before.verdict is None else []
    news = []
    if view.phase == "waiting" and (before.phase, before.ready) != ("waiting", view.ready):
        news.append("Waiting for your opponent." if view.ready else "Type `ready` to begin.")
    if view.phase == "playing" and before.phase == "waiting":
        news.append("The game has begun.")
    if view.unconfirmed is not None and view.unconfirmed != before.unconfirmed:
        news.append("Your clock still runs. Type `done` to confirm the move, or `undo`.")
    if view.offer_held and not before.offer_held:
        news.append("Your offer will be made with your move.")
    if view.offer_by is not None and (view.offer_by, view.plies) != (before.offer_by, before.plies):
        own = view.offer_by == view.side
        news.append("You have offered a draw." if own else "Your opponent offers a draw: `accept` or `decline`.")
    elif view.offer_by is None and before.offer_by is not None:
        news.append("The draw is declined.")
    if view.opponent_away != before.opponent_away:
        news.append("Your opponent has lost the connection." if view.opponent_away else "Your opponent is back.")
    return news
