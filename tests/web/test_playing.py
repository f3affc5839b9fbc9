"""Whole games between two browsers."""

import chess
import pytest
from playwright.sync_api import expect

from tests.support.daemon import Daemon
from tests.support.matches import eventually

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def sit_down(daemon, visit):
    def start(at=daemon, white_options=None, **tables):
        match = at.submit({"name": "w", "human": True}, {"name": "b", "human": True}, **tables)
        white, black = visit(match["links"][0]["link"], **white_options or {}), visit(match["links"][1]["link"])
        for player in (white, black):
            player.page.locator(".chief button").click()
        white.page.wait_for_selector(".yours, .situation:has-text('lost')")
        return white, black

    return start


def play(first, second, moves):
    for index, move in enumerate(moves.split()):
        player = (first, second)[index % 2]
        player.page.wait_for_selector(".situation.yours")
        player.type(move)
        player.page.wait_for_selector(".situation:not(.yours)")


def shows(visitor, moves, fen=chess.STARTING_FEN):
    board = chess.Board(fen)
    for move in moves.split():
        board.push_san(move)
    return eventually(lambda: visitor.pieces() == board.board_fen(), 30)


def test_a_friend_is_invited_and_mates_after_a_reload(sign_in, visit):
    host = sign_in("submitter", "/new")
    host.page.get_by_label("Your name").fill("<b>Host</b>")
    host.page.get_by_label("White").check()
    host.press("Start")
    guest = visit(host.page.locator("input[readonly]").input_value())
    guest.sees("You play Black")
    guest.sees("<b>Host</b>")
    assert "seat=" not in guest.page.url
    host.press("Ready")
    guest.press("Ready")
    host.sees("Your move")
    (a1_x, a1_y), (h8_x, h8_y) = host.centre("a1"), host.centre("h8")
    assert (a1_x < h8_x, a1_y > h8_y) == (True, True)  # Rule 1.
    (a1_x, a1_y), (h8_x, h8_y) = guest.centre("a1"), guest.centre("h8")
    assert (a1_x > h8_x, a1_y < h8_y) == (True, True)

    host.drag("f2", "f3")
    guest.sees("Your move")
    guest.click("e7", "e5")
    host.sees("Your move")
    host.type("Ke3")
    host.sees("illegal", ".problem")
    guest.page.reload()
    guest.sees("Your opponent's move")
    assert shows(guest, "f3 e5")
    play(host, guest, "g2g4 Qh4")
    host.sees("You lost")
    guest.sees("Checkmate. Black wins.")
    with guest.page.expect_download() as download:
        guest.press("PGN")
    assert "Qh4#" in download.value.path().read_text(encoding="utf-8")


def test_promotion_on_a_phone_and_a_draw_by_agreement(sit_down):
    fen = "7k/P6p/8/8/8/8/8/4K2R w K - 0 1"
    white, black = sit_down(openings={"fen": fen}, white_options=PHONE)

    def tap(*squares):
        for square in squares:
            white.page.touchscreen.tap(*white.centre(square))

    tap("a7", "a8")
    expect(white.button("Queen")).to_be_visible()
    white.page.keyboard.press("Escape")
    assert shows(white, "", fen)
    tap("a7", "a8")
    white.button("Knight").tap()
    assert shows(black, "a8=N", fen)
    black.press("Offer a draw")
    black.sees("goes out with your move")
    play(black, white, "h6")
    white.press("Decline")
    expect(black.button("Offer a draw")).to_be_enabled()
    white.page.evaluate("scrollTo(0, 0)")
    tap("e1", "g1")
    assert shows(white, "a8=N h6 O-O", fen)
    white.press("Offer a draw")
    black.press("Accept")
    for player in (white, black):
        player.sees("Draw by agreement.")
    assert white.page.evaluate("document.documentElement.scrollWidth") == 360


def test_undo_and_done_in_german(sit_down):
    white, black = sit_down(rules={"allow_undo": True}, white_options={"locale": "de-AT"})
    expect(white.button("Fertig")).to_be_disabled()
    white.type("Sf4")
    white.sees("Dieser Zug ist nicht erlaubt. So kann keine Figur ziehen.")
    white.drag("e2", "e4")
    white.sees("e4 bestätigen")
    clock = white.page.locator(".player.white .clock.running")
    expect(clock).not_to_have_text(clock.inner_text())
    assert shows(black, "")
    white.press("Zurücknehmen")
    white.sees("Sie sind am Zug")
    assert shows(white, "")
    white.type("Sf3")
    white.press("Fertig")
    assert shows(black, "Nf3")
    black.type("d5")
    black.sees("Confirm d5")
    black.type("")
    white.sees("d5", ".moves")
    white.sees("Sf3", ".moves")
    expect(white.button("Remis anbieten")).to_be_visible()
    white.press("Aufgeben")
    white.press("Aufgeben")
    white.sees("Weiß hat aufgegeben. Schwarz gewinnt.")
    black.sees("You won")


def test_a_flag_falls(sit_down):
    white, black = sit_down(time={"control": "1"})
    black.sees("White ran out of time. Black wins.")
    white.sees("You lost")
    white.sees("0:00.0", ".player.white")


def test_a_draw_is_claimed_with_a_move(sit_down):
    white, black = sit_down(rules={"draws": "fide"}, openings={"moves": "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6"})
    play(white, black, "Ng1")
    black.press("Claim a draw with Ng8")
    white.sees("Draw by repetition.")


def test_chess960_castling_is_king_onto_rook(sit_down):
    white, black = sit_down(rules={"variant": "chess960"}, openings={"fen": "4k3/7p/8/8/8/8/8/1R2K3 w B - 0 1"})
    white.drag("e1", "b1")
    black.sees("O-O-O", ".moves")
    assert shows(white, "", "4k3/7p/8/8/8/8/8/2KR4 b - - 0 1")


def test_a_game_against_an_engine(sign_in):
    person = sign_in(path="/new")
    person.page.get_by_label("Opponent").select_option("random")
    person.page.get_by_label("Black").check()
    person.page.get_by_label("Other").check()
    person.page.get_by_label("Minutes + seconds, as").fill("soon")
    person.press("Start")
    person.sees("soon", ".problem")
    person.page.get_by_label("No clock").check()
    person.press("Start")
    person.sees("Your move")
    person.click("g8", "f6")
    expect(person.page.locator(".moves button")).to_have_count(3)
    assert person.page.locator(".clock").all_text_contents() == ["", ""]


def test_a_game_goes_on_after_the_daemon_is_killed(sit_down, tmp_path):
    with Daemon(tmp_path / "data") as own:
        white, black = sit_down(own)
        play(white, black, "f3 e5")
        own.kill()
        white.sees("The connection is lost")
        expect(white.page.locator(".clock.unknown")).to_have_count(2)
        own.start()
        expect(white.page.locator(".clock.running")).to_have_count(1)
        expect(black.page.locator(".clock.running")).to_have_count(1)
        play(white, black, "g4 Qh4")
        white.sees("Checkmate.")
