"""Games of Stockfish against itself, recorded for parrot.c."""

import random
import struct
import subprocess
import sys
from pathlib import Path

import chess

OPENINGS = 50
OPENING_PLIES = 8
_NODES = 3000


def prepare(folder, stockfish):
    """Build the parrot, and write its recording and `openings.pgn`."""
    subprocess.run(["cc", "-O2", "-o", folder / "parrot", Path(__file__).with_name("parrot.c")], check=True)
    chance, records, openings = random.Random(1), [], []
    with subprocess.Popen([stockfish], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as engine:
        for _ in range(OPENINGS):
            board = chess.Board()
            engine.stdin.write("ucinewgame\n")
            while not (board.is_game_over() or board.is_repetition() or board.is_fifty_moves()):
                position = " ".join(["position startpos moves", *map(chess.Move.uci, board.move_stack)])
                lines = _search(engine, position)
                if board.ply() >= OPENING_PLIES:
                    records.append(_record(position, lines))
                if board.ply() < 3:
                    board.push(chance.choice(list(board.legal_moves)))
                else:
                    board.push_uci(lines[-1].split()[1])
            moves = chess.Board().variation_san(board.move_stack[:OPENING_PLIES])
            openings.append(f'[Event "?"]\n[Result "*"]\n\n{moves} *\n\n')
    (folder / "searches").write_bytes(b"".join(records))
    (folder / "replied").write_bytes(bytes(8 * (len(records) + 1)))
    (folder / "openings.pgn").write_text("".join(openings), encoding="ascii")


def _search(engine, position):
    engine.stdin.write(f"{position}\ngo nodes {_NODES}\n")
    lines = []
    while not lines or not lines[-1].startswith("bestmove"):
        line = engine.stdout.readline()
        if line.startswith(("info depth", "bestmove")) and "bound" not in line:
            lines.append(line)
    return lines


def _record(position, lines):
    key = 0
    for byte in position.encode():
        key = (key * 1099511628211 + byte) % 2**64
    text = "".join(lines).encode()
    return struct.pack("QII", key, len(text), len("".join(lines[:-2]))) + text + bytes(-len(text) % 8)


if __name__ == "__main__":
    prepare(Path(sys.argv[1]), sys.argv[2])
