"""Both kinds of transport, on real pipes, and the affinity of real processes."""

import os
import sys

import pytest
import trio

from arbiter.engines.timing import now_ns
from arbiter.engines.transport.stream import CLOSED_INPUT, CLOSED_OUTPUT, INPUT_NOT_READ, StreamTransport
from arbiter.hosts.processors import usable_cpus
from tests.support.matches import lines_of, mock, play


@pytest.fixture(params=["stream", "epoll"])
async def pipes(request, nursery):
    """A transport, the far ends of its pipes, and what it has reported."""
    (our_read, their_write), (their_read, our_write) = os.pipe(), os.pipe()
    if request.param == "stream":
        transport = StreamTransport(nursery, trio.lowlevel.FdStream(our_read), trio.lowlevel.FdStream(our_write))
    elif sys.platform == "linux":
        from arbiter.engines.transport.pipes import PipeTransport, Poller

        transport = PipeTransport(Poller(nursery), our_read, our_write)
    else:
        pytest.skip("epoll is Linux's")
    reports, received = trio.open_memory_channel(1000)
    transport.listen(lambda chunk, _: reports.send_nowait(chunk), reports.send_nowait)
    async with trio.lowlevel.FdStream(their_read) as far_input, trio.lowlevel.FdStream(their_write) as far_output:
        yield transport, far_input, far_output, received
    await transport.aclose()


async def test_data_and_then_the_end(pipes):
    _, _, far_output, received = pipes
    await far_output.send_all(b"uciok\n")
    await far_output.aclose()
    assert [await received.receive(), await received.receive()] == [b"uciok\n", CLOSED_OUTPUT]


@pytest.mark.skipif(sys.platform != "linux", reason="epoll is Linux's")
async def test_moves_of_many_games_are_all_stamped_before_any_is_handled(nursery):
    from arbiter.engines.transport.pipes import PipeTransport, Poller

    poller, transports = Poller(nursery), []
    reports, received = trio.open_memory_channel(128)
    for _ in range(128):
        our_read, their_write = os.pipe()
        os.write(their_write, b"bestmove e2e4\n")
        os.close(their_write)
        transports.append(PipeTransport(poller, our_read))
        transports[-1].listen(lambda _, read_ns: reports.send_nowait((read_ns, now_ns())), lambda _: None)
    read_ns, handled_ns = zip(*[await received.receive() for _ in transports], strict=True)
    assert max(read_ns) <= min(handled_ns)
    for transport in transports:
        await transport.aclose()


async def test_more_than_a_pipe_holds_arrives_in_order(pipes):
    transport, far_input, _, _ = pipes
    sent, arrived = [bytes([number]) * 50_000 for number in range(10)], b""
    for piece in sent:
        transport.send(piece)
    while len(arrived) < 500_000:
        arrived += await far_input.receive_some()
    assert arrived == b"".join(sent)


async def test_an_unread_pipe_never_blocks_and_is_given_up(pipes):
    transport, _, _, received = pipes
    for _ in range(30):
        transport.send(b"x" * 100_000)
    assert await received.receive() == INPUT_NOT_READ


async def test_a_closed_input_is_reported(pipes):
    transport, far_input, _, received = pipes
    await far_input.aclose()
    transport.send(b"go\n")
    assert await received.receive() == CLOSED_INPUT


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux pins")
@pytest.mark.parametrize("workers", [0, 1])
def test_affinity(tmp_path, workers):
    cpu = usable_cpus()[-1]
    play(tmp_path, mock("A", cpus=tmp_path / "cpus"), mock("B"), match={"affinity": [cpu], "workers": workers})
    assert set(lines_of(tmp_path / "cpus")) == {f"{{{cpu}}}"}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the policy")
@pytest.mark.parametrize(
    ("time", "gives_way"),
    [
        ({"nodes": 9}, True),
        ({"depth": 2, "control": "60"}, True),
        ({"nodes": 9, "control": "4"}, False),
        ({"nodes": 9, "move_time": 4}, False),
        ({"control": "60"}, False),
    ],
)
def test_the_arbiter_gives_way_only_where_time_decides_nothing(tmp_path, time, gives_way):
    restarted = mock("A", policies=tmp_path / "policies", player={"reuse": False})
    play(tmp_path, restarted, mock("B"), time=time, match={"workers": 1, "games": 2})
    engines, arbiters = zip(*(map(int, line.split()) for line in lines_of(tmp_path / "policies")), strict=True)
    assert set(engines) == {os.SCHED_OTHER}
    assert (os.SCHED_BATCH in arbiters) == gives_way
