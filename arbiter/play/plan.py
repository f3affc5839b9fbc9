"""From a config's players to plain specs."""

from arbiter.config.tables.model import Config
from arbiter.config.tables.player import PlayerTable
from arbiter.config.tables.refereeing import Deadlines
from arbiter.engines import builtin
from arbiter.engines.spec import EngineSpec, ProtocolName
from arbiter.play.spec import PlayerSpec


def player_specs(config: Config) -> list[PlayerSpec]:
    return [
        PlayerSpec(
            player.name,
            config.time.overridden_by(player.time).time_control(),
            engine_spec(player, config.deadlines),
            player.trust_claims,
            seeded=player.builtin is not None and "seed" not in map(str.lower, player.options),
        )
        for player in config.players
    ]


def engine_spec(player: PlayerTable, deadlines: Deadlines) -> EngineSpec | None:
    """For a player of a resolved config; None if it names no program."""
    protocol: ProtocolName | None
    if player.builtin is not None:
        command, protocol = builtin.command(player.builtin), player.protocol or "uci"
    elif player.command:
        command, protocol = (player.command,) if isinstance(player.command, str) else player.command, player.protocol
    else:
        return None
    return EngineSpec(
        player.name,
        command,
        protocol,
        tuple(player.options.items()),
        player.dir,
        tuple(player.env.items()),
        player.init,
        player.ponder,
        player.reuse,
        player.white_pov,
        player.castling_fen,
        player.stderr,
        player.strict_options,
        deadlines.for_engine(),
    )
