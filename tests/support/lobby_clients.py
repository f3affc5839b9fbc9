"""A daemon whose lobby takes guests and lists an engine, and its members."""

from tests.support.daemon import Daemon, Seat

CONFIG = 'engines = [{ name = "<i>Dice</i>", builtin = "random" }]\n[daemon]\nguests = true\nconcurrency = 1\n'


def lobby_daemon(folder):
    (folder / "lobby.toml").write_text(CONFIG, encoding="utf-8")
    return Daemon(folder / "data", folder / "lobby.toml")


def invite(daemon, *names):
    return [Seat(daemon, daemon.post("/api/members", name=name)) for name in names]


def begin(white, black, name, **terms):
    """`name` is Black's."""
    daemon = white.daemon
    daemon.get("/api/lobby", black.token)
    asked = daemon.post("/api/lobby/challenges", white.token, opponent=name, terms={"color": "white", **terms})
    daemon.post(f"/api/lobby/proposals/{asked['challenges'][0]['number']}/accept", black.token)
    white.until(phase="playing")
