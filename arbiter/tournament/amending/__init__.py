"""Changing the field of a round robin or gauntlet that has begun."""

from collections.abc import Sequence

from msgspec import Struct

from arbiter.config.tables.model import Config
from arbiter.errors import InputError
from arbiter.store.fingerprint import Fingerprint
from arbiter.store.set_aside import AmendableStore, StoreChange


class Replays(Struct, frozen=True):
    """The games that the user wants played again."""

    players: Sequence[str] = ()
    forfeits: bool = False


NO_REPLAYS = Replays()


class FieldAmender:
    """Decides how a store follows its config's players. The config must still list those who are withdrawn."""

    def __init__(self, config: Config, replays: Replays) -> None:
        """Raises InputError if the replays cannot be had, whatever the store holds."""
        self._config, self._replays = config, replays
        self.notes: list[str] = []  # These lines tell the user what was done.
        self.obstacle = config.why_field_is_fixed()
        if self.obstacle is not None and (replays.players or replays.forfeits):
            flag = "--replay" if replays.players else "--replay-forfeits"
            raise InputError(f"{flag}: {self.obstacle}.\nTo play it all anew, use --fresh, which deletes nothing.")
        players = {player.name: player for player in config.players}
        for name in replays.players:
            if name not in players:
                raise InputError(f'--replay: no player is called "{name}"; there are {", ".join(players)}')
            if players[name].withdrawn:
                raise InputError(f"--replay: {name} is withdrawn; remove withdrawn = true to have it play")

    def plan(self, store: AmendableStore, facts: Fingerprint) -> StoreChange | None:
        from arbiter.tournament.amending.plan import AmendmentPlan

        return AmendmentPlan(self._config, self._replays, store, facts, self.notes).change()
