"""The facts of a daemon: its routes, its event streams, its TCP seats and the commands that speak to it."""

import re

from tests.release.facts import command, shape
from tests.release.surface import outcome
from tests.support.daemon import Daemon, events
from tests.support.matches import mock

_SHORT = {"time": {"depth": 1}, "adjudication": {"max_moves": 2}}


class _Tour:
    def __init__(self, daemon):
        self.daemon, self.facts = daemon, set()

    def ask(self, method, path, who="admin", **body):
        response = self.daemon.request(method, path, who, json=body if method == "POST" else None)
        route = re.sub(r"matches/\d+", "matches/ID", path)
        role = who if who in ("admin", "submitter", "spectator") else "a seat" if who else "nobody"
        kind = response.headers["content-type"].partition(";")[0]
        label = f"{method} {route} {response.status_code}"
        self.facts.add(f"{label} for {role} is {kind}")
        if kind != "application/json":
            return response.text
        answer = response.json()
        self.facts |= shape(f"{label} ", answer)
        if response.is_error:
            self.facts.add(f"{label} error {answer['error']}")
        return answer

    def hear(self, stream, wanted, condition=lambda data: True):
        for name, data, identifier in stream:
            if name == wanted and condition(data):
                self.facts |= shape(f"event {name} ", data) | shape(f"event {name} id", identifier)
                return
        raise AssertionError(f"the stream ended before {wanted}")


def routes(folder):
    config = folder / "served.toml"
    config.write_text('engines = [{ name = "listed", builtin = "random", allow_options = ["Seed"] }]', encoding="utf-8")
    with Daemon(folder / "served", config) as daemon:
        tour = _Tour(daemon)
        for part in (_engine_matches, _people, _streams, _tcp_seats, _commands, _general):
            part(tour)
    return tour.facts


def _engine_matches(tour):
    players = [{"builtin": "search"}, {"engine": "listed"}]
    config = {"players": players, "match": {"games": 4}, "sprt": {}, "expect": {"min_score": 0.1}, **_SHORT}
    body = {"config": config, "set": ['output.details=["pv"]'], "file": "duel.toml", "fresh": False}
    match = tour.ask("POST", "/api/matches", **body, folder=str(tour.daemon.data))
    tour.daemon.ended(match)
    lists = ("games", "games?limit=1", "games?player=search&result=draw&ending=move-limit&before=4")
    for part in ("", "standings", "history", "pgn", "games/1.1.1.1", "games/1.1.1.1/pgn", *lists):
        tour.ask("GET", f"/api/matches/{match['id']}/{part}".rstrip("/"), "spectator")
    tour.ask("POST", f"/api/matches/{match['id']}/pause")
    crashing = tour.daemon.submit(
        mock("a", do="crash", at=2, say="info depth 1 score mate 3 pv a1a1"), mock("b"), checks={"pv": True}
    )
    tour.daemon.ended(crashing)
    for part in ("games", "games/1.1.1.1"):
        tour.ask("GET", f"/api/matches/{crashing['id']}/{part}", "spectator")


def _people(tour):
    body = {"name": "Ada", "friend": "Bo", "color": "white", "time": "600+5", "allow_undo": True}
    match = tour.ask("POST", "/api/games", "submitter", **body, engine=None, fen=None)
    path = f"/api/matches/{match['id']}"
    white, black = tour.daemon.seats(tour.ask("GET", f"{path}/seats", "submitter"))

    def act(seat, action, **body):
        tour.ask("POST", f"/api/seat/{action}", seat.token, **body)

    for seat in (white, black):
        seat.until(phase="waiting")
        act(seat, "ready")
    white.until(phase="playing")
    tour.ask("GET", "/api/seat", white.token)
    tour.ask("GET", "/api/seat?after=0", white.token)
    for refused in ("done", "undo", "accept", "decline", "claim"):
        act(white, refused)
    act(white, "move", move="e5")
    act(black, "move", move="e5")
    act(white, "move", move="d4", ply=0)
    act(white, "move", move="e4")
    act(white, "undo")
    for place, move in enumerate(["e4", "e5"]):
        act((white, black)[place], "move", move=move)
        act((white, black)[place], "done")
    act(black, "offer")
    act(black, "offer")
    act(white, "decline")
    for route in ("/api/live", f"/api/live?match={match['id']}", f"{path}/games/1.1.1.1"):
        tour.ask("GET", route, "spectator")
    with tour.daemon.stream("/api/seat/events", white.token) as response:
        stream = events(response)
        tour.hear(stream, "seat")
        act(black, "resign")
        tour.hear(stream, "seat", lambda state: state["phase"] == "over")
    act(white, "move", move="Nf3")

    _, white, black = tour.daemon.two_people(
        rules={"draws": "fide"}, match={"games": 2}, openings={"moves": "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1"}
    )
    tour.ask("GET", "/api/seat", black.token)
    act(black, "claim", move="Ng8")
    white.until(phase="waiting")
    tour.ask("GET", "/api/seat", white.token)
    for seat in (white, black):
        seat.do("ready")
    white.until(phase="playing")
    white.move("e5")  # The colours have changed.
    white.do("offer")
    act(black, "accept")


def _streams(tour):
    daemon = tour.daemon
    match, white, black = daemon.two_people()
    with daemon.stream("/api/events", "spectator") as response:
        tour.facts.add(f"GET /api/events is {response.headers['content-type'].partition(';')[0]}")
        stream = events(response)
        tour.hear(stream, "snapshot")
        white.move("e4")
        tour.hear(stream, "board", lambda board: board["match"] == match["id"] and board["moves"])
        black.do("resign")
        tour.hear(stream, "game-finished", lambda game: game["match"] == match["id"])
        slow = daemon.submit(mock("a", do="silent"), mock("b"))
        tour.hear(stream, "board", lambda board: board["match"] == slow["id"])
        tour.ask("POST", f"/api/matches/{slow['id']}/pause")
        tour.hear(stream, "match", lambda now: now["state"] == "paused")
        for action in ("resume", "cancel"):
            tour.ask("POST", f"/api/matches/{slow['id']}/{action}")
        tour.hear(stream, "game-dropped")


def _tcp_seats(tour):
    match = tour.daemon.submit({"name": "Ada", "human": True}, {"name": "far", "remote": True})
    person, remote = (link["token"] for link in match["links"])
    greetings = [
        ("role=gui protocol=uci", person),
        ("role=gui protocol=xboard", person),
        ("role=engine protocol=uci", remote),
        ("role=engine protocol=uci", person),
        ("role=gui protocol=uci", "no-such-token"),
        ("role=referee protocol=uci", person),
    ]
    for place, (words, token) in enumerate(greetings):
        with tour.daemon.dial() as line:
            line.send(f"arbiter-seat 1 {words} token={token}")
            answer = line.read().split()[:2]
        tour.facts.add(f"greeting {place}, arbiter-seat 1 {words}, gets {' '.join(answer)}")
    tour.daemon.request("POST", f"/api/matches/{match['id']}/cancel")


def _commands(tour):
    data = tour.daemon.data
    number = len(tour.daemon.get("/api/matches")["matches"]) + 1
    lines = [
        "submit files/people.toml --json",
        "status --json",
        "status ID --links --json",
        *(f"{action} ID --json" for action in ("pause", "resume", "cancel")),
        "status 1 --json",
        "status 999",
        "submit files/match.toml --wait --json --set expect.min_score=1",
    ]
    for line in lines:
        done = command(data.parent, "arbiter", *line.replace("ID", str(number)).split(), "--data", data)
        tour.facts |= outcome(f"arbiter {line}", done)


def _general(tour):
    tour.ask("GET", "/api/health", None)
    tour.ask("GET", "/", None)
    for part in ("session", "engines", "matches", "matches/999", "matches/1/seats", "matches/1/games?limit=x", "none"):
        tour.ask("GET", f"/api/{part}", "spectator")
    tour.ask("GET", "/api/notation?fen=4k3/8/8/8/8/8/8/R3K3 w Q - 0 1&moves=e1c1&variant=standard", "spectator")
    for path in ("/metrics", "/api/metrics"):
        text = tour.ask("GET", path, "spectator")
        tour.facts.update(f"GET {path} has {metric}" for metric in re.findall(r"^# TYPE (.*)", text, re.M))
    ticket = tour.ask("POST", "/api/tickets", "spectator")["ticket"]
    tour.facts.add(f"a ticket gets {tour.daemon.request('GET', f'/api/matches?ticket={ticket}', None).status_code}")
    tour.ask("GET", "/api/matches", None)
    tour.ask("POST", "/api/health")
    tour.ask("POST", "/api/matches", config="players = 1")
