"""One person at the page, behind a bad network. The opponent plays through the API."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import Visitor
from tests.support.relay import Relay
from tests.web.test_playing import shows


@pytest.fixture(scope="module")
def relay(daemon):
    with Relay(daemon.port) as running:
        yield running


@pytest.fixture(scope="module")
def person(browser, daemon, relay):
    """The page is loaded once for all these tests, as a person who plays many games would have it."""
    visitor = Visitor(browser, f"{relay.url}/#token={daemon.token('admin')}")
    visitor.page.wait_for_url("**/#/")
    yield visitor
    visitor.context.close()
    assert visitor.faults == []


@pytest.fixture
def begin(daemon, relay, person):
    """Begin a game in which the person has White, and return both seats."""

    def start(**tables):
        _, white, black = daemon.two_people(**tables)
        person.page.goto(relay.link(white.link))
        person.page.wait_for_selector(".own-game .yours")
        person.sees("No moves yet", ".moves")
        return white, black

    yield start
    for match in daemon.get("/api/matches")["matches"]:
        if match["state"] == "running":
            daemon.post(f"/api/matches/{match['id']}/cancel")
    person.page.evaluate("localStorage.clear(); location.hash = '#/my-games'")
    person.sees("My games", "main h1")


def moves_of(seat):
    return " ".join(move["san"] for move in seat.state()["game"]["moves"])


def after(seat, ply):
    return seat.until(lambda state: state["game"]["ply"] == ply)


def keys(person, *texts):
    for text in texts:
        person.page.keyboard.type(f"{text}\n")


def test_moves_get_through_lost_requests_lost_answers_and_dead_connections(person, relay, begin):
    _, black = begin()
    lost = relay.swallow("POST /api/seat/move")
    person.drag("e2", "e4")
    after(black, 1)
    assert lost.hit.is_set()

    relay.silence()
    black.move("e5")
    person.sees("e5", ".moves")
    lost = relay.swallow("POST /api/seat/move", "answer")
    keys(person, "nf3")
    after(black, 3)
    black.move("Nc6")
    person.sees("Nc6", ".moves")
    assert lost.hit.is_set()

    with relay.outage():
        expect(person.page.locator(".clock.unknown")).to_have_count(2)
        shown = person.page.locator(".clock").all_inner_texts()
        person.drag("f1", "b5")
        person.sees("Sending again", ".problem")
        assert person.page.locator(".clock").all_inner_texts() == shown
    after(black, 5)
    expect(person.page.locator(".problem")).to_be_hidden()
    expect(person.page.locator("#connection")).to_be_hidden()
    assert moves_of(black) == "e4 e5 Nf3 Nc6 Bb5"


def test_a_move_counts_while_the_one_before_still_waits_for_its_answer(person, relay, begin):
    _, black = begin()
    answers = [relay.delay("POST /api/seat/move", part="answer") for _ in range(60)]  # A copy goes every second.
    keys(person, "e4")
    after(black, 1)
    black.move("e5")
    person.sees("e5", ".moves")
    keys(person, "nf3")
    relay.mend(answers)
    after(black, 3)
    assert moves_of(black) == "e4 e5 Nf3"


def test_a_late_copy_of_an_action_does_nothing(person, relay, begin):
    white, black = begin(rules={"allow_undo": True})
    late = relay.delay("POST /api/seat/move")
    keys(person, "f4")
    person.sees("Confirm f4")
    person.press("Undo")
    person.sees("Your move")
    late.release()
    assert late.answered.wait(30)
    assert white.state()["provisional"] is None

    slow = relay.delay("POST /api/seat/move", 0.3)
    keys(person, "E4", "")
    after(black, 1)
    assert (slow.hit.is_set(), moves_of(black)) == (True, "e4")


def test_an_action_is_not_applied_in_a_later_position(person, relay, begin):
    white, black = begin()
    keys(person, "d4")
    person.sees("Your opponent's move")
    with relay.outage():
        person.press("Resign")
        person.press("Resign")
        black.move("d5")
    person.sees("d5", ".moves")
    person.sees("The game has moved on meanwhile", ".problem")
    assert white.state()["phase"] == "playing"


def test_keys_reach_the_move_box_and_the_promotion(person, begin):
    fen = "7k/PP5p/8/8/8/8/5P2/4K3 w - - 0 1"
    _, black = begin(openings={"fen": fen})
    person.press("Sound")
    keys(person, "f4")
    after(black, 1)
    assert not person.page.locator(".board.flipped").count()
    black.move("h6")
    person.sees("h6", ".moves")
    person.page.keyboard.press("ArrowLeft")
    assert shows(person, "f4", fen)
    person.page.keyboard.press("End")
    person.click("a7", "a8")
    expect(person.button("Queen")).to_be_focused()
    person.page.keyboard.press("Tab")
    person.page.keyboard.press("Enter")
    after(black, 3)
    assert moves_of(black) == "f4 h6 a8=R+"


def test_typed_moves_are_read_in_any_case(person):
    legal = [{"san": san} for san in ("bxc3", "Bxc3", "Bc4", "b4")]
    cases = {"nf3": "Nf3", "NF3": "Nf3", "E4": "e4", "B4": "b4", "bc4": "Bc4", "bxc3": "bxc3", "Bxc3": "Bxc3"}
    cases |= {"G2G1N": "g2g1=N", "e8q+": "e8=Q", "exd8=r": "exd8=R", "o-o": "O-O", "0-0-0": "0-0-0", "r1e2": "R1e2"}
    script = "([all, legal]) => import('./web/js/parts/move-box.js').then(m => all.map(x => m.readMove(x, legal)))"
    assert person.page.evaluate(script, [list(cases), legal]) == list(cases.values())


def test_a_premove_is_played_only_if_it_is_legal(person, begin):
    _, black = begin()
    keys(person, "e4")
    person.sees("Your opponent's move")
    person.click("e4", "d5")
    expect(person.page.locator("square.current-premove")).to_have_count(2)
    black.move("d5")
    after(black, 3)
    person.sees("exd5", ".moves")
    person.click("d5", "e6")
    black.move("Qxd5")
    person.sees("Qxd5", ".moves")
    assert shows(person, "e4 d5 exd5 Qxd5")
    assert moves_of(black) == "e4 d5 exd5 Qxd5"


def test_a_declined_offer_is_told_and_a_question_goes_with_its_game(person, begin):
    _, black = begin()
    person.press("Offer a draw")
    keys(person, "e4")
    black.until(offer="white")
    black.do("decline")
    person.sees("Your draw offer was declined.")
    person.press("Resign")
    black.do("resign")
    person.sees("You won")
    expect(person.page.locator("dialog")).to_have_count(0)


def test_a_delay_holds_the_clock_still(person, begin):
    begin(time={"control": "5", "delay": 600})
    clock = person.page.locator(".player.white .clock")
    expect(clock).not_to_have_attribute("data-delay", clock.get_attribute("data-delay"))
    assert (clock.inner_text(), clock.get_attribute("class")) == ("0:05.0", "clock running")


def test_an_hourglass_runs_into_the_other_clock(person, begin):
    begin(time={"control": "hg600"})
    expect(person.page.locator(".player.black .clock")).to_have_text(re.compile(r"^10:(?!00|01)\d\d$"))
    texts = person.page.locator(".player .clock").all_inner_texts()
    assert abs(sum(60 * int(text[:-3]) + int(text[-2:]) for text in texts) - 1200) <= 1


def test_a_matchs_game_stays_in_view_until_ready(person, begin, daemon):
    white, black = begin(match={"games": 2})
    first = f"{white.state()['match']}/{white.state()['game']['id']}"
    keys(person, "e4")
    after(black, 1)
    black.do("resign")
    person.sees("In the next game you play Black.")
    person.sees("You won")
    assert shows(person, "e4")
    with person.page.expect_download() as download:
        person.press("PGN")
    assert "1-0" in download.value.path().read_text(encoding="utf-8")
    black.do("ready")
    person.press("Ready")
    person.sees("Your opponent's move")
    assert white.refusal("resign", game=first, ply=0) == "game-over"


def test_a_game_is_kept_in_other_views_beside_a_new_game_and_in_a_new_tab(person, relay, begin):
    _, black = begin()
    person.page.evaluate("""() => {
        const start = OscillatorNode.prototype.start;
        OscillatorNode.prototype.start = function () { window.sounded = true; start.call(this); };
    }""")
    keys(person, "e4")
    after(black, 1)
    person.follow("Matches")
    person.sees("Your opponent's move", "#reminders")
    black.move("e5")
    person.sees("Your move", "#reminders")
    assert person.page.title().startswith("● Your move")
    assert person.page.evaluate("window.sounded")
    assert not black.state()["opponent_away"]

    person.follow("New game")
    person.page.get_by_label("Other", exact=True).check()
    person.page.get_by_label("Minutes + seconds, as").fill("10 + 5")
    person.page.get_by_label("Start position").fill("8/8/8/8/8/8/8/8 w - - 0 1")
    person.press("Start")
    person.sees("The start position cannot be played.", ".problem")
    person.page.get_by_label("Start position").fill("")
    relay.drop("POST /api/games", "answer")
    person.press("Start")
    person.sees("This link works only on this machine.")
    expect(person.page.locator(".clock").first).to_have_text(re.compile("10:0[05]"))
    person.page.goto(person.page.locator("input[readonly]").input_value())
    person.sees("This is your friend's link.")
    black.until(opponent_away=False)

    tab = person.context.new_page()
    tab.goto(f"{relay.url}/#/my-games")
    expect(tab.locator("main li")).to_have_count(2)
    tab.locator("main li", has_text="w against b").get_by_role("link").click()
    expect(tab.locator(".moves")).to_contain_text("e5")
    tab.close()


@pytest.mark.parametrize(("width", "height"), [(360, 560), (640, 330)])
def test_a_small_screen_shows_the_board_an_offer_and_done(person, begin, width, height):
    white, black = begin(rules={"allow_undo": True})
    for seat, move in ((white, "e4"), (black, "e5")):
        seat.move(move)
        seat.do("done")
    black.do("offer")
    white.move("Nf3")
    person.page.set_viewport_size({"width": width, "height": height})
    try:
        for part in (person.page.locator(".board"), person.button("Accept"), person.button("Done")):
            expect(part).to_be_in_viewport(ratio=0.99)
    finally:
        person.page.set_viewport_size({"width": 1280, "height": 860})
