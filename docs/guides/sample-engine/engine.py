#!/usr/bin/env python3
"""A UCI engine that looks one move ahead, for trying the guide to testing a patch."""

import random
import sys

import chess

# The share of a piece's value, in percent, that counts against moving it to an attacked square.
CAUTION = 0
VALUES = {None: 0, chess.PAWN: 100, chess.KNIGHT: 300, chess.BISHOP: 300, chess.ROOK: 500, chess.QUEEN: 900}


def value(piece: chess.PieceType | None) -> int:
    return VALUES.get(piece, 0)


def gain(board: chess.Board, move: chess.Move, caution: int) -> int:
    won = value(board.piece_type_at(move.to_square)) + value(move.promotion)
    attacked = board.is_attacked_by(not board.turn, move.to_square)
    risked = value(board.piece_type_at(move.from_square)) if attacked else 0
    return won - risked * caution // 100


def search(board: chess.Board, caution: int) -> str:
    moves = list(board.legal_moves)
    # Equal moves are chosen by lot. The position is the seed, so a game can be repeated.
    random.Random(board.fen()).shuffle(moves)
    best = max(moves, key=lambda move: gain(board, move, caution))
    lead = sum(value(p.piece_type) * (1 if p.color == board.turn else -1) for p in board.piece_map().values())
    return f"info depth 1 nodes {len(moves)} score cp {lead + gain(board, best, caution)} pv {best}\nbestmove {best}"


def read_position(text: str) -> chess.Board:
    start, _, moves = text.partition("moves")
    board = chess.Board() if "startpos" in start else chess.Board(start.removeprefix("fen").strip())
    for move in moves.split():
        board.push(chess.Move.from_uci(move))
    return board


def main() -> None:
    board, caution = chess.Board(), CAUTION
    for line in sys.stdin:
        match line.split():
            case ["uci"]:
                option = f"option name Caution type spin default {CAUTION} min 0 max 200"
                print(f"id name Sample\nid author Chess Arbiter\n{option}\nuciok", flush=True)
            case ["isready"]:
                print("readyok", flush=True)
            case ["setoption", "name", "Caution", "value", number]:
                caution = int(number)
            case ["position", *words]:
                board = read_position(" ".join(words))
            case ["go", *_]:
                print(search(board, caution), flush=True)
            case ["quit"]:
                return


if __name__ == "__main__":
    main()
