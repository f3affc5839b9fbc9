"""Headless Firefox, driven through Marionette, since Playwright can drive only a build of its own."""

import json
import socket
import subprocess
from contextlib import contextmanager

from tests.support import needs
from tests.support.matches import eventually

_PREFERENCES = {
    "marionette.port": 0,
    "intl.accept_languages": "en",
    "network.dns.disabled": True,
    "network.proxy.type": 1,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.ssl": "127.0.0.1",
    "network.proxy.failover_direct": False,
    "network.proxy.allow_bypass": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.trr.mode": 5,
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,
    "ui.prefersReducedMotion": 1,
}


@contextmanager
def firefox(profile):
    """Whatever is not for loopback goes to a proxy port of ours on which nothing listens."""
    command = [needs.program("firefox-esr"), "--headless", "--marionette", "--no-remote", "--profile", profile]
    profile.mkdir()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        ports = dict.fromkeys(("network.proxy.http_port", "network.proxy.ssl_port"), closed.getsockname()[1])
        lines = (f'user_pref("{key}", {json.dumps(value)});\n' for key, value in (_PREFERENCES | ports).items())
        (profile / "user.js").write_text("".join(lines), encoding="utf-8")
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            try:
                file = profile / "MarionetteActivePort"
                port = eventually(lambda: file.exists() and file.read_text(encoding="utf-8"), 180)
                with socket.create_connection(("127.0.0.1", int(port)), 180) as line, line.makefile("rwb") as stream:
                    yield Firefox(stream)
            finally:
                process.terminate()


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._read()
        self._ask("NewSession")

    def open(self, link):
        self._ask("Navigate", url=link)

    def evaluate(self, expression):
        return self._ask("ExecuteScript", script=f"return {expression}", args=[])["value"]

    def sees(self, text):
        eventually(lambda: text in self.evaluate("document.body.innerText"))

    def click(self, selector):
        element = self._ask("FindElement", using="css selector", value=selector)["value"]
        self._ask("ElementClick", id=next(iter(element.values())))

    def type(self, text):
        keys = [{"type": kind, "value": key} for key in f"{text}\ue007" for kind in ("keyDown", "keyUp")]
        self._ask("PerformActions", actions=[{"type": "key", "id": "keys", "actions": keys}])

    def drag(self, origin, target):
        """With White at the bottom."""
        box = self.evaluate("document.querySelector('cg-board').getBoundingClientRect().toJSON()")

        def move_to(square):
            file, row = "abcdefgh".index(square[0]) + 0.5, 8.5 - int(square[1])
            x, y = box["x"] + file * box["width"] / 8, box["y"] + row * box["height"] / 8
            return {"type": "pointerMove", "x": int(x), "y": int(y), "duration": 50}

        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        steps = [move_to(origin), down, move_to(target), {"type": "pause", "duration": 100}, up]
        self._ask("PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])

    def _ask(self, command, **parameters):
        text = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%b" % (len(text), text))
        self._stream.flush()
        _, _, error, result = self._read()
        assert error is None, error
        return result

    def _read(self):
        """Each message is its length, a colon and JSON."""
        length = b""
        while (byte := self._stream.read(1)).isdigit():
            length += byte
        return json.loads(self._stream.read(int(length)))
