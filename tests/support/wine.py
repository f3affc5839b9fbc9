"""Running the checkout on Windows Python under Wine, in the environment that .ci/windows builds."""

import os
import subprocess
import uuid
from contextlib import contextmanager
from pathlib import Path

from tests.support import needs
from tests.support.matches import mock

ROOT = Path(__file__).resolve().parents[2]
PATIENCE_S = 120


def spelled(path):
    """As Windows writes it."""
    return "Z:" + str(path).replace("/", "\\")


class Wine:
    """Each method that names a program gives a whole command line, to which arguments can be added."""

    def __init__(self, place):
        self._place = place
        self.base_python = place / "python" / "python.exe"
        self.scripts = place / "venv" / "Scripts"

    def command(self, program, *python_path):
        path = ";".join(map(spelled, (ROOT / "tests" / "windows" / "site", ROOT, *python_path)))
        return [
            *("env", "-u", "DISPLAY", "-u", "PYTHONDONTWRITEBYTECODE", "-u", "PYTHONUTF8", "-u", "PYTHONIOENCODING"),
            *(f"WINEPREFIX={self._place / 'prefix'}", "WINEDEBUG=-all", f"PYTHONPATH={path}", "LC_ALL=C.UTF-8"),
            *("wine", str(program)),
        ]

    def launcher(self, name="arbiter"):
        """The .exe that pip made in the virtual environment, which alone holds the dependencies."""
        return self.command(self.scripts / f"{name}.exe")

    def python(self):
        """Outside any virtual environment."""
        return self.command(self.base_python, self._place / "venv" / "Lib" / "site-packages")

    def run(self, command, *arguments, **options):
        """Its output is bytes, so that line ends and encodings can be seen."""
        options.setdefault("input", b"")
        return subprocess.run([*command, *map(str, arguments)], capture_output=True, timeout=PATIENCE_S, **options)

    def arbiter(self, *arguments, **options):
        return self.run(self.launcher(), *arguments, **options)

    @contextmanager
    def shared(self, folder):
        """A UNC path that Wine leads to the folder, with no network."""
        link = self._place / "prefix" / "dosdevices" / "unc" / "server" / uuid.uuid4().hex
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(folder)
        try:
            yield rf"\\server\{link.name}"
        finally:
            link.unlink()

    def mock(self, name, protocol="uci", **settings):
        settings = {key: spelled(value) if isinstance(value, Path) else value for key, value in settings.items()}
        player = mock(name, protocol, crlf=1, **settings)
        _python, script, *arguments = player["command"]
        return player | {"command": [spelled(self.scripts / "python.exe"), spelled(script), *arguments]}


@contextmanager
def open_wine():
    cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    place = Path(os.environ.get("ARBITER_TEST_WINDOWS") or Path(cache, "chess-arbiter", "windows")).resolve()
    needs.program("wine")
    if not (place / "key").exists():
        needs.missing(f"{place} holds no Windows Python (.ci/windows builds it)")
    wine = Wine(place)
    # While one program runs, Wine's services stay up. They end by themselves, so test processes can share them.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(wine.command("cmd"), **pipes) as reaper:
        assert reaper.stdout.read(1), "Wine did not start"
        yield wine
