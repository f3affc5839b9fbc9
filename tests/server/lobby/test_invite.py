"""`arbiter invite` and a member's token, with a real daemon."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from arbiter.cli.main import main
from arbiter.server.queue.database import QueueDatabase
from tests.support.daemon import Daemon, Seat

RELEASED = Path(__file__).parents[2] / "release/fixtures/365caea/daemon"


def test_members_are_invited_play_across_a_kill_and_are_revoked(tmp_path, capsys):
    data = tmp_path / "data"

    def invite(*arguments, status=0):
        assert main(["invite", *arguments, "--data", str(data), "--json"]) == status
        output = capsys.readouterr()
        return output.err if status else json.loads(output.out)

    first = invite("Ann")
    assert first["link"] == f"http://127.0.0.1:7864/#seat={first['token']}"
    assert "--revoke" in invite("ann", status=2)
    assert "letters" in invite("Ann Lee", status=2)
    with Daemon(data, "--set", 'log.level="debug"') as daemon:
        second = invite("Bob")
        assert second["link"] == f"{daemon.url}/#seat={second['token']}"
        ann, bob = Seat(daemon, first), Seat(daemon, second)
        assert ann.state()["phase"] == "idle"
        assert daemon.request("GET", "/api/seat", first["password"]).status_code == 401
        for who in (ann.token, "submitter"):
            assert daemon.request("POST", "/api/members", who, json={"name": "Eve"}).status_code == 403
        assert daemon.request("GET", "/api/events", ann.token).status_code == 403

        daemon.submit({"member": "Ann"}, {"member": "Bob"}, who="submitter")
        ann.do("ready")
        bob.do("ready")
        ann.move("e4")
        daemon.kill()
        daemon.start()
        ann.state()
        assert bob.until(phase="playing")["game"]["ply"] == 1

        with bob.connect("gui", "xboard") as gui:
            gui.send("xboard", "protover 2", "new", "go")
            assert gui.expect("move ") == "move e2e4"
            assert invite("bob", "--revoke") == {"name": "Bob", "revoked": True}
            gui.rest()
        assert daemon.request("GET", "/api/seat", bob.token).status_code == 401
        ann.until(opponent_away=True)
        assert "no member" in invite("Zed", "--revoke", status=2)
        assert Seat(daemon, invite("Bob")).move("e5")["game"]["ply"] == 2
        assert [each["name"] for each in daemon.get("/api/members")["members"]] == ["Ann", "Bob"]
    assert invite("Cy")["link"].startswith(daemon.url)
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert not [key for each in (first, second) for key in ("token", "password") if each[key].encode() in written]


def test_the_released_queue_gets_format_2_and_keeps_every_row(tmp_path):
    path = shutil.copytree(RELEASED, tmp_path / "data") / "queue.sqlite"

    def read(path):
        with closing(sqlite3.connect(path)) as file:
            rows = [file.execute(f"SELECT * FROM {table}").fetchall() for table in ("matches", "games", "moves")]
            schema = file.execute("SELECT sql FROM sqlite_master ORDER BY name").fetchall()
            return file.execute("PRAGMA user_version").fetchone()[0], schema, rows

    version, _, rows = read(path)
    assert version == 1
    assert all(rows)
    QueueDatabase(str(path)).close()
    QueueDatabase(str(tmp_path / "new")).close()
    assert read(path) == (2, read(tmp_path / "new")[1], rows)
