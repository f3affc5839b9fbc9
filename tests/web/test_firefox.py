"""The page in Debian's Firefox."""

from tests.support.firefox import firefox
from tests.support.relay import Relay


def test_a_whole_game_by_mouse_and_keys(daemon, tmp_path):
    white, black = daemon.seats(daemon.submit({"name": "w", "human": True}, {"name": "b", "human": True}))
    black.do("ready")

    def answer(move):
        black.until(lambda state: state["legal_moves"])
        black.move(move)
        page.sees(move)

    with Relay(daemon.port) as relay, firefox(tmp_path / "profile") as page:
        page.open(relay.link(white.link))
        page.sees("You play White")
        page.click(".chief button")
        page.sees("Your move")
        page.drag("e2", "e4")
        answer("e5")
        lost = relay.swallow("POST /api/seat/move")
        page.type("bc4")
        answer("Nc6")
        relay.cut()
        page.drag("d1", "h5")
        answer("Nf6")
        page.type("Qxf7")
        page.sees("Checkmate. White wins.")
        assert lost.hit.is_set()
