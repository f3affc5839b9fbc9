"""What the person sees. It scrolls, so that it reads the same in a terminal, a pipe and a screen reader."""

import trio
from rich.console import Console

from arbiter.cli.terminal.drawing import board_lines, clock_line, in_variant, last_move, move_text
from arbiter.cli.terminal.seat import is_same_game
from arbiter.protocol.text import one_line
from arbiter.server.events.views import GameView
from arbiter.server.seats.view import WAITS_FOR_SLOT, SeatView

_FAILURES = {
    "engine-start": "The engine did not start. The server's admin finds the cause in its log.",
    "engine-variant": "The engine cannot play this variant. Choose another opponent or variant.",
    "broken-off": "The game was broken off. The server's admin finds the cause in its log.",
}
_TICK_S = 0.1
_PROMPT = "> "
_SAVE_CURSOR, _RESTORE_CURSOR, _UP, _CLEAR_LINE, _CLEAR_BELOW = "\x1b7", "\x1b8", "\x1b[A", "\r\x1b[K", "\r\x1b[J"


class Screen:
    """Prints the board and the news. In a terminal, the clocks tick on the line above the prompt."""

    def __init__(self, *, typed: bool) -> None:
        self._console = console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
        self._live = typed and console.is_terminal and not console.is_dumb_terminal and not console.legacy_windows
        self._view, self._seen_s = SeatView(phase="idle"), 0.0
        self._clocks: str | None = None  # The line above the prompt, or None while there is no prompt.

    def say(self, text: str) -> None:
        self.drop_prompt()
        self._console.print(one_line(text))

    def show(self, view: SeatView, seen_s: float) -> None:
        """Print whatever is new in a view, whose clocks were read at `seen_s`."""
        before, self._view, self._seen_s = self._view, view, seen_s
        if view.failure is not None and before.failure is None:
            self.say(_FAILURES[view.failure])
        if (game := view.game) is None:
            return
        if before.game is None or not is_same_game(before.game, game):
            before = SeatView(phase="idle")
            color, opponent = ("White", game.black) if view.color == "white" else ("Black", game.white)
            self.say(f"You play {color} against {opponent}{in_variant(game.variant)}.")
        if view.fen != before.fen:
            self.draw()
        for text in _news(before, view):
            self.say(text)

    def draw(self) -> None:
        if self._view.game:
            self._draw_board(self._view)
            if not self._live:
                self._console.print(self._clock_line())

    def show_watched(self, game: GameView) -> None:
        view = SeatView(phase="playing", color="white", game=game)
        self._draw_board(view)
        self._console.print(clock_line(view, 0))
        if game.outcome is not None:
            self.say(f"{game.white} against {game.black}: {game.outcome}")

    def _draw_board(self, view: SeatView) -> None:
        console = self._console
        self.say("")
        if move := last_move(view):
            self.say(move_text(move))
        colours = console.color_system in ("256", "truecolor") and not console.no_color
        for line in board_lines(view, colours=colours, figures=console.encoding.startswith("utf")):
            console.print(line)

    def prompt(self) -> None:
        if self._live and self._clocks is None:
            self._clocks = self._clock_line()
            self._write(f"{self._clocks}\n{_PROMPT}")

    def entered(self) -> None:
        """Note that the person has pressed Enter, which moved the cursor off the prompt."""
        self._clocks = None

    async def tick(self) -> None:
        while self._live:
            await trio.sleep(_TICK_S)
            if self._clocks is not None and (clocks := self._clock_line()) != self._clocks:
                self._clocks = clocks
                self._write(f"{_SAVE_CURSOR}{_UP}{_CLEAR_LINE}{clocks}{_RESTORE_CURSOR}")

    def _clock_line(self) -> str:
        line = clock_line(self._view, trio.current_time() - self._seen_s)
        return line[: self._console.width - 1] if self._live else line

    def drop_prompt(self) -> None:
        if self._clocks is not None:
            self._clocks = None
            self._write(_UP + _CLEAR_BELOW)

    def _write(self, text: str) -> None:
        self._console.file.write(text)
        self._console.file.flush()


def _news(before: SeatView, view: SeatView) -> list[str]:
    """Say what has changed between two views of one game, apart from the board."""
    if view.outcome is not None:
        return [f"Game over: {view.outcome}"] if before.outcome is None else []
    news = []
    if view.phase == "waiting" and (before.phase, before.ready) != ("waiting", view.ready):
        news.append("Waiting for your opponent." if view.ready else "Type `ready` to begin.")
    if view.waits_for_slot and not before.waits_for_slot:
        news.append(WAITS_FOR_SLOT)
    if view.phase == "playing" and before.phase == "waiting":
        news.append("The game has begun.")
    if view.provisional is not None and view.provisional != before.provisional:
        news.append("Your clock still runs. Type `done` to confirm the move, or `undo`.")
    if view.offer_held and not before.offer_held:
        news.append("Your offer will be made with your move.")
    if view.offer is not None and (view.offer != before.offer or _ply(view) != _ply(before)):
        own = view.offer == view.color
        news.append("You have offered a draw." if own else "Your opponent offers a draw: `accept` or `decline`.")
    elif view.offer is None and before.offer is not None:
        news.append("The draw is declined.")
    if view.opponent_away != before.opponent_away:
        news.append("Your opponent has lost the connection." if view.opponent_away else "Your opponent is back.")
    return news


def _ply(view: SeatView) -> int:
    return 0 if view.game is None else view.game.ply
