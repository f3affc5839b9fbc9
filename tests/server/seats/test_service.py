"""The seat service by itself, with no port and no protocol."""

import pytest
import trio

from arbiter.config.tables.model import Config
from arbiter.config.tables.player import PlayerTable
from arbiter.play.lag import LagMonitor
from arbiter.play.spec import GameSpec, PlayerSpec
from arbiter.rules.actions import Move, RefusalReason, Resign
from arbiter.rules.timecontrol import TimeControl
from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.events.hub import EventHub
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.events.store_reader import StoreReader
from arbiter.server.seats.actions import Ready
from arbiter.server.seats.game import SeatedGame
from arbiter.server.seats.service import SeatService
from arbiter.server.stored import MatchEntry, MatchProgress
from arbiter.server.tokens import Caller


async def code_of(attempt):
    with pytest.raises(Rejected) as rejected:
        await attempt
    return rejected.value.code


async def test_actions_go_in_and_views_and_refusals_come_out(nursery):
    config = Config(tuple(PlayerTable(name=name, human=True) for name in ("Ann", "Bob")))
    entry = MatchEntry(id=1, config=config, submitted_ms=0, submitted_by="admin")
    status = MatchStatus(entry, MatchProgress(state="running"), EventHub())
    service, saved = SeatService(StoreReader(), grace_s=60), []
    service.add_match(status)
    ann, bob = [await service.seat_of(Caller("seat", 1, name)) for name in ("Ann", "Bob")]
    assert await code_of(service.seat_of(Caller("admin"))) is ErrorCode.FORBIDDEN
    assert await code_of(ann.act(Move("e4"))) is RefusalReason.NOT_STARTED

    white, black = (PlayerSpec(name=name, time=TimeControl()) for name in ("Ann", "Bob"))
    game = SeatedGame(
        GameSpec(white=white, black=black),
        status,
        seats={True: ann, False: bob},
        players={True: ann.player(nursery), False: bob.player(nursery)},
        lag=LagMonitor(),
        saved=(None, []),
        save=lambda _status, _after, moves: saved.extend(move.san for move in moves) or trio.lowlevel.checkpoint,
        take_slot=None,
    )
    nursery.start_soon(game.play)
    await ann.changes.until(lambda: ann.view().phase == "waiting")
    await ann.act(Ready())
    await bob.act(Ready())
    assert await code_of(bob.act(Move("e5"))) is RefusalReason.NOT_YOUR_TURN
    await ann.act(Move("e4"), ply=0)
    assert (saved, bob.view().is_own_turn, len(bob.view().legal_moves)) == (["e4"], True, 20)
    await bob.act(Resign())
    assert str(ann.view().outcome) == "1-0 (Black resigns)"
