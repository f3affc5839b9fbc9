"""A seat's game across stops, absences and waits, on virtual time."""

from contextlib import asynccontextmanager

import pytest
import trio

from arbiter.config.tables.model import Config
from arbiter.config.tables.player import PlayerTable
from arbiter.errors import RunError
from arbiter.play.lag import LagMonitor
from arbiter.play.record import MoveRecord
from arbiter.play.spec import GameSpec, PlayerSpec
from arbiter.rules.actions import Move
from arbiter.rules.timecontrol import TimeControl, parse_stages
from arbiter.server.events.hub import EventHub
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.seats.actions import Ready
from arbiter.server.seats.game import SeatedGame
from arbiter.server.seats.person import PersonSeat
from arbiter.server.stored import MatchEntry, MatchProgress, SeatedGameStatus

GRACE_S = 10
AFTER_E4 = SeatedGameStatus(1), [MoveRecord("e2e4", "e4", 0, 600 * 10**9)]


class Disk:
    def __init__(self, status=None, moves=()):
        self.status, self.moves, self.on_save = status, list(moves), lambda: None

    def save(self, status, after, moves):
        self.on_save()
        self.status, self.moves[after:] = status, moves
        return trio.lowlevel.checkpoint


@asynccontextmanager
async def daemon(disk):
    """Run a game between two people until the block ends, as if the daemon were then stopped."""
    config = Config(tuple(PlayerTable(name=name, human=True) for name in "wb"))
    entry = MatchEntry(id=1, config=config, submitted_ms=0, submitted_by="admin")
    status, lag = MatchStatus(entry, MatchProgress(state="running"), EventHub()), LagMonitor()
    white, black = (PersonSeat(status, name, GRACE_S) for name in "wb")
    time = TimeControl(stages=parse_stages("600"))
    async with trio.open_nursery() as nursery:
        game = SeatedGame(
            GameSpec(white=PlayerSpec(name="w", time=time), black=PlayerSpec(name="b", time=time)),
            status,
            seats={True: white, False: black},
            players={True: white.player(nursery), False: black.player(nursery)},
            lag=lag,
            saved=(disk.status, disk.moves.copy()),
            save=disk.save,
            take_slot=None,
        )
        nursery.start_soon(lag.beat)
        nursery.start_soon(game.play)
        await trio.sleep(0.01)
        yield white, black
        nursery.cancel_scope.cancel()


async def begin(*seats):
    for seat in seats:
        await seat.act(Ready())


async def test_stops_keep_the_time_used_on_a_move_and_add_none(autojump_clock):
    disk = Disk(*AFTER_E4)
    for left_s in (600, 400):
        async with daemon(disk) as (white, black):
            assert black.view().game.clocks.black_ms == pytest.approx(1000 * left_s, abs=1)
            await begin(white, black)
            await trio.sleep(200)
        await trio.sleep(10_000)
    async with daemon(disk) as (white, black):
        await begin(white, black)
        await trio.sleep(50)
        await black.act(Move("e5"))
        clocks = black.view().game.clocks
        assert (clocks.white_ms, clocks.black_ms) == pytest.approx((600_000, 150_000), abs=1)
    assert (disk.moves[-1].spent_ns, disk.status.spent_ns) == pytest.approx((450 * 10**9, 0), abs=10**6)


async def test_the_flag_falls_when_the_rest_of_the_time_is_used(autojump_clock):
    async with daemon(Disk(SeatedGameStatus(1, spent_ns=590 * 10**9), AFTER_E4[1])) as (white, black):
        await begin(white, black)
        await trio.sleep(9.9)
        assert white.view().outcome is None
        await trio.sleep(0.2)
        assert (white.view().outcome.result, white.view().outcome.ending) == ("1-0", "time")


async def test_after_a_restart_a_seat_loses_only_while_its_opponent_waits(autojump_clock):
    disk = Disk(*AFTER_E4)
    async with daemon(disk) as (_, black):
        await trio.sleep(20 * GRACE_S)
        with black.following():
            black.heard_from()
            await trio.sleep(4 * GRACE_S)
        await trio.sleep(20 * GRACE_S)
        with black.following():
            await trio.sleep(5 * GRACE_S - 1)
            assert black.view().phase == "waiting"
            await trio.sleep(2)
        assert (black.view().outcome.result, black.view().outcome.ending) == ("0-1", "disconnect")
    assert disk.status.outcome.ending == "disconnect"


async def test_a_suspended_daemon_uses_up_no_grace(autojump_clock):
    async with daemon(Disk()) as (white, black):
        await begin(white, black)
        with black.following():
            pass
        await trio.sleep(GRACE_S / 2)
        autojump_clock.jump(3600)
        await trio.sleep(GRACE_S / 2 - 1)
        assert white.view().outcome is None
        await trio.sleep(2)
        assert (white.view().outcome.result, white.view().outcome.ending) == ("1-0", "disconnect")


async def test_a_move_is_saved_before_anybody_is_told(autojump_clock):
    disk, told = Disk(), []
    async with daemon(disk) as (white, black):
        await begin(white, black)
        black.player(None).take_turn = lambda: told.append(len(disk.moves)) or 0
        await white.act(Move("e4"))
    assert told == [1]


async def test_a_move_that_cannot_be_saved_is_never_shown(autojump_clock):
    def full():
        raise RunError("the disk is full")

    disk = Disk()
    with pytest.RaisesGroup(pytest.RaisesExc(RunError, match="full"), flatten_subgroups=True):
        async with daemon(disk) as (white, black):
            await begin(white, black)
            game, disk.on_save = white.game, full
            game.act(True, Move("e4"))
            assert black.view().game.moves == []
            assert not await game.until_saved()
            await trio.sleep(1)
    assert (black.view().game, disk.moves) == (None, [])
