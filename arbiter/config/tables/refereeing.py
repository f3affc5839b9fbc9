"""The `[adjudication]`, `[checks]` and `[deadlines]` tables."""

from typing import Annotated, Literal

from arbiter.config.tables.table import ConfigTable, doc, path_doc
from arbiter.engines import spec

_DEFAULT = spec.EngineDeadlines()


class ResignRule(ConfigTable, frozen=True):
    """An engine loses when its own score stays bad."""

    score: Annotated[int, doc("Centipawns down, as a positive number.", ge=0)] = 1000
    moves: Annotated[int, doc("Moves in a row.", ge=1)] = 3
    two_sided: Annotated[bool, doc("The opponent's score must agree for as long.")] = False


class DrawRule(ConfigTable, frozen=True):
    """A draw when both scores stay near zero. A capture or a pawn move starts the count again."""

    score: Annotated[int, doc("Centipawns from zero, at most.", ge=0)] = 10
    moves: Annotated[int, doc("Moves in a row by each side.", ge=0)] = 8
    after_move: Annotated[int, doc("Not before this many moves are complete.", ge=0)] = 40
    count_from: Annotated[
        Literal["fen", "start", "book"],
        doc("What counts as a move. fen: the position's own move number. start: moves in the game. book: after it."),
    ] = "fen"


class Adjudication(ConfigTable, frozen=True):
    """Ending engines' games early."""

    resign: ResignRule | None = None
    draw: DrawRule | None = None
    max_moves: Annotated[int, doc("A draw after this many moves by each side.", ge=0)] | None = None
    max_moves_from: Annotated[
        Literal["fen", "start", "book"], doc("What counts as a move for max_moves; see draw.count_from.")
    ] = "book"
    syzygy: Annotated[tuple[str, ...], path_doc("Folders of Syzygy tablebases.")] = ()
    syzygy_pieces: Annotated[int, doc("Probe with at most this many pieces.", ge=3, le=7)] = 7
    syzygy_fifty_moves: Annotated[bool, doc("A win that the fifty-move rule spoils is a draw.")] = True
    syzygy_results: Annotated[Literal["all", "decisive", "draws"], doc("Which verdicts end a game.")] = "all"
    syzygy_when: Annotated[
        Literal["always", "after-move", "zeroing"],
        doc("after-move: not before the first move. zeroing: only while no quiet move is counted."),
    ] = "always"
    bound_scores: Annotated[bool, doc("Take a search's last score even if it is only a bound.")] = False
    trusted_mates: Annotated[bool, doc("A player with trust_claims wins as soon as it scores a mate.")] = False
    like: Annotated[
        Literal["cutechess", "fastchess"] | None, doc("Read and weigh scores as this match runner does.")
    ] = None


class Checks(ConfigTable, frozen=True):
    """Checks of what engines say. Each finding is a warning; none changes a result."""

    pv: Annotated[bool, doc("Principal variations are legal, and stop where the game would.")] = False
    mate_pv: Annotated[bool, doc("Mating variations have the announced length, and end in mate.")] = False


Seconds = Annotated[float, doc("Seconds.", gt=0, le=10**7)]


class Deadlines(ConfigTable, frozen=True):
    """Seconds to wait for an engine, off the game's clock."""

    start: Annotated[Seconds, doc("For the handshake.")] = _DEFAULT.start_s
    detect: Annotated[Seconds, doc("For an answer to `uci`, before XBoard is tried as well.")] = _DEFAULT.detect_s
    features: Annotated[Seconds, doc("For XBoard features, before version 1 is assumed.")] = _DEFAULT.features_s
    ready: Annotated[Seconds, doc("For `readyok` or `pong` before a game.")] = _DEFAULT.ready_s
    search: Annotated[Seconds, doc("For a move without a clock, under nodes or depth alone.")] = _DEFAULT.search_s
    stop: Annotated[Seconds, doc("For a search to end once the game is over.")] = _DEFAULT.stop_s
    quit: Annotated[Seconds, doc("For the process to exit after `quit`.")] = _DEFAULT.quit_s
    terminate: Annotated[Seconds, doc("Between SIGTERM and SIGKILL.")] = _DEFAULT.terminate_s

    def for_engine(self) -> spec.EngineDeadlines:
        return spec.EngineDeadlines(**{f"{key}_s": getattr(self, key) for key in self.__struct_fields__})
