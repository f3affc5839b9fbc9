"""Seeks and challenges: their limits, their ends, and rematches. Also the lobby's other limits."""

import pytest

from arbiter.rules import actions
from arbiter.server.errors import Rejected
from arbiter.server.lobby import events
from arbiter.server.lobby.views import Terms
from tests.support.lobby import Client, open_lobby, submit, until


async def test_a_fourth_seek_is_refused_until_one_is_withdrawn(club):
    lobby, ann = club.lobby, club.ann.person
    first, *_ = [await lobby.seek(ann, Terms(time=time)) for time in ("60", "120", "180")]
    assert await lobby.seek(ann, Terms(time="60+0")) == first
    with pytest.raises(Rejected, match="3 seeks open"):
        await lobby.seek(ann, Terms(time="240"))
    assert lobby.withdraw(ann, first.number) == [first]
    assert (await club.bob.next(events.ProposalRemoved)).why == "withdrawn"
    await lobby.seek(ann, Terms(time="240"))
    assert [seek.base_s for seek in lobby.seeks()] == [120, 180, 240]


async def test_an_eleventh_challenge_is_refused_but_one_may_be_changed(club):
    lobby, ann = club.lobby, club.ann.person
    others = [await Client.invited(lobby, f"Other{letter}") for letter in "abcdefghij"]
    for other in others:
        await lobby.challenge(ann, other.person.name, Terms(time="60"))
    with pytest.raises(Rejected, match="10 challenges open"):
        await lobby.challenge(ann, "Bob", Terms())
    await lobby.challenge(ann, "Othera", Terms(time="120"))
    assert [each.base_s for each in lobby.challenges(others[0].person)] == [120]
    for other in others:
        other.leave()
    assert lobby.challenges(ann) == []


async def test_a_flood_of_seeks_is_refused_for_its_maker_alone(club):
    async def flood():
        for _ in range(1000):
            await club.lobby.seek(club.ann.person, Terms())

    with pytest.raises(Rejected, match="slow down"):
        await flood()
    assert (await club.lobby.seek(club.bob.person, Terms())).by == "Bob"


async def test_only_its_maker_withdraws_a_proposal(club):
    lobby, ann, bob = club.lobby, club.ann.person, club.bob.person
    seek, challenge = await lobby.seek(ann, Terms()), await lobby.challenge(ann, "Bob", Terms())
    with pytest.raises(Rejected, match="you have no seek or challenge"):
        lobby.withdraw(bob, challenge.number)
    assert lobby.withdraw(bob) == []
    assert lobby.withdraw(ann) == [seek, challenge]
    with pytest.raises(Rejected, match="no offer"):
        await lobby.accept(bob, seek.number)


async def test_a_seek_lapses_when_its_maker_has_no_connection_and_falls_silent(tmp_path, monkeypatch):
    monkeypatch.setattr("arbiter.server.seats.member.LINGER_S", 0.05)
    monkeypatch.setattr("arbiter.server.lobby.lobby._EXPIRY_S", 0.02)
    async with open_lobby(tmp_path) as club:
        bob = await Client.invited(club.lobby, "Bob")
        await club.lobby.people.invite("Ann")
        await club.lobby.seek(club.lobby.people.find("Ann"), Terms())
        assert (await bob.next(events.ProposalRemoved)).why == "lapsed"
        assert [each.name for each in club.lobby.online()] == ["Bob"]
        bob.leave()


async def test_a_rematch_keeps_the_terms_and_swaps_the_colours(club):
    lobby, ann, bob = club.lobby, club.ann, club.bob
    with pytest.raises(Rejected, match="no game of the lobby"):
        await lobby.rematch(ann.person)
    await ann.play_white(bob, time="90+1", allow_undo=True)
    with pytest.raises(Rejected, match="finish it first"):
        await lobby.rematch(ann.person)
    await ann.act(actions.Resign())
    asked = await lobby.rematch(ann.person)
    assert (asked.rematch, asked.terms) == (True, Terms(time="90+1", color="black", allow_undo=True))
    assert await lobby.rematch(bob.person) is None
    assert (ann.person.table.listed.white, ann.person.table.listed.base_s) == ("Bob", 90)


async def test_no_rematch_with_somebody_who_is_busy_or_after_a_game_of_a_match(club):
    lobby, ann, bob = club.lobby, club.ann, club.bob
    await ann.play_white(bob)
    await ann.act(actions.Resign())
    await submit(club, {"member": "Bob"}, {"member": "Cy"}, games=1)
    await club.cy.next(events.GameBegan)
    with pytest.raises(Rejected, match="Bob is playing"):
        await lobby.rematch(ann.person)
    await bob.act(actions.Resign())
    with pytest.raises(Rejected, match="no game of the lobby"):
        await lobby.rematch(bob.person)


async def test_the_limits_on_guests_members_and_watching(tmp_path, monkeypatch):
    monkeypatch.setattr("arbiter.server.lobby.database.MOST_MEMBERS", 5)
    monkeypatch.setattr("arbiter.server.lobby.visit.MOST_WATCHED", 1)
    async with open_lobby(tmp_path, guests=True, max_guests=1) as club:
        people = club.lobby.people
        clients = [await Client.invited(club.lobby, name) for name in ("Ann", "Bob", "Cy", "Dee", "Eve")]
        with pytest.raises(Rejected, match="5 members, which is the limit"):
            await people.invite("Fay")
        await people.admit_guest("Gus", by_link=True)
        with pytest.raises(Rejected, match="1 guests, which is the limit"):
            await people.admit_guest("Hal", by_link=True)
        ann, bob, cy, dee, eve = clients
        await ann.play_white(bob), await cy.play_white(dee)
        eve.visit.watch("Ann")
        with pytest.raises(Rejected, match="watching 1 games"):
            eve.visit.watch("Cy")
        for client in clients:
            client.leave()


@pytest.mark.parametrize(
    ("guests", "result", "reason"),
    [(True, "1-0", "Black disconnects"), (False, "*", "No result: guests are no longer let in")],
)
async def test_the_game_of_a_removed_guest_is_kept_across_a_restart(tmp_path, guests, result, reason):
    async with open_lobby(tmp_path, guests=True) as club:
        ann = await Client.invited(club.lobby, "Ann")
        gus = Client(club.lobby, (await club.lobby.people.admit_guest("Gus", by_link=True))[0])
        await ann.play_white(gus)
        await ann.act("e4"), await gus.act("e5")
        if guests:
            await club.lobby.people.revoke("Gus")
            await club.lobby.people.invite("Gus")  # Whoever has the name next gets nothing of the game.
        ann.leave(), gus.leave()
    async with open_lobby(tmp_path, guests=guests) as club:
        person = club.lobby.people.find("Ann")
        await until(lambda: person.seat.game is not None and person.seat.booking is None)
        assert [(g.result, g.reason, g.plies) for g in await club.lobby.history(person)] == [(result, reason, 2)]
        assert not guests or await club.lobby.history(club.lobby.people.find("Gus")) == []
