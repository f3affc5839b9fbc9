"""Requests that come twice, or late."""


def test_copies_of_a_request_share_its_effect_or_its_refusal(daemon):
    _, white, black = daemon.two_people(rules={"allow_undo": True})

    def send(seat, action, key, **body):
        return daemon.request("POST", f"/api/seat/{action}", seat.token, headers={"Idempotency-Key": key}, json=body)

    assert send(white, "done", "early").status_code == 409
    assert send(white, "move", "first", move="e4").json()["provisional"]["san"] == "e4"
    assert send(white, "done", "early").json()["error"] == "no-provisional-move"
    white.do("undo")
    assert send(white, "move", "first", move="e4").json()["provisional"] is None
    assert send(black, "move", "first", move="e5").json()["error"] == "not-your-turn"  # Each token has its own keys.
    assert send(white, "resign", "x" * 101).status_code == 400


def test_a_late_action_does_not_reach_the_next_game(daemon):
    match, white, black = daemon.two_people(match={"games": 2})
    first = f"{match['id']}/{white.state()['game']['id']}"
    black.do("resign", game=first, ply=0)
    state = white.until(phase="waiting")
    assert (state["previous_color"], state["previous_game"]["outcome"]["result"]) == ("white", "1-0")
    assert [black.refusal(action, game=first, ply=0) for action in ("resign", "ready")] == ["game-over"] * 2
    assert not black.state()["ready"]
