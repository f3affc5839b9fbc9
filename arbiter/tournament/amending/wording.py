"""The sentence that reports an amendment."""

from arbiter.store.amendment import Amendment, AmendmentKind

_SENTENCES: dict[AmendmentKind, str] = {
    "added": "{} was added",
    "withdrawn": "{} was withdrawn",
    "returned": "{} was brought back",
    "removed": "{} was removed, with no game that counted",
    "changed": "{} was changed, with no game that counted",
    "replayed": "{} was set to play its games again",
    "forfeits": "the forfeited games were set to be played again",
    "challengers": "the challengers were changed",
    "order": "the players were put in another order",
    "play-off": "the play-off was annulled, as it followed from the former standings",
}


def describe(amendment: Amendment) -> str:
    parts = [_SENTENCES[amendment.kind].format(amendment.player)]
    if amendment.changed:
        parts.append(f"changed: {', '.join(amendment.changed)}")
    for count, fate in ((amendment.set_aside, "set aside"), (amendment.restored, "restored")):
        if count:
            parts.append(f"{count} game{'s' * (count > 1)} {fate}")
    return "; ".join(parts)
