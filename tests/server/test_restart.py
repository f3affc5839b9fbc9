"""What survives the daemon."""

import shutil
import stat
import sys
from pathlib import Path

import pytest

from tests.support.daemon import Daemon
from tests.support.matches import MOCK, arbiter, eventually, is_running, lines_of, mock, start_arbiter

pytestmark = pytest.mark.soak

posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM")


def test_all_goes_on_after_a_kill(tmp_path):
    with Daemon(tmp_path / "data", "--set", "daemon.concurrency=1") as daemon:
        people, white, black = daemon.two_people(openings={"moves": "d4 d5"}, time={"control": "600+5"})
        white.move("c4")
        black.until(lambda state: state["game"]["clocks"]["black_ms"] < 604_900)
        black.move("e6")
        before = black.do("offer")["game"]
        afar = daemon.submit({"human": True}, {"remote": True})
        person, remote = daemon.seats(afar)
        client = start_arbiter("connect", remote.link, "--protocol", "uci", "--", sys.executable, MOCK, "uci")
        person.do("ready")
        person.until(phase="playing")
        players = mock("a", think=0.02, pids=tmp_path / "pids"), mock("b")
        running = daemon.submit(*players, match={"games": 20}, adjudication={"max_moves": 2})
        queued, paused = (daemon.submit(mock("a"), mock("b"), adjudication={"max_moves": 2}) for _ in range(2))
        daemon.post(f"/api/matches/{paused['id']}/pause")
        person.move("e4")
        daemon.until(running, lambda now: now["games"] >= 2)

        daemon.kill()
        eventually(lambda: not any(map(is_running, lines_of(tmp_path / "pids"))))
        daemon.start()

        state = white.state()
        assert (state["phase"], state["offer"], state["game"]["moves"]) == ("waiting", "black", before["moves"])
        assert state["game"]["clocks"]["black_ms"] == before["clocks"]["black_ms"] < 609_900
        assert state["game"]["clocks"]["white_ms"] == before["moves"][2]["clock_ms"]
        black.until(phase="playing")
        white.move("Nc3")
        black.do("resign")
        daemon.ended(people)
        assert daemon.get(f"/api/matches/{people['id']}/games/1.1.1.1")["ply"] == 5

        person.until(lambda state: state["legal_moves"] and state["game"]["ply"] == 2)
        person.do("resign")
        client.communicate(timeout=60)
        assert client.returncode == 0

        assert [daemon.ended(match)["games"] for match in (running, queued)] == [20, 1]
        assert daemon.match(paused)["state"] == "paused"
        rounds = [line for line in lines_of(daemon.data / "matches" / "3" / "games.pgn") if line.startswith("[Round")]
        assert len(rounds) == len(set(rounds)) == 20


@posix
def test_sigterm_ends_it_cleanly_and_its_folder_can_move(tmp_path):
    with Daemon(tmp_path / "data") as daemon:
        over, loser, _ = daemon.two_people()
        loser.do("resign")
        daemon.ended(over)
        _, white, _ = daemon.two_people()
        white.move("e4")
        here = {"dir": str(tmp_path)}
        busy = daemon.submit(mock("a", think=60, pids=tmp_path / "pids", player=here), mock("b", player=here))
        daemon.until(busy, lambda now: now["playing"])
        with daemon.dial() as idle, daemon.dial() as watcher:
            watcher.send(
                "GET /api/events HTTP/1.1", "Host: localhost", f"Authorization: Bearer {daemon.token('admin')}", ""
            )
            watcher.expect("event: snapshot")
            assert daemon.stop() == 0
            assert idle.rest() == []
        eventually(lambda: not any(map(is_running, lines_of(tmp_path / "pids"))))
        assert "no daemon is running" in arbiter("status", "--data", daemon.data).stderr
        assert {stat.S_IMODE((daemon.data / name).stat().st_mode) for name in ("admin.token", "queue.sqlite")} == {
            0o600
        }

        daemon.data = daemon.data.rename(tmp_path / "moved")
        daemon.start()
        assert white.state()["game"]["ply"] == 1
        assert loser.state()["game"]["outcome"]["reason"] == "White resigns"
        assert daemon.until(busy, lambda now: now["playing"])["games"] == 0


def test_a_queue_of_format_1_goes_on(tmp_path):
    """The fixture is never made anew: each later release must open it."""
    (tmp_path / "data").mkdir()
    shutil.copy(Path(__file__).parent / "queue" / "queue-1.sqlite", tmp_path / "data" / "queue.sqlite")
    with Daemon(tmp_path / "data") as daemon:
        assert [match["state"] for match in daemon.get("/api/matches")["matches"]] == ["running", "paused"]
        white, black = daemon.seats(daemon.get("/api/matches/1/seats"))
        assert [move["san"] for move in white.state()["game"]["moves"]] == ["e4", "e5", "Nf3"]
        assert black.do("accept")["game"]["outcome"]["ending"] == "agreement"


def test_a_gui_that_is_back_has_its_clock_started_before_it_moves(tmp_path):
    with Daemon(tmp_path / "data") as daemon:
        _, white, black = daemon.two_people()
        white.move("e4")
        daemon.kill()
        daemon.start()
        with black.connect("gui", "uci"):
            assert white.until(phase="playing")["game"]["clocks"]["running"] == "black"


def test_a_game_that_a_restart_broke_off_outlasts_a_pause_and_is_kept_by_a_cancel(tmp_path):
    with Daemon(tmp_path / "data") as daemon:
        paused, white, black = daemon.two_people(match={"games": 2})
        white.move("e4")
        daemon.post(f"/api/matches/{paused['id']}/pause")
        cancelled, mover, _ = daemon.two_people()
        mover.move("d4")
        daemon.kill()
        daemon.start()

        daemon.post(f"/api/matches/{cancelled['id']}/cancel")
        daemon.until(cancelled, lambda now: daemon.get(f"/api/matches/{now['id']}/games")["games"])
        game = daemon.get(f"/api/matches/{cancelled['id']}/games/1.1.1.1")
        assert (game["ply"], game["outcome"]["result"]) == (1, "*")

        white.state()
        assert black.until(phase="playing")["game"]["ply"] == 1
        black.do("resign")
        assert daemon.until(paused, lambda now: now["games"] == 1)["state"] == "paused"
        assert white.state()["phase"] == "idle"


@posix
def test_a_stop_keeps_the_running_clock_and_a_seat_that_stays_away_loses(tmp_path):
    with Daemon(tmp_path / "data", "--set", "daemon.grace=0.1") as daemon:
        _, white, black = daemon.two_people()
        white.move("e4")
        before = black.until(lambda state: state["game"]["clocks"]["black_ms"] < 599_500)["game"]["clocks"]
        assert daemon.stop() == 0
        daemon.start()
        clocks = white.state()["game"]["clocks"]
        assert clocks["white_ms"] == before["white_ms"]
        assert 590_000 < clocks["black_ms"] < 599_900
        outcome = white.until(lambda state: state["game"]["outcome"])["game"]["outcome"]
        assert (outcome["result"], outcome["ending"]) == ("1-0", "disconnect")
