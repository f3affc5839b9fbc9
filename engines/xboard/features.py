"""The XBoard handshake: agreeing on features, or finding that there are none."""

import trio

from arbiter.engines.errors import EngineStalled
from arbiter.engines.quirks import quirks_of_program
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


class Negotiation:
    def __init__(self, connection: LineConnection) -> None:
        self._connection = connection
        self.features = dict(_DEFAULTS)
        self._options: dict[str, Option] = {}
        self._commands: dict[Option, str] = {}
        self._greeting: str | None = None
        self._heard_features = self._refused_protover = self._heard_greeting = False

    async def run(self, spec: EngineSpec) -> None:
        connection, features, deadlines = self._connection, self.features, spec.deadlines
        self._greeting = quirks_of_program(spec).xboard_greeting
        if self._greeting:
            await self._repeat_xboard(deadlines.features_s)
        else:
            connection.send("xboard")
        connection.send("protover 2")
        await connection.wait(lambda: self._heard_features or self._refused_protover, deadlines.features_s)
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
        self._heard_greeting |= self._greeting is not None and line.strip().endswith(self._greeting)
        if self.features["done"] != "1" and " feature " in line:  # It follows a prompt that had no line end.
            self.hear(parse_features(line[line.index(" feature ") :]))

    def hear_complaint(self, subject: str) -> None:
        self._refused_protover |= subject.startswith("protover")

    async def _repeat_xboard(self, within_s: float) -> None:
        """Send `xboard` until the greeting comes, for an engine that loses input while it starts."""
        with trio.move_on_after(within_s):
            while True:
                self._connection.send("xboard")
                if await self._connection.wait(lambda: self._heard_greeting, _REPEAT_S):
                    return
