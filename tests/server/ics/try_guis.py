"""Has real GUIs play over ICS: python -m tests.server.ics.try_guis FOLDER [SCENE ...]

PyChess, eboard and XBoard play each other, and each plays a person on the web page. A SCENE is the start of the names
that are wanted, such as `page-eboard`.

It needs those programs, Chromium, Xvfb, openbox, xdotool and ImageMagick. The server's side of each game is checked
here. What each GUI made of it is in the screenshots that are left in FOLDER. The places of the clicks are those of
Debian 12's PyChess 1.0.3 and eboard 1.1.3.
"""

import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from tests.support.browser import chromium
from tests.support.ics import Club
from tests.support.ics_guis import Eboard, Games, PyChess, XBoard
from tests.support.ics_page import PagePlayer, Typist

GUIS = {"pychess": PyChess, "eboard": Eboard, "xboard": XBoard}


def watched_mate(games, white, black, watcher):
    begin(games, white, black)
    games.play("e2e4 e7e5")
    watcher.observe(white.name)
    games.settle(1)
    games.play("f1c4 b8c6 d1h5 g8f6 h5f7")
    games.ends("mate", f"{black.name} checkmated}} 1-0")


def mate(games, white, black):
    begin(games, white, black)
    games.mate()


def offers(games, white, black):
    begin(games, white, black)
    games.offers()


def repetition(games, white, black):
    begin(games, white, black)
    games.repetition()


def flag(games, white, black):
    begin(games, white, black, "0 1")
    games.flag()


def white_returns(games, white, black):
    begin(games, white, black)
    games.reconnection(white)


def black_returns(games, white, black):
    begin(games, white, black)
    games.reconnection(black)


def begin(games, white, black, control="5 0"):
    games.begin(white, black, control, challenger=black if isinstance(white, PagePlayer) else white)


# Each scene has what is played, and then White, Black and perhaps a watcher.
SCENES = {
    "pychess-mates": (watched_mate, "pychess", "xboard", "eboard"),
    "eboard-mates": (watched_mate, "eboard", "xboard", "pychess"),
    "pychess-declines": (offers, "eboard", "pychess"),
    "eboard-declines": (offers, "pychess", "eboard"),
    "repetition": (repetition, "pychess", "eboard"),
    "flag": (flag, "eboard", "pychess"),
    "eboard-returns": (white_returns, "eboard", "pychess"),
    "pychess-returns": (black_returns, "xboard", "pychess"),
}
for kind in GUIS:
    SCENES |= {
        f"page-{kind}-mates": (mate, "page", kind),
        f"page-{kind}-declines": (offers, "page", kind),
        f"page-{kind}-accepts": (offers, kind, "page"),
        f"page-{kind}-repetition": (repetition, kind, "page"),
        f"page-{kind}-flag": (flag, kind, "page"),
        f"page-{kind}-returns": (white_returns, kind, "page"),
        f"page-{kind}-stays": (black_returns, kind, "page"),
        f"page-{kind}-watches": (watched_mate, "page", "typist", kind),
        f"page-{kind}-is-watched": (watched_mate, kind, "typist", "page"),
    }


def main(folder, wanted):
    folder.mkdir(parents=True)
    with Club(folder) as club, ExitStack() as stack:
        players = {"typist": Typist(club, "Typist")}

        def player(kind):
            """A program is started when a scene first needs it."""
            if kind not in players:
                name = kind.capitalize()
                if kind == "page":
                    players[kind] = PagePlayer(club, name, stack.enter_context(chromium()))
                else:
                    players[kind] = stack.enter_context(GUIS[kind](club, name, folder / name))
                players[kind].open()
            return players[kind]

        def photograph(scene, kinds, step):
            for kind in set(kinds) - {"typist"}:
                player(kind).photograph(folder / f"{scene}-{step}-{kind}.png")

        games = Games(club, patience=3)
        for scene, (play, *kinds) in SCENES.items():
            if not wanted or scene.startswith(tuple(wanted)):
                games.on_step, cast = partial(photograph, scene, kinds), [player(kind) for kind in kinds]
                try:
                    play(games, *cast)
                except Exception:
                    games.on_step("failed")
                    raise
                print(scene, "went as it should", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), sys.argv[2:])
