"""The open seeks and challenges. They are not saved: they last only while their people are online and free."""

from collections.abc import Iterable

from msgspec import Struct

from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.lobby.events import LobbyEvent, ProposalRemoved, Proposed, Removal
from arbiter.server.lobby.numbers import SmallNumbers
from arbiter.server.lobby.person import Person
from arbiter.server.lobby.terms import first_period_s, time_control
from arbiter.server.lobby.views import Proposal, Terms
from arbiter.waiting import Changes

MOST_SEEKS = 3  # Each person may have so many open.
MOST_CHALLENGES = 10


class OpenProposal(Struct, frozen=True):
    view: Proposal
    by: Person
    to: Person | None


class Proposals:
    def __init__(self, numbers: SmallNumbers, online: Iterable[Person], changes: Changes) -> None:
        """`online` is a live collection. `changes` is announced when a proposal comes or goes."""
        self._numbers, self._online, self._changes = numbers, online, changes
        self._open: dict[int, OpenProposal] = {}

    def seeks(self) -> list[OpenProposal]:
        return [each for each in self._open.values() if each.to is None]

    def made_by(self, person: Person) -> list[OpenProposal]:
        return [each for each in self._open.values() if each.by is person]

    def made_to(self, person: Person) -> list[OpenProposal]:
        return [each for each in self._open.values() if each.to is person]

    def add(self, by: Person, to: Person | None, terms: Terms, *, rematch: bool = False) -> Proposal:
        """Open a seek or a challenge. A new challenge takes the place of the last to the same person."""
        alike = [each for each in self.made_by(by) if (each.to is None) == (to is None)]
        if same := next((each for each in alike if each.to is to and each.view.terms == terms), None):
            return same.view
        if older := next((each for each in alike if to is not None and each.to is to), None):
            self.remove(older, "withdrawn")
        elif len(alike) >= (MOST_SEEKS if to is None else MOST_CHALLENGES):
            kind = "seeks" if to is None else "challenges"
            raise Rejected(ErrorCode.TOO_MANY, f"you have {len(alike)} {kind} open, which is the limit; withdraw one")
        base_s, increment_s = first_period_s(time_control(terms.time))
        view = Proposal(
            number=self._numbers.take(),
            by=by.name,
            to=None if to is None else to.name,
            terms=terms,
            base_s=base_s,
            increment_s=increment_s,
            rematch=rematch,
        )
        self._open[view.number] = proposal = OpenProposal(view, by, to)
        self._tell(proposal, Proposed(view))
        return view

    def remove(self, proposal: OpenProposal, why: Removal) -> None:
        del self._open[proposal.view.number]
        self._numbers.give_back(proposal.view.number)
        self._tell(proposal, ProposalRemoved(proposal.view, why))

    def lapse(self, person: Person) -> None:
        """Remove all that a person has proposed or was challenged to."""
        for proposal in self.made_by(person) + self.made_to(person):
            self.remove(proposal, "lapsed")

    def _tell(self, proposal: OpenProposal, event: LobbyEvent) -> None:
        for person in self._online if proposal.to is None else (proposal.by, proposal.to):
            person.hear(event)
        self._changes.announce()
