"""Decides whether a config may go on with the run in a store."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

from arbiter.config.tables.model import Config
from arbiter.errors import InputError
from arbiter.store.fingerprint import Fingerprint, differences, without_field
from arbiter.store.set_aside import AmendableStore, StoreChange

# It describes a stored game to which the book gives another opening.
CompareOpenings = Callable[[AmendableStore], str | None]


class Amender(Protocol):
    obstacle: str | None  # This is the reason why the run's field cannot change, if there is one.

    def plan(self, store: AmendableStore, facts: Fingerprint) -> StoreChange | None:
        """Return what brings the store in line with the config's players, if anything must. Raises InputError."""


def check_resume(
    store: AmendableStore,
    config: Config,
    facts: Fingerprint,
    changed_opening: CompareOpenings | None,
    amender: Amender | None,
    *,
    extendable: bool,
) -> StoreChange | None:
    """Raise InputError if the store holds a different run. Return the change that it needs first, if any."""
    compare = None if changed_opening is None else partial(changed_opening, store)
    former = store.get("fingerprint", dict[str, str]) or {}
    may_amend = amender is not None and amender.obstacle is None
    kept = without_field if may_amend else dict
    changes = differences(kept(former), kept(facts), compare)
    was, now = store.config().match.games, config.match.games
    if now < was or (now > was and not extendable):
        reason = (
            f"it may only grow, so set it to {was} or more" if now < was else "in this format, later games depend on it"
        )
        changes.append(f"match.games: was {was}, is now {now}; {reason}")
    if changes:
        if (
            amender is not None
            and amender.obstacle
            and former != facts
            and without_field(former) == without_field(facts)
        ):
            changes.append(f"The players must stay as they are: {amender.obstacle}.")
        advice = "Undo that to go on, or use --fresh, which sets the old run aside and deletes nothing."
        raise InputError("\n".join([f"{store.path} holds {store.count()} games of a different run:", *changes, advice]))
    return amender.plan(store, facts) if amender is not None and may_amend else None
