"""A client is told by name of a variant that it cannot show, and is never given its board."""

import pytest

from tests.support.matches import eventually

UNSHOWN = "Atomic cannot be shown over ICS"


def invite(club, name):
    club.password(name)
    return club.invitations[name]["token"]


def test_seeks_challenges_and_observing_are_refused(club, member):
    client, token = member(), invite(club, "Atom")
    client.ask("seek 5 0 crazyhouse", "You cannot ask for crazyhouse over ICS")
    club.post("/api/lobby/seeks", token, variant="atomic")
    client.ask("play Atom", UNSHOWN)
    body = {"opponent": client.name, "terms": {"variant": "atomic"}}
    refused = club.request("POST", "/api/lobby/challenges", token, json=body)
    assert "only by ICS, which cannot show Atomic" in refused.text
    club.post("/api/lobby/challenges", token, opponent="r-2", terms={"variant": "atomic", "color": "white"})
    eventually(lambda: club.seat("Atom")["phase"] == "playing")
    client.ask("observe Atom", UNSHOWN)
    client.ask("moves Atom", UNSHOWN)
    club.post("/api/seat/resign", token)


def test_a_configs_game_waits_for_the_page(club, member):
    client = member()
    token = club.invitations[client.name]["token"]
    players = {"member": client.name}, {"engine": "r-2"}
    club.submit(*players, rules={"variant": "atomic"}, match={"default_time": 500})
    client.expect(rf"(?s)begins when you are ready. Whoever is 500 s late.*{UNSHOWN}; use your link")
    client.ask("e4", UNSHOWN)
    client.ask("resign", UNSHOWN)
    assert (club.seat(client.name)["phase"], club.seat(client.name)["ready"]) == ("waiting", False)
    club.post("/api/seat/ready", token)
    client.expect("Your game has begun")
    club.post("/api/seat/move", token, move="e4")
    club.post("/api/seat/resign", token)
    assert "<12>" not in client.expect("(?s).*Your game on the web page is over: 0-1")[0]


@pytest.mark.parametrize("variant", ["chess960", "horde"])
def test_a_game_of_the_lobby_and_its_rematch_have_the_variant(club, variant):
    name = variant[:5].title()
    token = invite(club, name)
    club.post("/api/lobby/challenges", token, opponent="r-2", terms={"variant": variant})
    eventually(lambda: club.seat(name)["phase"] == "playing")
    club.post("/api/seat/resign", token)
    eventually(lambda: club.request("POST", "/api/lobby/rematch", token, json={}).is_success)
    game = club.seat(name)["game"]
    assert (game["variant"], game["outcome"]) == (variant, None)
    club.post("/api/seat/resign", token)
