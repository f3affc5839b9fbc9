"""How much the mating analysis decides, and what it costs in CPU time. Exits with 1 if a verdict is wrong.

python tests/benchmarks/unwinnable.py --labelled FILE --unlabelled FILE --games FILE.pgn

With ARBITER_NO_EXTENSION=1 it measures the reference board.
"""

import argparse
import statistics
import sys
from collections import Counter
from pathlib import Path
from time import process_time

import chess
import chess.pgn

from arbiter.rules.boards.choice import board_in_use
from arbiter.rules.dead_position.geometry import flood_fill
from arbiter.rules.dead_position.prefilter import may_be_dead
from arbiter.rules.dead_position.verdict import DEFAULT_NODES, Answer, decide, is_dead
from arbiter.rules.variant import CHESS960, STANDARD


def share(count, total):
    return f"{count} of {total} ({count / max(total, 1):.1%})"


def spread(seconds):
    if not seconds:
        return "none"
    figures = statistics.median(seconds), statistics.mean(seconds), max(seconds)
    return "median {:.1f} ms, mean {:.1f} ms, most {:.0f} ms".format(*(1000 * figure for figure in figures))


def timed(seconds, function, *arguments):
    start = process_time()
    result = function(*arguments)
    seconds.append(process_time() - start)
    return result


def replays(board, verdict, color):
    board = board.copy()
    for move in verdict.line:
        board.push_uci(move.uci())
    return board.is_checkmate() and board.turn != color


def as_in_a_game(board):
    return (CHESS960 if board.chess960 else STANDARD).board(board.fen()).bitboards


def labelled(lines, nodes):
    asked, decided, seconds, wrong = Counter(), Counter(), [], 0
    dead, caught, proved, live_seconds = 0, 0, 0, []
    for line in lines:
        board = chess.Board(line[3:])
        for color, letter in zip((chess.WHITE, chess.BLACK), line[:2], strict=True):
            expected = Answer.CANNOT if letter == "-" else Answer.CAN
            verdict = timed(seconds, decide, board, color, nodes)
            asked[expected] += 1
            if verdict.answer is expected and (expected is Answer.CANNOT or replays(board, verdict, color)):
                decided[expected] += 1
            elif verdict.answer is not Answer.UNDECIDED:
                wrong += 1
                print("WRONG:", line)
        if line.startswith("--"):
            dead += 1
            proved += (proof := is_dead(as_in_a_game(board)))
            caught += board.is_game_over() or (proof and may_be_dead(as_in_a_game(board), 0))
        elif timed(live_seconds, is_dead, as_in_a_game(board)):
            wrong += 1
            print("WRONGLY DEAD:", line)
    print("wrong verdicts:", wrong)
    for answer in (Answer.CANNOT, Answer.CAN):
        print(f"{answer} proved:", share(decided[answer], asked[answer]))
    print("time a side:", spread(seconds))
    print("dead positions proved on the small budget:", share(proved, dead))
    print("dead positions that end a game at once:", share(caught, dead))
    print("small-budget search of a live position:", spread(live_seconds))
    return wrong


def unlabelled(lines, nodes):
    answers, seconds, wrong = Counter(), [], 0
    for board in map(chess.Board, lines):
        verdict = timed(seconds, decide, board, not board.turn, nodes)
        answers[verdict.answer] += 1
        wrong += verdict.answer is Answer.CAN and not replays(board, verdict, not board.turn)
    print("decided for the side that has just moved:", share(len(lines) - answers[Answer.UNDECIDED], len(lines)))
    print(f"of those, cannot: {answers[Answer.CANNOT]}; lines that do not replay: {wrong}")
    print("time a position:", spread(seconds))
    return wrong


def games(path):
    plies = []
    with path.open(encoding="utf-8") as stream:
        for game in iter(lambda: chess.pgn.read_game(stream), None):
            board = game.board()
            # The last position is the referee's to judge, if it is mate or stalemate.
            for move in list(game.mainline_moves())[:-1]:
                board.push(move)
                plies.append((as_in_a_game(board), len(board.move_stack)))

    def watch():
        flood_fill.cache_clear()  # Or a later round would find this one's positions remembered.
        return len([is_dead(board) for board, ply in plies if may_be_dead(board, ply)])

    seconds = []
    for _ in range(30):
        searches = timed(seconds, watch)
    cost_us = min(seconds) / len(plies) * 1e6
    print(f"after each move: {cost_us:.2f} microseconds a ply, {searches} searches in {len(plies)} plies")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labelled", type=Path, help="lines of two characters and a FEN")
    parser.add_argument("--unlabelled", type=Path, help="one FEN a line")
    parser.add_argument("--games", type=Path, help="a PGN file, for the cost after each move")
    parser.add_argument("--nodes", type=int, default=DEFAULT_NODES)
    parser.add_argument("--every", type=int, default=1, help="take every Nth position")
    arguments = parser.parse_args()
    print("board:", board_in_use())
    wrong = 0
    for path, measure in ((arguments.labelled, labelled), (arguments.unlabelled, unlabelled)):
        if path:
            wrong += measure(path.read_text(encoding="utf-8").splitlines()[:: arguments.every], arguments.nodes)
    if arguments.games:
        games(arguments.games)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
