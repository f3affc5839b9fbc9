"""Matches in the queue, through the API."""

import io

import chess.pgn
import pytest

from tests.support.daemon import events
from tests.support.matches import arbiter, eventually, is_running, lines_of, mock, write_config

SHORT = {"max_moves": 2}


def endless(daemon, concurrency=1, **settings):
    players = mock("a", think=0.01, **settings), mock("b")
    return daemon.submit(*players, match={"games": 10**6, "concurrency": concurrency}, adjudication=SHORT)


def states(daemon, *matches):
    return [daemon.match(match)["state"] for match in matches]


@pytest.fixture(scope="module")
def played(shared_daemon):
    """a wins by b's illegal move in one game, and the others are drawn."""
    once = shared_daemon.data.parent / "blundered"
    players = mock("a", say="info depth 3 score cp 25"), mock("b", do="illegal", once=once)
    tables = {"match": {"games": 12}, "adjudication": SHORT, "sprt": {"elo0": 0, "elo1": 5}}
    match = shared_daemon.ended(shared_daemon.submit(*players, expect={"max_score": 0.5}, **tables))
    return f"/api/matches/{match['id']}"


def test_a_finished_match_has_its_standings_and_expectations(daemon, played):
    match = daemon.get(played, "spectator")
    assert (match["state"], match["games"], match["scheduled"], match["passed"]) == ("finished", 12, 12, False)
    assert [each["passed"] for each in match["expectations"]] == [False]
    assert [row["points"] for row in daemon.get(f"{played}/standings")["standings"]] == [6.5, 5.5]


def test_games_are_paged_and_filtered(daemon, played):
    first = daemon.get(f"{played}/games", limit=8)
    rest = daemon.get(f"{played}/games", limit=4, before=first["next"])
    assert [game["number"] for game in first["games"] + rest["games"]] == [*range(12, 0, -1)]
    assert (first["total"], rest["next"]) == (12, None)
    for wanted, total in [
        ({"player": "a", "result": "win"}, 1),
        ({"player": "b", "result": "win"}, 0),
        ({"player": "b", "result": "loss"}, 1),
        ({"result": "1/2-1/2"}, 11),
        ({"ending": "illegal-move", "player": ""}, 1),
        ({"player": "a' OR 1 --"}, 0),
    ]:
        page = daemon.get(f"{played}/games", **wanted)
        assert page["total"] == len(page["games"]) == total
    for wrong in ("limit=0", "limit=x", "result=win", "ending=nonesuch", f"before={10**30}"):
        assert daemon.request("GET", f"{played}/games?{wrong}").status_code == 400


def test_a_game_has_its_positions_scores_and_incident(daemon, played):
    lost = daemon.get(f"{played}/games/1.1.1.1")
    assert (lost["outcome"]["culprit"], lost["incident"]["player"]) == ("black", "b")
    assert lost["moves"][0]["score"] == {"cp": 25, "mate": None}
    game, board = daemon.get(f"{played}/games/1.1.1.2"), chess.Board()
    assert game["moves"][1]["score"]["cp"] == -25
    for move in game["moves"]:
        board.push_san(move["san"])
        assert move["fen"] == board.fen()
    for missing in (f"{played}/games/9.9.9.9", f"{played}/games/x", "/api/matches/99999", f"/api/matches/{'9' * 5000}"):
        assert daemon.request("GET", missing).json()["error"] == "not-found"


def test_pgn_is_in_order_and_a_ticket_downloads_it(daemon, played):
    ticket = daemon.post("/api/tickets")["ticket"]
    text = io.StringIO(daemon.request("GET", f"{played}/pgn?ticket={ticket}", None).text)
    rounds = [game.headers["Round"] for game in iter(lambda: chess.pgn.read_game(text), None)]
    assert rounds == [f"1.{number}" for number in range(1, 13)]
    assert daemon.request("GET", f"{played}/games/1.1.1.1/pgn").text in text.getvalue()


def test_the_history_ends_where_the_report_stands(daemon, played):
    history, report = daemon.get(f"{played}/history"), daemon.get(f"{played}/standings")
    assert [point["games"] for point in history["points"]] == [2, 4, 6, 8, 10, 12]
    assert history["points"][-1]["llr"] == report["sprt"]["llr"]
    assert history["points"][-1]["elo"] == report["statistics"]["elo"]
    assert history["upper"] == report["sprt"]["upper"]


def test_the_history_follows_a_test_on_single_games(daemon):
    tables = {"match": {"games": 3}, "adjudication": SHORT, "sprt": {"pairs": False}}
    match = daemon.ended(daemon.submit(mock("a"), mock("b"), **tables))
    points = daemon.get(f"/api/matches/{match['id']}/history")["points"]
    assert ([point["games"] for point in points], points[-1]["llr"]) == ([1, 2, 3], match["report"]["sprt"]["llr"])


def test_metrics_count_games_by_ending(daemon, played):
    lines = daemon.request("GET", "/metrics", "spectator").text.splitlines()
    samples = dict(line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
    assert int(samples['arbiter_games_total{ending="move-limit"}']) >= 11
    assert samples["arbiter_concurrency"] == "2"


def test_matches_share_the_slots_in_their_order(daemon):
    first, second, third = endless(daemon), endless(daemon, 5), endless(daemon)
    before = daemon.until(second, lambda now: now["games"] >= 2)["games"]
    assert states(daemon, first, second, third) == ["running", "running", "queued"]
    while daemon.match(second)["games"] < before + 5:
        assert len(daemon.get("/api/live")["games"]) <= 2
    daemon.post(f"/api/matches/{first['id']}/cancel")
    assert daemon.until(second, lambda now: now["playing"] == 2)["time_left_s"] > 0
    assert states(daemon, first, third) == ["cancelled", "queued"]
    daemon.post(f"/api/matches/{second['id']}/pause")
    daemon.until(third, lambda now: now["games"])


def test_a_person_does_not_wait_for_the_queue(daemon):
    daemon.until(endless(daemon, 2), lambda now: now["playing"] == 2)
    (seat,) = daemon.seats(daemon.post("/api/games", engine="listed", color="black"))
    seat.do("ready")
    assert seat.until(lambda state: state["legal_moves"])["game"]["ply"] == 1


def test_a_paused_match_frees_its_engines_and_goes_on_later(daemon, tmp_path):
    match = endless(daemon, pids=tmp_path / "pids")
    path = f"/api/matches/{match['id']}"
    daemon.until(match, lambda now: now["games"])
    assert daemon.post(f"{path}/pause")["state"] == "paused"
    eventually(lambda: not any(map(is_running, lines_of(tmp_path / "pids"))))
    games = daemon.match(match)["games"]
    assert daemon.get(f"{path}/games")["total"] == games
    daemon.post(f"{path}/resume")
    daemon.until(match, lambda now: now["games"] > games)
    daemon.post(f"{path}/cancel")
    eventually(lambda: not any(map(is_running, lines_of(tmp_path / "pids"))))
    assert daemon.request("POST", f"{path}/resume").status_code == 409


def test_an_unfit_engine_fails_its_match_alone(daemon):
    failed = daemon.ended(daemon.submit(mock("a", player={"options": {"Nonesuch": 1}}), mock("b")))
    assert (failed["state"], "Nonesuch" in failed["error"]) == ("failed", True)
    assert daemon.ended(daemon.submit(mock("a"), mock("b"), adjudication=SHORT))["state"] == "finished"


def test_a_tournament_mixes_a_person_with_engines(daemon):
    match = daemon.submit({"name": "me", "human": True}, mock("a"), mock("b"), adjudication=SHORT)
    (seat,) = daemon.seats(match)
    for _ in range(2):
        seat.until(phase="waiting")
        seat.do("resign")
    assert daemon.ended(match)["report"]["endings"] == {"resignation": 2, "move-limit": 1}


def test_a_bad_config_is_refused_with_its_line_and_leaves_nothing(daemon):
    before = daemon.get("/api/matches")["matches"]
    for body, cause in [
        ('[[players]]\nbuiltin = "random"\n[[players]]\ncomand = "x"', "match:4"),
        ('players = [{human = true}, {human = true}]\nopenings.file = "none.epd"', "none.epd"),
        ('players = [{human = true}, {engine = "nonesuch"}]', 'write "listed"'),
        ("players = [{human = true, ponder = true}, {human = true, remote = true}]", "2 mistakes"),
        (b"\xff\xfe\x00", "match"),
    ]:
        answer = daemon.request("POST", "/api/matches", content=body).json()
        assert (answer["error"], cause in answer["message"]) == ("bad-config", True), answer
    for body in ("[", "[" * 100_000, '{"config": 1}', '{"config": {"players": [{"command": []}, 1]}, "set": ["a=1"]}'):
        response = daemon.request("POST", "/api/matches", content=body, headers={"Content-Type": "application/json"})
        assert response.status_code == 400
    assert len(daemon.get("/api/matches")["matches"]) == len(before)
    assert not (daemon.data / "matches" / str(len(before) + 1)).exists()


def test_two_open_matches_cannot_write_one_file(daemon, tmp_path):
    config = {"players": [{"human": True}] * 2, "output": {"pgn": str(tmp_path / "games.pgn")}}
    statuses = [daemon.request("POST", "/api/matches", json={"config": config}).status_code for _ in range(2)]
    assert statuses == [201, 409]


def test_a_submission_goes_on_with_the_store_of_a_run(daemon, tmp_path):
    tables = {"match": {"games": 2}, "output": {"pgn": "x.pgn", "store": "x.sqlite"}, "sprt": {"beta": 0.05}}
    path = write_config(tmp_path, mock("a"), mock("b"), **tables)
    assert arbiter("run", path).returncode in (0, 1)
    body = {"config": path.read_text(encoding="utf-8"), "folder": str(tmp_path), "set": ["match.games=4"]}
    match = daemon.post("/api/matches", **body)
    assert (match["games"] > 0, daemon.ended(match)["games"]) == (True, 4)


def test_the_stream_shows_a_game_and_catches_up(daemon):
    match, white, black = daemon.two_people()
    path = f"/api/events?match={match['id']}"
    with daemon.stream(path, "spectator") as response:
        stream = events(response)
        name, snapshot, _ = next(stream)
        assert (name, snapshot["games"][0]["white"], len(snapshot["matches"])) == ("snapshot", "w", 1)
        white.move("e4")
        name, data, last_id = next(event for event in stream if event[0] == "board" and event[1]["ply"])
        while last_id is None:
            _, _, last_id = next(stream)
        assert (data["moves"][0]["san"], data["clocks"]["running"]) == ("e4", "black")
    black.move("e5")
    white.do("resign")
    daemon.ended(match)
    with daemon.stream(path, "spectator", {"Last-Event-ID": last_id}) as response:
        missed = []
        for name, data, _ in events(response):
            missed.append((name, data))
            if data.get("state") == "finished":
                break
    assert next(data for name, data in missed if name == "board")["moves"][0]["san"] == "e5"
    assert [data["reason"] for name, data in missed if name == "game-finished"] == ["White resigns"]
    with daemon.stream(f"{path}&after=stale-1") as response:
        assert next(events(response))[0] == "snapshot"
