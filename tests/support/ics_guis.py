"""Real chess GUIs as ICS clients, worked by mouse and keys, and the games that they play against each other.

Every GUI is given the loopback host and a home of its own, since by default it would call a public server.
"""

import shutil
import subprocess
import time

from tests.support.matches import eventually
from tests.support.needs import program
from tests.support.screen import Screen, end


class Gui(Screen):
    """A subclass has `open`, `board_place`, `command`, and a person's way to offer, answer and resign."""

    def __init__(self, club, name, home):
        super().__init__(home)
        self.club, self.name, self.password = club, name, club.password(name)
        self.host = club.host
        assert self.host.startswith("127.")

    def reconnect(self):
        end(self.process)
        self.process.wait()
        self.open()

    def move(self, uci, *, white):
        left, top, side = self.board_place()
        for square in (uci[:2], uci[2:4]):
            file, rank = ord(square[0]) - ord("a"), int(square[1]) - 1
            column, row = (file, 7 - rank) if white else (7 - file, rank)
            self.click(self.main, left + (column + 0.5) * side, top + (row + 0.5) * side)

    def accept_challenge(self):
        self.accept()

    def observe(self, name):
        self.command(f"observe {name}")


class XBoard(Gui):
    def open(self, *flags):
        (self.home / "logon").write_text(f"{self.name}\n{self.password}\n", encoding="utf-8")
        self.process = self.start(
            *(program("xboard"), "-ics", "-icshost", self.host, "-icsport", self.club.ics_port, "-icslogon", "logon"),
            *("-size", "Medium", "-autoSaveGames", "true", "-sgf", "games.pgn", "-saveSettingsOnExit", "false"),
            *("-soundProgram", "", *flags),
            stdin=subprocess.PIPE,
        )
        self.main = self.window(r"^xboard: |\{[0-9]+ [0-9]+\}$")  # In a game, the title ends with its time control.

    def board_place(self):
        width, height = self.size(self.main)
        return 0, height - width, width / 8

    def command(self, line):
        self.process.stdin.write(f"{line}\n".encode())
        self.process.stdin.flush()

    def accept(self):
        self.keys(self.main, "F3")

    def decline(self):
        self.keys(self.main, "F4")

    def offer_draw(self):
        self.keys(self.main, "F6")

    def resign(self):
        self.keys(self.main, "F9")


class Eboard(Gui):
    def open(self):
        shutil.rmtree(self.home / ".eboard", ignore_errors=True)  # The clicks below are those of a first start.
        self.process = self.start(program("eboard"))
        self.main = self.window("^eboard$")
        time.sleep(1)
        self.click(self.main, 25, 15)
        time.sleep(0.5)
        self.click(self.main, 120, 86)  # Peer > Connect to Other Server.
        dialog = self.window("Connect to ICS Server")
        for height, text in ((39, self.host), (89, self.club.ics_port)):
            self.click(dialog, 94, height)
            self.do("key", "ctrl+a", "type", text)
        self.click(dialog, 331, 256)
        for line in (self.name, self.password):
            time.sleep(4)
            self.command(line)

    def board_place(self):
        return 2, 35, 57

    def command(self, line):
        self.click(self.main, 400, 550)
        time.sleep(0.5)  # The window may only now be getting the keyboard.
        self.do("type", line)
        self.do("key", "Return")

    def accept(self):
        self.command("accept")

    def decline(self):
        self.command("decline")

    def offer_draw(self):
        self.command("draw")

    def resign(self):
        self.command("resign")


class PyChess(Gui):
    def open(self):
        config = self.home / ".config" / "pychess" / "config"
        config.parent.mkdir(parents=True, exist_ok=True)
        settings = "[General]\nshow_tip_at_startup = False\ndont_show_externals_at_startup = True\n"
        config.write_text(f"{settings}[FICS]\nhostEntry = localhost\n", encoding="utf-8")
        flags = ("--no-version-check", "--ics-host", self.host, "--ics-port", self.club.ics_port)
        # With no engines on its path, it does not spend its first minute on trying them.
        self.process = self.start("env", "PATH=/usr/bin", program("pychess"), *flags)
        self.main = self.window("Welcome - PyChess")
        self.do("windowmove", self.main, 0, 0, "windowsize", self.main, 1276, 870, "sleep", 3)
        self.keys(self.main, "ctrl+i")
        dialog = self.window("Connect to Internet Chess")
        time.sleep(4)
        self.click(dialog, 350, 50)  # This clears "Log on as Guest".
        for height, text in ((82, self.name), (120, self.password)):
            self.click(dialog, 450, height)
            self.do("key", "ctrl+a", "type", text)
        self.click(dialog, 500, 312)
        time.sleep(4)

    def board_place(self):
        return 210, 162, 46.4

    def command(self, line):
        for place in ((1026, 45), (66, 601), (600, 850)):  # The ICS page, its console, and the line to type in.
            self.click(self.main, *place)
            time.sleep(0.5)
        self.do("type", line)
        self.do("key", "Return")

    def accept_challenge(self):
        self.click(self.main, 1026, 45)
        time.sleep(1)
        self.click(self.main, 1028, 90)

    def accept(self):
        self.offer_draw()  # Its bar about its own offer would hide the bar with the Accept button.

    def decline(self):
        self.click(self.main, 1126, 840)

    def offer_draw(self):
        self.keys(self.main, "ctrl+d")

    def resign(self):
        self.keys(self.main, "alt+a")
        time.sleep(2)
        self.click(self.main, 148, 214)


class Games:
    """Has two GUIs play, and follows them with a plain client, so as to know what the server made of each step."""

    def __init__(self, club, on_step=lambda name: None, patience=1):
        """`patience` multiplies the pauses, for GUIs that are slower than XBoard."""
        self.club, self.on_step, self._patience = club, on_step, patience
        self.watcher = club.member("Watcher")

    def wait_for(self, *guis):
        def online():
            return {each["name"] for each in self.club.get("/api/members")["members"] if each["online"]}

        eventually(lambda: {gui.name for gui in guis} <= online())

    def begin(self, white, black, control="5 0", *, challenger=None):
        self.white, self.black, self.ply = white, black, 0
        challenger = challenger or white
        other = black if challenger is white else white
        self.wait_for(white, black)
        challenger.command(f"match {other.name} {control} {'w' if challenger is white else 'b'}")
        self.settle()
        other.accept_challenge()
        eventually(lambda: self.club.seat(white.name)["phase"] == "playing", 20)
        self.watcher.ask(f"observe {white.name}", "You are now observing")
        self.watcher.board()
        self.settle()

    def play(self, moves):
        for uci in moves.split():
            self.settle(0.3)  # The GUI is still sliding the opponent's piece.
            (self.black if self.ply % 2 else self.white).move(uci, white=not self.ply % 2)
            assert self.watcher.board()[27][2:7] == f"{uci[:2]}-{uci[2:]}"
            self.ply += 1

    def ends(self, name, text):
        assert self.watcher.expect(r"{Game \d+ \(\w+ vs\. \w+\) (.*)\n")[1] == text
        self.settle()
        self.on_step(name)

    def mate(self):
        self.play("f2f3 e7e5 g2g4 d8h4")
        self.ends("mate", f"{self.white.name} checkmated}} 0-1")

    def offers(self):
        """Black declines White's offer, and White accepts Black's."""
        self.play("e2e4")
        self.white.offer_draw()
        self._until_offer(self.black, "white")
        self.on_step("offer")
        self.black.decline()
        self._until_offer(self.black, None)
        self.play("e7e5")
        self.black.offer_draw()
        self._until_offer(self.white, "black")
        self.white.accept()
        self.ends("agreement", "Game drawn by mutual agreement} 1/2-1/2")

    def repetition(self):
        self.play("g1f3 g8f6 f3g1 f6g8 " * 2)
        self.ends("repetition", "Game drawn by repetition} 1/2-1/2")

    def flag(self):
        self.play("e2e4 e7e5")
        self.ends("flag", f"{self.white.name} forfeits on time}} 0-1")

    def reconnection(self, gui):
        """The GUI is ended in the middle of the game, comes back, moves, and resigns."""
        self.play("d2d4 d7d5")
        gui.reconnect()
        self.wait_for(gui)
        self.settle(2)
        self.play("c2c4 d5c4")
        gui.resign()
        self.ends("resignation", f"{gui.name} resigns}} {'0-1' if gui is self.white else '1-0'}")

    def _until_offer(self, gui, color):
        eventually(lambda: self.club.seat(gui.name)["offer"] == color, 20)
        self.settle()

    def settle(self, seconds=0.5):
        """Give the GUIs time to show what they were sent, as nothing tells us when they have."""
        time.sleep(seconds * self._patience)
