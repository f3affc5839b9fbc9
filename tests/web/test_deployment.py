"""Playing and watching over TLS, and behind nginx with the settings that the manual gives."""

import re
import socket
import ssl
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support import needs
from tests.support.daemon import Daemon
from tests.support.matches import eventually
from tests.support.relay import Relay
from tests.web.test_playing import shows

MANUAL = Path(__file__).parents[2] / "docs/reference/web.md"


@pytest.fixture
def certificate(tmp_path):
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test -days 1"
    files = "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
    command = [needs.program("openssl"), *request.split(), *files.split()]
    subprocess.run(command, check=True, capture_output=True, cwd=tmp_path)
    return tmp_path / "certificate.pem"


@contextmanager
def nginx(folder, port, daemon):
    (server,) = re.findall(r"```nginx\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    server = server.replace("443", f"127.0.0.1:{port}").replace(":7864", f":{daemon.port}")
    server = server.replace("/etc/ssl/chess", str(folder))
    paths = "".join(f"{kind}_temp_path temp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    text = f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {paths} {server} }}"
    (folder / "nginx.conf").write_text(text, encoding="utf-8")
    with subprocess.Popen([needs.program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            eventually((folder / "nginx.pid").exists)
            yield
        finally:
            process.terminate()


def play_and_watch(visit, daemon, relay, mishap):
    match, white, black = daemon.two_people()
    person = visit(f"{relay.url}/#token={daemon.token('spectator')}", ignore_https_errors=True)
    person.page.wait_for_url("**/#/")
    person.page.goto(f"{relay.url}/#/matches/{match['id']}")
    person.sees("No moves yet")
    white.move("f3")
    black.move("e5")
    assert shows(person, "f3 e5")

    person.page.goto(relay.link(white.link))
    person.sees("Your move", ".situation")
    mishap(person, black)
    person.drag("g2", "g4")
    black.until(lambda state: state["legal_moves"])
    black.move("Qh4")
    person.sees("Checkmate. Black wins.")
    with person.page.expect_download() as download:
        person.press("PGN")
    assert "Qh4#" in download.value.path().read_text(encoding="utf-8")


def test_over_tls(visit, certificate, tmp_path):
    config = tmp_path / "daemon.toml"
    config.write_text('daemon = {certificate = "certificate.pem", key = "key.pem"}', encoding="utf-8")
    trust = ssl.create_default_context(cafile=certificate)
    with Daemon(tmp_path / "data", config, verify=trust) as daemon, Relay(daemon.port, "https") as relay:
        play_and_watch(visit, daemon, relay, lambda *_: relay.cut())


@pytest.mark.usefixtures("certificate")
def test_behind_nginx_with_a_restart_of_the_daemon(visit, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def restart(person, black):
        daemon.kill()
        person.sees("The connection is lost")
        daemon.start()
        black.until(phase="playing")
        expect(person.page.locator(".clock.running")).to_have_count(1)

    with Relay(port, "https") as relay:
        config = tmp_path / "daemon.toml"
        config.write_text(f'daemon.url = "{relay.url}"', encoding="utf-8")
        with Daemon(tmp_path / "data", config) as daemon, nginx(tmp_path, port, daemon):
            play_and_watch(visit, daemon, relay, restart)
