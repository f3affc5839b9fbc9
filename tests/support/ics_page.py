"""Opponents for a real GUI that `ics_guis.Games` can lead like a GUI: a person on the web page, and a plain client."""

from tests.support.browser import Visitor


class PagePlayer:
    def __init__(self, club, name, browser):
        club.password(name)
        self.name, self._link, self._browser = name, club.invitations[name]["link"], browser

    def open(self):
        self.visitor = Visitor(self._browser, self._link)

    def reconnect(self):
        self.visitor.context.close()
        self.open()

    def move(self, uci, *, white):
        self.visitor.page.wait_for_selector(".situation.yours")
        self.visitor.click(uci[:2], uci[2:4])

    def accept_challenge(self):
        self.accept()

    def accept(self):
        self.visitor.press("Accept")

    def decline(self):
        self.visitor.press("Decline")

    def offer_draw(self):
        self.visitor.press("Offer a draw")

    def resign(self):
        self.visitor.press("Resign")
        self.visitor.press("Resign")  # The page asks once more.

    def observe(self, name):
        """Only one game is under way."""
        self.visitor.follow("Lobby")
        self.visitor.follow("Watch")

    def photograph(self, path):
        self.visitor.page.screenshot(path=path)


class Typist:
    def __init__(self, club, name):
        self.name, self.command = name, club.member(name).send

    def move(self, uci, *, white):
        self.command(uci)

    def accept_challenge(self):
        self.command("accept")
