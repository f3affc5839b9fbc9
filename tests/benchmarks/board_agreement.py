"""Compare the board in use with python-chess at every ply of seeded games: legality, SAN, FEN, repetition and endings.

python -m tests.benchmarks.board_agreement --plies 2000000
"""

import argparse
import itertools

from arbiter.rules.boards.choice import board_in_use
from tests.support.boards import play_and_compare


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--plies", type=int, default=2_000_000)
    parser.add_argument("--seed", type=int, default=1000, help="the first game's seed")
    arguments, plies = parser.parse_args(), 0
    print(f"board: {board_in_use()}")
    for games, seed in enumerate(itertools.count(arguments.seed), 1):
        try:
            plies += play_and_compare(seed, most_plies=200, thorough_share=0.05)
        except AssertionError as error:
            error.add_note(f"The game's seed is {seed}.")
            raise
        if games % 500 == 0 or plies >= arguments.plies:
            print(f"{plies:,} plies of {games:,} games agree", flush=True)
        if plies >= arguments.plies:
            return


if __name__ == "__main__":
    main()
