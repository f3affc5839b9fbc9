"""Members and guests in the lobby, each in a browser."""

import sys

import pytest
from playwright.sync_api import expect

from tests.support.daemon import Daemon
from tests.support.lobby_clients import begin, invite, lobby_daemon
from tests.support.relay import Relay
from tests.web.test_playing import PHONE, play, shows


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    with lobby_daemon(tmp_path_factory.mktemp("club")) as running:
        yield running


def saved_by(visitor, label):
    with visitor.page.expect_download() as download:
        visitor.press(label)
    return download.value.path().read_text(encoding="utf-8")


def test_two_members_play_across_a_reload_and_a_restart_and_play_again(club, visit):
    ann, bob = (visit(member.link) for member in invite(club, "Ann", "Bob"))
    ann.page.get_by_label("White").check()
    ann.press("Seek a game")
    bob.sees("10 min + 5 s · You play Black", ".seeks")
    bob.press("Accept")
    play(ann, bob, "f3 e5")
    bob.page.reload()
    shows(bob, "f3 e5")
    club.kill()
    ann.sees("The connection is lost")
    club.start()
    expect(ann.page.locator("#connection")).to_be_hidden()
    bob.page.wait_for_selector("#connection", state="hidden")
    ann.page.wait_for_selector(".yours")
    play(ann, bob, "g4 Qh4")
    bob.sees("You won")
    assert "Qh4#" in saved_by(bob, "PGN")

    ann.press("Rematch")
    bob.sees("Ann wants a rematch")
    bob.press("Accept")
    bob.sees("Your move")
    ann.press("Abort")
    bob.sees("No result")
    bob.follow("Past games")
    bob.sees("Won 0\N{EN DASH}1")
    assert '[White "Ann"]' in saved_by(bob, "All as PGN")


def test_a_guest_on_a_german_phone_declines_watches_and_plays_an_engine(club, visit):
    cat, dan = invite(club, "Cat", "Dan")
    guest = visit(club.url, locale="de-DE", **PHONE)
    for name, refusal in (("<b>Eve", "Ein Name besteht aus"), ("cat", "Dieser Name ist vergeben"), ("Eve", "Sie sind")):
        guest.page.get_by_label("Ihr Name").fill(name)
        guest.press("Zur Lobby")
        guest.sees(refusal)
    club.post("/api/lobby/challenges", cat.token, opponent="Eve")
    guest.sees("Cat fordert Sie heraus")
    assert guest.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    guest.press("Ablehnen")
    expect(guest.page.locator(".challenges")).to_be_hidden()

    begin(cat, dan, "Dan")
    guest.follow("Zuschauen")
    cat.move("Nf3")
    shows(guest, "Nf3")
    dan.do("resign")
    guest.sees("Schwarz hat aufgegeben")
    guest.page.reload()
    guest.sees("Diese Partie läuft nicht mehr.")

    guest.follow("Lobby")
    guest.sees("<i>Dice</i>")
    guest.page.get_by_label("Schwarz").check()
    guest.press("Spielen")
    guest.page.wait_for_selector(".yours")
    expect(guest.page.locator(".moves button")).to_have_count(1)
    club.post("/api/lobby/challenges", cat.token, opponent="<i>Dice</i>")
    waiting = visit(cat.link)
    waiting.sees("Waiting for a free place")
    waiting.press("Abort")
    waiting.sees("No result")
    guest.press("Partie abbrechen")
    guest.sees("Ohne Ergebnis")


def test_a_declined_challenge_is_told_and_a_match_simply_appears(club, visit):
    fay, gus = invite(club, "Fay", "Gus")
    page = visit(fay.link)
    club.get("/api/lobby", gus.token)
    page.page.locator("li", has_text="Gus").get_by_role("button").click()
    page.sees("Waiting for Gus to answer")
    (challenge,) = club.get("/api/lobby", gus.token)["challenges"]
    club.post(f"/api/lobby/proposals/{challenge['number']}/decline", gus.token)
    page.sees("Gus has declined.")
    club.submit({"member": "Fay"}, {"member": "Gus"})
    page.press("Ready")
    gus.do("ready")
    page.sees("Your move")
    page.follow("Lobby")
    page.sees("Fay against Gus")
    assert club.request("DELETE", "/api/members/Fay").is_success
    page.sees("This link or token is not valid here.")


def test_the_admin_invites_plays_beside_a_membership_and_revokes(club, visit):
    with Relay(club.port) as relay:
        admin = visit(f"{relay.url}/#token={club.token('admin')}", locale="de-DE")
        admin.follow("Mitglieder")
        relay.drop("POST /api/members", "answer")
        for outcome in ("Einladung für Hal", "Hal gibt es schon."):
            admin.page.get_by_label("Name", exact=True).fill("Hal")
            admin.press("Einladen")
            admin.sees(outcome)
        admin.sees("nur auf diesem Rechner")
        admin.page.goto(admin.page.locator("input[readonly]").first.input_value())
        admin.sees("Sie sind Hal")
        relay.swallow("POST /api/lobby/seeks")
        admin.press("Partie suchen")
        admin.sees("Sie suchen eine Partie")

        admin.follow("Neue Partie")
        admin.page.get_by_label("Gegner").select_option("random")
        admin.page.get_by_label("Weiß").check()
        admin.page.get_by_label("Anfangsstellung").fill("7k/P6p/8/8/8/8/8/4K2R w K - 0 1")
        admin.press("Starten")
        admin.sees("Sie sind am Zug")
        admin.type("a7a8s")
        admin.sees("a8=S", ".moves")
        admin.follow("Lobby")
        admin.sees("Sie suchen eine Partie")

        admin.follow("Mitglieder")
        admin.page.locator("li", has_text="Hal").get_by_role("button").click()
        admin.press("Sperren")
        admin.sees("Gesperrt")


def test_an_engine_that_does_not_start_is_named(visit, tmp_path):
    config = tmp_path / "daemon.toml"
    engine = tmp_path / "engine.py"
    config.write_text(f"engines = [{{ name = 'Gone', command = ['{sys.executable}', '{engine}'] }}]", encoding="utf-8")
    engine.write_text("", encoding="utf-8")
    with Daemon(tmp_path / "data", config) as daemon:
        (member,) = invite(daemon, "Ida")
        page = visit(member.link)
        page.page.locator("li", has_text="Gone").get_by_role("button").click()
        page.sees("The engine did not start")
