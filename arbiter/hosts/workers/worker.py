"""The worker's side of the worker protocol: it plays each order on a local host, and sends the answer back."""

import gc
import signal
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import aclosing

import trio

from arbiter.errors import ArbiterError, InputError, first_cause
from arbiter.hosts.host import CheckFailed, HostSetup
from arbiter.hosts.local import LocalHost, open_local_host
from arbiter.hosts.workers.messages import (
    HEARTBEAT_S,
    Cancel,
    Channel,
    Check,
    Done,
    Finish,
    Heartbeat,
    Live,
    Order,
    Play,
)
from arbiter.play.events import Event, GameStarted


def serve(connection: socket.socket) -> None:
    """Carry out orders until the client says to finish, or has gone."""
    for number in (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        # The client decides when to stop. This is a handler and not SIG_IGN, which the engines would inherit.
        signal.signal(number, lambda *_: None)
    gc.freeze()
    try:
        trio.run(_serve, connection)
    except* OSError as errors:  # The system refused something, which is no bug. The client sees that we have gone.
        print(f"error: a worker process cannot go on: {first_cause(errors)}\n", end="", file=sys.stderr, flush=True)


async def _serve(connection: socket.socket) -> None:
    channel: Channel[Order] = Channel(connection, Order)
    async with aclosing(channel.receive()) as orders, trio.open_nursery() as nursery:
        nursery.start_soon(channel.send_backlog)
        nursery.start_soon(_send_heartbeats, channel)
        setup = await anext(orders, None)
        if isinstance(setup, HostSetup):
            async with (
                open_local_host(setup, lambda event: channel.send(Live(0, event)), may_block=True) as host,
                trio.open_nursery() as jobs,
            ):
                scopes: dict[int, trio.CancelScope] = {}
                async for order in orders:
                    if isinstance(order, Finish):
                        nursery.start_soon(_hurry_at_the_end, orders, nursery.cancel_scope)
                        break
                    if isinstance(order, Play | Check):
                        scopes[order.job] = trio.CancelScope()
                        jobs.start_soon(_work, host, channel, order, scopes)
                    elif isinstance(order, Cancel) and order.job in scopes:
                        scopes[order.job].cancel()
                else:
                    nursery.cancel_scope.cancel()
        nursery.cancel_scope.cancel()


async def _send_heartbeats(channel: Channel[Order]) -> None:
    while True:
        await trio.sleep(HEARTBEAT_S)
        channel.send(Heartbeat())


async def _hurry_at_the_end(orders: AsyncIterator[Order], closing: trio.CancelScope) -> None:
    """Stop waiting for the engines to quit if the client goes away meanwhile, as it does on Ctrl-C."""
    await anext(orders, None)
    closing.cancel()


async def _work(
    host: LocalHost, channel: Channel[Order], order: Play | Check, scopes: dict[int, trio.CancelScope]
) -> None:
    def forward(event: Event) -> None:
        if not isinstance(event, GameStarted):  # The client has announced the start itself.
            channel.send(Live(order.job, event))

    with scopes[order.job]:
        try:
            if isinstance(order, Play):
                channel.send(Done(job=order.job, record=await host.play(order.spec, forward)))
            else:
                channel.send(Done(job=order.job, identity=await host.check(order.player, order.rules, order.opening)))
        except* ArbiterError as group:
            error = first_cause(group)
            awaited = error.awaited if isinstance(error, CheckFailed) else ""
            channel.send(
                Done(job=order.job, error=str(error), bad_input=isinstance(error, InputError), awaited=awaited)
            )
    del scopes[order.job]
