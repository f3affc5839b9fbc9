"""Give the same command lines to a stand-in and to the real program, and show where they differ.

    compare_with_peers.py [--cutechess PATH] [--fastchess PATH] [--syzygy FOLDER] [--only TEXT]

Compared: exit code, standard output, the PGN's tags, moves and comments, and the EPD file. Left out: times, dates,
checksums, the sign of `nan`, move numbers, line breaks, the ECO tags, and quoted mate scores. Needs Stockfish.
The differences that remain are those in docs/reference/stand-ins.md.
"""

import argparse
import difflib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MOCK = ROOT / "tests" / "support" / "mock_engine.py"
BOOKS = ROOT / "configs" / "books"
STOCKFISH = shutil.which("stockfish", path=os.environ["PATH"] + os.pathsep + "/usr/games")
FILES = {
    "endings.epd": "8/8/4k3/8/4P3/4K3/8/8 b - - 7 31\n4k3/8/8/3r4/8/8/3Q4/R3K3 w - - 0 1\n"
    "8/8/8/4k3/8/8/3P4/R3K3 w - - 12 20\n",
    "960.epd": "bqnb1rkr/pp3ppp/3ppn2/2p5/5P2/P2P4/NPP1P1PP/BQ1BNRKR w HFhf - 2 9\n",
}
EPD, PGN = f"-openings file={BOOKS}/classics.epd format=epd", f"-openings file={BOOKS}/classics.pgn format=pgn"
SHORT = "-resign movecount=2 score=150 -maxmoves 24"
SPRT = "-sprt elo0=0 elo1=150 alpha=0.1 beta=0.1"
ADJUDICATIONS = [
    "-resign movecount=2 score=300 -draw movenumber=6 movecount=1 score=8",
    "-resign movecount=1 score=300 twosided=true",
    "-resign movecount=2 score=0",
    "-resign movecount=2 score=0 twosided=true -draw movenumber=1 movecount=2 score=300",
    "-resign movecount=1 score=8 -draw movenumber=1 movecount=1 score=300",
    "-draw movenumber=4 movecount=0 score=0",
]
CHANGING = (
    r"^\[(Date|GameDuration|Game\w+Time|ECO|Opening|Variation) .*\n"
    r"|^(Total Time|Terminating|Infos;|Warning: |Info: ).*\n"
)


def stockfishes(*nodes):
    engines = " ".join(f"-engine name=n{count} nodes={count}" for count in nodes)
    return f"{engines} -each cmd={STOCKFISH} proto=uci tc=inf option.Hash=1"


def mocks(peer, *arguments, second=(), clock="tc=30 -maxmoves 3"):
    def engine(name, words):
        words = [str(MOCK), "uci", *words]
        if peer == "cutechess":
            return shlex.join(["-engine", f"name={name}", *(f"arg={word}" for word in words)])
        return shlex.join(["-engine", f"name={name}", "args=" + " ".join(f'"{word}"' for word in words)])

    return f"{engine('bad', arguments)} {engine('good', second)} -each cmd={sys.executable} proto=uci {clock}"


def cases(peer, syzygy):
    two, odds = stockfishes(300, 200), stockfishes(2000, 50)
    fields = [stockfishes(*(100, 900, 300, 1500, 50)[:count]) for count in (2, 3, 4, 5)]
    for field in fields:
        yield f"{field} {PGN} {SHORT} -rounds 2 -games 2 -repeat"
        yield f"{field} {EPD} order=random start=3 -srand 7 {SHORT} -rounds 3 -games 1 -reverse -ratinginterval 4"
    yield f"{two} {PGN} plies=4 -rounds 2 -event Cup -site Here"
    yield f"{two} {PGN} {SHORT} -rounds 2 -games 1 -noswap"
    yield f"{fields[2]} {PGN} {SHORT} -tournament gauntlet -rounds 2 -games 2"
    yield f"{fields[2]} {PGN} order=random -srand 4000000000 {SHORT} -tournament gauntlet -seeds 2 -rounds 1"
    yield f"{two} {EPD} -rounds 6 -draw movenumber=10 movecount=2 score=60 -resign movecount=2 score=200 twosided=true"
    yield f"{odds} {PGN} {SHORT} -rounds 60 -games 2 -repeat {SPRT}"
    yield f"{stockfishes(2000, 50, 60)} {PGN} {SHORT} -tournament gauntlet -rounds 40 -games 2 -repeat {SPRT}"
    yield f"{two} -variant fischerandom -openings file=960.epd format=epd -maxmoves 15 -rounds 1"
    yield f"{two} -openings file=endings.epd format=epd -rounds 3"
    if syzygy:
        yield f"{two} -openings file=endings.epd format=epd -rounds 3 -tb {syzygy}"
    score = "say=info depth 1 score cp 5"
    yield f"{mocks(peer, 'do=illegal', 'at=2', score)} -rounds 1 -games 2"
    yield f"{mocks(peer, 'do=crash', 'at=2')} -rounds 1 -games 2 -recover"
    yield f"{mocks(peer, 'think=0.6', clock='st=0.2 -maxmoves 3')} -rounds 1 -games 2"
    yield f"{mocks(peer, 'do=crash', 'at=2')} -rounds 1 -games 2"
    own_clock = "st=1 timemargin=9 tc=8.1234+0.0817" if peer == "fastchess" else "tc=inf"
    for clock in ("tc=inf/10+0.1", "tc=40/1:90+2.5e-1", own_clock):
        yield f"{mocks(peer, score, second=[score], clock=f'{clock} -maxmoves 2')} -rounds 1 -games 1"
    for seed, rules in enumerate(ADJUDICATIONS):
        # To cutechess-cli a missing score is a winning one.
        scored = ["say=info score cp 0"] if peer == "cutechess" and "twosided" in rules else []
        babblers = mocks(peer, f"babble={seed}", *scored, second=[f"babble=-{seed}", *scored], clock="tc=30")
        yield f"{babblers} {EPD} -rounds 8 -games 2 -repeat {rules}"
    if peer == "cutechess":
        yield f"{babblers} whitepov {EPD} -rounds 8 {ADJUDICATIONS[0]}"
        for policy in ("encounter", "round"):
            yield f"{fields[1]} {PGN} policy={policy} {SHORT} -rounds 2 -games 3"
        yield f"{two} {PGN} {SHORT} -rounds 7 -repeat 3 -outcomeinterval 2"
        yield f"{fields[2]} {PGN} {SHORT} -tournament pyramid -rounds 2 -resultformat wide3"
        yield f"{fields[1]} {PGN} {SHORT} -games 2 -noswap -reverse -rounds 2 -resultformat per-color"
        yield f"{fields[3]} {PGN} {SHORT} -tournament knockout -games 2 -repeat -seeds 5"
        yield f"{fields[3]} {PGN} order=random -srand 5 {SHORT} -tournament knockout -games 3 -seeds 1"
        yield f"{fields[2]} {EPD} -srand 9 {SHORT} -tournament knockout -games 4 -ratinginterval 3"
        yield f"-engine nodes=100 -engine nodes=200 -each cmd={STOCKFISH} proto=uci tc=40/1:30+0.25 -maxmoves 5"
    else:
        yield f"{odds} {PGN} {SHORT} -rounds 60 {SPRT} model=bayesian"
        yield f"{odds} {PGN} {SHORT} -rounds 60 {SPRT} model=logistic -output format=cutechess"
        yield f"{fields[1]} {PGN} {SHORT} -games 3 -rounds 1 -output format=cutechess -scoreinterval 2"
        yield f"{two} {PGN} -rounds 1 -pgnout file=out.pgn notation=lan pv=true -crc32 pgn=true"
        yield f"{two} {EPD} {SHORT} -rounds 1 -pgnout file=out.pgn notation=uci min=true -report penta=false"
        yield f"{babblers} {EPD} -rounds 2 -maxmoves 20 -pgnout file=out.pgn nodes=true seldepth=true"
        yield f"{two} {EPD} -rounds 4 -check-mate-pvs -testEnv"
        lines = "say=info depth 1 score cp 1 pv e2e4 e2e4|info depth 2 score mate 2 pv g1h3"
        yield f"{mocks(peer, lines)} -rounds 1 -check-mate-pvs"
        yield f"{mocks(peer, 'say=info string note x')} -rounds 1 -pgnout file=out.pgn match_line=note"


def observe(program, peer, line):
    """All that a run leaves, as lines."""
    files = "-pgnout out.pgn -epdout out.epd" if peer == "cutechess" else "-pgnout file=out.pgn -epdout file=out.epd"
    with tempfile.TemporaryDirectory() as folder:
        for name, text in FILES.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        command = [program, *shlex.split(f"{files} {line}")]
        done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
        saved = [Path(folder, name) for name in ("out.pgn", "out.epd")]
        pgn, epd = (path.read_text(encoding="utf-8", errors="replace") if path.exists() else "" for path in saved)
    text = re.sub(CHANGING, "", f"exit {done.returncode}\n{done.stdout}{pgn}{epd}", flags=re.MULTILINE)
    text = re.sub(r"\b[\d.]+s\b|\b(nps|time) \d+|\d+ms|0x\w+|run: \S+", "_", text).replace(" -nan", "  nan")
    text = re.sub(r" +nan", " nan", text)
    text = re.sub(
        r"(?m)^\d+\.(?:.+\n)+", lambda moves: re.sub(r"\d+\.+ ", "\n", " ".join(moves[0].split())) + "\n", text
    )
    return [line.rstrip() for line in text.splitlines()]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("--cutechess", "--fastchess", "--syzygy"):
        parser.add_argument(name, type=os.path.abspath, metavar="PATH")
    parser.add_argument("--only", default="", help="a pattern that the command line must hold")
    arguments = parser.parse_args()
    same = total = 0
    for peer in ("cutechess", "fastchess"):
        real, ours = getattr(arguments, peer), str(Path(sys.executable).with_name(f"arbiter-{peer}"))
        for line in cases(peer, arguments.syzygy) if real else ():
            if re.search(arguments.only, line):
                changes = list(difflib.unified_diff(observe(real, peer, line), observe(ours, peer, line), n=0))[2:]
                same, total = same + (not changes), total + 1
                shown = re.sub(r"-each.*Hash=1 |\S*/", "", line)
                print("differs" if changes else "same   ", peer, shown, flush=True)
                for change in [change for change in changes if change[0] != "@"][:14]:
                    print("    ", change[:200])
    print(f"{same} of {total} are the same")
    return same != total


if __name__ == "__main__":
    sys.exit(main())
