"""Turns a config's players into the plain specs that a host needs."""

from msgspec.structs import replace

from arbiter.config.tables.model import Config
from arbiter.config.tables.player import PlayerTable
from arbiter.config.tables.refereeing import Deadlines
from arbiter.config.tables.time import Time
from arbiter.engines import builtin
from arbiter.engines.spec import EngineSpec
from arbiter.play.spec import OwnBook, PlayerSpec
from arbiter.protocol import ProtocolName
from arbiter.rules.variant import VARIANTS, VariantName


def player_specs(config: Config) -> list[PlayerSpec]:
    specs = [player_spec(player, config.time, config.deadlines) for player in config.players]
    if VARIANTS[config.rules.variant].own_rules:
        specs = [_warming_up_in(config.rules.variant, spec) for spec in specs]
    # cutechess-cli plays without any limit, for engines whose own options set one.
    if config.match.order is not None and config.match.order.like == "cutechess":
        return [replace(spec, limits_itself=True) for spec in specs]
    return specs


def _warming_up_in(variant: VariantName, spec: PlayerSpec) -> PlayerSpec:
    if spec.engine is None or spec.engine.warmup is None:
        return spec
    return replace(spec, engine=replace(spec.engine, warmup=replace(spec.engine.warmup, variant=variant)))


def player_spec(player: PlayerTable, default_time: Time, deadlines: Deadlines) -> PlayerSpec:
    return PlayerSpec(
        name=player.name,
        time=default_time.overridden_by(player.time).time_control(),
        engine=engine_spec(player, deadlines),
        trust_claims=player.trust_claims,
        seeded=player.builtin is not None and "seed" not in map(str.lower, player.options),
        book=None if player.book is None else OwnBook(player.book, player.book_depth),
    )


def engine_spec(player: PlayerTable, deadlines: Deadlines) -> EngineSpec | None:
    """Return how to run a player of a resolved config, or None if it names no program."""
    protocol: ProtocolName | None
    if player.builtin is not None:
        command, protocol = builtin.command(player.builtin), player.protocol or "uci"
    elif player.command:
        command, protocol = (player.command,) if isinstance(player.command, str) else player.command, player.protocol
    else:
        return None
    return EngineSpec(
        name=player.name,
        command=command,
        protocol=protocol,
        options=tuple(player.options.items()),
        directory=player.dir,
        environment=tuple(player.env.items()),
        init=player.init,
        ponder=player.ponder,
        reuse=player.reuse,
        white_pov=player.white_pov,
        castling_fen=player.castling_fen,
        stderr_file=player.stderr,
        strict_options=player.strict_options,
        strict_limits=player.strict_limits,
        deadlines=deadlines.for_engine(),
        warmup=None if player.warmup is None else player.warmup.limits(),
    )
