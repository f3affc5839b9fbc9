from contextlib import suppress

import httpx
import pytest

from tests.support.daemon import events
from tests.support.lobby_clients import begin, invite, lobby_daemon


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    with lobby_daemon(tmp_path_factory.mktemp("club")) as running:
        yield running


def heard(stream, wanted, condition=lambda data: True):
    return next(data for name, data, _ in stream if name == wanted and condition(data))


def test_the_stream_tells_of_challenges_and_games_and_ends_with_the_invitation(club):
    ann, bob = invite(club, "Ann", "Bob")
    with club.stream("/api/lobby/events", ann.token) as response:
        stream = events(response)
        assert heard(stream, "lobby")["you"] == {"name": "Ann", "kind": "member", "game": None}
        club.get("/api/lobby", bob.token)
        (challenge,) = club.post("/api/lobby/challenges", ann.token, opponent="bob")["challenges"]
        club.post(f"/api/lobby/proposals/{challenge['number']}/decline", bob.token)
        assert heard(stream, "proposal-removed") == {"proposal": challenge, "why": "declined"}
        club.post("/api/lobby/seeks", bob.token, time="300", color="black")
        (seek,) = heard(stream, "lobby", lambda lobby: lobby["seeks"])["seeks"]
        club.post(f"/api/lobby/proposals/{seek['number']}/accept", ann.token)
        assert heard(stream, "seat", lambda seat: seat["phase"] == "playing")["color"] == "white"
        ann.do("abort")
        assert club.request("DELETE", "/api/members/Ann").is_success
        with suppress(httpx.RemoteProtocolError, httpx.ReadError):  # The stream ends, or its connection is cut.
            list(stream)
    assert club.request("GET", "/api/lobby", ann.token).status_code == 401


def test_games_are_watched_and_only_their_players_get_the_pgn(club):
    cat, dan, eve = invite(club, "Cat", "Dan", "Eve")
    for move in ("e4", "d4"):
        begin(cat, dan, "Dan")
        number = club.get("/api/lobby", cat.token)["you"]["game"]
        with club.stream(f"/api/lobby/games/{number}/events", eve.token) as response:
            cat.move(move)
            dan.do("resign")
            _, last, _ = list(events(response))[-1]
        assert (last["moves"][0]["san"], last["outcome"]["result"]) == (move, "1-0")
    newer = club.get("/api/lobby/history", cat.token, limit=1)
    older = club.get("/api/lobby/history", cat.token, limit=1, before=newer["next"])
    assert older["next"] is None
    path = f"/api/lobby/history/{older['games'][0]['id']}/pgn"
    assert "1. e4" in club.request("GET", path, dan.token).text
    assert club.request("GET", path, eve.token).status_code == 404
    assert club.request("GET", "/api/lobby/history/pgn", cat.token).text.count('[White "Cat"]') == 2


def test_bad_requests_name_their_cause(club):
    assert club.get("/api/guests", None) == {"allowed": True}
    guest = club.request("POST", "/api/guests?name=Fay", None).json()["token"]
    for method, path, who, body, status, cause in [
        ("POST", "/api/guests?name=fay", None, None, 409, "choose another"),
        ("POST", "/api/guests?name=%3Cb%3E", None, None, 400, "letters"),
        ("GET", "/api/lobby", None, None, 401, "token"),
        ("GET", "/api/lobby/events", "spectator", None, 403, "member"),
        ("POST", "/api/lobby/seeks", guest, {"time": "soon"}, 400, "soon"),
        ("POST", "/api/lobby/seeks", guest, {"colour": "white"}, 400, "colour"),
        ("POST", "/api/lobby/challenges", guest, {"opponent": "Nobody"}, 404, "Nobody"),
        ("POST", "/api/lobby/proposals/x/accept", guest, None, 404, "not a number"),
        ("POST", "/api/lobby/proposals/999/accept", guest, None, 409, "no offer"),
        ("GET", "/api/lobby/games/999/events", guest, None, 404, "999"),
        ("GET", f"/api/lobby/history/{'9' * 18}/pgn", guest, None, 404, "no past game"),
    ]:
        response = club.request(method, path, who, json=body)
        assert (response.status_code, cause in response.json()["message"]) == (status, True), response.text
