"""How much the mating analysis decides, and what it costs in CPU time. Exits with 1 if a verdict is wrong.

python tests/benchmarks/unwinnable.py --labelled FILE --unlabelled FILE --games FILE.pgn
"""

import argparse
import statistics
import sys
from collections import Counter
from pathlib import Path
from time import process_time

import chess
import chess.pgn

from arbiter.rules.dead_position.geometry import flood_fill
from arbiter.rules.dead_position.prefilter import may_be_dead
from arbiter.rules.dead_position.verdict import DEFAULT_NODES, Answer, decide, is_dead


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
            proved += (proof := is_dead(board))
            caught += board.is_game_over() or (proof and may_be_dead(board, len(board.move_stack)))
        elif timed(live_seconds, is_dead, board):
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
    with path.open(encoding="utf-8") as stream:
        played = [
            (game.board(), list(game.mainline_moves())) for game in iter(lambda: chess.pgn.read_game(stream), None)
        ]

    def replay(watched):
        flood_fill.cache_clear()  # Or a later round would find this one's positions remembered.
        searches = 0
        for start, moves in played:
            board = start.copy()
            for move in moves[:-1]:  # The last position is the referee's to judge, if it is mate or stalemate.
                board.push(move)
                if watched and may_be_dead(board, len(board.move_stack)):
                    searches += 1
                    is_dead(board)
        return searches

    bare, watched = [], []
    for _ in range(30):
        timed(bare, replay, False)
        searches = timed(watched, replay, True)
    plies = sum(len(moves[:-1]) for _, moves in played)
    cost_us = (min(watched) - min(bare)) / plies * 1e6
    print(f"after each move: {cost_us:.2f} microseconds a ply, {searches} searches in {plies} plies")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labelled", type=Path, help="lines of two characters and a FEN")
    parser.add_argument("--unlabelled", type=Path, help="one FEN a line")
    parser.add_argument("--games", type=Path, help="a PGN file, for the cost after each move")
    parser.add_argument("--nodes", type=int, default=DEFAULT_NODES)
    parser.add_argument("--every", type=int, default=1, help="take every Nth position")
    arguments = parser.parse_args()
    wrong = 0
    for path, measure in ((arguments.labelled, labelled), (arguments.unlabelled, unlabelled)):
        if path:
            wrong += measure(path.read_text(encoding="utf-8").splitlines()[:: arguments.every], arguments.nodes)
    if arguments.games:
        games(arguments.games)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
