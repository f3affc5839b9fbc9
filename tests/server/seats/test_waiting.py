"""A game that waits for a slot says so."""

import subprocess

from arbiter.server.seats.view import WAITS_FOR_SLOT
from tests.support.daemon import Daemon
from tests.support.matches import start_arbiter


def test_the_view_the_gui_and_the_terminal_tell_of_the_wait(tmp_path):
    with Daemon(tmp_path / "data", "--set", "daemon.concurrency=1") as daemon:
        first, second = (daemon.seats(daemon.submit({"human": True}, {"builtin": "random"}))[0] for _ in range(2))
        first.do("ready")
        assert not first.until(phase="playing")["waits_for_slot"]
        with second.connect("gui", "uci") as gui:
            gui.send("uci", "isready", "position startpos moves e2e4", "go movetime 1000")
            gui.expect(f"info string {WAITS_FOR_SLOT}")
            assert second.until(waits_for_slot=True)["phase"] == "waiting"
            with start_arbiter("play", second.link, stdin=subprocess.PIPE) as terminal:
                assert any(WAITS_FOR_SLOT in line for line in terminal.stdout)
                terminal.kill()
            first.do("resign")
            gui.expect("bestmove")
            assert not second.state()["waits_for_slot"]
