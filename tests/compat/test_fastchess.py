"""Where a text is given in full, it is what fastchess 1.8.2 gave for the same command line."""

import gzip
import json
import os
import re
import shlex
import signal
import sys
import zlib

import pytest

from tests.support import needs
from tests.support.matches import arbiter, eventually, lines_of

pytestmark = pytest.mark.soak

WINNING, LOSING = "say=info depth 7 score cp 900", "say=info depth 7 score mate -14"
BOOK = "-openings file=book.epd"
RESIGN = f"{BOOK} -resign movecount=1 score=500"


def finished(text):
    return [int(number) for number in re.findall(r"^Finished game (\d+)", text, re.MULTILINE)]


def test_output_and_files_of_a_match(fastchess):
    flags = "-rounds 1 -pgnout file=out.pgn nodes=true notation=lan -epdout file=out.epd"
    done = fastchess.run(f"{fastchess.mocks(WINNING, second=[LOSING], clock='tc=60+0.3')} {RESIGN} {flags}")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines()[:-2] == [
        "Started game 1 of 2 (A vs B)",
        "Finished game 1 (A vs B): 1-0 {White wins by adjudication}",
        "Started game 2 of 2 (B vs A)",
        "Finished game 2 (B vs A): 0-1 {Black wins by adjudication}",
        "-" * 50,
        "Results of A vs B (60+0.3, NULL, 16MB, book.epd):",
        "Elo: inf +/- nan, nElo: inf +/- nan",
        "LOS: 100.00 %, DrawRatio: 0.00 %, PairsRatio: inf",
        "Games: 2, Wins: 2, Losses: 0, Draws: 0, Points: 2.0 (100.00 %)",
        "Ptnml(0-2): [0, 0, 0, 0, 1], WL/DD Ratio: nan",
        "-" * 50,
        "Finished match",
    ]
    assert re.search(r"\nTotal Time: 00:\d\d:\d\d \(hours:minutes:seconds\)\n\n$", done.stdout)
    tags, moves, *_ = fastchess.read().split("\n\n")
    assert " ".join(re.findall(r"\[(\w+)", tags)) == (
        "Event Site Date Round White Black Result EngineWhiteName EngineWhiteAuthor EngineBlackName EngineBlackAuthor "
        "SetUp FEN GameDuration GameStartTime GameEndTime PlyCount Termination TimeControl"
    )
    assert re.fullmatch(r"1\. Ka1b1 {\+9.00/7 [\d.]+s, n=0}\s\S+ {-M28/7 [\d.]+s, n=0, White wins by .*}\s1-0", moves)
    assert fastchess.read("out.epd").splitlines()[1] == "4k3/pp6/8/8/8/8/PP6/1K6 b - - hmvc 1; fmvn 1;"


def test_the_headings_of_the_table_of_three_engines(fastchess):
    done = fastchess.run(f"{fastchess.stockfishes(1, 2, 3)} -rounds 1 -maxmoves 1")
    (headings,) = [line for line in done.stdout.splitlines() if line.startswith("Rank")]
    assert headings == (
        "Rank Name                             Elo        +/-       nElo        +/-      Games      Score       Draw"
        "           Ptnml(0-2)"
    )


def test_what_openbench_passes_and_parses(fastchess, folder):
    assert re.search(r"\d+\.\d+(\.\d+)?", fastchess.run("--version").stdout)[0] == "1.8.2"
    (folder / "Engines").mkdir()
    (folder / "Engines" / "sf").symlink_to(needs.program("stockfish"))
    engine = "-engine dir=Engines/ cmd=./sf proto=uci tc=60.0+0.60 timemargin=250 nodes=200 option.Threads=1"
    done = fastchess.run(
        f"-recover -variant standard -testEnv -concurrency 1 -rounds 2 -games 2 {engine} name=sf-dev {engine} name=b "
        "-resign movecount=3 score=400 -draw movenumber=4 movecount=2 score=100 -srand 17 "
        "-openings file=book.epd format=epd order=random start=3 "
        "-pgnout file=PGNs/1.pgn seldepth=true nodes=true 'match_line=^info depth 1 .*'"
    )
    lines = done.stdout.encode("ascii").decode().split("\n\n")[0].splitlines()
    games = [line.split() for line in lines if line.startswith("Finished game")]
    assert [(words[2], words[3]) for words in games] == list(zip("1234", ["(sf-dev", "(b"] * 2, strict=True))
    assert {words[6] for words in games} <= {"1-0", "0-1", "1/2-1/2"}
    comments = re.findall(r"{([^}]*)}", fastchess.read("PGNs/1.pgn"))
    form = r'[+-]?M?[\d.]+/\d+ \d+\.\d{3}s, n=\d+, sd=\d+, line="info depth 1 [^"]*"(, .*)?'
    assert len(comments) > 8
    assert all(re.fullmatch(form, comment) for comment in comments)


def test_what_fishtest_passes_and_parses(fastchess, folder):
    (folder / "out.pgn").write_text("an earlier task", encoding="utf-8")
    done = fastchess.run(
        "-testEnv -recover -repeat -games 2 -rounds 3 -ratinginterval 1 -scoreinterval 1 -autosaveinterval 0 "
        "-report penta=true -pgnout file=out.pgn append=false -crc32 pgn=true -site https://tests.example/1 "
        "-event 'Batch 1: new vs base' -srand 4000000000 -resign movecount=3 score=600 -variant standard "
        "-draw movenumber=3 movecount=2 score=200 -concurrency 2 -force-concurrency -check-mate-pvs "
        f"-openings file=book.epd format=epd order=random plies=16 start=5 {fastchess.stockfishes(200, 300)} dir=."
    )
    assert done.returncode == 0
    assert re.findall(r"Games: (\d+), .*Points: [\d.]+ \(", done.stdout) == ["2", "4", "6"]
    assert [sum(json.loads(counts)) for counts in re.findall(r"Ptnml\(0-2\): (\[.*\])", done.stdout)] == [1, 2, 3]
    sums = re.findall(r"File out.pgn has CRC32: (\w+)", done.stdout)
    assert (len(sums), sums[-1]) == (6, hex(zlib.crc32((folder / "out.pgn").read_bytes())))
    assert not re.search("disconnect|stall|on time|timeout|Warning", done.stdout + done.stderr)
    assert fastchess.read().startswith('[Event "Batch 1: new vs base"]')


def test_the_checksum_covers_what_was_in_the_file(fastchess, folder):
    (folder / "out.pgn").write_text("an earlier task", encoding="utf-8")
    done = fastchess.run(f"{fastchess.mocks()} -maxmoves 1 -rounds 1 -pgnout file=out.pgn -crc32 pgn=true")
    assert re.findall(r"CRC32: (\w+)", done.stdout)[-1] == hex(zlib.crc32((folder / "out.pgn").read_bytes()))
    assert fastchess.read().startswith("an earlier task\n\n[Event")


def test_warnings(fastchess):
    first = ["moves=e2e4", "say=info depth 1 score cp 0 pv e2e4 e2e4|info depth 2 score mate 2 pv d2d4"]
    engines = fastchess.mocks(*first, second=["say=info depth 1 score mate 3"])
    line = f"{engines} option.Hash=99 option.Mood=1 -maxmoves 1 -rounds 1 -games 1 -check-mate-pvs -testEnv"
    done = fastchess.run(line)
    start, mate = " :: Position; startpos :: Moves;", "Info; info depth 2 score mate 2 pv d2d4"
    assert done.returncode == 0
    assert re.findall("^Warning; (.*)", done.stdout, re.MULTILINE)[:7] == [
        "Invalid value for option Hash; 99",
        "A doesn't have option Mood",
        "Invalid value for option Hash; 99",
        "B doesn't have option Mood",
        f"Illegal PV move - move e2e4 from A :: Info; info depth 1 score cp 0 pv e2e4 e2e4{start}",
        f"Incomplete mating PV - from A :: {mate}{start}",
        f"Bestmove does not match beginning of last PV - move e2e4 from A :: {mate}{start}",
    ]
    assert "Warning; Sign mismatch in mate scores 2 and 3 from A (White) and B (Black) :: " in done.stdout
    strict = fastchess.run(f"{engines} -maxmoves 1 -strict")
    assert (strict.returncode, finished(strict.stdout)) == (1, [1])


@pytest.mark.parametrize(
    ("fault", "clock", "text"),
    [
        ("do=illegal", "tc=60", r"Warning; Illegal move a1a8 played by A\n.*0-1 {White makes an illegal move}"),
        ("token=E9", "tc=60", "Warning; Move does not match uci move format.* E9 played by A"),
        ("do=crash", "tc=60", r"(?s)0-1 {White disconnects}.*\n\nPlayer: A\n  Timeouts: 0\n  Crashed: 1\n\nFinished m"),
        ("think=1", "st=0.1", r"(?s)0-1 {White loses on time \(\d+ms overrun\)}.*  Timeouts: 1\n"),
    ],
)
def test_forfeits_lose_even_against_a_lone_king(fastchess, folder, fault, clock, text):
    (folder / "book.epd").write_text("4k3/8/8/8/8/8/PP6/K7 w - -\n", encoding="utf-8")
    done = fastchess.run(f"{fastchess.mocks(fault, clock=clock)} {BOOK} -rounds 1 -games 1 -recover")
    assert done.returncode == 0
    assert re.search(text, done.stdout)


def test_a_crash_stops_the_match_and_resuming_plays_that_game_again(fastchess, folder):
    engines = fastchess.mocks(second=["do=crash", f"once={folder}/crashed"])
    done = fastchess.run(f"{engines} {BOOK} -maxmoves 1 -pgnout file=out.pgn")
    assert (done.returncode, finished(done.stdout), fastchess.read()) == (1, [1], "")
    assert "-config file=config.json\nFinished match" in done.stdout
    done = fastchess.run("-config file=config.json")
    assert (done.returncode, finished(done.stdout)) == (0, [1, 2, 3, 4])


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_resuming_plays_exactly_the_missing_games(fastchess):
    third = fastchess.mocks("think=0.02").partition(" -engine name=B")[0].replace("name=A", "name=C")
    line = f"{third} {fastchess.mocks()} {BOOK} -maxmoves 2 -rounds 6 -concurrency 2 -force-concurrency"
    with fastchess.start(f"{line} -pgnout file=out.pgn append=false -config outname=saved.json") as process:
        before = ""
        while len(finished(before)) < 3:
            before += process.stdout.readline() or pytest.fail(before)
        process.send_signal(signal.SIGINT)
        before += process.stdout.read()
    assert process.returncode == 1
    after = fastchess.run("-config file=saved.json")
    assert sorted(finished(before + after.stdout)) == list(range(1, 37))
    assert fastchess.read().count("[Result") == 36
    assert [each["penta_DD"] for each in json.loads(fastchess.read("saved.json"))["stats"].values()] == [6, 6, 6]


def test_a_file_that_fastchess_saved_goes_on_from_its_count(fastchess, folder):
    assert finished(fastchess.run(f"{fastchess.mocks()} {BOOK} -maxmoves 1 -rounds 1").stdout) == [1, 2]
    saved = json.loads(fastchess.read("config.json"))
    del saved["progress"]
    (folder / "config.json").write_text(json.dumps(saved | {"seed": 12701173060096406845}), encoding="utf-8")
    done = fastchess.run("-config file=config.json -rounds 2")
    assert finished(done.stdout) == [3, 4]
    assert "Games: 4, Wins: 0, Losses: 0, Draws: 4" in done.stdout
    assert finished(fastchess.run("-config file=config.json stats=false -rounds 1").stdout) == [1, 2]


@pytest.mark.parametrize(
    ("flags", "games", "ending"),
    [
        (
            "",
            20,
            "LLR: 2.96 (100.4%) (-2.94, 2.94) [0.00, 90.00]\n"
            "--------------------------------------------------\n"
            "SPRT ([0.00, 90.00]) completed - H1 was accepted",
        ),
        (
            "model=logistic -output format=cutechess",
            14,
            "SPRT: llr 3.16 (107.4%), lbound -2.94, ubound 2.94 - H1 was accepted\nTournament finished",
        ),
    ],
)
def test_the_sequential_test_stops_the_match_and_its_config_at_the_same_game(fastchess, folder, flags, games, ending):
    line = f"{fastchess.mocks(WINNING, second=[LOSING])} {RESIGN} -rounds 99 -sprt elo0=0 elo1=90 alpha=0.05 beta=0.05"
    done = fastchess.run(f"{line} {flags}")
    assert (done.returncode, len(finished(done.stdout))) == (0, games)
    assert ending in done.stdout
    (folder / "same.toml").write_text(fastchess.run(f"{line} {flags} --to-config").stdout, encoding="utf-8")
    assert arbiter("run", "same.toml").returncode == 0
    assert fastchess.read("same.pgn").count("[Result") == games


@pytest.mark.skipif(sys.platform != "linux", reason="processors are pinned only on Linux")
def test_affinity_and_the_log(fastchess, folder):
    cpu = max(os.sched_getaffinity(0))
    line = f"{fastchess.mocks('think=50', f'pids={folder}/pids')} -use-affinity {cpu} -log file=log engine=true"
    with fastchess.start(line) as process:
        try:
            eventually(lambda: any("go wtime" in entry for entry in lines_of(folder / "log")))
            assert os.sched_getaffinity(int(lines_of(folder / "pids")[-1])) == {cpu}
        finally:
            process.send_signal(signal.SIGINT)


def test_the_book_is_not_written_over(fastchess):
    book = fastchess.read("book.epd")
    done = fastchess.run(f"{fastchess.mocks()} {BOOK} -epdout file=./book.epd append=false")
    assert (done.returncode, fastchess.read("book.epd")) == (1, book)
    assert "also the opening book" in done.stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-config outname=old.pgn", "-config outname: old.pgn holds games, which"),
        ("-config outname=old.sqlite", "-config outname: old.sqlite holds games in a store"),
        ("-config outname=book.epd", "-config outname: book.epd is also the opening book"),
        ("-config outname=./new.pgn -pgnout file=new.pgn", "is also the PGN file"),
        ("-config outname=new.epd -epdout file=new.epd", "is also the file of -epdout"),
        ("-epdout file=old.pgn append=false", "-epdout: old.pgn holds games, which"),
        ("-epdout file=engine", "-epdout: engine is also an engine"),
    ],
)
def test_a_file_that_writing_would_ruin_is_refused(fastchess, folder, flags, cause):
    (folder / "old.pgn").write_bytes(b'[Event "a"]\n\n1. e4 *\n')
    (folder / "old.sqlite").write_bytes(b"SQLite format 3\0")
    (folder / "engine").write_bytes(b"#!/bin/sh\n")
    (folder / "engine").chmod(0o755)
    before = {file: file.read_bytes() for file in folder.iterdir()}
    done = fastchess.run(f"-engine cmd=./engine -engine cmd=./engine -each tc=1 {BOOK} {flags}")
    assert (done.returncode, {file: file.read_bytes() for file in folder.iterdir()}) == (1, before)
    assert cause in done.stderr


def test_a_compressed_log_is_named_with_the_time(fastchess, folder):
    done = fastchess.run(f"{fastchess.mocks()} -rounds 1 -maxmoves 1 -log file=logs/run compress=true engine=true")
    (log,) = (folder / "logs").iterdir()
    assert done.returncode == 0
    assert re.fullmatch(r"run\d{4}-\d\d-\d\dT\.\d\d\.\d\d\.\d\d\.gz", log.name)
    assert gzip.decompress(log.read_bytes()).count(b"bestmove") == 4


def test_compliance_passes_stockfish(fastchess):
    done = fastchess.run(f"--compliance {needs.program('stockfish')}")
    lines = done.stdout.splitlines()
    assert (done.returncode, lines[0]) == (0, " Passed Step 1: handshake")
    assert lines[-1] == "Engine passed all compliance checks."


def test_compliance_fails_a_program_that_is_no_engine(fastchess):
    done = fastchess.run(shlex.join(["--compliance", sys.executable, "--version"]))
    assert (done.returncode, done.stdout.splitlines()[0]) == (1, " Failed Step 1: handshake")
    assert "passed" not in done.stdout


def test_the_heading_shows_the_default_of_an_option_whose_value_is_refused(fastchess):
    done = fastchess.run(f"{fastchess.stockfishes(50, 60)} option.Hash=-4 {BOOK} -rounds 1 -maxmoves 1")
    assert "Results of A vs B (50 nodes - 60 nodes, 1t, 16MB, book.epd):" in done.stdout


def test_a_crash_on_the_first_move_gets_no_warning_and_no_comment(fastchess):
    done = fastchess.run(f"{fastchess.mocks('do=crash')} {BOOK} -rounds 1 -games 1 -recover -pgnout file=out.pgn")
    assert "Warning" not in done.stdout
    assert fastchess.read().endswith("]\n\n0-1\n\n")


def test_an_engine_that_never_starts_gets_the_peers_line(fastchess):
    done = fastchess.run(f"{fastchess.mocks('mute=1')} -startup-ms 500")
    assert done.returncode == 1
    assert 'Fatal; A engine startup failure: "Engine didn\'t respond to uciok after startup"' in done.stdout


@pytest.mark.parametrize(("fault", "flags", "warned"), [("do=hang", "-ping-ms 400", True), ("think=0.3", "", False)])
def test_only_an_engine_that_never_answers_is_not_responsive(fastchess, fault, flags, warned):
    done = fastchess.run(f"{fastchess.mocks(fault, clock='st=0.1')} -rounds 1 -games 1 {flags}")
    assert "0-1 {White loses on time" in done.stdout
    assert ("Warning; Engine A is not responsive\n" in done.stdout) == warned


@pytest.mark.parametrize("concurrency", [1, 2])
def test_an_engine_that_never_says_uciok_gets_the_peers_line(fastchess, concurrency):
    done = fastchess.run(f"{fastchess.mocks('mute=1')} -rounds 1 -startup-ms 3000 -concurrency {concurrency}")
    assert 'Fatal; A engine startup failure: "Engine didn\'t respond to uciok after startup"\n' in done.stdout
