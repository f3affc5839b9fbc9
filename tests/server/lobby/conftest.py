import pytest

from tests.support.lobby import Client, open_lobby


@pytest.fixture
async def club(tmp_path):
    async with open_lobby(tmp_path, guests=True) as club:
        club.ann, club.bob, club.cy = [await Client.invited(club.lobby, name) for name in ("Ann", "Bob", "Cy")]
        yield club
        for client in (club.ann, club.bob, club.cy):
            client.leave()
