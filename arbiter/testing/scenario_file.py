"""Reading a file of scenarios, and filling each scenario in with the file's defaults."""

from collections.abc import Mapping
from functools import partial

from msgspec.structs import replace

from arbiter.config.parsing.document import Document, build
from arbiter.config.parsing.problems import Key, Problem
from arbiter.config.parsing.resolve import resolve_players
from arbiter.config.tables.scenario import Scenario, ScenarioFile, Side
from arbiter.config.tables.time import Time
from arbiter.formats.notation import BadEntry, read_position
from arbiter.rules.variant import VARIANTS


def load_scenarios(document: Document, *, find_programs: bool = True) -> ScenarioFile:
    """Return the file with complete rules in each scenario, and a complete time for each side. Raises ConfigError."""
    return build(ScenarioFile, document, partial(_resolve, find_programs=find_programs))


def _resolve(file: ScenarioFile, document: Document, problems: list[Problem], *, find_programs: bool) -> ScenarioFile:
    def resolved(index: int, scenario: Scenario) -> Scenario:
        # Only the document tells a rule that was set back to its default from one that was left out.
        written = document.data["scenarios"][index].get("rules")
        own = [key for key in file.rules.__struct_fields__ if isinstance(written, Mapping) and key in written]
        rules = replace(file.rules, **{key: getattr(scenario.rules, key) for key in own})
        fen, time = None, file.time.overridden_by(scenario.time)
        try:
            fen = None if scenario.fen is None else read_position(scenario.fen, VARIANTS[rules.variant])[0]
        except BadEntry as error:
            problems.append(Problem(("scenarios", index, "fen"), str(error)))
        white = resolved_side(scenario.white, time, ("scenarios", index, "white"))
        black = resolved_side(scenario.black, time, ("scenarios", index, "black"))
        return replace(scenario, rules=rules, fen=fen, white=white, black=black)

    def resolved_side(side: Side, time: Time, key: Key) -> Side:
        time = time.overridden_by(side.time)
        if side.engine is None:
            if time.delay and time.lacks_clock():
                problems.append(Problem((*key[:2], "time"), 'a delay needs a clock; add a control, as control = "300"'))
            return replace(side, time=Time("inf") if time == Time() else time)
        found: list[Problem] = []
        (engine,) = resolve_players([side.engine], document.folder, found, find_programs=find_programs)
        problems.extend(Problem((*key, "engine", *problem.key[2:]), problem.message) for problem in found)
        return replace(side, time=time.overridden_by(engine.time), engine=engine)

    return replace(file, scenarios=tuple(resolved(*numbered) for numbered in enumerate(file.scenarios)))
