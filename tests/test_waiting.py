import trio

from arbiter.waiting import Changes


async def test_a_wait_ends_when_its_condition_holds_or_its_time_is_up(autojump_clock, nursery):
    changes = Changes()

    async def announce_each_second():
        while True:
            await trio.sleep(1)
            changes.announce()

    nursery.start_soon(announce_each_second)
    assert await changes.until(lambda: changes.count == 3)
    assert not await changes.after(3, 0.5)
    assert await changes.after(2, 0)
    assert (trio.current_time(), changes.waiters) == (3.5, 0)
