"""A virtual screen with a window manager, for one GUI, and a mouse and keyboard to work it with."""

import os
import signal
import subprocess
from contextlib import ExitStack, suppress

from tests.support.matches import eventually
from tests.support.needs import program


class Screen(ExitStack):
    def __init__(self, home):
        super().__init__()
        home.mkdir(parents=True, exist_ok=True)
        self.home, self.log = home, home / "output.log"
        self._environment = {"HOME": str(home), "PATH": os.environ["PATH"] + ":/usr/games", "LANG": "C.UTF-8"}
        self._environment |= {"NO_AT_BRIDGE": "1", "GSETTINGS_BACKEND": "memory"}
        self._xdotool, manager = program("xdotool"), program("openbox")
        server = self.start(program("Xvfb"), "-displayfd", "1", "-screen", "0", "1280x900x24", "-noreset", stdout=-1)
        self._environment["DISPLAY"] = f":{server.stdout.readline().decode().strip()}"
        self.start(manager)

    def start(self, *command, **streams):
        with self.log.open("ab") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log} | streams
            process = subprocess.Popen(
                list(map(str, command)), cwd=self.home, env=self._environment, start_new_session=True, **streams
            )
        self.enter_context(process)
        self.callback(end, process)
        return process

    def do(self, *words):
        command = [self._xdotool, *map(str, words)]
        return subprocess.run(command, env=self._environment, capture_output=True, text=True, check=False).stdout

    def window(self, title):
        """Wait for a window, and give its id."""
        return eventually(lambda: self.do("search", "--onlyvisible", "--name", title).split())[-1]

    def size(self, window):
        fields = dict(line.split("=") for line in self.do("getwindowgeometry", "--shell", window).split())
        return int(fields["WIDTH"]), int(fields["HEIGHT"])

    def click(self, window, x, y):
        self.do("mousemove", "--window", window, round(x), round(y), "sleep", 0.05, "click", 1, "sleep", 0.05)

    def keys(self, window, *keys):
        self.do("windowactivate", "--sync", window, "key", *keys)

    def photograph(self, path):
        subprocess.run([program("import"), "-window", "root", path], env=self._environment, check=True)


def end(process):
    """End a program that `Screen.start` began, with its children."""
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGTERM)
