"""fastchess's settings and score, in the shape of its `config.json`. Either program can resume the other's."""

import os
from contextlib import suppress
from typing import Literal

import msgspec
from msgspec import Struct, field

from arbiter.compat.translate import any_seed
from arbiter.errors import RunError

# The file stores each of these choices as an index into its list.
BOOK_FORMATS = ("epd", "pgn")
ORDERS = ("random", "sequential")
NOTATIONS = ("san", "lan", "uci")
OUTPUTS = ("fastchess", "cutechess")
VARIANTS = ("standard", "fischerandom")
TOURNAMENTS = ("roundrobin", "gauntlet")
LOG_LEVELS = ("trace", "trace", "info", "warn", "err", "fatal")


class ResignSettings(Struct):
    move_count: int = 1
    score: int = 0
    twosided: bool = False
    enabled: bool = False


class DrawSettings(Struct):
    move_number: int = 0
    move_count: int = 1
    score: int = 0
    enabled: bool = False


class MaxMovesSettings(Struct):
    move_count: int = 1
    enabled: bool = False


class TablebaseSettings(Struct):
    syzygy_dirs: str = ""
    max_pieces: int = 0
    ignore_50_move_rule: bool = False
    enabled: bool = False
    verdicts: Literal["BOTH", "WIN_LOSS", "DRAW"] = "BOTH"  # This key is ours, and fastchess ignores it.


class BookSettings(Struct):
    file: str = ""
    format: Literal[0, 1, 2] = 2  # 2 means that the format is unknown.
    order: Literal[0, 1] = 1
    plies: int = -1
    start: int = 1


class PgnSettings(Struct):
    additional_lines_rgx: list[str] = []
    event_name: str = "Fastchess Tournament"
    site: str = "?"
    file: str = ""
    notation: Literal[0, 1, 2] = 0
    append_file: bool = True
    track_nodes: bool = False
    track_seldepth: bool = False
    track_nps: bool = False
    track_hashfull: bool = False
    track_tbhits: bool = False
    track_timeleft: bool = False
    track_latency: bool = False
    track_pv: bool = False
    min: bool = False
    crc: bool = False


class EpdSettings(Struct):
    file: str = ""
    append_file: bool = True


class SprtSettings(Struct):
    alpha: float = 0.0
    beta: float = 0.0
    elo0: float = 0.0
    elo1: float = 0.0
    model: str = "normalized"
    enabled: bool = False


class LogSettings(Struct):
    file: str = ""
    level: Literal[0, 1, 2, 3, 4, 5] = 3
    append_file: bool = True
    compress: bool = False
    realtime: bool = True
    engine_coms: bool = False


class ClockSettings(Struct):
    """A time control, in milliseconds."""

    increment: int = 0
    fixed_time: int = 0
    time: int = 0
    moves: int = 0
    timemargin: int = 0


class LimitSettings(Struct):
    tc: ClockSettings = field(default_factory=ClockSettings)
    nodes: int = 0
    plies: int = 0


class FastchessEngine(Struct):
    name: str = ""
    dir: str = ""
    cmd: str = ""
    args: str = ""
    restart: bool = False
    options: list[tuple[str, str]] = []
    limit: LimitSettings = field(default_factory=LimitSettings)
    variant: int = 0


class SavedTally(Struct, rename=lambda name: name[:6] + name[6:].upper() if name.startswith("penta_") else name):
    """One engine's results against another."""

    wins: int = 0
    losses: int = 0
    draws: int = 0
    penta_ww: int = 0
    penta_wd: int = 0
    penta_wl: int = 0
    penta_dd: int = 0
    penta_ld: int = 0
    penta_ll: int = 0


class PlayedGames(Struct):
    """Which games are played. fastchess keeps only their count, which is wrong once they finish out of turn."""

    through: int = 0  # Every game up to this number is played.
    later: set[int] = set()
    half_pairs: dict[int, int | None] = {}  # It maps a half-played pair to the first engine's half points.


class Settings(Struct):
    resign: ResignSettings = field(default_factory=ResignSettings)
    draw: DrawSettings = field(default_factory=DrawSettings)
    maxmoves: MaxMovesSettings = field(default_factory=MaxMovesSettings)
    tb_adjudication: TablebaseSettings = field(default_factory=TablebaseSettings)
    opening: BookSettings = field(default_factory=BookSettings)
    pgn: PgnSettings = field(default_factory=PgnSettings)
    epd: EpdSettings = field(default_factory=EpdSettings)
    sprt: SprtSettings = field(default_factory=SprtSettings)
    config_name: str = "config.json"
    output: Literal[0, 1] = 0
    seed: int = field(default_factory=any_seed)
    variant: Literal[0, 1] = 0
    type: Literal[0, 1] = 0
    gauntlet_seeds: int = 1
    ratinginterval: int = 10
    scoreinterval: int = 1
    wait: int = 0
    autosaveinterval: int = 20
    games: int = 2
    rounds: int = 2
    concurrency: int = 1
    force_concurrency: bool = False
    recover: bool = False
    noswap: bool = False
    reverse: bool = False
    report_penta: bool = True
    affinity: bool = False
    check_mate_pvs: bool = False
    show_latency: bool = False
    log: LogSettings = field(default_factory=LogSettings)
    engines: list[FastchessEngine] = []
    stats: dict[str, SavedTally] = {}  # The keys are "first vs second".
    # The keys below are ours, and fastchess ignores them.
    progress: PlayedGames | None = None
    affinity_cpus: list[int] = []
    test_env: bool = False
    strict: bool = False
    deadlines_ms: dict[str, int] = {}


def save_settings(settings: Settings) -> None:
    """Write the file by way of a temporary one, so that a crash leaves the former file whole. Raises RunError."""
    path = os.path.realpath(settings.config_name)
    draft = f"{path}.{os.getpid()}.tmp" if os.path.isfile(path) or not os.path.exists(path) else path
    try:
        with open(draft, "wb") as file:
            file.write(msgspec.json.format(msgspec.json.encode(settings), indent=4) + b"\n")
        if draft != path:
            os.replace(draft, path)
    except (OSError, UnicodeEncodeError) as error:
        if draft != path:
            with suppress(OSError):
                os.unlink(draft)
        raise RunError(f"cannot write {settings.config_name}: {getattr(error, 'strerror', error)}") from None
