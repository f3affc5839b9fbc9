import pytest
import trio

from arbiter.config.tables.daemon import ListedEngine
from arbiter.rules import actions
from arbiter.server.errors import Rejected
from arbiter.server.lobby import events
from arbiter.server.lobby.names import handle_for
from arbiter.server.lobby.views import Terms
from tests.support.lobby import Client, open_lobby


async def test_a_guest_cannot_take_a_name_that_is_anothers(tmp_path):
    async with open_lobby(tmp_path, (ListedEngine("Dice-2", builtin="random"),), guests=True, max_guests=2) as club:
        people = club.lobby.people
        await people.invite("Ann")
        await people.invite("Bob")
        await people.revoke("bob")
        await people.admit_guest("Gus", by_link=True)
        for name in ("aNN", "Bob", "GUS", "dice", "Search", "admin", "A", "Ann ", "Ann\n", "\u212aim", "x" * 18):
            with pytest.raises(Rejected, match=r"taken|engine|reserved|cannot be a name"):
                await people.admit_guest(name, by_link=True)
        with pytest.raises(Rejected, match="a guest already"):
            await people.invite("gus")
        assert (await people.admit_guest("guest", by_link=True))[0].name.startswith("Guest")
        with pytest.raises(Rejected, match="the limit"):
            await people.admit_guest("Hal", by_link=True)
    async with open_lobby(tmp_path) as club:
        assert club.lobby.people.find("Gus") is None
        with pytest.raises(Rejected, match="no guests"):
            await club.lobby.people.admit_guest("Gus", by_link=True)


async def test_of_two_guests_who_ask_for_a_name_at_once_one_gets_it(club):
    answers = []

    async def ask(name):
        try:
            answers.append((await club.lobby.people.admit_guest(name, by_link=False))[0].kind)
        except Rejected as rejection:
            answers.append(rejection.code)

    async with trio.open_nursery() as nursery:
        nursery.start_soon(ask, "Gus")
        nursery.start_soon(ask, "gus")
    assert answers == ["guest", "conflict"]


async def test_a_guest_comes_back_to_a_game_by_password_and_leaves_nothing_to_the_next(club):
    lobby, people = club.lobby, club.lobby.people
    person, secrets = await people.admit_guest("Gus", by_link=False)
    gus = Client(lobby, person)
    await gus.play_white(club.ann)
    gus.leave()
    await people.expire()
    assert people.needs_password("gus")
    with pytest.raises(Rejected, match="taken"):
        await people.admit_guest("Gus", by_link=False)
    for wrong in ("", secrets.token):
        with pytest.raises(Rejected, match="wrong"):
            people.log_in("Gus", wrong)
    gus = Client(lobby, people.log_in("GUS", secrets.password))
    await gus.next(events.GameBegan)
    await gus.act(actions.Resign())
    assert len(await lobby.history(person)) == 1
    ticket = club.queue.tokens.issue_ticket(person.caller)
    gus.leave()

    second, _ = await people.admit_guest("Gus", by_link=False)
    assert await lobby.history(second) == []
    assert club.queue.tokens.holder_of(secrets.token) is club.queue.tokens.holder_of_ticket(ticket) is None


async def test_a_revoked_member_is_dismissed_and_keeps_the_games_for_a_new_invitation(club):
    lobby, ann = club.lobby, club.ann
    await ann.play_white(club.bob)
    await ann.act(actions.Resign())
    await lobby.seek(ann.person, Terms())
    await lobby.people.revoke("ann")
    assert isinstance(ann.heard[-1], events.Dismissed)
    assert (lobby.seeks(), [each.name for each in lobby.online()]) == ([], ["Bob", "Cy"])
    with pytest.raises(Rejected, match="revoked"):
        await lobby.seek(ann.person, Terms())
    secrets = await lobby.people.invite("ANN")
    assert len(await lobby.history(lobby.people.log_in("Ann", secrets.password))) == 1


@pytest.mark.parametrize(
    ("name", "handle"),
    [("Zoë 2.1", "Zoe"), ("42", "Player"), ("Ann", "AnnB"), ("x\n<12> y", "xy"), ("z" * 30, "z" * 17)],
)
def test_any_name_has_a_handle_of_letters(name, handle):
    assert handle_for(name, lambda each: each == "Ann") == handle


async def test_a_password_typed_as_a_name_does_not_become_a_guest(club):
    password = (await club.lobby.people.invite("Dee")).password
    with pytest.raises(Rejected, match="that is a password"):
        await club.lobby.people.admit_guest(password, by_link=False)
    assert club.lobby.people.find(password) is None
