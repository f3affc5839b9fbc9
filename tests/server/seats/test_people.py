"""Two people, through the API."""

import io

import chess.pgn
import pytest

from tests.support.daemon import events


def play(white, black, moves):
    for index, move in enumerate(moves.split()):
        state = (white, black)[index % 2].move(move)
    return state


def outcome(state):
    return state["game"]["outcome"]["result"], state["game"]["outcome"]["ending"]


def test_a_game_to_mate_is_saved_and_its_players_can_fetch_it(daemon):
    match, white, black = daemon.two_people()
    assert {"uci": "g1f3", "san": "Nf3"} in white.state()["legal_moves"]
    assert black.state()["legal_moves"] == []
    assert outcome(play(white, black, "f3 e7e5 g4 Qh4#")) == ("0-1", "checkmate")
    assert daemon.ended(match)["report"]["winner"] == "b"
    assert white.until(phase="over")["check"]
    assert white.refusal("resign") == "game-over"
    game = chess.pgn.read_game(io.StringIO(daemon.request("GET", f"/api/matches/{match['id']}/pgn", white.token).text))
    assert (game.headers["White"], game.headers["Result"]) == ("w", "0-1")
    assert game.end().board().is_checkmate()


def test_no_clock_runs_until_both_are_ready(daemon):
    white, black = daemon.seats(daemon.submit({"human": True}, {"human": True}))
    state = white.do("ready")
    assert (state["phase"], state["ready"], state["opponent_ready"]) == ("waiting", True, False)
    assert white.refusal("move", move="e4") == "not-started"
    clocks = {"white_ms": 600_000, "black_ms": 600_000, "running": None, "delay_ms": 0, "hourglass": False}
    assert white.state()["game"]["clocks"] == clocks
    black.do("ready")
    assert black.until(phase="playing")["game"]["clocks"]["running"] == "white"


def test_a_mistake_is_refused_with_its_reason(daemon):
    _, white, black = daemon.two_people()
    assert black.refusal("move", move="e5") == "not-your-turn"
    assert white.refusal("move", move="e2e5") == "illegal-move"
    assert white.refusal("move", move="e4", ply=2) == "not-your-turn"
    assert white.refusal("done") == "undo-not-allowed"
    assert white.refusal("claim") == "unfounded-claim"
    for action, body, status in [("move", {}, 400), ("move", {"move": 4}, 400), ("abort", {}, 404)]:
        assert daemon.request("POST", f"/api/seat/{action}", white.token, json=body).status_code == status
    assert white.do("move", move="e4", ply=0)["game"]["ply"] == 1


def test_rule_8_a_player_may_resign_out_of_turn(daemon):
    match, white, black = daemon.two_people()
    assert outcome(black.do("resign")) == outcome(white.state()) == ("1-0", "resignation")
    assert daemon.ended(match)["report"]["endings"] == {"resignation": 1}


def test_rule_9_a_flag_falls_with_nobody_asking(daemon):
    match = daemon.submit({"name": "w", "human": True}, {"name": "b", "human": True, "time": {"control": "0.2"}})
    white, black = daemon.seats(match)
    white.do("ready")
    black.do("ready")
    white.until(phase="playing")
    white.move("e4")
    assert daemon.ended(match)["report"]["forfeits"] == {"b": {"time": 1}}
    assert black.state()["game"]["clocks"]["black_ms"] == 0
    assert black.refusal("move", move="e5") == "game-over"


def test_rule_14_an_offer_stands_until_it_is_answered(daemon):
    _, white, black = daemon.two_people()
    assert white.do("offer")["offer_held"]
    assert black.refusal("accept") == "no-offer"
    assert white.move("e4")["offer"] == "white"
    assert white.refusal("decline") == "no-offer"
    assert black.do("decline")["offer"] is None
    assert white.refusal("offer") == "already-offered"
    black.move("e5")
    assert black.do("offer")["offer"] == "black"
    assert white.move("Nf3")["offer"] is None
    white.do("offer")
    assert outcome(black.do("accept")) == ("1/2-1/2", "agreement")


def test_rule_17_a_move_is_provisional_until_done(daemon):
    _, white, black = daemon.two_people(rules={"allow_undo": True})
    unseen = black.state()["version"]
    state = white.move("d4")
    assert (state["provisional"]["san"], state["legal_moves"], state["game"]["clocks"]["running"]) == (
        "d4",
        [],
        "white",
    )
    assert (black.state()["version"], black.state()["provisional"], black.state()["game"]["ply"]) == (unseen, None, 0)
    assert black.refusal("move", move="d5") == "not-your-turn"
    assert white.refusal("move", move="e4") == "unconfirmed-move"
    assert white.do("undo")["provisional"] is None
    assert white.refusal("undo") == "no-provisional-move"
    white.move("e4")
    assert [move["san"] for move in white.do("done")["game"]["moves"]] == ["e4"]


def test_rule_17_a_fallen_flag_beats_an_unconfirmed_mate(daemon):
    tables = {"rules": {"allow_undo": True}, "openings": {"fen": "7k/8/6K1/8/8/8/8/R7 w - - 0 1"}}
    match, white, _ = daemon.two_people(time={"control": "3"}, **tables)
    assert white.move("Ra8")["provisional"]["san"] == "Ra8#"
    daemon.ended(match)
    assert outcome(white.state()) == ("0-1", "time")


def test_a_draw_is_claimed_with_the_move_that_brings_it(daemon):
    _, white, black = daemon.two_people(rules={"draws": "fide"})
    play(white, black, "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1")
    assert black.state()["claiming_moves"] == [{"uci": "f6g8", "san": "Ng8"}]
    assert outcome(black.do("claim", move="Ng8")) == ("1/2-1/2", "repetition")


def test_each_game_of_a_match_waits_for_its_players(daemon):
    match, first, second = daemon.two_people(match={"games": 2, "concurrency": 2})
    first.do("resign")
    state = first.until(phase="waiting")
    assert (state["color"], state["ready"], state["previous"]["result"]) == ("black", False, "0-1")
    first.do("ready")
    second.do("ready")
    second.until(phase="playing")
    second.do("resign")
    assert daemon.ended(match)["games"] == 2


def test_a_seat_s_stream_tells_each_change(daemon):
    _, white, black = daemon.two_people()
    with daemon.stream("/api/seat/events", black.token) as response:
        states = (state for _, state, _ in events(response))
        before = next(states)
        white.move("e4")
        assert len(next(state for state in states if state["game"]["ply"])["legal_moves"]) == 20
    assert daemon.get("/api/seat", black.token, after=before["version"])["game"]["ply"] == 1


@pytest.mark.parametrize("color", ["white", "black"])
def test_a_new_game_against_a_listed_engine_hides_its_scores(daemon, color):
    match = daemon.post("/api/games", "submitter", engine="listed", name="Me", color=color, time="inf")
    (seat,) = daemon.seats(match)
    assert seat.do("ready")["color"] == color
    seat.move(seat.until(lambda state: state["legal_moves"])["legal_moves"][0]["uci"])
    game = seat.until(lambda state: state["legal_moves"])["game"]
    path = f"/api/matches/{match['id']}/games/{game['id']}"
    assert [move["score"] for move in game["moves"]] == [None] * game["ply"]
    assert any(move["score"] for move in daemon.get(path)["moves"])
    assert daemon.request("GET", path, seat.token).status_code == 403


def test_a_friend_gets_the_second_link(daemon):
    match = daemon.post("/api/games", name="Me", friend="You", color="black", allow_undo=True)
    mine, theirs = (seat.state() for seat in daemon.seats(match))
    assert (mine["player"], mine["color"], theirs["player"], theirs["color"]) == ("Me", "black", "You", "white")
    assert mine["allow_undo"]
    assert match["links"][0]["link"] == f"{daemon.url}/#seat={match['links'][0]['token']}"


def test_cancelling_ends_a_game_without_a_result_and_keeps_its_moves(daemon):
    match, white, _ = daemon.two_people()
    white.move("e4")
    daemon.post(f"/api/matches/{match['id']}/cancel")
    assert daemon.until(match, lambda now: now["games"] == 1)["state"] == "cancelled"
    assert outcome(white.state()) == ("*", "aborted")
    assert daemon.get(f"/api/matches/{match['id']}/games")["games"][0]["plies"] == 1
