"""Pockets, drops, king promotions and check counts in Chromium."""

import os

import pytest
from playwright.sync_api import expect

from tests.support.daemon import Daemon
from tests.support.needs import program

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
POCKETS = "r3k3/8/8/8/8/8/8/4K3[QNNPPbp] w - - 0 1"


@pytest.fixture
def begin(daemon, visit):
    """White is at the page, and Black plays through the API."""

    def start(variant, fen, **options):
        match, white, black = daemon.two_people(rules={"variant": variant}, openings={"fen": fen})
        visitor = visit(white.link, **options)
        visitor.page.wait_for_selector(".yours")
        return match, visitor, black

    return start


def slot(visitor, role):
    box = visitor.page.locator(f".pocket piece.white.{role}").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def answer(visitor, black, expected, reply):
    state = black.until(lambda state: state["game"]["turn"] == "black")
    assert state["game"]["moves"][-1]["uci"] == expected
    visitor.page.wait_for_selector(".situation:not(.yours)")
    if reply:
        black.move(reply)
        visitor.sees(reply, ".moves")


def photograph(visitor, name):
    if folder := os.environ.get("ARBITER_TEST_SCREENSHOTS"):
        visitor.page.screenshot(path=f"{folder}/{name}.png")


def test_drops_by_mouse_by_typing_and_as_a_premove_and_their_replay(begin, sign_in):
    match, white, black = begin("crazyhouse", POCKETS)
    mouse, hints = white.page.mouse, white.page.locator("square.move-dest:visible")
    white.sees("Crazyhouse", ".situation")
    mouse.click(*slot(white, "pawn"))
    expect(hints).to_have_count(48)
    photograph(white, "desktop")
    white.click("e4")
    answer(white, black, "P@e4", "B@h7")
    expect(hints).to_have_count(0)
    mouse.move(*slot(white, "knight"))
    mouse.down()
    mouse.move(*white.centre("c3"), steps=4)
    mouse.up()
    answer(white, black, "N@c3", None)
    mouse.click(*slot(white, "pawn"))
    white.click("h2")
    black.move("Ra7")
    white.sees("@h2", ".moves")
    answer(white, black, "P@h2", "Ra8")
    white.type("r@d4")
    white.sees("no rook in the pocket", ".problem")
    white.type("n@f3")
    answer(white, black, "N@f3", "Ra7")
    black.do("resign")
    white.sees("You won")
    game = black.state()["game"]["id"]
    spectator = sign_in(path=f"/matches/{match['id']}/games/{game}")
    spectator.sees("Crazyhouse", ".heading")
    expect(spectator.page.get_by_label("Knight in the pocket: 0")).to_have_count(2)
    spectator.page.keyboard.press("Home")
    expect(spectator.page.get_by_label("Knight in the pocket: 2")).to_have_count(1)
    photograph(spectator, "replay")


def test_drops_by_touch_and_in_german(begin):
    _, white, black = begin("crazyhouse", POCKETS, locale="de", **PHONE)
    white.page.touchscreen.tap(*slot(white, "knight"))
    expect(white.page.locator("square.move-dest:visible")).to_have_count(61)
    photograph(white, "phone")
    white.page.touchscreen.tap(*white.centre("c3"))
    answer(white, black, "N@c3", "Kf8")
    touch = white.context.new_cdp_session(white.page)
    for kind, at in (("Start", slot(white, "queen")), ("Move", white.centre("d2")), ("Move", white.centre("d3"))):
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": [{"x": at[0], "y": at[1]}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    answer(white, black, "Q@d3", "Kg8")
    white.type("B@e4")  # In German, B is the pawn.
    answer(white, black, "P@e4", None)
    assert white.page.evaluate("document.documentElement.scrollWidth") == 360


def test_antichess_forces_a_capture_and_promotes_to_a_king(begin):
    _, white, black = begin("antichess", "1n6/P7/8/7p/8/8/8/4K2R w - - 0 1")
    white.click("e1")
    expect(white.page.locator("square.selected:visible")).to_have_count(1)
    expect(white.page.locator("square.move-dest:visible")).to_have_count(0)
    white.drag("a7", "b8")
    photograph(white, "promotion")
    white.press("King")
    answer(white, black, "a7b8k", None)
    white.click("e1")
    expect(white.page.locator("square.premove-dest:visible")).to_have_count(5)  # There is no castling.
    white.click("e2")
    black.move("h4")
    white.page.wait_for_selector(".yours")  # The premove has lapsed, as the rook must capture.
    white.drag("h1", "h4")
    white.sees("All pieces given away. Black wins.")


def test_atomic_castles_beside_the_other_king(begin):
    _, white, black = begin("atomic", "5r2/8/8/8/8/8/5k2/4K2R w K - 0 1")
    white.drag("e1", "g1")
    answer(white, black, "e1g1", None)


def test_checks_are_counted(begin):
    _, white, _ = begin("3check", "4k3/8/8/8/8/8/8/R3K3 w - - 1+2 0 20")
    white.sees("Checks 2/3", ".player.white")
    white.sees("Checks 1/3", ".player.black")
    white.drag("a1", "a8")
    white.sees("Third check. White wins.")
    white.sees("20", ".moves .count")
    photograph(white, "checks")


def test_the_forms_choose_a_variant(daemon, sign_in, visit):
    host = sign_in("submitter", "/submit")
    host.page.get_by_label("Variant").select_option("Atomic")
    assert '[rules]\nvariant = "atomic"' in host.page.locator("textarea").input_value()
    host.page.goto(f"{daemon.url}/#/new")
    host.page.get_by_label("Your name").wait_for()
    host.page.get_by_label("Variant").select_option("Horde")
    host.press("Start")
    host.sees("Horde", ".situation")
    assert host.pieces().count("P") == 36
    member = visit(daemon.post("/api/members", name="Vera")["link"])
    member.page.get_by_label("Variant").select_option("Racing Kings")
    member.press("Seek a game")
    member.sees("Racing Kings", ".seeks")
    member.press("Play")
    member.sees("Racing Kings", ".situation")


def test_an_engine_that_lacks_the_variant_is_named_in_the_form(sign_in, tmp_path):
    config = tmp_path / "daemon.toml"
    config.write_text(f"[[engines]]\nname = 'sf'\ncommand = '{program('stockfish')}'\n", encoding="utf-8")
    with Daemon(tmp_path / "data", config) as daemon:
        host = sign_in("submitter", "/new", at=daemon)
        host.page.get_by_label("Opponent").select_option("sf")
        host.page.get_by_label("Variant").select_option("Atomic")
        host.press("Start")
        host.sees("sf cannot play Atomic")
        host.page.close()
