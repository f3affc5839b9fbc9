import itertools
import json
import os
import re
import signal

import chess
from playwright.sync_api import expect

from tests.support.daemon import Daemon
from tests.support.matches import arbiter, eventually, lines_of, mock, write_config
from tests.support.relay import Relay

MARKUP = "<img src=x onerror=alert(1)>"
RANDOM = [{"name": name, "builtin": "random"} for name in "abcd"]
SHORT = {"adjudication": {"max_moves": 4}}


def test_a_live_match_shows_moves_clocks_scores_and_the_best_line(daemon, sign_in):
    engine = mock("e", moves="e2e4,g1f3", say="info depth 9 score cp 31 pv e2e4 e7e5 g1f3")
    match = daemon.submit(engine, {"name": "p", "human": True})
    (person,) = daemon.seats(match)
    spectator = sign_in("spectator")
    spectator.follow(match["name"])
    person.do("ready")
    spectator.sees("1.e4 e5 2.Nf3", ".best-line")
    spectator.sees("+0.31", ".verdict")
    expect(spectator.page.locator(".analysis canvas")).to_be_visible()
    clock = spectator.page.locator(".table .black .clock.running")
    expect(clock).not_to_have_text(clock.inner_text())
    expect(spectator.button("Pause")).to_have_count(0)
    person.move("c5")
    expect(spectator.page.locator(".moves button")).to_have_text(["e4", "c5", "Nf3"])
    person.do("resign")
    spectator.sees("Black resigned. White wins.")
    spectator.sees("Finished", "h1")
    expect(spectator.page.locator("tbody tr").first).to_contain_text("eWinner")
    expect(spectator.page.locator("section", has_text="Speed and time").locator("tbody tr")).to_contain_text(["9.00"])


def test_a_spectator_keeps_a_quiet_stream_and_replaces_a_silently_dead_one(daemon, visit):
    match, white, black = daemon.two_people()
    white.move("e4")
    with Relay(daemon.port) as relay:
        spectator = visit(f"{relay.url}/#token={daemon.token('spectator')}")
        page = spectator.page
        page.wait_for_url("**/#/")
        page.goto(f"{relay.url}/#/matches/{match['id']}")
        spectator.sees("e4", ".moves")
        with daemon.stream("/api/events") as response:
            comments = (line for line in response.iter_lines() if line.startswith(":"))
            # Three heartbeats take longer than the page waits for one.
            assert len(list(itertools.islice(comments, 3))) == 3
        expect(page.locator("#connection")).to_be_hidden()
        with relay.outage(silent=True):
            black.move("e5")
            expect(page.locator("#connection")).to_contain_text("The connection is lost", timeout=18_000)
            expect(page.locator(".clock.unknown:visible")).to_have_count(2)
        # Each of the browser's idle connections is dead too, and takes an attempt to find out.
        expect(page.locator(".moves button")).to_have_text(["e4", "e5"], timeout=90_000)
    daemon.post(f"/api/matches/{match['id']}/cancel")


def test_the_page_catches_up_after_a_lost_connection_and_a_restart(sign_in, tmp_path):
    with Daemon(tmp_path / "data") as own:
        match, white, black = own.two_people()
        white.move("e4")
        spectator = sign_in("spectator", f"/matches/{match['id']}", own)
        moves = spectator.page.locator(".moves button")
        expect(moves).to_have_text(["e4"])
        spectator.context.set_offline(True)
        spectator.sees("The connection is lost")
        black.move("e5")
        white.move("Nf3")
        spectator.context.set_offline(False)
        expect(moves).to_have_text(["e4", "e5", "Nf3"])
        own.kill()
        spectator.sees("The connection is lost")
        own.start()
        white.state()
        black.until(phase="playing")
        black.move("Nc6")
        expect(moves).to_have_text(["e4", "e5", "Nf3", "Nc6"])
        expect(spectator.page.locator("#connection")).to_be_hidden()


def test_games_are_filtered_replayed_and_downloaded_and_an_incident_stays_text(daemon, sign_in):
    faulty = mock(MARKUP, do="illegal", at=2, say=f"info string {MARKUP}")
    match = daemon.ended(daemon.submit(faulty, *RANDOM[:2], name=MARKUP, match={"games": 10}, **SHORT))
    spectator = sign_in("spectator", f"/matches/{match['id']}")
    page, rows = spectator.page, spectator.page.locator(".games tbody tr")
    expect(page.locator(".cell.good")).to_have_text(["10/10", "10/10"])
    spectator.follow("Games")
    expect(rows).to_have_count(25)
    spectator.press("Older")
    expect(rows).to_have_count(5)
    with page.expect_download() as download:
        spectator.press("All as PGN")
    assert download.value.path().read_text(encoding="utf-8").count("[Event ") == 30
    page.locator("[name=player]").select_option("a")
    expect(rows).to_have_count(20)
    page.locator("[name=result]").select_option("win")
    expect(rows).to_have_count(10)
    page.locator("[name=ending]").select_option("stalemate")
    spectator.sees("No finished game fits.")
    page.locator("[name=ending]").select_option("illegal-move")
    page.reload()
    expect(rows).to_have_count(10)

    spectator.follow("Incident")
    spectator.sees(f"info string {MARKUP}", "pre")
    spectator.sees("made an illegal move")
    assert page.locator("main img").count() == 0
    game = daemon.get(f"/api/matches/{match['id']}/games/" + re.search(r"games/([\d.]+)", page.url)[1])
    fens = [chess.STARTING_FEN] + [move["fen"] for move in game["moves"]]
    for key, ply in [("Home", 0), ("ArrowRight", 1), ("End", -1), ("ArrowLeft", -2)]:
        page.keyboard.press(key)
        eventually(lambda ply=ply: spectator.pieces() == fens[ply].split()[0], 30)


def test_an_sprt_has_its_plots_and_a_knockout_its_bracket(daemon, sign_in):
    sprt = daemon.ended(daemon.submit(*RANDOM[:2], match={"games": 8}, sprt={"elo0": 0, "elo1": 5}, **SHORT))
    cup = daemon.ended(daemon.submit(*RANDOM, match={"games": 2, "format": "knockout"}, **SHORT))
    spectator = sign_in("spectator", f"/matches/{sprt['id']}")
    spectator.sees("0 won, 8 drawn, 0 lost")
    spectator.sees("(\N{MINUS SIGN}2.94 … +2.94)")
    expect(spectator.page.locator(".course canvas:visible")).to_have_count(2)
    spectator.sees("after 8 games", ".course")
    spectator.sees("too few games", ".tiles")
    spectator.sees("SPRT: ended with no verdict", ".notes")
    spectator.page.goto(f"{daemon.url}/#/matches/{cup['id']}")
    expect(spectator.page.locator(".tie")).to_have_count(3)
    expect(spectator.page.locator(".through span:first-child").last).to_have_text(cup["report"]["winner"])


def test_an_admin_signs_in_submits_pauses_and_cancels(daemon, visit):
    admin = visit(daemon.url)
    for token, answer in [("wrong", "not valid here"), (daemon.token("admin"), "Submit a match")]:
        admin.page.get_by_label("Token").fill(token)
        admin.press("Sign in")
        admin.sees(answer)
    admin.follow("Submit a match")
    config = admin.page.get_by_label("Config")
    example = config.input_value()
    config.fill(example.replace("games", "gmaes"))
    admin.press("Submit")
    admin.sees("gmaes", ".problem")
    config.fill(example)
    admin.press("Submit")
    admin.press("Pause")
    admin.sees("Paused", "h1")
    admin.press("Resume")
    admin.sees("Running", "h1")
    admin.press("Cancel")
    admin.press("Cancel the match")
    admin.sees("Cancelled", "h1")
    admin.press("Sign out")
    admin.sees("Sign in")
    assert not any(daemon.token("admin") in url.partition("#")[0] for url in admin.requests)


def test_a_lone_run_is_watched_to_its_end_and_again_when_finished(start_watched, visit, tmp_path):
    config = write_config(tmp_path, mock("a"), mock("b", think=600, pids=tmp_path / "pids"), time={"control": "6000"})
    process, link = start_watched(config)
    spectator = visit(link)
    expect(spectator.page.locator(".moves button")).to_have_count(1)
    expect(spectator.page.locator(".top a, .match button")).to_have_text(["Chess Arbiter"])
    os.kill(int(lines_of(tmp_path / "pids")[-1]), signal.SIGTERM)
    spectator.sees("The run has ended")
    spectator.sees("1 of 1 game")
    assert json.loads(process.communicate(timeout=60)[0])["games"] == 1
    assert process.returncode == 0

    process, link = start_watched(config)
    spectator.page.goto(link)
    spectator.sees("Black disconnected. White wins.")
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 0


def test_a_small_board_is_picked_and_ctrl_c_ends_a_watched_run(start_watched, visit, tmp_path):
    thinkers = mock("a", think=600), mock("b", think=600)
    process, link = start_watched(write_config(tmp_path, *thinkers, match={"games": 2, "concurrency": 2}))
    spectator = visit(link)
    for number, players in [(1, "a against b"), (2, "b against a")]:
        spectator.press(f"Game {number}: {players}")
        spectator.sees(f"Game {number}", ".heading")
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    spectator.sees("The run was stopped")
    spectator.sees("Cancelled", "h1")
    spectator.sees("This game was broken off.")


def test_a_run_without_the_flag_imports_no_server(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imports = arbiter("run", write_config(tmp_path, *RANDOM[:2])).stderr
    assert "arbiter.tournament.run" in imports
    assert "arbiter.server" not in imports
