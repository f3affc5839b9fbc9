"""Has PyChess, eboard and XBoard play each other over ICS: python -m tests.server.ics.try_guis FOLDER [SCENE ...]

It needs those programs, Xvfb, openbox, xdotool and ImageMagick. The server's side of each game is checked here. What
each GUI made of it is in the screenshots that are left in FOLDER. The places of the clicks are those of Debian 12's
PyChess 1.0.3 and eboard 1.1.3.
"""

import sys
from contextlib import ExitStack
from pathlib import Path

from tests.support.ics import Club
from tests.support.ics_guis import Eboard, Games, PyChess, XBoard


def scenes(games, pychess, eboard, xboard):
    def watched_mate(white, black, watcher):
        games.begin(white, black)
        games.play("e2e4 e7e5")
        watcher.observe(white.name)
        games.settle(1)
        games.play("f1c4 b8c6 d1h5 g8f6 h5f7")
        games.ends("mate", f"{black.name} checkmated}} 1-0")

    def game(white, black, play, control="5 0"):
        games.begin(white, black, control)
        play()

    return {
        "pychess-mates": lambda: watched_mate(pychess, xboard, eboard),
        "eboard-mates": lambda: watched_mate(eboard, xboard, pychess),
        "pychess-declines": lambda: game(eboard, pychess, games.offers),
        "eboard-declines": lambda: game(pychess, eboard, games.offers),
        "repetition": lambda: game(pychess, eboard, games.repetition),
        "flag": lambda: game(eboard, pychess, games.flag, "0 1"),
        "eboard-returns": lambda: game(eboard, pychess, lambda: games.reconnection(eboard)),
        "pychess-returns": lambda: game(xboard, pychess, lambda: games.reconnection(pychess)),
    }


def main(folder, wanted):
    folder.mkdir(parents=True)
    with Club(folder) as club, ExitStack() as stack:
        kinds = {"Pia": PyChess, "Eve": Eboard, "Xavier": XBoard}
        guis = [stack.enter_context(kind(club, name, folder / name)) for name, kind in kinds.items()]
        for gui in guis:
            gui.open()

        def photograph(step):
            for gui in guis:
                gui.photograph(folder / f"{scene}-{step}-{gui.name}.png")

        for scene, play in scenes(Games(club, photograph, patience=3), *guis).items():
            if scene in wanted or not wanted:
                try:
                    play()
                except AssertionError:
                    photograph("failed")
                    raise
                print(scene, "went as it should", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), sys.argv[2:])
