"""Ended matches stay on disk until they are asked for, and look the same as before."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from msgspec.structs import replace

from arbiter.server.queue.database import QueueDatabase
from arbiter.server.queue.match_queue import MOST_ENDED
from arbiter.server.queue.match_table import MatchTable, insert_match
from tests.support.daemon import Daemon, events

pytestmark = pytest.mark.soak


def finished_count(daemon):
    lines = daemon.request("GET", "/metrics").text.splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith('arbiter_matches{state="finished"}'))


def test_they_are_listed_counted_and_opened_after_a_restart(tmp_path):
    with Daemon(tmp_path / "data") as daemon:
        first, white, black = daemon.two_people()
        white.do("resign")
        details, listed = daemon.ended(first), daemon.get("/api/matches")["matches"]
        daemon.stop()
        last = MOST_ENDED + 10
        with closing(QueueDatabase(str(daemon.data / "queue.sqlite"))) as queue:
            entry, progress = MatchTable(queue).numbered(1)
            with queue.transaction() as database:
                for number in range(2, last + 1):
                    insert_match(database, replace(entry, id=number, tokens={}), progress)
        listed = [listed[0] | {"id": number} for number in range(1, last + 1)]
        daemon.start()

        assert finished_count(daemon) == last
        assert daemon.request("GET", "/api/seat", "0" * 32).status_code == 401
        assert daemon.request("GET", f"/api/matches/{last + 1}").status_code == 404
        with black.connect("gui", "uci"):
            pass
        ticket = daemon.post("/api/tickets", white.token)["ticket"]
        for number in range(2, last + 1):  # Loading so many others unloads the first.
            assert daemon.match({"id": number})["state"] == "finished"
        assert daemon.get("/api/seat", "", ticket=ticket)["game"]["outcome"]["reason"] == "White resigns"
        assert (white.state()["phase"], daemon.match(first), finished_count(daemon)) == ("over", details, last)
        assert daemon.get("/api/matches")["matches"] == listed
        with daemon.stream("/api/events") as stream:
            assert next(events(stream))[1]["matches"] == listed
        with daemon.stream("/api/events?match=2") as stream:
            assert next(events(stream))[1]["matches"] == listed[1:2]
        assert daemon.two_people()[0]["id"] == last + 1


def test_a_start_does_not_read_them(tmp_path):
    with Daemon(tmp_path / "data") as daemon:
        match, white, _ = daemon.two_people()
        white.do("resign")
        daemon.ended(match)
        daemon.stop()
        with closing(sqlite3.connect(daemon.data / "queue.sqlite")) as database, database:
            database.execute("UPDATE matches SET entry = '{}'")
        daemon.start()
        assert finished_count(daemon) == 1
        assert "cannot read a match" in daemon.request("GET", "/api/matches/1").text


def test_the_token_of_a_match_that_ended_in_format_1_still_opens_its_seat(tmp_path):
    (tmp_path / "data").mkdir()
    path = shutil.copy(Path(__file__).with_name("queue-1.sqlite"), tmp_path / "data" / "queue.sqlite")
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE matches SET progress = json_set(progress, '$.state', 'cancelled')")
        tokens = json.loads(database.execute("SELECT entry FROM matches WHERE id = 1").fetchone()[0])["tokens"]
    with Daemon(tmp_path / "data") as daemon:
        views = [daemon.get("/api/seat", token) for token in tokens.values()]
        assert [(view["player"], view["phase"]) for view in views] == [(name, "over") for name in tokens] != []
