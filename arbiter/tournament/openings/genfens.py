"""Openings that an engine generates, by OpenBench's `genfens` convention.

The engine is started with two arguments, `genfens N seed S book FILE` and `quit`, and prints a line
`info string genfens FEN` for each opening.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from arbiter.config.tables.model import Config
from arbiter.engines.errors import CannotLaunch, EngineGone
from arbiter.engines.launcher import gather_evidence
from arbiter.engines.process.spawner import Spawner, open_spawner
from arbiter.engines.spec import EngineSpec
from arbiter.engines.transport.lines import LineConnection
from arbiter.errors import RunStopped
from arbiter.formats.notation import BadEntry, quote, read_position
from arbiter.play.spec import Opening, PlayerSpec
from arbiter.rules.variant import VARIANTS
from arbiter.tournament.seeded_hash import seeded_number

BATCH = 64  # One process makes this many openings. A seeded config's games depend on it.
_PREFIX = ["info", "string", "genfens"]
_LONGEST_LINE = 1000


class GenfensFailed(RunStopped):
    def __init__(self, name: str, problem: str) -> None:
        super().__init__(f"openings.genfens: {name} {problem}", remedy="Remove the cause, and run again to go on.")


async def generate_openings(config: Config, player: PlayerSpec, first: int, count: int) -> list[Opening]:
    """Have the engine make `count` openings, with the seed that belongs to the index `first`. Raises GenfensFailed."""
    assert player.engine is not None
    settings, variant = config.openings, VARIANTS[config.rules.variant]
    # Some engines add each opening's number to the seed, so the seeds of two batches are a whole batch apart.
    seed = seeded_number(config.match.seed, "genfens") % 2**62 + first
    # OpenBench has no word for a variant, so an engine that wants another can be given it as the setting's text.
    default = f"variant {variant.name}" if variant.own_rules else ""
    extra = settings.genfens if isinstance(settings.genfens, str) else default
    request = f"genfens {count} seed {seed} book {settings.file or 'None'} {extra}".strip()
    spec = replace(player.engine, command=(*player.engine.command, request, "quit"))
    async with open_spawner() as spawner:
        fens, problem = await _collect(spawner, spec, count)
    try:
        openings = [Opening(read_position(fen, variant)[0]) for fen in fens]
    except BadEntry as error:
        raise GenfensFailed(player.name, f"printed a bad opening: {error}") from None
    if problem:
        raise GenfensFailed(player.name, f'{problem}\nIts arguments were "{request}" and "quit".')
    return openings


async def _collect(spawner: Spawner, spec: EngineSpec, count: int) -> tuple[list[str], str]:
    """Give the FENs that the engine prints, and what went wrong if they are too few."""
    fens: list[str] = []
    last_other_line = ""

    def read(lines: Sequence[str], _read_ns: int) -> None:
        nonlocal last_other_line
        for line in lines:
            words = line[:_LONGEST_LINE].split()
            if words[:3] == _PREFIX and len(fens) < count:
                fens.append(" ".join(words[3:]))
            elif words:
                last_other_line = " ".join(words)

    try:
        process = await spawner.spawn(spec)
    except CannotLaunch as error:
        return [], str(error)
    connection = LineConnection(process, spawner.nursery)
    connection.on_lines = read
    await process.close_input()  # An engine that ignores its arguments then exits, and does not wait for commands.
    awaited, within_s = 0, spec.deadlines.start_s
    try:
        while (awaited := len(fens) + 1) <= count:
            if not await connection.wait(lambda: len(fens) >= awaited, within_s):
                problem = f"printed no opening for {within_s:g} s (deadlines.start)"
                break
        else:
            return fens, ""
    except EngineGone as gone:
        problem = str(gone)
    evidence = await gather_evidence(connection, 0)
    lines = [f"{evidence.exit_reason or problem} after {len(fens)} of {count} openings"]
    lines += [] if fens else ["Does it have OpenBench's genfens command, and print `info string genfens FEN`?"]
    lines += [f"Its last other line was {quote(last_other_line)}."] if last_other_line else []
    lines += [f"stderr: {line[:300]}" for line in evidence.stderr.splitlines()[-3:]]
    return fens, "\n".join(lines)
