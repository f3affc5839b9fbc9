"""A small engine that keeps its protocol, but for one fault: faulty_engine.py uci|xboard FAULT."""

import os
import sys
import time

import chess

protocol, fault = sys.argv[1:]
board, searching, forced = chess.Board(), False, False


def say(*lines):
    print(*lines, sep="\n", flush=True)


def choose():
    move = min(board.legal_moves, key=lambda move: (not board.is_castling(move), move.uci()))
    text = board.uci(move, chess960=fault == "king-takes-rook" or (board.chess960 and fault != "no-960-castling"))
    return move, {"no-promotion-letter": text[:4], "illegal": "a1a1"}.get(fault, text)


def best_move():
    _, text = choose()
    say(f"info depth 1 score cp 0 pv {text}{' a1a1' * (fault == 'bad-pv')}")
    say(*[f"bestmove {text}{' ponder a1a1' * (fault == 'bad-ponder')}"] * (1 + (fault == "two-moves")))


def set_position(words):
    head, _, moves = " ".join(words).partition(" moves ")
    board.set_fen(head[4:] if head.startswith("fen") and fault != "no-fen" else chess.STARTING_FEN)
    for token in moves.split():
        move = chess.Move.from_uci(token)
        board.ep_square = None if fault == "no-en-passant" else board.ep_square
        board.push(move)


def uci(word, words):
    global searching
    if word == "uci":
        say("id name Faulty" * (fault != "no-name"), "id author Tests", "option name Ponder type check default false")
        say("option name UCI_Chess960 type check default false")
        say(
            {"bad-spin": "option name Hash type spin default 0 min 1 max 8", "bad-type": "option name A type int"}.get(
                fault, ""
            )
        )
        say("uciok" * (fault != "no-uciok"))
    elif word == "isready":
        say("readyok")
    elif word == "setoption":
        board.chess960 = words[-1] == "true" if words[1] == "UCI_Chess960" else board.chess960
    elif word == "position":
        set_position(words)
    elif word == "go":
        if fault == "crash-on-depth" and "depth" in words:
            sys.exit("the depth broke me")
        if fault == "flood":
            say(*["info string " + "x" * 200] * 20_000)
        if fault == "slow" and "movetime" in words:
            time.sleep(0.75)
        searching = words[0] in ("infinite", "ponder") and fault != "impatient"
        if not searching:
            best_move()
    elif word in ("stop", "ponderhit") and (searching or fault == "idle-move") and fault != f"no-{word}":
        searching = False
        best_move()


def xboard(word, words):
    global forced
    if word == "protover":
        say('feature variants="xiangqi"' * (fault == "no-chess"), "feature ping=1 setboard=1 usermove=1 done=1")
    elif word == "ping":
        say(*[f"pong {words[0]}"] * (1 + (fault == "two-pongs")))
    elif word == "new":
        board.reset()
        forced = False
    elif word == "force":
        forced = fault != "no-force"
    elif word == "setboard":
        board.set_fen(" ".join(words))
    elif word in ("undo", "remove") and fault != "no-undo":
        for _ in range(1 + (word == "remove")):
            board.pop()
    elif word == "usermove" and chess.Move.from_uci(words[0]) not in board.legal_moves:
        say(f"Illegal move: {words[0]}" * (fault != "takes-anything"))
    elif word in ("usermove", "go"):
        if words:
            board.push_uci(words[0])
        if word == "go" or not forced:
            move, text = choose()
            board.push(move)
            say("1-0 {I win}" if fault == "false-claim" else f"move {text}")
    elif word == "nosuchcommand" and fault == "all-illegal":
        say(f"Illegal move: {word}")


for line in sys.stdin:
    first, *rest = line.split()
    if first == "quit" and fault != "no-quit":
        os._exit(7 if fault == "bad-status" else 0)
    (uci if protocol == "uci" else xboard)(first, rest)
if fault == "stays":
    time.sleep(60)
