"""A bad engine costs one game, never the run."""

import signal
import sys
import tracemalloc

import pytest

from arbiter.errors import InputError, RunError
from arbiter.rules.outcome import Ending
from tests.support.matches import MOCK, is_running, lines_of, mock, play

QUICK = {"stop": 0.2, "quit": 0.2, "terminate": 0.2}
GOOD = mock("good")


def two_games(folder, protocol="uci", time=None, **settings):
    """The bad engine misbehaves once, at its second move. The second game shows that the run went on."""
    bad = mock("bad", protocol, at=2, once=folder / "once", pids=folder / "pids", **settings)
    tables = {"match": {"games": 2}, "deadlines": QUICK, "time": time or {"control": "60"}}
    first, second = play(folder, bad, GOOD, **tables)
    assert (second.outcome.ending, second.incident) == (Ending.MOVE_LIMIT, None)
    assert not any(map(is_running, lines_of(folder / "pids")))
    return first


@pytest.mark.parametrize("protocol", ["uci", "xboard"])
@pytest.mark.parametrize(
    ("deed", "ending", "cause"),
    [
        ("crash", Ending.DISCONNECT, "exited with status 7"),
        ("segfault", Ending.DISCONNECT, "was killed by SIGSEGV"),
        ("close-output", Ending.DISCONNECT, "closed its output"),
        ("close-input", Ending.DISCONNECT, "closed its input"),
        ("illegal", Ending.ILLEGAL_MOVE, "White makes an illegal move: a1a8"),
        ("null", Ending.ILLEGAL_MOVE, "White makes an illegal move: 0000"),
        ("none", Ending.ILLEGAL_MOVE, "White makes an illegal move: (none)"),
    ],
)
def test_a_fault_loses_that_game(tmp_path, protocol, deed, ending, cause):
    record = two_games(tmp_path, protocol, do=deed)
    assert (record.outcome.ending, record.outcome.result) == (ending, "0-1")
    assert (record.incident.player, record.incident.cause) == ("bad", cause)


def test_an_incident_says_why_it_lost(tmp_path):
    record = two_games(tmp_path, do="crash")
    incident = record.incident
    assert incident.fen == record.final_fen
    assert incident.white_clock_ns == record.moves[0].clock_ns
    assert incident.black_clock_ns == record.moves[1].clock_ns
    assert 0 < incident.spent_ns < record.duration_ns
    assert f"> position startpos moves {record.moves[0].uci} {record.moves[1].uci}" in incident.traffic[-2]
    assert "> go wtime" in incident.traffic[-1]
    assert "out of cheese" in incident.stderr
    assert incident.exit_status == 7


@pytest.mark.parametrize("protocol", ["uci", "xboard"])
@pytest.mark.parametrize("deed", ["hang", "flood", "flood-stderr", "flood-unended"])
@pytest.mark.soak
def test_an_engine_that_never_answers_loses_on_time_in_flat_memory(tmp_path, protocol, deed):
    tracemalloc.start()
    try:
        record = two_games(tmp_path, protocol, do=deed, stubborn=1, time={"move_time": 1, "margin_ms": 500})
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (record.outcome.ending, record.outcome.result) == (Ending.TIME, "0-1")
    assert any("> go" in line for line in record.incident.traffic), "a flood pushed the commands out"
    assert peak_bytes < 16_000_000


def test_a_search_without_a_clock_has_a_watchdog(tmp_path):
    (record,) = play(tmp_path, mock("bad", do="hang"), GOOD, time={"nodes": 5000}, deadlines=QUICK | {"search": 0.3})
    assert record.outcome.ending is Ending.STALL
    assert record.incident.cause == "made no move within 0.3 s; `arbiter probe` shows if it ignores `nodes = 5000`"


def test_an_exit_is_seen_although_a_child_holds_the_pipes(tmp_path):
    record = two_games(tmp_path, do="crash", child=1, time={"nodes": 5000})
    assert record.incident.cause == "exited with status 7"


@pytest.mark.parametrize("protocol", ["uci", "xboard"])
@pytest.mark.parametrize("quirk", [{"do": "long-line"}, {"do": "binary"}, {"crlf": 1}, {"tail": " "}, {"tail": "\x01"}])
def test_noise_costs_nothing(tmp_path, protocol, quirk):
    record = two_games(tmp_path, protocol, **quirk)
    assert (record.outcome.ending, record.white.engine_name) == (Ending.MOVE_LIMIT, "Mock")


@pytest.mark.parametrize("protocol", ["uci", "xboard"])
def test_a_duplicate_move_is_not_played(tmp_path, protocol):
    record = two_games(tmp_path, protocol, do="duplicate")
    assert record.outcome.ending is Ending.MOVE_LIMIT
    assert [(warning.kind, warning.player) for warning in record.warnings] == [("stray-move", "bad")]


def test_an_engine_that_dies_between_games_is_started_again(tmp_path):
    records = play(tmp_path, mock("frail", one_game=1), GOOD, match={"games": 3})
    assert [record.incident for record in records] == [None] * 3


def wrapped(folder, at_start, command):
    """An engine that runs a shell command at one of its starts. The first is the check before play."""
    script = folder / "engine"
    start = f'exec "{sys.executable}" "{MOCK}" uci'
    script.write_text(f'#!/bin/sh\necho >> starts\n[ "$(wc -l < starts)" -eq {at_start} ] && {command}\n{start}\n')
    script.chmod(0o755)
    return {"name": "frail", "command": str(script), "protocol": "uci", "reuse": False}


def test_an_engine_that_fails_to_start_in_mid_run_loses_that_game(tmp_path):
    records = play(tmp_path, wrapped(tmp_path, 3, "exit 4"), GOOD, match={"games": 3})
    assert [record.incident and record.incident.cause for record in records] == [None, "exited with status 4", None]


def test_a_program_that_is_gone_stops_the_run_and_scores_no_forfeit(tmp_path):
    with pytest.raises(RunError, match="frail cannot be started"):
        play(tmp_path, wrapped(tmp_path, 2, 'rm "$0"'), GOOD, match={"games": 3})
    assert (tmp_path / "match.pgn").read_text(encoding="utf-8").count("[Result ") == 1


def test_a_slow_start_is_off_the_clock(tmp_path):
    (record,) = play(tmp_path, mock("slow", start=2.5), GOOD, time={"control": "2"})
    assert record.incident is None


def test_an_engine_that_never_shakes_hands_is_refused_before_any_game(tmp_path):
    with pytest.raises(InputError, match=r"(?s)mute sent no `uciok` within 0\.5 s.*> uci"):
        play(tmp_path, mock("mute", mute=1, pids=tmp_path / "pids"), GOOD, deadlines={"start": 0.5})
    assert not any(map(is_running, lines_of(tmp_path / "pids")))
    assert not list(tmp_path.glob("*.sqlite*")) + list(tmp_path.glob("*.pgn"))


def test_a_program_that_exits_at_once_is_refused_with_its_last_words(tmp_path):
    broken = {"name": "broken", "command": ["/bin/sh", "-c", "echo no network file >&2; exit 3"]}
    with pytest.raises(InputError, match=r"(?s)broken exited with status 3.*stderr: no network file"):
        play(tmp_path, broken, GOOD)


def test_an_engine_killed_by_a_signal_forfeits(tmp_path):
    assert two_games(tmp_path, do="segfault").incident.exit_status == -signal.SIGSEGV
