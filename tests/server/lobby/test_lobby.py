import io
import sqlite3
from contextlib import closing

import chess.pgn
import pytest

from arbiter.config.tables.daemon import ListedEngine
from arbiter.rules import actions
from arbiter.rules.actions import Effect
from arbiter.server.errors import Rejected
from arbiter.server.lobby import events
from arbiter.server.lobby.numbers import SmallNumbers
from arbiter.server.lobby.views import Terms
from tests.support.lobby import FOOLS_MATE, Client, open_lobby, play, until


async def test_a_challenge_is_played_watched_and_kept(club):
    lobby, ann, bob, cy = club.lobby, club.ann, club.bob, club.cy
    proposal = await lobby.challenge(ann.person, "bOB", Terms(time="3:00+2", color="white"))
    assert (proposal.by, proposal.to, proposal.base_s, proposal.increment_s) == ("Ann", "Bob", 180, 2)
    assert (bob.heard, cy.heard) == ([events.Proposed(proposal)], [])
    await lobby.accept(bob.person, proposal.number)
    assert (await ann.next(events.ProposalRemoved)).why == "accepted"
    began = await ann.next(events.GameBegan)
    assert (began.color, began.table.board().clocks.running) == ("white", "white")
    assert lobby.games() == [began.table.listed]
    assert [(each.name, each.game) for each in lobby.online()] == [("Ann", 1), ("Bob", 1), ("Cy", None)]
    assert cy.visit.watch("ann") is lobby.table(1) is began.table

    await play(ann, bob, FOOLS_MATE)
    for client in (ann, bob, cy):
        assert [type(event) for event in client.heard[-5:]] == [events.Moved] * 4 + [events.GameEnded]
        assert str(client.heard[-1].outcome) == "0-1 (Black mates)"
    assert (lobby.games(), cy.visit.watching) == ([], {})
    [past] = await lobby.history(bob.person)
    assert (past.white, past.color, past.result, past.plies, past.time) == ("Ann", "black", "0-1", 4, "180+2")
    game = chess.pgn.read_game(io.StringIO(await lobby.pgn(ann.person, past.id)))
    assert (game.headers["Black"], game.end().board().is_checkmate()) == ("Bob", True)
    with pytest.raises(Rejected, match="no past game"):
        await lobby.pgn(cy.person, past.id)
    with closing(sqlite3.connect(club.folder.queue)) as file:
        assert [file.execute(f"SELECT * FROM {table}").fetchall() for table in ("lobby_games", "moves")] == [[], []]
    assert not (club.folder.path / "matches").exists()


async def test_a_seek_goes_to_the_first_who_takes_it(club):
    lobby, ann, bob, cy = club.lobby, club.ann, club.bob, club.cy
    seek, other = await lobby.seek(ann.person, Terms(color="black")), await lobby.seek(ann.person, Terms(time="60"))
    assert cy.heard == [events.Proposed(seek), events.Proposed(other)]
    with pytest.raises(Rejected, match="your own seek"):
        await lobby.accept(ann.person, seek.number)
    with pytest.raises(Rejected, match="no offer"):
        await lobby.accept(bob.person)
    await lobby.accept(bob.person, seek.number)
    assert [event.why for event in cy.all(events.ProposalRemoved)] == ["accepted", "lapsed"]
    assert lobby.games()[0].white == "Bob"
    with pytest.raises(Rejected, match="no offer"):
        await lobby.accept(cy.person, other.number)
    with pytest.raises(Rejected, match="Ann is playing"):
        await lobby.challenge(cy.person, "Ann", Terms())
    with pytest.raises(Rejected, match="finish it first"):
        await lobby.seek(ann.person, Terms())


async def test_challenges_are_declined_withdrawn_replaced_or_lapse(club):
    lobby, ann, bob = club.lobby, club.ann, club.bob
    await lobby.challenge(ann.person, "Bob", Terms())
    await lobby.challenge(club.cy.person, "Bob", Terms())
    with pytest.raises(Rejected, match="several offers"):
        await lobby.accept(bob.person)
    await lobby.decline(bob.person, "ann")
    await lobby.challenge(ann.person, "Bob", Terms())
    await lobby.challenge(ann.person, "Bob", Terms(time="60"))
    assert [each.terms.time for each in lobby.withdraw(ann.person)] == ["60"]
    await lobby.challenge(ann.person, "Bob", Terms())
    bob.leave()
    assert [each.why for each in ann.all(events.ProposalRemoved)] == ["declined", "withdrawn", "withdrawn", "lapsed"]
    with pytest.raises(Rejected, match="Bob is not online"):
        await lobby.challenge(ann.person, "Bob", Terms())


async def test_bad_requests_and_limits(club):
    lobby, ann = club.lobby, club.ann.person
    for opponent, time, cause in [
        ("Ann", "60", "yourself"),
        ("Zed", "60", "no person"),
        ("Bob", "soon", "cannot read"),
    ]:
        with pytest.raises(Rejected, match=cause):
            await lobby.challenge(ann, opponent, Terms(time=time))
    for time in ("1", "2", "3", "3.0"):
        await lobby.seek(ann, Terms(time=time))
    with pytest.raises(Rejected, match="3 seeks open"):
        await lobby.seek(ann, Terms(time="4"))

    async def flood():
        for _ in range(1000):
            await lobby.seek(ann, Terms(time="1"))

    with pytest.raises(Rejected, match="slow down"):
        await flood()


async def test_a_rematch_swaps_the_colours(club):
    lobby, ann, bob = club.lobby, club.ann, club.bob
    with pytest.raises(Rejected, match="no game"):
        await lobby.rematch(ann.person)
    await ann.play_white(bob, time="77")
    await ann.act(actions.Resign())
    assert (await lobby.rematch(ann.person)).rematch
    assert await lobby.rematch(bob.person) is None
    [game] = lobby.games()
    assert (game.white, game.black, game.base_s, game.number) == ("Bob", "Ann", 77, 2)


async def test_a_game_can_be_aborted_until_both_have_moved(club):
    ann, bob = club.ann, club.bob
    await ann.play_white(bob)
    await ann.act("e4")
    assert ann.person.seat.view().can_abort
    await ann.act(actions.CallOff())
    assert str((await bob.next(events.GameEnded)).outcome) == "* (No result: aborted by White)"
    assert await club.lobby.history(ann.person) == []
    await ann.play_white(bob)
    await play(ann, bob, ("e4", "e5"))
    assert not ann.person.seat.view().can_abort
    with pytest.raises(Rejected, match="both players have moved"):
        await bob.act(actions.CallOff())


async def test_offers_of_a_draw_have_numbers_and_fates(club):
    lobby, ann, bob = club.lobby, club.ann, club.bob
    await ann.play_white(bob)
    assert await ann.act(actions.Offer()) is Effect.HELD
    await ann.act("e4")
    offer = await bob.next(events.DrawOffered)
    assert (offer.by, offer.own) == ("white", False)
    await lobby.decline(bob.person, offer.number)
    await bob.act("e5")
    await bob.act(actions.Offer())
    await ann.act("Nf3")
    await ann.act(actions.Offer())
    await lobby.accept(bob.person, "Ann")
    assert [each.why for each in ann.all(events.DrawOfferRemoved)] == ["declined", "moved", "game-over"]
    assert ann.heard[-1].outcome.ending == "agreement"


async def test_a_provisional_move_is_private_until_done(club):
    ann, bob = club.ann, club.bob
    await ann.play_white(bob, allow_undo=True)
    assert await ann.act("e4") is Effect.PROVISIONAL
    await ann.act(actions.TakeBack())
    await ann.act("d4")
    assert bob.all(events.Moved) == []
    await ann.act(actions.Confirm())
    assert (await bob.next(events.Moved)).table.board().moves[0].san == "d4"


async def test_a_flag_falls_by_itself(club):
    await club.ann.play_white(club.bob, time="0.05")
    assert str((await club.bob.next(events.GameEnded)).outcome) == "0-1 (White loses on time)"


async def test_who_stays_away_loses(tmp_path):
    async with open_lobby(tmp_path, grace=0.05) as club:
        ann, bob = [await Client.invited(club.lobby, name) for name in ("Ann", "Bob")]
        await ann.play_white(bob)
        bob.leave()
        assert (await ann.next(events.OpponentAway)).away
        assert str((await ann.next(events.GameEnded)).outcome) == "1-0 (Black disconnects)"
        ann.leave()


async def test_a_game_goes_on_after_a_lost_connection_and_a_restart(tmp_path):
    async with open_lobby(tmp_path) as club:
        ann, bob = [await Client.invited(club.lobby, name) for name in ("Ann", "Bob")]
        await ann.play_white(bob)
        await play(ann, bob, FOOLS_MATE[:3])
        await ann.act(actions.Offer())
        bob.leave()
        bob = await Client.invited(club.lobby, "Bob")
        assert [type(event) for event in bob.heard] == [events.GameBegan, events.DrawOffered]
        ann.leave(), bob.leave()
    async with open_lobby(tmp_path) as club:
        bob = await Client.invited(club.lobby, "Bob")
        assert "Ann" in (await bob.next(events.GameWaits)).why
        with pytest.raises(Rejected, match="finish it first"):
            await club.lobby.seek(bob.person, Terms())
        ann = await Client.invited(club.lobby, "Ann", always_ready=False)
        assert (await bob.next(events.GameBegan)).table.game().ply == 3
        await bob.next(events.DrawOffered)
        await bob.act(FOOLS_MATE[3])
        assert [game.result for game in await club.lobby.history(ann.person)] == ["0-1"]
        assert (await club.lobby.rematch(bob.person)).terms.color == "white"
        ann.leave(), bob.leave()


async def test_an_engine_plays_when_it_has_a_slot_and_while_it_is_listed(tmp_path):
    async with open_lobby(tmp_path, (ListedEngine("Dice 2.0", builtin="random"),)) as club:
        lobby = club.lobby
        ann, bob = [await Client.invited(lobby, name) for name in ("Ann", "Bob")]
        assert await lobby.challenge(ann.person, "dice", Terms(color="black")) is None
        listed = (await ann.next(events.GameBegan)).table.listed
        assert (listed.white, listed.white_handle) == ("Dice 2.0", "Dice")
        await until(lambda: ann.person.seat.view().is_own_turn)
        await lobby.challenge(bob.person, "Dice 2.0", Terms(color="white", time="inf"))
        assert "free place" in (await bob.next(events.GameWaits)).why
        await ann.act(actions.Resign())
        await bob.next(events.GameBegan)
        await bob.act("e4")
        await until(lambda: bob.person.table.board().ply == 2)
        ann.leave(), bob.leave()
    async with open_lobby(tmp_path) as club:
        bob = club.lobby.people.find("Bob")
        await until(lambda: not bob.seat.busy)
        assert [game.reason for game in await club.lobby.history(bob)] == ["No result: Dice 2.0 is no longer listed"]


async def test_past_games_come_in_pages(club):
    lobby, ann, bob = club.lobby, club.ann, club.bob
    for white, black in ((ann, bob), (bob, ann), (bob, club.cy), (ann, bob)):
        await white.play_white(black)
        await white.act(actions.Resign())
    assert [game.id for game in await lobby.history(ann.person, 2)] == [4, 2]
    assert [game.id for game in await lobby.history(ann.person, 2, 2)] == [1]
    assert (await lobby.pgn(ann.person)).count('[Result "0-1"]') == 3
    with pytest.raises(Rejected, match="no past game"):
        await lobby.pgn(ann.person, 10**30)


def test_numbers_stay_small_and_are_not_reused_at_once():
    numbers = SmallNumbers()
    kept, taken = numbers.take(), []
    for _ in range(1000):
        taken.append(numbers.take())
        numbers.give_back(taken[-1])
    assert (kept, taken) == (1, [*range(2, 1000), 2, 3])
    assert len({numbers.take() for _ in range(3000)}) == 3000
