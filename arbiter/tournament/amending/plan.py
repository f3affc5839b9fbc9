"""Works out the amendments that bring a store in line with its config, and the games that each of them moves.

One rule decides which games count: those of the pairings that the config has now, played by the players as they are
now. A game whose pairing has left the schedule is set aside, and returns with the pairing. A game that is to be played
again is set aside for good. So are all play-off games, since the standings that called for them no longer hold.
"""

import itertools
import shlex
import time
from collections.abc import Iterator

from arbiter.config.tables.model import Config
from arbiter.errors import InputError
from arbiter.store.amendment import Amendment, AmendmentKind, Field
from arbiter.store.fingerprint import Fingerprint, differences, facts_by_player, without_field
from arbiter.store.set_aside import AmendableStore, StoreChange
from arbiter.store.summary import GameSummary
from arbiter.tournament.amending import Replays
from arbiter.tournament.amending.wording import describe
from arbiter.tournament.caution import Caution
from arbiter.tournament.schedules.amended import named_pairings
from arbiter.tournament.scoring.searches import SearchTotals, Sums


class AmendmentPlan:
    def __init__(
        self, config: Config, replays: Replays, store: AmendableStore, facts: Fingerprint, notes: list[str]
    ) -> None:
        """Lines for the user are appended to `notes`."""
        self._replays, self._store, self._notes = replays, store, notes
        self._listed = {player.name for player in config.players}
        self._config, self._former = config.without_withdrawn(), store.config()
        self._field = store.get("field", Field) or Field(pairings=named_pairings(self._former))
        former_facts = store.get("fingerprint", dict[str, str]) or {}
        self._was, self._now = facts_by_player(self._former, former_facts), facts_by_player(self._config, facts)
        self._known = self._field.withdrawn | self._was
        self._is_same_field = former_facts.items() - without_field(former_facts).items() == (
            facts.items() - without_field(facts).items()
        )
        self._amendments = store.get("amendments", list[Amendment]) or []
        self._first_new = len(self._amendments)
        self._places: dict[tuple[AmendmentKind, str | None], int] = {}  # These are the new amendments' places.
        self._change = StoreChange()

    def change(self) -> StoreChange | None:
        """Return what must be done to the store, or None if nothing. Raises InputError if the user must decide."""
        if self._is_same_field and not (self._replays.players or self._replays.forfeits):
            return None
        games = itertools.chain(self._store.counted_games(), self._store.games_that_may_return())
        with_games = {name for _, game in games for name in (game.white, game.black)}
        self._refuse_unasked(with_games)
        under_way = self._replays_under_way()
        self._amend_players(with_games, under_way)
        pairings = named_pairings(self._config)
        self._move_games(set(map(frozenset, pairings)))
        if self._replays.forfeits and ("forfeits", None) not in self._places:
            self._notes.append("No game was forfeited, so --replay-forfeits has nothing to do.")
        if not self._places:
            return None
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        for amendment in self._amendments[self._first_new :]:
            amendment.time, amendment.message = now, describe(amendment)
            self._notes.append(f"Amended: {amendment.message}.")
        kept = set(map(frozenset, self._field.pairings))
        field = Field(
            pairings=self._field.pairings + [each for each in pairings if frozenset(each) not in kept],
            withdrawn={name: facts for name, facts in self._known.items() if name in with_games - self._now.keys()},
            replaying=sorted({*under_way, *self._replays.players}),
            games=self._config.match.games,
        )
        self._change.meta = {"field": field, "amendments": self._amendments, **dict(self._outdated_figures())}
        return self._change

    def _changed_keys(self, name: str) -> tuple[str, ...]:
        now = self._now[name]
        was = self._known.get(name, now)
        return tuple(key.lstrip(".") for key in sorted(was.keys() | now.keys()) if was.get(key) != now.get(key))

    def _refuse_unasked(self, with_games: set[str]) -> None:
        """Raise InputError if a player with games is gone or changed, and the user has not said what to do."""
        lines, remedies = [], []
        if gone := [name for name in self._was if name in with_games and name not in self._listed]:
            lines.append(f"players: was {', '.join(self._was)}, is now {', '.join(self._now)}")
            remedies.append(f"To go on without {', '.join(gone)}, keep each in the config, with withdrawn = true.")
        unasked = with_games.difference(self._replays.players)
        if changed := [name for name in self._now if name in unasked and self._changed_keys(name)]:
            for name in changed:
                lines += [f"players.{name}{line}" for line in differences(self._known[name], self._now[name], None)]
            flags = " ".join(f"--replay {shlex.quote(name)}" for name in changed)
            remedies.append(f"To accept the change and play those games again, give `arbiter run` {flags}.")
        if lines:
            heading = f"{self._store.path} holds the games of a different run:"
            last = "Or undo the change, or use --fresh, which sets the old run aside and deletes nothing."
            raise InputError("\n".join([heading, *lines, *remedies, last]))

    def _replays_under_way(self) -> list[str]:
        """Name the players whose replay was interrupted. Repeating the command must not set their new games aside."""
        games = self._former.match.games
        is_unfinished = self._field.games == games and self._store.count() < games * len(named_pairings(self._former))
        return self._field.replaying if is_unfinished else []

    def _amend_players(self, with_games: set[str], under_way: list[str]) -> None:
        for name in self._was:
            if name not in self._now:
                self._place("withdrawn" if name in self._listed else "removed", name)
        for name in self._now:
            if name not in self._was:
                self._place("returned" if name in self._known else "added", name)
            changed, is_asked = self._changed_keys(name), name in self._replays.players
            if is_asked and not changed and name in under_way:
                self._notes.append(f"The replay of {name} was interrupted, and goes on with the games that it has.")
            elif changed or (is_asked and name in with_games):
                self._amendments[self._place("replayed" if name in with_games else "changed", name)].changed = changed
        was, now = list(self._was), list(self._now)
        stayed = self._was.keys() & self._now.keys()
        if self._config.match.format == "gauntlet":
            former, present = was[: self._former.match.challengers], now[: self._config.match.challengers]
            if stayed.intersection(former) != stayed.intersection(present):
                self._place("challengers")
        if not self._places and was != now:
            self._place("order")

    def _move_games(self, scheduled: set[frozenset[str]]) -> None:
        def is_scheduled(game: GameSummary) -> bool:
            return frozenset((game.white, game.black)) in scheduled

        change, playoff = self._change, []
        for game_id, game in self._store.counted_games():
            if game.key.stage:
                playoff.append(game_id)
                if self._replays.forfeits and game.forfeited_by is not None:
                    self._place("forfeits")
            elif (place := self._replacing(game, is_scheduled(game))) is not None:
                change.leaving.append((place, False, game_id))
            elif not is_scheduled(game):
                change.leaving.append((self._cause("withdrawn", game), True, game_id))
        for game_id, game in self._store.games_that_may_return():
            if (place := self._replacing(game, is_scheduled(game))) is not None:
                change.replaced.append((place, game_id))
            elif is_scheduled(game):
                change.returning.append(game_id)
                self._amendments[self._cause("returned", game)].restored += 1
        if self._places:
            change.leaving += [(self._place("play-off"), False, game_id) for game_id in playoff]
        for place, *_ in (*change.leaving, *change.replaced):
            self._amendments[place].set_aside += 1

    def _replacing(self, game: GameSummary, is_scheduled: bool) -> int | None:
        """Give the place of the amendment that sets a game aside for good, if there is one."""
        if (place := self._of_a_player("replayed", game)) is not None:
            return place
        is_wanted = self._replays.forfeits and is_scheduled and game.forfeited_by is not None
        return self._place("forfeits") if is_wanted else None

    def _cause(self, kind: AmendmentKind, game: GameSummary) -> int:
        """Give the place of the amendment by which a game's pairing leaves or rejoins the schedule."""
        place = self._of_a_player(kind, game)
        return self._place("challengers") if place is None else place

    def _of_a_player(self, kind: AmendmentKind, game: GameSummary) -> int | None:
        return self._places.get((kind, game.white), self._places.get((kind, game.black)))

    def _place(self, kind: AmendmentKind, player: str | None = None) -> int:
        """Give a new amendment's place in the list, and add it if it is not there yet."""
        if (kind, player) not in self._places:
            self._places[kind, player] = len(self._amendments)
            self._amendments.append(Amendment(kind=kind, player=player))
        return self._places[kind, player]

    def _outdated_figures(self) -> Iterator[tuple[str, object]]:
        """Give the stored cautions and sums without what the amendments outdate. The run finds again what holds."""
        touched = {player for _, player in self._places}
        outdated = {"same-program", "repeated-game"} if self._change.leaving else {"same-program"}
        if ("forfeits", None) in self._places:
            outdated.add("crowded")
        cautions = self._store.get("cautions", list[Caution]) or []
        yield "cautions", [each for each in cautions if each.kind not in outdated and touched.isdisjoint(each.players)]
        if self._change.leaving and (totals := self._store.get("searches", SearchTotals)):
            yield (
                "searches",
                SearchTotals({name: Sums(defaults=sums.defaults) for name, sums in totals.players.items()}),
            )
