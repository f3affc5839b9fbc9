"""An engine with a known best setting, for games of one move each.

    tunable_engine.py uci|xboard COUNT [LOG]

Its spin options P0 to P<COUNT - 1> go from 0 to 1000, and P0 and P1 are best at 700 and 300. `Scale` is a string that
holds a float. The further P0 and P1 are from their best, the likelier the engine is to report a lost position, on which
the game is adjudicated. The luck in that follows from the options and the position, so the engine is deterministic.
LOG gets a line for each start, and one with the position and the options for each move.
"""

import json
import sys
from hashlib import blake2b

import chess

protocol, count = sys.argv[1], int(sys.argv[2])
spins = [f"P{index}" for index in range(count)]
options = dict.fromkeys(spins, "500") | {"Scale": "2.5"}
board = chess.Board()


def note(entry):
    if sys.argv[3:]:
        with open(sys.argv[3], "a", encoding="utf-8") as file:
            file.write(json.dumps(entry) + "\n")


def search():
    note({"fen": board.fen(), "options": options})
    distance = abs(int(options["P0"]) - 700) + abs(int(options["P1"]) - 300)
    luck = int.from_bytes(blake2b(f"{options['P0']} {options['P1']} {board.fen()}".encode()).digest()[:4]) % 1300
    return min(move.uci() for move in board.legal_moves), -900 if luck < distance else 0


def uci(word, rest):
    if word == "uci":
        declared = [f"option name {name} type spin default 500 min 0 max 1000" for name in spins]
        others = ["Scale type string default 2.5", "Book type string default my.bin", "Fast type check default true"]
        return ["id name Tunable", *declared, *(f"option name {each}" for each in others), "uciok"]
    if word == "setoption":
        _, name, _, options[name] = rest.split()
    elif word == "position":
        board.reset()
        for move in rest.split()[2:]:
            board.push_uci(move)
    elif word == "go":
        move, score = search()
        return [f"info depth 1 score cp {score}", f"bestmove {move}"]
    return ["readyok"] if word == "isready" else []


def xboard(word, rest):
    if word == "protover":
        declared = [f'feature option="{name} -spin 500 0 1000"' for name in spins]
        return ["feature done=0", *declared, 'feature option="Scale -string 2.5" ping=1 usermove=1 done=1']
    if word == "option":
        name, options[name] = rest.split("=")
    elif word == "new":
        board.reset()
    elif word == "usermove":
        board.push_uci(rest)
    elif word == "go":
        move, score = search()
        return [f"1 {score} 0 1 {move}", f"move {move}"]
    return [f"pong {rest}"] if word == "ping" else []


note("start")
for line in sys.stdin:
    word, _, rest = line.strip().partition(" ")
    if word == "quit":
        break
    if answers := {"uci": uci, "xboard": xboard}[protocol](word, rest):
        print("\n".join(answers), flush=True)
