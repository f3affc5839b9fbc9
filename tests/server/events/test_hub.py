import trio

from arbiter.config.tables.model import Config
from arbiter.config.tables.player import PlayerTable
from arbiter.server.events.hub import EventHub
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.stored import MatchEntry, MatchProgress
from arbiter.server.tokens import TICKET_S, Caller, TokenRegistry


async def test_a_stalled_watcher_holds_nobody_up_and_then_gets_a_snapshot(autojump_clock):
    hub, released, quick, stalled = EventHub(), trio.Event(), [], []
    config = Config((PlayerTable("a" * 100_000), PlayerTable("b")))
    status = MatchStatus(MatchEntry(id=1, config=config, submitted_ms=0, submitted_by="admin"), MatchProgress(), hub)
    hub.add(status)

    async def read(text):
        quick.append(text[:15])

    async def stall(text):
        stalled.append(text[:15])
        await released.wait()

    async with trio.open_nursery() as nursery:
        nursery.start_soon(hub.stream, read, None, "")
        nursery.start_soon(hub.stream, stall, None, "")
        nursery.start_soon(hub.publish)
        for _ in range(100):
            await trio.sleep(1)
            status.set_state("running")
        released.set()
        await trio.sleep(1)
        nursery.cancel_scope.cancel()
    assert quick.count(b"event: match\nda") >= 100
    assert stalled[:2] == [b"event: snapshot"] * 2


async def test_a_ticket_only_reads_and_soon_expires(autojump_clock):
    tokens = TokenRegistry()
    ticket = tokens.issue_ticket(Caller("admin"))
    assert (tokens.holder_of_ticket(ticket).role, tokens.holder_of(ticket)) == ("spectator", None)
    await trio.sleep(TICKET_S + 1)
    assert tokens.holder_of_ticket(ticket) is None
