"""An engine that plays the first legal move in a fixed order, and misbehaves as its arguments say.

    mock_engine.py uci|xboard|xboard1 [KEY=VALUE]...

log=FILE     append each line received          pids=FILE    append its process id, and its children's
think=S      sleep before each move             start=S      sleep before reading anything
do=DEED      misbehave at its move `at` (1)     once=FILE    only if FILE is missing, which is then made
say=TEXT     lines (split at |) before a move   after=TEXT   lines after a move; both from move `at` on
moves=A,B    play these first                   features=..  more XBoard features
child=1      start children that sleep          stubborn=1   ignore quit, the end of input and SIGTERM
prefix=TEXT  words before `bestmove`            banner=TEXT  lines (split at |) as it starts
pause=S      sleep between `say` and the move
babble=N     say random scores, with this seed
"""

import os
import random
import signal
import subprocess
import sys
import time

import chess

protocol = sys.argv[1]
settings = dict(argument.split("=", 1) for argument in sys.argv[2:])
out = sys.stdout.buffer
board = chess.Board()
made = 0


def say(*lines):
    out.write(b"".join(line.encode("latin-1") + (b"\r\n" if "crlf" in settings else b"\n") for line in lines))
    out.flush()


def note(key, text):
    if key in settings:
        with open(settings[key], "a", encoding="utf-8") as file:
            file.write(f"{text}\n")


def hang():
    time.sleep(120)
    os._exit(0)


def choose():
    planned = settings.get("moves", "").split(",")
    if made <= len(planned) and planned[made - 1]:
        return board.parse_uci(planned[made - 1])
    moves = sorted(board.legal_moves, key=chess.Move.uci)
    return moves[(board.ply() * 7) % len(moves)]


def babble():
    """Lines of each shape that runners read in different ways. They depend on nothing but the seed and position."""
    lots = random.Random(settings["babble"] + board.fen())
    for _ in range(lots.randrange(1, 4)):
        score = lots.choice(["cp 0", "cp 0", "cp 8", "cp -8", "cp 300", "cp -300", "cp -300", "mate 9", "mate -9"])
        depth, nodes = f"depth {lots.randrange(12)}", f"nodes {lots.randrange(1, 999)}"
        shapes = [f"{depth} score {score} {nodes}"] * 5 + [f"{depth} {nodes}", f"score {score}"]
        shapes += [f"{depth} score {score} lowerbound {nodes}", f"{depth} multipv 2 score {score}"]
        say(f"info {lots.choice(shapes)}")


def deed_due():
    if made != int(settings.get("at", 1)) or ("once" in settings and os.path.exists(settings["once"])):
        return None
    note("once", "")
    return settings.get("do")


def misbehave(deed):
    if deed == "crash":
        sys.stderr.write("out of cheese \x1b[31m\n")
        sys.stderr.flush()
        os._exit(7)
    if deed == "segfault":
        os.kill(os.getpid(), signal.SIGSEGV)
    if deed == "close-output":
        os.close(1)
    if deed in ("hang", "close-output"):
        hang()
    if deed == "close-input":
        os.close(0)
    if deed == "long-line":
        say("info string " + "x" * 20_000_000)
    if deed == "binary":
        say("\xff\xfe\x00\x80 info \xb7")
    while deed in ("flood", "flood-stderr", "flood-unended"):
        chunk = b"x" * 50_000 if deed == "flood-unended" else b"info depth 1 score cp 5 nodes 1 pv e2e4\n" * 1000
        os.write(2 if deed == "flood-stderr" else 1, chunk)


def move(word):
    global made
    made += 1
    if "cpus" in settings:
        note("cpus", os.sched_getaffinity(0))
    if "policies" in settings:
        time.sleep(0.02)  # By now the arbiter waits for the move.
        note("policies", f"{os.sched_getscheduler(0)} {os.sched_getscheduler(os.getppid())}")
    deed = deed_due()
    misbehave(deed)
    time.sleep(float(settings.get("think", 0)))
    late = made >= int(settings.get("at", 1))
    if late and "say" in settings:
        say(*settings["say"].split("|"))
    time.sleep(float(settings.get("pause", 0)))
    if "babble" in settings:
        babble()
    if deed == "silent":
        return
    chosen = choose()
    token = {"illegal": "a1a8", "null": "0000", "none": "(none)"}.get(deed) or settings.get("token") or chosen.uci()
    board.push(chosen)
    if "predict" in settings and not board.is_game_over():
        token += f" ponder {choose_for_opponent()}"
    lines = [f"{word} {token}{settings.get('tail', '')}"] * (2 if deed == "duplicate" else 1)
    say(*lines, *(settings["after"].split("|") if late and "after" in settings else ()))
    if deed == "close-input":
        hang()


def choose_for_opponent():
    moves = sorted(board.legal_moves, key=chess.Move.uci)
    return moves[(board.ply() * 7 + (settings["predict"] == "wrong")) % len(moves)].uci()


def commands():
    for raw in sys.stdin.buffer:
        line = raw.decode().strip()
        note("log", line)
        if line == "quit":
            break
        if line:
            yield line.split()
    if "stubborn" in settings:
        hang()


def speak_uci():
    global board, made
    pondering, chess960 = False, False
    for words in commands():
        match words:
            case ["uci"] if "mute" not in settings:
                say("id name Mock", "id author \xb7 Nobody", "option name Hash type spin default 16 min 1 max 64")
                say("option name Ponder type check default false", "option name UCI_Chess960 type check default false")
                say(
                    "option name Style type combo default Solid var Solid var Very Wild",
                    "option name Clear type button",
                )
                say("uciok")
            case ["setoption", "name", "UCI_Chess960", "value", value]:
                chess960 = value == "true"
            case ["isready"]:
                say("readyok")
            case ["ucinewgame"]:
                if made and "one-game" in settings:
                    os._exit(0)
                made = 0
            case ["position", *rest]:
                end = rest.index("moves") if "moves" in rest else len(rest)
                board = chess.Board(" ".join(rest[1:end]) or chess.STARTING_FEN, chess960=chess960)
                for token in rest[end + 1 :]:
                    board.push_uci(token)
            case ["go", "ponder", *_] if "impatient" in settings:
                say("bestmove a1a1")
            case ["go", "ponder", *_]:
                pondering = True
                say("info depth 1")
            case ["go", "nodes", _] if "ignores-nodes" in settings:
                pondering = True
            case ["stop"] if pondering:
                pondering = False
                say("bestmove a1a1")
            case ["go", *_] | ["ponderhit"]:
                pondering = False
                move(settings.get("prefix", "") + "bestmove")


def edit(lines):
    color = chess.WHITE
    for (word,) in lines:
        if word == ".":
            board.castling_rights = chess.BB_CORNERS
            board.clear_stack()
            return
        if word == "#":
            board.clear_board()
        elif word == "c":
            color = not color
        else:
            board.set_piece_at(
                chess.parse_square(word[1:]), chess.Piece.from_symbol(word[0] if color else word[0].lower())
            )


def speak_xboard():
    global made
    forced, lines = False, commands()
    for words in lines:
        match words:
            case ["protover", _] if protocol == "xboard":
                if "busy" in settings:
                    say("feature done=0")
                    time.sleep(float(settings["busy"]))
                say(f'feature ping=1 setboard=1 myname="Mock" {settings.get("features", "")} done=1')
            case ["protover", _] if "mute" in settings:
                pass
            case ["ping", number] if protocol == "xboard":
                say(f"pong {number}")
            case ["new"]:
                board.reset()
                board.chess960 = forced = False
                made = 0
            case ["variant", _]:
                board.chess960 = True
            case ["setboard", *fen] if protocol == "xboard":
                board.set_fen(" ".join(fen))
            case ["edit"]:
                edit(lines)
            case ["force"]:
                forced = True
            case ["go"]:
                forced = False
                move("move")
            case ["draw"] if "agree" in settings:
                say("offer draw")
            case ["sd" | "depth" | "st" | "nps" as word, _] if word in settings.get("refuse", ""):
                say(f"Illegal move: {word}")
            case ["uci" | "protover" as word, *_]:
                say(f"Error (unknown command): {word}")
            case [token] | ["usermove", token] if token[-1] in "12345678O+#" or token[-2:-1] in ("1", "8", "="):
                if settings.get("reject") in ("1", token):
                    say(f"Illegal move: {token}")
                    continue
                board.push_san(token)
                if not forced:
                    move("move")


note("pids", os.getpid())
if "stubborn" in settings:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
if "child" in settings:
    for escapes in (False, True):
        note("pids", subprocess.Popen(["sleep", "120"], start_new_session=escapes).pid)
note("cwd", f"{os.getcwd()} {os.environ.get('MOCK_VARIABLE')} {os.environ.get('ARBITER_TOKEN')}")
if "banner" in settings:
    say(*settings["banner"].split("|"))
time.sleep(float(settings.get("start", 0)))
speak_uci() if protocol == "uci" else speak_xboard()
