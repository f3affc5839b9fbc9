import trio

from arbiter.config.tables.model import Config
from arbiter.config.tables.player import PlayerTable
from arbiter.server.access import TICKET_S, Caller, Keyring
from arbiter.server.exhibit import Exhibit
from arbiter.server.gallery import Gallery
from arbiter.store.queue import Entry, Progress


async def test_a_stalled_watcher_holds_nobody_up_and_then_gets_a_snapshot(autojump_clock):
    gallery, released, quick, stalled = Gallery(), trio.Event(), [], []
    config = Config((PlayerTable("a" * 100_000), PlayerTable("b")))
    exhibit = Exhibit(Entry(1, config, 0, "admin"), Progress(), gallery)
    gallery.add(exhibit)

    async def read(text):
        quick.append(text[:15])

    async def stall(text):
        stalled.append(text[:15])
        await released.wait()

    async with trio.open_nursery() as nursery:
        nursery.start_soon(gallery.stream, read, None, "")
        nursery.start_soon(gallery.stream, stall, None, "")
        nursery.start_soon(gallery.publish)
        for _ in range(100):
            await trio.sleep(1)
            exhibit.set_state("running")
        released.set()
        await trio.sleep(1)
        nursery.cancel_scope.cancel()
    assert quick.count(b"event: match\nda") >= 100
    assert stalled[:2] == [b"event: snapshot"] * 2


async def test_a_ticket_only_reads_and_soon_expires(autojump_clock):
    keyring = Keyring()
    ticket = keyring.issue_ticket(Caller("admin"))
    assert (keyring.holder_of_ticket(ticket).role, keyring.holder_of(ticket)) == ("spectator", None)
    await trio.sleep(TICKET_S + 1)
    assert keyring.holder_of_ticket(ticket) is None
