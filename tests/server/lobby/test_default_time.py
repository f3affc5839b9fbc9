"""`match.default_time`: whoever does not come to a match's game loses it, and the match goes on."""

import pytest
import trio

from arbiter.rules import actions
from arbiter.server.lobby import events
from tests.support.lobby import Client, open_lobby, submit, until


def members(*names):
    return [{"member": name} for name in names]


async def results(club, name):
    return [(game.result, game.reason) for game in await club.lobby.history(club.lobby.people.find(name))]


async def finished(match):
    await until(lambda: match.status.ended)
    assert (match.status.state, match.status.progress.error) == ("finished", None)


async def test_the_absent_member_loses_and_the_other_was_told_so(club):
    await club.lobby.people.invite("Dee")
    await finished(await submit(club, *members("Ann", "Dee"), games=2, default_time=0.2))
    assert "0.2 s late loses by default" in (await club.ann.next(events.GameWaits)).why
    assert await results(club, "Dee") == [
        ("0-1", "White disconnects: absent at the default time"),
        ("1-0", "Black disconnects: absent at the default time"),
    ]


@pytest.mark.parametrize("form", ["swiss", "knockout"])
async def test_a_tournament_to_which_nobody_comes_ends_with_no_scores(club, form):
    names = ("Dee", "Eve", "Fay", "Gus")
    for name in names:
        await club.lobby.people.invite(name)
    await finished(await submit(club, *members(*names), format=form, games=1, concurrency=2, default_time=0.05))
    for name in names:
        assert set(await results(club, name)) == {("*", "No result: both players were absent at the default time")}


async def test_a_seat_with_a_link_loses_to_an_engine(club):
    players = {"name": "Paul", "human": True}, {"name": "r", "builtin": "random"}
    match = await submit(club, *players, games=1, default_time=0.05)
    await finished(match)
    assert "absent at the default time" in (club.folder.path / "matches/1/games.pgn").read_text(encoding="utf-8")


async def test_a_game_that_has_begun_is_left_alone(club):
    await submit(club, *members("Ann", "Bob"), games=1, default_time=0.05)
    await club.ann.next(events.GameBegan)
    await trio.sleep(0.2)
    assert club.ann.person.seat.game.running


async def test_a_match_that_waits_for_ever_does_not_hold_up_the_default(club):
    await club.lobby.people.invite("Dee")
    await submit(club, *members("Bob", "Dee"), games=1)
    await club.bob.next(events.GameWaits)
    await finished(await submit(club, *members("Ann", "Dee"), games=1, default_time=0.05))
    assert await results(club, "Bob") == []


async def test_the_time_runs_on_during_a_lobby_game_which_costs_its_player_nothing(tmp_path, monkeypatch):
    async with open_lobby(tmp_path, grace=0.5) as club:
        ann, bob = [await Client.invited(club.lobby, name) for name in ("Ann", "Bob")]
        await club.lobby.people.invite("Dee")
        match = await submit(club, *members("Ann", "Dee"), games=1, default_time=3600)
        await ann.next(events.GameWaits)
        await ann.play_white(bob)
        monkeypatch.setattr("arbiter.play.lag.LagMonitor.working_s", lambda _: trio.current_time() + 10**7)
        await ann.act(actions.Resign())
        await finished(match)
        assert await results(club, "Dee") == [("1-0", "Black disconnects: absent at the default time")]
        ann.leave(), bob.leave()


@pytest.mark.soak
async def test_nobody_loses_while_the_match_is_paused(club):
    for name in ("Dee", "Eve"):
        await club.lobby.people.invite(name)
    players = members("Ann", "Dee", "Eve", "Bob")
    match = await submit(club, *players, games=1, concurrency=2, default_time=4)
    await club.ann.next(events.GameBegan)  # This game keeps the paused match's other game waiting.
    await match.change_state("pause")
    await trio.sleep(4.2)
    assert await results(club, "Dee") == []
    await match.change_state("resume")
    await until(lambda: match.status.progress.games)
