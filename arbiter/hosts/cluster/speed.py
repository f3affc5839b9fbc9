"""How fast a worker is: an engine's nodes a second, in a short game against itself on every thread at once."""

from collections.abc import Iterable

from msgspec.structs import replace

from arbiter.config.tables.refereeing import Adjudication
from arbiter.errors import RunError
from arbiter.play.record import GameRecord
from arbiter.play.spec import GameSpec, PlayerSpec
from arbiter.rules.timecontrol import NS_PER_MS, NS_PER_S, TimeControl

LARGEST_SCALE = 20

_TRIAL_TIME = TimeControl(move_time_ns=200 * NS_PER_MS, margin_ns=10 * NS_PER_S)
_TRIAL_MOVES = 5


def trial_game(player: PlayerSpec) -> GameSpec:
    assert player.engine is not None
    player = replace(player, time=_TRIAL_TIME, engine=replace(player.engine, ponder=False))
    return GameSpec(white=player, black=player, adjudication=Adjudication(max_moves=_TRIAL_MOVES))


def time_scale(reference_nps: float, name: str, trials: Iterable[GameRecord]) -> float:
    """Return the factor for this worker's clocks. Raises RunError if its speed is unknown or too far off."""
    nodes = time_ns = 0
    for record in trials:
        for move in record.moves:
            if move.info is not None and move.info.nodes and move.spent_ns:
                nodes += move.info.nodes
                # The engine's last node count may be older than its move, so use the time that it reported with it.
                time_ns += (move.info.time_ms or 0) * NS_PER_MS or move.spent_ns
    if not nodes:
        raise RunError(f"{name} reports no nodes, so no speed can be measured; name another cluster.reference_player")
    nps = nodes * NS_PER_S / time_ns
    if not 1 / LARGEST_SCALE <= reference_nps / nps <= LARGEST_SCALE:
        raise RunError(
            f"{name} searches {nps:,.0f} nodes a second there, which is not within a factor of {LARGEST_SCALE} "
            f"of cluster.reference_nps, {reference_nps:,.0f}"
        )
    return float(f"{reference_nps / nps:.3g}")
