"""The PGN of an amended run, whose store is lost or is an older copy."""

import pytest

from arbiter.errors import InputError
from tests.store.instant_runs import games_in
from tests.tournament.amending.fields import Field, player


def amend(field, how):
    """Amend the run, and stop before any game is played with the new field."""
    if how == "add":
        field.players.insert(0, player("D"))
    elif how == "withdraw":
        field["C"]["withdrawn"] = True
    else:
        field["C"]["options"]["Seed"] = 1
    field.run(*(["C"] if how == "replay" else []), stop_after=0)


@pytest.mark.parametrize(
    ("names", "how", "kept"), [("AB", "add", 2), ("ABC", "add", 6), ("ABC", "withdraw", 2), ("ABC", "replay", 2)]
)
def test_games_from_before_an_amendment_are_not_played_into_the_pgn_again(tmp_path, names, how, kept):
    field = Field(tmp_path, names)
    field.run()
    amend(field, how)
    before = field.pgn.read_bytes()
    field.store.rename(away := tmp_path / "away")
    with pytest.raises(InputError, match=f"holds {kept} games of this run .* would write them twice"):
        field.run()
    assert field.pgn.read_bytes() == before
    away.replace(field.store)
    field.run()
    field.assert_pgn_agrees()


def test_an_older_store_is_refused_for_games_between_two_amendments(tmp_path):
    field = Field(tmp_path, "AB")
    field.run()
    older = field.store.read_bytes()
    field.players.append(player("C"))
    field.run()
    amend(field, "add")
    field.store.write_bytes(older)
    with pytest.raises(InputError, match="holds 4 games of this run"):
        field.run()


def test_a_match_with_a_changed_player_and_no_store_is_another_run(tmp_path):
    field = Field(tmp_path, "AB")
    field.run()
    field.store.unlink()
    field["B"]["options"]["Seed"] = 1
    assert field.run().games == 2
    assert len(games_in(field.pgn)) == 4
