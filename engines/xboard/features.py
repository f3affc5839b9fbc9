"""The XBoard handshake: agreeing on features, or finding that there are none."""

import math

import trio

from arbiter.engines.errors import EngineStalled
from arbiter.engines.quirks import Quirks, quirks_of_banner
from arbiter.engines.spec import EngineSpec
from arbiter.engines.transport.lines import LineConnection
from arbiter.protocol.options import Option
from arbiter.protocol.xboard.features import Features, parse_features, parse_option

# These values hold for an engine that says nothing, as one of version 1 does.
_DEFAULTS = {
    "ping": "0", "setboard": "0", "usermove": "0", "san": "0", "name": "0", "memory": "0", "smp": "0", "nps": "0",
    "time": "1", "draw": "1", "analyze": "1", "reuse": "1", "myname": "", "variants": "", "egt": "", "done": "",
}  # fmt: skip
# These features are accepted, because we never send what they govern.
_HARMLESS = frozenset({"colors", "sigint", "sigterm", "playother", "pause", "ics", "debug"})
_MOST_OPTIONS = 10_000
_AFTER_FEATURES_S = 2.0
_REPEAT_S = 0.03
_REPEAT_PROTOVER_S = 0.2


async def repeat_xboard(connection: LineConnection, within_s: float) -> None:
    """Send `xboard` until an engine that has not said a word says one, in case it loses input while it starts."""
    with trio.move_on_after(within_s):
        while not await connection.wait(lambda: connection.traffic.received, _REPEAT_S):
            connection.send("xboard")


class Negotiation:
    def __init__(self, connection: LineConnection) -> None:
        self._connection = connection
        self.features = dict(_DEFAULTS)
        self._options: dict[str, Option] = {}
        self._commands: dict[Option, str] = {}
        self._heard_features = self._refused_protover = self._loses_input = False

    async def run(self, spec: EngineSpec, quirks: Quirks | None = None) -> None:
        """Shake hands. `quirks` are those that an earlier process of the same command has shown."""
        connection, features, deadlines = self._connection, self.features, spec.deadlines
        self._loses_input |= quirks is not None and quirks.loses_first_input
        connection.send("xboard\nprotover 2")
        with trio.move_on_after(deadlines.features_s):
            await self._insist(deadlines.detect_s)
        await connection.wait(self._has_answered, 0)  # The answer may have come while this process was busy.
        if self._heard_features:
            await connection.wait(lambda: features["done"], min(_AFTER_FEATURES_S, deadlines.features_s))
        if features["done"] == "0" and not await connection.wait(lambda: features["done"] == "1", deadlines.start_s):
            raise EngineStalled(f"sent `done=0`, and no `done=1` within {deadlines.start_s:g} s")

    def options(self) -> tuple[Option, ...]:
        """List the engine's own options, and under their UCI names those that XBoard has commands for."""
        features = self.features
        if features["memory"] == "1":
            self._commands |= {Option(name, "spin", "", 1, 2**31 - 1): "memory" for name in ("Hash", "memory")}
        if features["smp"] == "1":
            self._commands |= {Option(name, "spin", "1", 1, 4096): "cores" for name in ("Threads", "cores")}
        if "syzygy" in features["egt"]:
            self._commands[Option("SyzygyPath", "string")] = "egtpath syzygy"
        for kind in features["egt"].replace(",", " ").split()[:16]:
            self._commands[Option(f"egtpath {kind}", "string")] = f"egtpath {kind}"
        declared = {name.lower() for name in self._options}
        return (*self._options.values(), *(option for option in self._commands if option.name.lower() not in declared))

    def command_for(self, option: Option) -> str | None:
        return self._commands.get(option)

    def hear(self, line: Features) -> None:
        self._heard_features = True
        answers = []
        for key, value in line.pairs:
            known = key in _DEFAULTS or key in _HARMLESS
            if key in _DEFAULTS:
                self.features[key] = value
            elif key == "option" and (option := parse_option(value)) and len(self._options) < _MOST_OPTIONS:
                self._options[option.name], known = option, True
            answers.append(f"{'accepted' if known else 'rejected'} {key}")
        if answers:
            self._connection.send("\n".join(answers))

    def hear_noise(self, line: str) -> None:
        self._loses_input |= quirks_of_banner(line).loses_first_input
        if self.features["done"] != "1" and " feature " in line:  # It follows a prompt that had no line end.
            self.hear(parse_features(line[line.index(" feature ") :]))

    def hear_complaint(self, subject: str) -> None:
        self._refused_protover |= subject.startswith("protover")

    def _has_answered(self) -> bool:
        return self._heard_features or self._refused_protover

    async def _insist(self, patience_s: float) -> None:
        """Wait for the answer to `protover`, and ask again if the engine may have lost the question."""
        connection = self._connection
        await connection.wait(lambda: self._has_answered() or self._loses_input, patience_s)
        if not self._has_answered():
            await repeat_xboard(connection, math.inf)
        while not await connection.wait(self._has_answered, _REPEAT_PROTOVER_S):
            if self._loses_input:
                connection.send("xboard\nprotover 2")
