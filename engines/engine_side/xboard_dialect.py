"""Which GUI is speaking XBoard, where that decides whether the person sees a message.

No GUI names itself, but the features that it accepts tell. Of Cute Chess, PyChess and XBoard, only XBoard (with
WinBoard) accepts `sigterm`, and only PyChess accepts `sigint` and rejects `sigterm`.
"""

import textwrap

_BOX_COLUMNS = 70


class Dialect:
    def __init__(self) -> None:
        self._answers: dict[str, bool] = {}
        self.faces_engine = False  # The GUI has sent `computer` in this game.

    def note(self, feature: str, *, accepted: bool) -> None:
        if feature in ("sigint", "sigterm"):
            self._answers[feature] = accepted

    @property
    def is_xboard(self) -> bool:
        return self._answers.get("sigterm", False)

    @property
    def is_pychess(self) -> bool:
        """PyChess ignores `telluser`, `Illegal move` and results. It heeds `tellusererror` and `resign`."""
        return self._answers == {"sigint": True, "sigterm": False}

    def fit_to_box(self, text: str) -> str:
        """Break a long message into lines for XBoard, whose message box is as wide as its longest line."""
        if not self.is_xboard or len(text) <= _BOX_COLUMNS:
            return text
        lines = textwrap.wrap(text, _BOX_COLUMNS, break_long_words=False, break_on_hyphens=False)
        # Two backslashes at the start make XBoard read escape sequences in the rest.
        return "\\\\" + "\\n".join(line.replace("\\", "\\\\") for line in lines)
