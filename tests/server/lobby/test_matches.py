"""Members in a config's matches."""

import pytest

from arbiter.rules import actions
from arbiter.server.errors import Rejected
from arbiter.server.lobby import events
from arbiter.server.seats.actions import Ready
from tests.support.lobby import FOOLS_MATE, Client, open_lobby, play, submit, until

ANN, BOB, CY, DEE = ({"member": name} for name in ("Ann", "Bob", "Cy", "Dee"))


async def test_a_swiss_simply_appears_and_is_kept(club):
    dee = await Client.invited(club.lobby, "Dee")
    clients = (club.ann, club.bob, club.cy, dee)
    match = await submit(club, ANN, BOB, CY, DEE, format="swiss", rounds=2, games=1, concurrency=2)
    assert match.links("http://here") == []
    for _ in range(2):
        began = [await client.next(events.GameBegan) for client in clients]
        assert [game.match for game in club.lobby.games()] == [1, 1]
        with pytest.raises(Rejected, match="only a game of the lobby"):
            await dee.act(actions.CallOff())
        for client, game in zip(clients, began, strict=True):
            if game.color == "black":
                await client.act(actions.Resign())
    await until(lambda: match.status.state == "finished")
    assert [(game.match, game.result) for game in await club.lobby.history(dee.person)] == [(1, "1-0")] * 2
    assert dee.person.seat.view().phase == "idle"
    dee.leave()


async def test_only_invited_members_can_be_named_and_each_once(club):
    await club.lobby.people.admit_guest("Dee", by_link=True)
    with pytest.raises(Rejected, match='no member is called "Dee"'):
        await submit(club, ANN, DEE)
    with pytest.raises(Rejected, match="two players are the member Ann"):
        await submit(club, ANN, {"name": "Other", "member": "ann"})


async def test_a_member_has_one_game_at_a_time_and_a_cancelled_match_ends_no_other(club, monkeypatch):
    monkeypatch.setattr("arbiter.server.queue.match_queue._SEATING_S", 0.1)
    ann, bob, cy = club.ann, club.bob, club.cy
    await ann.play_white(bob)
    first, _ = await submit(club, ANN, CY, games=1), await submit(club, CY, ANN, games=1)
    await first.change_state("cancel")
    await play(ann, bob, FOOLS_MATE[:3])
    assert cy.heard == []
    await bob.act(FOOLS_MATE[3])
    assert (await cy.next(events.GameBegan)).table.listed.match == 2
    assert [type(event) for event in ann.heard if not isinstance(event, events.GameWaits)][-2:] == [
        events.GameEnded,
        events.GameBegan,
    ]


async def test_a_game_that_waits_gives_way_and_never_starts_without_its_players(club):
    lobby, ann = club.lobby, club.ann
    await lobby.people.invite("Dee")
    await submit(club, ANN, DEE, games=1)
    assert "when Dee is ready" in (await ann.next(events.GameWaits)).why
    await ann.play_white(club.bob)
    assert (await ann.next(events.GameBegan)).table.listed.match == 0
    await ann.act(actions.Resign())
    await ann.next(events.GameWaits)

    second = await submit(club, ANN, CY, games=1)
    assert (await ann.next(events.GameBegan)).table.listed.match == second.status.id
    await ann.act(actions.Resign())
    await ann.next(events.GameWaits)

    ann.leave()
    dee = await Client.invited(lobby, "Dee", always_ready=False)
    await until(lambda: (view := dee.person.seat.view()).phase == "waiting" and not view.opponent_ready)
    await dee.act(Ready())
    assert dee.person.seat.view().phase == "waiting"
    club.ann = await Client.invited(lobby, "Ann")
    assert (await dee.next(events.GameBegan)).table.listed.match == 1
    dee.leave()


async def test_a_player_stays_ready_when_the_opponent_comes_and_goes(club):
    dee, eve = [await Client.invited(club.lobby, name, always_ready=False) for name in ("Dee", "Eve")]
    await submit(club, DEE, {"member": "Eve"}, games=1)
    first = await until(lambda: dee.person.seat.game)
    await dee.act(Ready())
    eve.leave()
    await until(lambda: dee.person.seat.game is not first)
    eve = await Client.invited(club.lobby, "Eve")
    assert (await dee.next(events.GameBegan)).color == "white"
    dee.leave(), eve.leave()


async def test_a_matchs_game_goes_on_after_a_restart(tmp_path):
    async with open_lobby(tmp_path) as club:
        ann, bob = [await Client.invited(club.lobby, name) for name in ("Ann", "Bob")]
        await submit(club, ANN | {"name": "Smith, Ann"}, BOB, games=1)
        await ann.next(events.GameBegan)
        await play(ann, bob, FOOLS_MATE[:2])
        ann.leave(), bob.leave()
    async with open_lobby(tmp_path) as club:
        ann, bob = [await Client.invited(club.lobby, name) for name in ("Ann", "Bob")]
        table = (await ann.next(events.GameBegan)).table
        assert (table.listed.white, table.listed.white_handle, table.board().ply) == ("Smith, Ann", "Ann", 2)
        ann.leave(), bob.leave()


async def test_any_matchs_game_can_be_watched_without_the_engines_scores(club):
    match = await submit(club, {"builtin": "search", "time": {"depth": 1}}, {"name": "Ann", "human": True}, games=1)
    seat = match.seats["Ann"]
    await seat.act(Ready())
    await until(lambda: seat.view().is_own_turn)
    [listed] = club.lobby.games()
    assert (listed.black, listed.black_handle) == ("Ann", "AnnB")
    table = club.bob.visit.watch(listed.number)
    assert table.live.played[0].score is not None
    assert table.game().moves[0].score is table.board().moves[0].score is None
    await seat.act(actions.Move("Nf6"))
    await club.bob.next(events.Moved)
    await seat.act(actions.Resign())
    assert (await club.bob.next(events.GameEnded)).outcome.result == "1-0"
    assert club.lobby.games() == []
