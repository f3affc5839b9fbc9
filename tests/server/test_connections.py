"""How connections are shared out, without any protocol."""

from contextlib import ExitStack

import pytest

from arbiter.config.tables.daemon import Daemon
from arbiter.server import connections
from arbiter.server.connections import MOST_PER_PLAYER, MOST_SPARE, Connections, TooManyConnections
from arbiter.server.tokens import Caller

ADMIN, SPECTATOR = Caller("admin"), Caller("spectator")


class Client:
    def __init__(self, address):
        self.address, self.dropped = address, False

    def drop(self):
        self.dropped = True


class Crowd(ExitStack):
    def __init__(self, limit):
        super().__init__()
        self.table = Connections(limit)

    def join(self, caller=None, address="a"):
        self.enter_context(self.table.accept(client := Client(address)))
        if caller is not None:
            self.enter_context(self.table.claim(client, caller))
        return client


@pytest.fixture(autouse=True)
def _many_files(monkeypatch):
    monkeypatch.setattr(connections, "_files_for_connections", lambda: 50_000)


def seat(number):
    return Caller("seat", number, "player")


def dropped(clients):
    return [index for index, client in enumerate(clients) if client.dropped]


def test_500_games_fit_by_default_however_many_watch():
    with Crowd(Daemon().max_connections) as crowd:
        watchers = [crowd.join(SPECTATOR) for _ in range(crowd.table.limit)]
        players = [crowd.join(seat(number // 2)) for number in range(2000)]
        assert (dropped(players), len(dropped(watchers))) == ([], 2000)
    assert len(crowd.table) == 0


def test_a_seat_has_a_limit_of_its_own():
    with Crowd(1000) as crowd:
        for _ in range(MOST_PER_PLAYER):
            crowd.join(seat(1))
        with pytest.raises(TooManyConnections, match="this token"):
            crowd.join(seat(1))


def test_addresses_share_a_token_fairly():
    with Crowd(4) as crowd:
        greedy = [crowd.join(SPECTATOR) for _ in range(4)]
        crowd.join(SPECTATOR, "b")
        crowd.join(SPECTATOR, "b")
        for address in "ab":
            with pytest.raises(TooManyConnections):
                crowd.join(SPECTATOR, address)
        assert dropped(greedy) == [2, 3]


def test_many_addresses_do_not_enlarge_a_tokens_share():
    with Crowd(4) as crowd:
        watchers = [crowd.join(SPECTATOR, address) for address in "abcd"]
        crowd.join(seat(1))
        assert len(dropped(watchers)) == 1


def test_an_only_connection_stays_and_the_admin_still_gets_in():
    with Crowd(2) as crowd:
        clients = [crowd.join(seat(1)), crowd.join(seat(2))]
        with pytest.raises(TooManyConnections):
            crowd.join(seat(3))
        clients += [crowd.join(ADMIN) for _ in range(2 * MOST_SPARE)]
        assert dropped(clients) == []


def test_a_flood_without_tokens_displaces_only_itself():
    with Crowd(2) as crowd:
        others = [crowd.join(seat(1)), crowd.join(address="b")]
        flood = [crowd.join() for _ in range(MOST_SPARE + 10)]
        assert (dropped(others), dropped(flood), len(crowd.table)) == ([], [*range(10)], 2 + MOST_SPARE)


def test_the_limit_keeps_within_the_files_that_may_be_open(monkeypatch):
    monkeypatch.setattr(connections, "_files_for_connections", lambda: 100)
    with Crowd(4000) as crowd:
        for _ in range(200):
            crowd.join()
        assert (crowd.table.limit, len(crowd.table)) == (75, 100)
