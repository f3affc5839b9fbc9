"""Who may do what, and the limits."""

import re
import ssl
import subprocess
import sys
from pathlib import Path

import pytest

from arbiter.config.parsing.shapes import keys_of, shapes
from arbiter.config.tables.model import Config
from arbiter.config.tables.player import PlayerTable
from arbiter.server.queue.policy import PATH_KEYS, violations
from tests.support.daemon import Daemon
from tests.support.matches import MOCK, arbiter, eventually, lines_of, mock
from tests.support.needs import program

LISTED, PERSON = {"engine": "listed"}, {"human": True}
READS = ["events", "live", "metrics", "engines", "matches"]
MATCH_READS = ["", "/standings", "/history", "/games", "/games/1.1.1.1", "/games/1.1.1.1/pgn", "/pgn"]


def test_each_route_wants_its_role(daemon):
    match, white, _ = daemon.two_people()
    _, stranger, _ = daemon.two_people()
    path, ticket = f"/api/matches/{match['id']}", daemon.post("/api/tickets")["ticket"]
    below_admin = ["spectator", "submitter", white.token]
    routes = [
        *(("GET", f"/api/{name}", [white.token]) for name in READS),
        *(("GET", path + name, [stranger.token]) for name in MATCH_READS),
        *(("POST", f"/api/{name}", ["spectator", white.token]) for name in ("matches", "games")),
        *(("POST", f"{path}/{name}", below_admin) for name in ("pause", "resume", "cancel")),
        ("GET", f"{path}/seats", below_admin),
        *((method, f"/api/seat{name}", ["admin"]) for method, name in (("GET", ""), ("GET", "/events"))),
        ("POST", "/api/seat/resign", ["admin", "spectator"]),
    ]
    for method, route, forbidden in routes:
        for who, status in [(None, 401), ("0" * 32, 401), (ticket, 401), *((who, 403) for who in forbidden)]:
            assert daemon.request(method, route, who).status_code == status, (route, who)
    assert daemon.request("POST", f"{path}/cancel?ticket={ticket}", None).status_code == 401
    assert daemon.request("GET", f"{path}/seats?ticket={ticket}", None).status_code == 403
    assert daemon.request("GET", f"{path}?ticket={daemon.token('admin')}", None).status_code == 401
    assert white.state()["phase"] == "playing"
    assert daemon.get("/api/health", None)["status"] == "ok"
    assert daemon.get("/api/session", "submitter") == {"role": "submitter", "read_only": False}
    assert white.token not in daemon.request("GET", path, "spectator").text


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "other.example@localhost"}, 403),
        ({"Host": "["}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
    ],
)
def test_host_and_origin_are_checked(daemon, headers, status):
    assert daemon.request("GET", "/api/matches", headers=headers).status_code == status


@pytest.mark.parametrize(
    "change",
    [
        'players.0.command="true"',
        "players.0.env.A=b",
        'players.0.init=["quit"]',
        "players.0.dir=.",
        "players.0.stderr=err.txt",
        "players.0.options.Threads=2",
        "players.0.options.Style=../admin.token",
        "players.0.options.Style=notes.txt",
        "players.0.options.Book=../admin.token",
        "players.0.options.Book=a:/b",
        "players.0.options.Book=~/book.bin",
        "players.0.options.Book=link/admin.token",
        'players.1={remote=true, options={Log="x"}}',
        "openings.file=../admin.token",
        "openings.file={data}/admin.token",
        "openings.file=link/admin.token",
        'adjudication.syzygy=["..", "a"]',
        "output.pgn=games.pgn",
        'output.match_lines=["a"]',
        "log.file=log.txt",
        "cluster.workers=1",
        "match.workers=9",
    ],
)
def test_a_submitter_names_no_command_and_no_outside_path(daemon, change):
    link = daemon.data / "files" / "link"
    if "link" in change and not link.exists():
        if sys.platform == "win32":
            pytest.skip("links need a privilege on Windows")
        link.symlink_to(daemon.data)
    body = {"config": {"players": [LISTED, PERSON]}, "set": [change.replace("{data}", str(daemon.data))]}
    response = daemon.request("POST", "/api/matches", "submitter", json=body)
    assert (response.status_code, change.split("=")[0].split(".")[0] in response.text) == (403, True), response.text


def test_every_path_of_a_config_is_refused_or_confined(tmp_path):
    def paths(table, key):
        for name, field in keys_of(table).items():
            for shape in shapes(field.type):
                if "path" in shape.marks:
                    yield (*key, name)
                elif shape.is_table:
                    yield from paths(shape.kind, (*key, name))

    found = set(paths(Config, ()))
    assert set(PATH_KEYS) < found
    for key in found:
        data = "../outside"
        for name in reversed(key):
            data = {name: data}
        assert list(violations(data, {}, tmp_path)), key


def test_the_docs_list_the_keys_that_only_an_admin_may_set(tmp_path):
    refused = {}
    for name, field in keys_of(Config).items():
        tables = [PlayerTable] if name == "players" else [shape.kind for shape in shapes(field.type) if shape.is_table]
        keys = {key: None for table in tables for key in keys_of(table)}
        for problem in violations({name: [keys] if name == "players" else keys}, {"listed": None}, tmp_path):
            refused.setdefault(name, set()).add("all" if len(problem.key) == 1 else problem.key[-1])
    page = (Path(__file__).parents[3] / "docs/reference/daemon.md").read_text(encoding="utf-8")
    rows = page.partition("| Table | Admin-only keys |")[2].partition("\n\n")[0].splitlines()[2:]
    assert {name: set(keys) for name, *keys in (re.findall(r"\w+", row) for row in rows)} == refused


def test_a_submitter_plays_listed_engines_with_a_book_from_the_folder(daemon):
    (daemon.data / "files" / "one.epd").write_text("7k/8/8/8/8/8/8/KQ6 w - -\n", encoding="utf-8")
    assert daemon.get("/api/engines")["engines"][0] == {"name": "listed", "options": ["Hash", "Style", "Book"]}
    tuned = LISTED | {"options": {"hash": 8, "Style": "Very solid", "Book": "one.epd"}}
    match = daemon.submit(tuned, LISTED, who="submitter", openings={"file": "one.epd"}, adjudication={"max_moves": 1})
    assert daemon.post(f"/api/matches/{match['id']}/resume", "submitter")["players"] == ["listed", "listed-2"]
    assert daemon.ended(match)["state"] == "finished"
    assert daemon.get(f"/api/matches/{match['id']}/games/1.1.1.1")["start_fen"].startswith("7k/")
    body = {"config": {"players": [LISTED, PERSON]}, "folder": str(daemon.data)}
    assert daemon.request("POST", "/api/matches", "submitter", json=body).status_code == 403


def test_no_token_reaches_a_log_or_an_engine(daemon, tmp_path, monkeypatch):
    match = daemon.submit({"remote": True}, mock("b"), adjudication={"max_moves": 1}, log={"traffic": True})
    token = match["links"][0]["token"]
    monkeypatch.setenv("ARBITER_SEAT", match["links"][0]["link"])
    script = (
        f"import os, runpy, sys; open({str(tmp_path / 'env')!r}, 'w', encoding='utf-8')"
        ".write(repr([name for name, value in os.environ.items() if name == 'PATH' or sys.argv[1] in value])); "
        f"sys.argv[1:] = ['uci']; runpy.run_path({MOCK!r}, run_name='__main__')"
    )
    result = arbiter("connect", "--protocol", "uci", "--", sys.executable, "-c", script, token, timeout=120)
    assert result.returncode == 0, result.stderr
    written = "".join([result.stderr, *lines_of(daemon.log)])
    assert lines_of(tmp_path / "env") == ["['PATH']"]
    assert "player='remote'" in written
    assert f"match {match['id']} was submitted" in written
    assert [secret for secret in (token, daemon.token("admin")) if secret in written] == []


def test_oversized_requests_are_refused(daemon):
    assert daemon.request("POST", "/api/matches", content=b"#" * 3_000_000).status_code == 413
    assert daemon.request("POST", "/api/matches", content=iter([b"#" * 65536] * 50)).status_code == 413
    assert daemon.request("POST", "/api/matches", None, content=b"#" * 3_000_000).status_code == 401
    assert daemon.request("POST", "/api/tickets", "spectator", content=b"#" * 70_000).status_code == 413
    assert "1 MiB" in daemon.request("POST", "/api/matches", content=b"#" * 1_500_000).json()["message"]
    with daemon.dial() as line:
        line.socket.sendall(b"GET /" + b"a" * 20_000)
        assert line.read().startswith("HTTP/1.1 431")
    for garbage in (b"\x00\xff\r\n\r\n", b"GET /\xff HTTP/1.1\r\nHost: localhost\r\n\r\n", b"PRI * HTTP/2.0\r\n\r\nxx"):
        with daemon.dial() as line:
            line.socket.sendall(garbage)
            line.socket.shutdown(1)
            while line.socket.recv(4096):
                pass
    assert daemon.get("/api/health")["status"] == "ok"


def test_idle_sockets_and_crowds_meet_their_limits(tmp_path):
    limits = [f"--set=daemon.{limit}" for limit in ("idle=1", "max_connections=4", "max_matches=1")]
    with Daemon(tmp_path / "data", *limits) as daemon:
        head = ["Host: localhost", f"Authorization: Bearer {daemon.token('admin')}"]
        with daemon.dial() as silent, daemon.dial() as slow_head, daemon.dial() as slow_body, daemon.dial() as seat:
            slow_head.send("GET / HTTP/1.1")
            slow_body.send("POST /api/matches HTTP/1.1", *head, "Content-Length: 10", "")
            seat.socket.sendall(b"arbiter-seat")
            assert silent.rest() == slow_head.rest() == []
            assert slow_body.read().startswith("HTTP/1.1 408")
            assert seat.read().startswith("refused 408")
        watchers = []
        while not watchers or watchers[-1].read().startswith("HTTP/1.1 200"):
            watchers.append(daemon.dial())
            watchers[-1].send("GET /api/events HTTP/1.1", *head, "")
        assert len(watchers) <= 5
        assert "too many connections" in watchers[-1].rest()[-1]
        for watcher in watchers:
            watcher.close()
        eventually(lambda: daemon.request("GET", "/api/health").is_success)
        daemon.submit(PERSON, PERSON)
        assert "queue is full" in daemon.request("POST", "/api/games").json()["message"]


def test_tls_carries_the_api_and_the_seats(tmp_path, monkeypatch):
    pem = tmp_path / "daemon.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test -days 1 -addext"
    command = [program("openssl"), *request.split(), "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem", "-out", pem]
    subprocess.run(command, check=True, capture_output=True, cwd=tmp_path)
    (tmp_path / "daemon.toml").write_text('daemon = {certificate = "daemon.pem", key = "key.pem"}', encoding="utf-8")
    with Daemon(tmp_path / "data", tmp_path / "daemon.toml", verify=ssl.create_default_context(cafile=pem)) as daemon:
        match = daemon.submit({"remote": True}, mock("b"), adjudication={"max_moves": 1})
        connect = ["connect", match["links"][0]["link"], "--protocol", "uci", "--", sys.executable, MOCK, "uci"]
        assert connect[1].startswith("https://")
        assert "not trusted" in arbiter(*connect).stderr
        assert "Match 1" in arbiter("status", "--data", daemon.data).stdout
        monkeypatch.setenv("ARBITER_CA_FILE", str(pem))
        assert arbiter(*connect).returncode == 0
        assert daemon.ended(match)["games"] == 1
