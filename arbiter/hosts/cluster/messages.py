"""What crosses the cluster. Dask carries it as MessagePack bytes, which its scheduler need not look into."""

from msgspec import Struct

from arbiter.config.tables.refereeing import Adjudication
from arbiter.play.events import ProtocolLine, WantedEvents
from arbiter.play.record import GameRecord
from arbiter.play.spec import GameSpec, PlayerSpec
from arbiter.rules.ruleset import RuleSet


class BundledFile(Struct, frozen=True):
    path: str  # This is the path on the coordinator.
    digest: str
    executable: bool


class Builtin(Struct, frozen=True, tag=True):
    kind: str


class Bundled(Struct, frozen=True, tag=True):
    """The program is one of the files that are sent."""


class Installed(Struct, frozen=True, tag=True):
    program: str
    digest: str


class Interpreter(Struct, frozen=True, tag=True):
    """A program that cannot run without its installation, so the worker uses its own."""

    is_own_python: bool


Origin = Builtin | Bundled | Installed | Interpreter


class BundledPlayer(Struct, frozen=True):
    spec: PlayerSpec
    origin: Origin


class RunManifest(Struct, frozen=True, kw_only=True):
    """All that a worker needs before it can play for one run."""

    run: str
    players: tuple[BundledPlayer, ...]
    files: tuple[BundledFile, ...]
    folders: tuple[str, ...]  # These folders were sent whole.
    rules: RuleSet
    adjudication: Adjudication
    watch: WantedEvents
    reference_nps: float | None
    reference_player: str


class Admission(Struct, frozen=True):
    """A worker's answer to a manifest. It is fit to play unless there is a refusal."""

    name: str
    refusal: str | None = None
    engine_unfit: bool = False  # The config may be at fault, rather than this worker.


class Batch(Struct, frozen=True):
    games: list[GameSpec]
    live: bool = False  # If set, the worker publishes the moves as they are played.


class Played(Struct):
    """The records of a batch. If some are missing, the worker can play no more, and `fault` may say why."""

    address: str
    records: list[GameRecord] = []
    traffic: list[ProtocolLine] = []
    fault: str | None = None
