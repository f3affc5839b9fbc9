"""A daemon's lobby and queue in the test's own loop, with no port."""

from contextlib import asynccontextmanager, closing, nullcontext
from types import SimpleNamespace

import trio

from arbiter.config.tables.daemon import Daemon, DaemonConfig
from arbiter.play.lag import LagMonitor
from arbiter.rules import actions
from arbiter.server.connections import Connections
from arbiter.server.events.store_reader import StoreReader
from arbiter.server.folder import DataFolder
from arbiter.server.lobby.lobby import Lobby
from arbiter.server.lobby.views import Terms
from arbiter.server.queue.database import QueueDatabase
from arbiter.server.queue.match import DaemonServices
from arbiter.server.queue.match_queue import MatchQueue
from arbiter.server.queue.slots import GameSlots
from arbiter.server.queue.submission import Submission
from arbiter.server.seats.service import SeatService
from arbiter.tournament.observer import RunObserver

FOOLS_MATE = ("f3", "e5", "g4", "Qh4")


@asynccontextmanager
async def open_lobby(path, engines=(), **settings):
    config, folder, errors = DaemonConfig(Daemon(**settings), engines), DataFolder(path), []
    folder.create()
    with closing(QueueDatabase(str(folder.queue))) as database:
        services = DaemonServices(
            database=database,
            slots=GameSlots(1),
            engine_checks=trio.CapacityLimiter(1),
            seats=SeatService(StoreReader(), config.daemon.grace),
            lag=LagMonitor(),
            log=lambda level, text: level == "error" and errors.append(text),
            open_log=lambda _: nullcontext(RunObserver()),
        )
        async with trio.open_nursery() as nursery:
            nursery.start_soon(services.lag.beat)
            queue = MatchQueue(config, folder, services, nursery)
            services.seats.members = lobby = Lobby(
                config, services, hub=queue.hub, tokens=queue.tokens, connections=Connections(100), nursery=nursery
            )
            await lobby.restore()
            await queue.restore()
            yield SimpleNamespace(lobby=lobby, queue=queue, folder=folder)
            nursery.cancel_scope.cancel()
    assert errors == []


async def submit(club, *players, **match):
    config = {"players": list(players), "time": {"control": "600"}, "match": {"first_white": "listed", **match}}
    return await club.queue.submit(Submission(config=config), "admin")


async def until(condition):
    with trio.fail_after(60):
        while not (found := condition()):
            await trio.sleep(0.005)
    return found


class Client:
    """A person with one visit, who keeps all that it hears."""

    def __init__(self, lobby, person, always_ready=True):
        self.lobby, self.person, self.heard = lobby, person, []
        self._visiting = lobby.visit(person, self.heard.append, always_ready=always_ready)
        self.visit = self._visiting.__enter__()

    @classmethod
    async def invited(cls, lobby, name, **options):
        if lobby.people.find(name) is None:
            await lobby.people.invite(name)
        return cls(lobby, lobby.people.find(name), **options)

    def leave(self):
        self._visiting.__exit__(None, None, None)

    def all(self, kind):
        return [event for event in self.heard if isinstance(event, kind)]

    async def next(self, kind):
        """Takes the first such event, and all before it."""
        event = (await until(lambda: self.all(kind)))[0]
        del self.heard[: self.heard.index(event) + 1]
        return event

    async def act(self, action):
        return await self.lobby.act(self.person, actions.Move(action) if isinstance(action, str) else action)

    async def play_white(self, other, **terms):
        await self.lobby.challenge(self.person, other.person.name, Terms(color="white", **terms))
        await self.lobby.accept(other.person)


async def play(white, black, moves):
    for ply, move in enumerate(moves):
        await (black if ply % 2 else white).act(move)
