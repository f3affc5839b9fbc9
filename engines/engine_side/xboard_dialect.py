"""Which GUI is speaking XBoard, where that decides whether the person sees a message.

No GUI names itself, but the features that it accepts tell. Of Cute Chess, PyChess and XBoard, only XBoard (with
WinBoard) accepts `sigterm`, and only PyChess accepts `sigint` and rejects `sigterm`. GNOME Chess and Knights
ask for no features, and unlike others they play without sending `new`. Of these two, only GNOME Chess sends `random`.
"""

import re
import textwrap

_BOX_COLUMNS = 70
# XBoard looks for these anywhere in a line, and takes them for a claim or for an engine that did not start.
_TRIGGERS = re.compile(
    r"not found|No such file|No remote|Permission denied|unknown host|can't alloc"
    r"|llegal move|offer(?=.*draw)"
)
# Knights takes a line with a square or "move" for a move, and one with "wins" for a win by Black.
_KNIGHTS_TRIGGERS = re.compile(r"[a-h][1-8]|move|wins|offer")


class Dialect:
    def __init__(self) -> None:
        self._answers: dict[str, bool] = {}
        self._sent_random = self._sent_new_or_protover = False
        self.faces_engine = False  # The GUI has sent `computer` in this game.

    def note(self, feature: str, *, accepted: bool) -> None:
        if feature in ("sigint", "sigterm"):
            self._answers[feature] = accepted

    def note_command(self, word: str) -> None:
        self._sent_random |= word == "random"
        self._sent_new_or_protover |= word in ("new", "protover")

    @property
    def is_gnome_chess(self) -> bool:
        """GNOME Chess shows no message, and ignores a win or a loss. It heeds `resign` and `Illegal move:`."""
        return self._sent_random and not self._sent_new_or_protover

    @property
    def is_knights(self) -> bool:
        return not self._sent_random and not self._sent_new_or_protover

    @property
    def is_xboard(self) -> bool:
        return self._answers.get("sigterm", False)

    @property
    def is_pychess(self) -> bool:
        """PyChess ignores `telluser`, `Illegal move` and results. It heeds `tellusererror` and `resign`."""
        return self._answers == {"sigint": True, "sigterm": False}

    def reason(self, text: str) -> str:
        """Return a result's reason, with capitals for the words that the GUI would act on."""
        if not self.is_knights:
            return text
        return _KNIGHTS_TRIGGERS.sub(lambda found: found[0].upper(), text).replace("...", ".")

    def message(self, text: str) -> str:
        """Return a message in a form that the GUI shows, and does not act on."""
        return self._fit_to_box(self.reason(_TRIGGERS.sub(lambda found: found[0].upper(), text)))

    def _fit_to_box(self, text: str) -> str:
        """Break a long message into lines for XBoard, whose message box is as wide as its longest line."""
        if not self.is_xboard or len(text) <= _BOX_COLUMNS:
            return text
        lines = textwrap.wrap(text, _BOX_COLUMNS, break_long_words=False, break_on_hyphens=False)
        # Two backslashes at the start make XBoard read escape sequences in the rest.
        return "\\\\" + "\\n".join(line.replace("\\", "\\\\") for line in lines)
