"""The views of a match say what is so, also on a bad network, on a phone and in German."""

import os
import re
import signal
from contextlib import suppress

import pytest
from playwright.sync_api import expect

from tests.support.daemon import Daemon
from tests.support.matches import arbiter, eventually, lines_of, mock, write_config
from tests.support.relay import Relay

RANDOM = [{"name": name, "builtin": "random"} for name in "abcde"]
DRAWN = {"adjudication": {"max_moves": 2}}
PHONE = {"viewport": {"width": 390, "height": 800}}
LONG_NAME = "Stockfish 17.1 dev-20250114"
GAME = r"GET /api/matches/\d+/games/[\d.]+$"


def gated(player, gate):
    """The engine starts only while that file is missing."""
    return player | {
        "command": ["sh", "-c", f'while [ -e {gate} ]; do sleep 0.1; done; exec "$0" "$@"', *player["command"]]
    }


@pytest.fixture
def through_relay(daemon, visit):
    with Relay(daemon.port) as relay:
        spectator = visit(f"{relay.url}/#token={daemon.token('spectator')}")
        spectator.sees("Matches", "h1")
        yield relay, spectator


def test_a_game_that_is_played_anew_after_a_crash_replaces_the_dead_one(sign_in, tmp_path):
    gate, patient, pids = tmp_path / "gate", tmp_path / "patient", tmp_path / "pids"
    patient.touch()
    white, black = mock("w", do="hang", at=4, pids=pids), mock("b", do="hang", once=patient, pids=pids)
    with Daemon(tmp_path / "data") as own:
        match = own.submit(gated(white, gate), black)
        spectator = sign_in("spectator", f"/matches/{match['id']}", own)
        moves, live = spectator.page.locator(".moves button"), spectator.page.locator(".heading .badge")
        expect(moves).to_have_count(6)
        expect(live).to_be_visible()
        gate.touch()
        patient.unlink()
        own.kill()
        for pid in lines_of(pids):
            with suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGKILL)
        expect(spectator.page.locator(".badge.running:visible")).to_have_count(0)
        own.start()
        spectator.sees("This game was broken off.")
        expect(live).to_have_count(0)
        gate.unlink()
        expect(moves).to_have_count(1)
        expect(live).to_be_visible()
        expect(spectator.page.locator(".outcome")).to_be_empty()


def test_a_late_or_lost_answer_does_not_hold_up_a_live_board(daemon, through_relay):
    relay, spectator = through_relay
    match, white, black = daemon.two_people()
    moves = spectator.page.locator(".moves button")
    white.move("e4")
    late = relay.delay(GAME, part="answer")
    spectator.page.goto(f"{relay.url}/#/matches/{match['id']}")
    assert late.answered.wait(30)
    black.move("e5")
    late.release()
    expect(moves).to_have_text(["e4", "e5"])
    expect(spectator.page.locator(".table .white .clock.running")).to_be_visible()
    assert sum(bool(re.match(GAME, line)) for line in relay.requests) == 1

    late = relay.delay(GAME, part="answer")
    relay.cut()
    assert late.answered.wait(30)
    white.move("Nf3")
    expect(moves).to_have_text(["e4", "e5", "Nf3"])
    late.release()

    for _ in range(7):  # The browser itself may try each of its six connections.
        relay.drop(GAME)
    black.do("resign")
    spectator.sees("Black resigned. White wins.")


def test_an_sprt_has_an_estimate_and_cautions_and_nothing_is_live_once_it_is_cancelled(daemon, sign_in):
    players = mock("a"), mock("b", do="hang", at=2)
    match = daemon.submit(*players, match={"games": None}, sprt={"elo1": 5})
    admin = sign_in("admin", f"/matches/{match['id']}")
    admin.sees("Live", ".heading")
    expect(admin.page.locator(".progress")).to_have_text("0 games")
    admin.press("Cancel")
    daemon.post(f"/api/matches/{match['id']}/cancel")
    admin.sees("This game was broken off.")
    expect(admin.page.locator(".badge.running, .clock.running, dialog")).to_have_count(0)

    match = daemon.submit(
        mock("a", think=0.03), mock("b", think=0.03), match={"games": None}, sprt={"elo1": 5}, **DRAWN
    )
    german = sign_in("admin", f"/matches/{match['id']}", locale="de-DE")
    daemon.until(match, lambda now: now["expected_games"])
    german.sees(re.compile(r"\d+ von etwa [\d.]+ Partien\s+noch \d"), ".progress")
    daemon.post(f"/api/matches/{match['id']}/cancel")
    german.sees("ohne Urteil beendet", ".tiles")
    expect(german.page.locator(".progress")).to_have_text(re.compile(r"^\d+ Partien$"))
    german.sees("Vorsicht: a und b sind dasselbe Programm", ".notes")
    admin.page.goto(german.page.url)
    expect(admin.page.locator(".note")).to_have_text([re.compile("^Caution: a and b are the same program")])


def test_a_count_of_forfeits_leads_to_as_many_games(daemon, sign_in):
    # Black has a bare king, so White's loss on time is a draw.
    tables = {"openings": {"fen": "4k3/8/8/8/8/8/8/R3K3 w - - 0 1"}, "rules": {"flag_fall": "fide"}}
    slow = mock("slow", think=600, player={"time": {"control": "0.05"}})
    match = daemon.ended(daemon.submit(slow, RANDOM[0], match={"games": 2}, **tables))
    spectator = sign_in("spectator", f"/matches/{match['id']}", locale="de-DE")
    spectator.sees("Viele der 2 Partien wurden verwirkt (slow: 2)", ".notes")
    spectator.follow("Zeitüberschreitung 2")
    expect(spectator.page.locator(".games td.cross")).to_have_text(["1\N{EN DASH}0", "½\N{EN DASH}½"])


def test_a_phone_shows_the_whole_standings_and_why_the_winner_won(daemon, sign_in, visit, tmp_path):
    players = [RANDOM[0] | {"name": f"{LONG_NAME} {letter}"} for letter in "abcde"]
    swiss = {"format": "swiss", "rounds": 2, "tiebreaks": ["buchholz", "sonneborn-berger"], "playoff": ["armageddon"]}
    store, report = tmp_path / "swiss.sqlite", tmp_path / "swiss.html"
    match = daemon.ended(daemon.submit(*players, match=swiss, output={"store": str(store)}, **DRAWN))
    spectator = sign_in("spectator", f"/matches/{match['id']}", **PHONE)
    spectator.sees(f"Winner: {match['report']['winner']} · By Armageddon", ".notes")
    assert arbiter("report", store, "--html", report).returncode == 0
    reader = visit(report.as_uri(), **PHONE)
    reader.sees("First place was decided by Armageddon.")
    for each in (spectator, reader):
        each.sees("This table leaves out 1 play-off game.")
        row = each.page.locator(".standings tbody tr").first
        labels = row.locator(".detail:visible").evaluate_all("cells => cells.map(cell => cell.dataset.label)")
        assert [label[:3] for label in labels if label[0] in "B" or label == "SB"] == ["Bye", "Buc", "SB"]
        expect(row.locator(".badge")).to_have_text("Winner")
        assert each.page.locator(".standings *").evaluate_all(_CUT_OFF) == []


_CUT_OFF = """all => all
    .filter(each => each.scrollWidth > each.clientWidth + 1 || each.getBoundingClientRect().right > innerWidth)
    .map(each => each.outerHTML)"""


def test_signing_in_going_back_and_a_middle_click_keep_the_place(daemon, visit):
    match = daemon.ended(daemon.submit(*RANDOM[:2], match={"games": 28}, **DRAWN))
    spectator = visit(f"{daemon.url}/#/matches/{match['id']}/games")
    page, rows = spectator.page, spectator.page.locator(".games tbody tr")
    page.get_by_label("Token").fill(daemon.token("spectator"))
    spectator.press("Sign in")
    spectator.press("Older")
    expect(rows).to_have_count(3)
    rows.last.click()
    spectator.sees("Game 1", ".heading")
    page.go_back()
    expect(rows).to_have_count(3)
    with spectator.context.expect_page() as opened:
        rows.first.click(button="middle")
    expect(opened.value.locator(".heading")).to_contain_text("Game 3")
    opened.value.close()
    unrelated = spectator.context.new_page()
    unrelated.goto(page.url)
    expect(unrelated.get_by_label("Token")).to_be_visible()


def test_a_failed_match_is_resumed(daemon, sign_in, tmp_path):
    broken, engine = tmp_path / "broken", mock("e")
    broken.touch()
    engine["command"] = ["sh", "-c", f'[ ! -e {broken} ] && exec "$0" "$@"', *engine["command"]]
    admin = sign_in("admin", f"/matches/{daemon.submit(engine, RANDOM[0], **DRAWN)['id']}")
    admin.sees("Failed: ", ".notes")
    broken.unlink()
    admin.press("Resume")
    admin.sees("Finished", "h1")
    expect(admin.page.locator(".note.bad")).to_have_count(0)


def test_the_end_of_a_watched_run_is_shown_in_every_view_after_its_server_has_gone(start_watched, visit, tmp_path):
    thinker = mock("b", think=600, pids=tmp_path / "pids")
    config = write_config(tmp_path, mock("a"), thinker, time={"control": "6000"}, expect={"max_score": 0.5})
    process, link = start_watched(config)
    spectator = visit(link)
    expect(spectator.page.locator(".moves button")).to_have_count(1)
    spectator.follow("Games")
    spectator.sees("No finished game fits.")
    os.kill(int(eventually(lambda: lines_of(tmp_path / "pids"))[-1]), signal.SIGTERM)
    assert process.wait(60) == 1
    spectator.sees("Not passed", "h1")
    for text in ("Winner: a", "expected at most 0.5"):
        spectator.sees(text, ".notes")
    spectator.page.locator(".games tbody tr").click(position={"x": 5, "y": 5})
    spectator.sees("Black disconnected. White wins.")
    spectator.follow("match")
    spectator.sees("aWinner", ".standings tbody")
    spectator.sees("Black disconnected. White wins.")
    spectator.follow("Disconnect 1")
    spectator.sees("The run has ended", ".games")
